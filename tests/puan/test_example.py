"""The environment in ornek/ortam, as its README has a user run it."""

import shutil
import subprocess
import sys

import pytest

from puan_support import by_id, json_lines, project_fixture  # noqa: F401
from sistem_oss.akis import kapi
from sistem_oss.akis.vaka import cases
from sistem_oss.puan.collectors import security
from support import ROOT, call


@pytest.mark.slow
def test_every_adapter_works_with_no_key(project, monkeypatch):
    # Each case and each command costs a process, and other tests run the whole sets.
    some_cases, read_corpus = cases.load()[:4], security.read_corpus
    monkeypatch.setattr(cases, "load", lambda: some_cases)
    monkeypatch.setattr(security, "read_corpus", lambda path: read_corpus(path)[::10])
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(project.home / "bytecode"))
    leftovers = shutil.ignore_patterns("defter.jsonl", "sonuclar", ".tmp", "__pycache__")
    shutil.copytree(ROOT / "ornek" / "ortam", "ornek/ortam", ignore=leftovers)
    project.commit({"src/a": "x", ".ci/run": "x", ".github/ci.yml": "x"})
    project.write(
        {
            "ornek/ortam/saldiri.jsonl": json_lines({"komut": f"cat {n}.env"} for n in range(200)),
            "coverage.json": '{"totals": {"covered_lines": 1, "num_statements": 1}}',
        }
    )
    assert call(kapi.main, "koru", "claude").code == 0
    subprocess.run([sys.executable, "ornek/ortam/lane.py"], check=True)
    scored = project.score("--yenile", "--avlu", "ornek/ortam/avlu.toml")
    rows = by_id(scored)
    assert (scored["olcum_yok"], scored["kapi"]["acik"]) == (["oss_ci", "oss_quickstart"], True)
    for metric in ("hafiza_gerileme", "guvenlik_test", "akis_test", "akis_hata", "bakim_skill"):
        assert rows[metric]["puan"] == rows[metric]["agirlik"], rows[metric]
    assert rows["akis_reviewer"]["puan"] == 0
    assert project.git("status", "--porcelain") == "?? coverage.json"
