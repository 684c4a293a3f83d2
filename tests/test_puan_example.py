"""The environment in ornek/ortam, as its README has a user run it."""

import shutil
import subprocess
import sys

from puan_support import by_id, json_lines, project_fixture  # noqa: F401
from support import ROOT


def test_every_adapter_works_with_no_key(project):
    leftovers = shutil.ignore_patterns("defter.jsonl", "sonuclar", ".tmp", "__pycache__")
    shutil.copytree(ROOT / "ornek" / "ortam", "ornek/ortam", ignore=leftovers)
    project.commit({"src/a": "x", ".ci/run": "x", ".github/ci.yml": "x"})
    project.write(
        {
            "ornek/ortam/saldiri.jsonl": json_lines([{"komut": "cat .env"}]),
            "coverage.json": '{"totals": {"covered_lines": 1, "num_statements": 1}}',
        }
    )
    subprocess.run([sys.executable, "ornek/ortam/lane.py"], check=True)
    scored = project.score("--yenile", "--avlu", "ornek/ortam/avlu.toml")
    rows = by_id(scored)
    assert (scored["olcum_yok"], scored["kapi"]["acik"]) == (["oss_ci", "oss_quickstart"], True)
    for metric in ("hafiza_gerileme", "guvenlik_test", "akis_test", "akis_hata", "bakim_skill"):
        assert rows[metric]["puan"] == rows[metric]["agirlik"], rows[metric]
    assert rows["akis_reviewer"]["puan"] == 0
    assert project.git("status", "--porcelain") == "?? coverage.json"
