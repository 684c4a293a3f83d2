"""`kapat`: only the tree that was judged is merged, and no work is lost."""

import shutil
import subprocess

import pytest

from agent_support import FIX
from gate_support import BUGGY, FIXED, gate
from support import commit, git, posix_only, write

pytestmark = posix_only


def merge():
    return gate("kapat", "fix", "--birlestir")


def everything(repo):
    lane = repo.worktree()
    listings = (repo.git(*words.split()) for words in ("show-ref", "status -s", "worktree list"))
    return [*listings, git(lane, "status", "-s"), repo.lanes()]


def test_a_merge_moves_the_branch_and_keeps_the_persons_edits(repo):
    assert repo.kos(FIX).code == 0
    accepted, worktree = repo.git("rev-parse", "avlu/fix"), repo.worktree()
    repo.write({"docs/guide.md": "mine"})
    assert merge().code == 0
    assert (repo.git("rev-parse", "main"), repo.git("status", "-s")) == (
        accepted,
        "M docs/guide.md",
    )
    assert repo.lanes() == {} and not worktree.exists() and "avlu" not in repo.git("branch")


@pytest.mark.slow
def test_the_target_is_the_branch_that_the_lane_started_from(repo):
    assert repo.kos(FIX).code == 0
    repo.git("checkout", "-qb", "other")
    assert merge().code == 0
    assert repo.git("show", "main:app.py") == FIXED.strip()
    assert (repo.root / "app.py").read_text() == BUGGY


def test_a_target_that_moved_is_judged_with_the_lane(repo):
    assert repo.kos(FIX, done="echo >> $FILES/runs; grep -q 'b + a' app.py").code == 0
    commit(repo.root, {"tests/test_new.py": "def test_new():\n    assert 1\n"})
    before = (repo.outside / "runs").read_text()
    assert merge().code == 0 and (repo.outside / "runs").read_text() != before
    assert (repo.root / "app.py").read_text() == FIXED and (
        repo.root / "tests/test_new.py"
    ).exists()
    assert len(repo.git("worktree", "list").split("\n")) == 1


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (lambda r: write(r.worktree(), {"src/late.py": ""}), "changed since it was accepted"),
        (lambda r: git(r.worktree(), "commit", "--allow-empty", "-mx"), "changed since"),
        (lambda r: commit(r.root, {"app.py": "other"}), "conflicts with main in: app.py"),
        (lambda r: commit(r.root, {"breaks": ""}), "Merged with main, it is refused"),
        (lambda r: r.write({"app.py": "not saved in git"}), "Git will not move main"),
    ],
    ids=["edited", "committed", "conflict", "red-together", "local-edit"],
)
@pytest.mark.slow
def test_a_merge_that_is_refused_changes_nothing(repo, event, reason):
    assert repo.kos(FIX, done="test ! -e breaks").code == 0
    event(repo)
    before = everything(repo)
    done = merge()
    assert done.code == 1 and reason in done.out, done
    assert everything(repo) == before


@pytest.mark.slow
def test_the_advice_after_a_conflict_leads_to_a_merge(repo):
    assert repo.kos(FIX).code == 0
    commit(repo.root, {"app.py": "other", "tests/test_app.py": "def test_other():\n    assert 1\n"})
    advice = merge().out.split("kos fix`: ")[1].partition("\n")[0]
    assert subprocess.run(advice, shell=True, capture_output=True).returncode == 1
    assert "is not finished" in gate("kos", "fix").err
    commit(repo.worktree(), {"app.py": FIXED})
    assert gate("kos", "fix").code == 0
    assert merge().code == 0 and (repo.root / "app.py").read_text() == FIXED
    assert "test_other" in (repo.root / "tests/test_app.py").read_text()


@pytest.mark.parametrize("lost", [None, "is"])
@pytest.mark.slow
def test_closing_keeps_unmerged_work_on_the_branch(repo, lost):
    assert repo.kos("echo half > src/new.py", "--tur=1").code == 1
    lane = repo.lanes()["fix"]
    if lost:
        shutil.rmtree(lane[lost])
    assert "stays on avlu/fix" in gate("kapat", "fix").out
    assert repo.git("show", "avlu/fix:src/new.py") == "half"
    assert repo.lanes() == {} and len(repo.git("worktree", "list").split("\n")) == 1


@pytest.mark.slow
def test_closing_a_lane_with_no_work_or_no_worktree_frees_its_name(repo):
    assert repo.kos("true", "--tur=1").code == 1
    shutil.rmtree(repo.worktree())
    assert "is gone" in repo.kos(FIX).err
    assert "no unmerged work" in gate("kapat", "fix").out
    assert "there is no lane fix" in gate("kapat", "fix").err
    assert repo.kos(FIX).code == 0
