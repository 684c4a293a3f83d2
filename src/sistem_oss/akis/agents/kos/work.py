"""Commits a lane's files on its branch."""

import os

from sistem_oss.akis.agents.kos import held_back, workers
from sistem_oss.akis.agents.kos.registry import Slot
from sistem_oss.akis.changes.changes import Changes, Work, scan
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.manifest import record
from sistem_oss.akis.model.terms import Terms
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches
from sistem_oss.ortak.git.snapshot import Snapshot
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.globs import Globs
from sistem_oss.ortak.system import folders

_NO_TERMS = Terms(owned=None, exempt=Globs(()), tests=Globs(()), done="")
_SUBJECT_LENGTH = 72


def commit_accepted(slot: Slot, digest: str, task: str) -> tuple[str, list[str]]:
    """Commit what was judged. Returns the commit, and the changed files that stay out of it."""
    lane = Lane.open(slot.job, slot.worktree)
    changes = changes_in(lane, full=True)
    left_out = held_back.untracked(changes, changes.changed)
    tree = _tree(changes, left_out)
    if digest != changes.digest or digest != changes_in(lane, full=True).digest:
        raise AvluError(f"the files in {lane.root} changed after the verdict")
    parents = _parents(slot, changes, changes.manifest.base)
    return _commit(slot, tree, _message(task), parents), sorted(left_out)


def save(slot: Slot, task: str) -> None:
    """Commit the lane's work, accepted or not. What may not be committed stays on disk."""
    try:
        lane = Lane.open(slot.job, slot.worktree)
        workers.remove_hooks(lane)
        changes = changes_in(lane, full=True)
    except (AvluError, OSError):
        # The job directory cannot say what changed, so HEAD stands in for the base.
        if (head := Store(slot.worktree).answer("rev-parse", "--verify", "-q", "HEAD")) == "":
            return
        changes = scan(Work(slot.worktree, record.of_work(slot.worktree, head), _NO_TERMS))
    secret = {violation.path for violation in held_back.new_secrets(changes)}
    tree = _tree(changes, held_back.untracked(changes, changes.changed) | secret)
    _commit(slot, tree, _message(f"Not accepted: {task.strip()}"), _parents(slot, changes, None))


def _tree(changes: Changes, left_out: set[str]) -> str:
    submodules = tuple(os.fsdecode(f.encode("latin-1")) for f in changes.manifest.submodules)
    if inner := [path for path in changes.changed if path.startswith(submodules)]:
        raise AvluError(
            f"{inner[0]} changed inside a submodule, which cannot be committed on this branch; "
            f"commit it there yourself, or undo it, in {changes.root}"
        )
    with folders.scratch() as folder:
        files = Snapshot(changes.root, os.path.join(folder, "index"))
        files.start_from_commit(changes.manifest.base)
        files.add([path for path in changes.changed if path not in left_out])
        return files.tree()


def _parents(slot: Slot, changes: Changes, base: str | None) -> list[str]:
    """The writer's own commits stay, wherever it left HEAD, unless they hold what may not."""
    root, start = slot.worktree, changes.manifest.base
    heads = [
        h for h in (branches.resolve(root, "HEAD"), branches.tip(root, slot.branch), base) if h
    ]
    if set(heads) <= {start}:
        return [start]
    paths, added = branches.history(root, start, heads)
    is_new = (
        not any(value in changes.base.text(p) for p in paths)
        for _, value in held_back.secrets_in(changes, added, held_back.known_secrets(changes))
    )
    if held_back.untracked(changes, paths) or any(is_new):
        cli.warn(
            "The writer's commits hold an ignored file or a secret, so one commit replaces them."
        )
        return [start]
    return branches.independent(root, heads)


def _commit(slot: Slot, tree: str, message: str, parents: list[str]) -> str:
    root, commit = slot.worktree, parents[0]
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
