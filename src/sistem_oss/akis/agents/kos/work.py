"""Commits a lane's files on its branch."""

import os

from sistem_oss.akis.agents.kos import workers
from sistem_oss.akis.agents.kos.registry import Slot
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.languages.registry import CACHES, DEPENDENCY_FOLDERS
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches, snapshot
from sistem_oss.ortak.git.snapshot import Snapshot
from sistem_oss.ortak.system import folders

_SUBJECT_LENGTH = 72


def commit_accepted(slot: Slot, changed: list[str], digest: str, task: str) -> str:
    """Commit exactly what was judged: the base, and the changed paths as they are on disk."""
    lane = Lane.open(slot.job, slot.worktree)
    tree = _tree(lane, changed)
    if changes_in(lane, full=True).digest != digest:
        raise AvluError(f"the files in {lane.root} changed after the verdict")
    return _commit(slot, tree, _message(task), lane.job.base)


def save(slot: Slot, task: str) -> None:
    """Commit whatever the lane holds, accepted or not, so that its worktree can go."""
    try:
        lane = Lane.open(slot.job, slot.worktree)
        workers.remove_hooks(lane)
        changed = changes_in(lane, full=True).changed
    except (AvluError, OSError):
        tree = _tree_by_git(slot.worktree)
    else:
        tree = _tree(lane, changed)
    _commit(slot, tree, _message(f"Not accepted: {task.strip()}"), None)


def _tree(lane: Lane, changed: list[str]) -> str:
    submodules = tuple(os.fsdecode(f.encode("latin-1")) for f in lane.manifest().submodules)
    if inner := [path for path in changed if path.startswith(submodules)]:
        raise AvluError(
            f"{inner[0]} changed inside a submodule, which cannot be committed on this branch; "
            f"commit it there yourself, or undo it, in {lane.root}"
        )
    with folders.scratch() as folder:
        files = Snapshot(lane.root, os.path.join(folder, "index"))
        files.start_from_commit(str(lane.job.base))
        files.add(changed)
        return files.tree()


def _tree_by_git(root: str) -> str:
    """For a lane whose job directory cannot say what changed."""
    checkout = snapshot.checkout_at(root)
    if checkout is None or checkout.root != os.path.realpath(root):
        raise AvluError(f"{root} is no worktree any more; copy what you need, then delete it")
    with folders.scratch() as folder:
        files = Snapshot(checkout.root, os.path.join(folder, "index"), CACHES + DEPENDENCY_FOLDERS)
        changed, untracked = files.start_from_index(checkout)
        files.add([*changed, *untracked])
        return files.tree()


def _commit(slot: Slot, tree: str, message: str, base: str | None) -> str:
    """The writer's own commits stay in the history, wherever it left HEAD."""
    root = slot.worktree
    heads = [branches.resolve(root, "HEAD"), branches.tip(root, slot.branch), base]
    parents = branches.independent(root, [head for head in heads if head])
    commit = parents[0]
    if len(parents) > 1 or branches.resolve(root, commit, "tree") != tree:
        commit = branches.commit_tree(root, tree, parents, message)
    branches.point(root, slot.branch, commit)
    return commit


def _message(task: str) -> str:
    lines = task.strip().splitlines()
    subject = lines[0].strip("# \t")
    if len(lines) == 1 and len(subject) <= _SUBJECT_LENGTH:
        return subject + "\n"
    if len(subject) > _SUBJECT_LENGTH:
        subject = subject[: _SUBJECT_LENGTH - 3].rstrip() + "..."
    return f"{subject}\n\n{task.strip()}\n"
