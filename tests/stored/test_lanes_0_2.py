"""A lane of `kos` and a job directory of `ac`, each with a hidden test, as 0.2.0 stored them."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from gate_support import BUGGY, FIXED, TEST, TEST_PATH, gate
from sistem_oss.akis.lane.state import repository_state
from support import commit, git, posix_only, write

pytestmark = posix_only
STORED = Path(__file__).parent / "lanes-0.2"
SEAL = "9d0d31944d7fbdc600d1eb7a17b9e5052e0ef52f52008d8e801ceb230f5608d7"
DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "1750000000 +0000")


@pytest.fixture
def shop(tmp_path, monkeypatch):
    root = write(tmp_path / "shop", {"app.py": BUGGY, TEST_PATH: TEST})
    git(root, "init", "-q", "--template=")
    assert commit(root, None, "base", DATES) == (STORED / "ac/taban.sha").read_text().strip()
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def worktree(shop):
    """The accepted lane. It borrows a package through a link, as lanes then did."""
    place = shutil.copytree(STORED / "kos", Path(repository_state(str(shop)))) / "seritler/fix"
    git(shop, "worktree", "add", "-qb", "avlu/fix", place)
    write(place, {".git": "gitdir: ../../../../../../shop/.git/worktrees/fix\n"})
    commit(place, {"app.py": FIXED}, "Fix add", dict.fromkeys(DATES, "1799087355 +0000"))
    write(shop, {"node_modules/dep/index.js": "mine"})
    (write(place / "node_modules", {".gitignore": "*\n"}) / "dep").symlink_to(
        shop / "node_modules/dep"
    )
    return place


def test_the_job_directory_keeps_its_seal_its_proof_and_its_hidden_test(shop, monkeypatch):
    job = shutil.copytree(STORED / "ac", shop.parent / "job")
    monkeypatch.setenv("AKIS_MUHUR", SEAL)
    write(shop, {"app.py": FIXED, "tests/test_new.py": TEST.replace("2, 1) == 3", "2, 2) == 4")})
    verdict = gate("hukum", job, shop, "--json").json
    assert (verdict["sonuc"], verdict["kanit"]) == ("temiz", ["tests.test_new::test_add"])
    assert [run["ad"] for run in verdict["kosular"]] == ["bitti", "eski", "kanit"]


def test_the_lane_is_listed_and_merged_and_its_hidden_test_is_kept(shop, worktree):
    (lane,) = gate("seritler", "--json").json["seritler"]
    assert (lane["durum"], lane["karar"], lane["tur"]) == ("temiz", "kabul", 2)
    done = gate("kapat", "fix", "--birlestir")
    assert done.code == 0 and (shop / "app.py").read_text() == FIXED, done
    hidden = Path(done.out.split("are kept in ")[1].strip(), "tests/test_big.py")
    assert "add(9, 9) == 18" in hidden.read_text() and not worktree.exists()
    assert (shop / "node_modules/dep/index.js").read_text() == "mine"


@pytest.mark.slow
def test_the_lane_goes_on_with_packages_of_its_own(shop, worktree):
    script = "grep mine node_modules/dep/index.js && echo lost > node_modules/dep/index.js"
    assert gate("kos", "fix", "--", "bash", "-c", script).code == 0
    assert (shop / "node_modules/dep/index.js").read_text() == "mine"
