"""The definition and the manual stay in step with the code."""

import re

from puan_support import project_fixture  # noqa: F401
from sistem_oss.puan import config
from sistem_oss.puan.collectors.maintenance import lint
from sistem_oss.puan.result import document
from support import ROOT

DEFINITION, METRICS, MANUAL = (
    (ROOT / name).read_text("utf-8") for name in ("TANIM.md", "docs/OLCUTLER.md", "docs/score.md")
)


def metric_rows(page):
    rows = re.findall(
        r"(?m)^\| `((?:hafiza|guvenlik|akis|teslim|bakim|oss)_\w+)` \| (.*) \|$", page
    )
    return [[name, *cells.split(" | ")] for name, cells in rows]


def test_both_pages_list_the_frozen_metrics():
    keys = ("id", "alan", "agirlik", "taban", "hedef", "ad")
    frozen = [[str(metric[key]) for key in keys] for metric in document.built_in_metrics()]
    assert metric_rows(DEFINITION) == frozen
    assert [row[:2] for row in metric_rows(METRICS)] == [[row[0], row[2]] for row in frozen]
    assert f"`{lint.RUFF_RULES}`" in DEFINITION


def test_the_examples_load_and_show_every_setting(project):
    project.configure("\n".join(re.findall(r"(?s)```toml\n(.*?)```", METRICS + MANUAL)))
    loaded = project.workspace().config
    every = {f"{table}.{key}" for table, keys in config.ADAPTERS.items() for key in keys}
    # `ara` excludes `yontem`, so it is shown in a comment.
    assert loaded.settings.keys() == every - {"hafiza.ara"}
    assert all(f"\n{key} = " in MANUAL for key in config.PLUGIN_KEYS)


def test_the_manual_names_every_flag_and_every_key_of_a_result(project):
    flags = set(re.findall(r"--\w+", project.run("--help").out)) - {"--help", "--version"}
    scored = project.score()
    for name in (*flags, *scored, *scored["kapi"], *scored["olcutler"][0]):
        assert f"`{name}" in MANUAL
