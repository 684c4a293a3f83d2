"""A sealed lane with a census and a frozen test, as version 0.1.0 stored it."""

import os
import shutil
import sys
from pathlib import Path

from gate_support import BUGGY, FIXED, TEST, TEST_PATH, gate
from support import commit, git, posix_only, write

STORED = Path(__file__).parent / "lane"
SEAL = "b61799dff1f0cea5f291f735f82ea41a852478d8dd8f05c512507b9b49f69f50"
DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "1750000000 +0000")
ZERO = "\n\ndef test_zero():\n    assert add(0, 0) == 0\n"
FROZEN = "from app import add\n\n\ndef test_big():\n    assert add(9, 9) == 18\n"


@posix_only
def test_it_opens_under_its_seal_and_enforces_its_census(tmp_path, monkeypatch):
    lane = (shutil.copytree(STORED, tmp_path / "job"), tmp_path / "wt")
    git(write(lane[1], {"app.py": BUGGY, TEST_PATH: TEST + ZERO}), "init", "-q", "--template=")
    assert commit(lane[1], None, "base", DATES) == (STORED / "taban.sha").read_text().strip()
    monkeypatch.setenv("AKIS_MUHUR", SEAL)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    write(lane[1], {"app.py": FIXED, "tests/test_big.py": FROZEN})
    verdict = gate("hukum", *lane, "--json").json
    assert (verdict["sonuc"], verdict["sayim"], verdict["kip"]) == ("temiz", 3, "kilitli")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k 'not big'")
    assert "test_big did not run" in gate("hukum", *lane).out
    write(lane[1], {"tests/test_big.py": FROZEN + "\n"})
    assert "[kabul]" in gate("denetle", *lane).out
