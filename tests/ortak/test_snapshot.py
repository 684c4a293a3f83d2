"""A snapshot holds what `git add -A` would, and leaves the repository as it is."""

import os
import random
import shutil

import pytest

from sistem_oss.ortak.git import snapshot
from support import git, make_repo, needs_git, posix_only, write

NAMES = ["a", "d", "d/b", "d/e/c", "ç ş", "-x", "new\nline", "*", "skip.log"]


def scramble(root, chance):
    for _ in range(6):
        path = root / chance.choice(NAMES)
        if any(p.is_symlink() or p.is_file() for p in path.parents):
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        action = chance.choice(["write", "write", "run", "link", "delete"])
        if action == "link":
            path.symlink_to("other")
        elif action != "delete":
            path.write_text(str(chance.randrange(3)))
            path.chmod(0o755 if action == "run" else 0o644)


@posix_only
@pytest.mark.parametrize("seed", range(12))
def test_a_snapshot_agrees_with_git_add(tmp_path, seed):
    chance = random.Random(seed)
    files = {"a": "0", "d/b": "0", "other/b": "0", ".gitignore": "*.log"}
    root = make_repo(tmp_path / "repo", files)
    scramble(root, chance)
    git(root, "add", "-Af")
    scramble(root, chance)
    index = (root / ".git/index").read_bytes()
    taken = snapshot.Snapshot(str(root), str(tmp_path / "index"))
    changed, untracked = taken.start_from_index(snapshot.checkout_at(str(root / "other")))
    taken.add([*changed, *untracked])
    assert taken.differences() == [] and (root / ".git/index").read_bytes() == index
    git(root, "add", "-A")
    assert taken.tree() == git(root, "write-tree")
    scramble(root, chance)
    git(root, "add", "-A")
    assert bool(taken.differences()) == (taken.tree() != git(root, "write-tree"))


def test_a_sparse_checkout_and_a_conflict(tmp_path):
    root = make_repo(tmp_path / "repo", {"in/a": "0", "out/b": "0"})
    git(root, "sparse-checkout", "set", "--sparse-index", "in")
    blob = git(root, "rev-parse", "HEAD:in/a")
    stages = f"0 {'0' * 40}\tin/a\n" + "".join(f"100644 {blob} {n}\tin/a\n" for n in (2, 3))
    git(root, "update-index", "--index-info", stdin=stages)
    write(root, {"in/new": "1"})
    taken = snapshot.Snapshot(str(root), str(tmp_path / "index"))
    changed, untracked = taken.start_from_index(snapshot.checkout_at(str(root)))
    taken.add([*changed, *untracked])
    assert taken.differences() == []
    assert git(root, "diff", "--name-status", "HEAD", taken.commit(None)) == "A\tin/new"


@needs_git
def test_a_folder_outside_any_repository(tmp_path):
    assert snapshot.checkout_at(os.fspath(tmp_path)) is None
