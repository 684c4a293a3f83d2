"""One turn of an agent in one checkout: its base, and what the agent has changed since.

A turn starts with a cheap snapshot, in a private store. Its lane is opened only when needed.
"""

import json
import os
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import snapshot
from sistem_oss.ortak.git.snapshot import Checkout, Snapshot

MOST_UNTRACKED = 20_000
# A larger untracked file is data. Copying it at each prompt would cost time and disk.
_LARGEST_COPIED = 16 * files.MB
_PASSED_OVER = ("__pycache__/", ".venv", "node_modules")
_STATE = "tur.json"
_VERSION = 2
_NO_BLOB = "-"

#: For each changed path, a word that stands for its content: its blob id where it has one.
Marks = Mapping[str, str]


class State(NamedTuple):
    root: str
    head: str | None
    started: float
    since: float
    """When the oldest turn began whose changes are still open."""
    left_out: Sequence[str] = ()
    """Untracked paths that the snapshot does not hold: large files and other repositories."""
    allowed: Sequence[str] = ()
    """Globs of the tests that the prompt lets the agent change."""
    base: str = ""
    """The snapshot as a commit, once one is needed."""
    asked: Mapping[str, Sequence[str]] = {}
    """The paths of each tool call that the person was asked about."""
    subagent: str = ""
    """The subagent whose own worktree this is."""
    work: Mapping[str, str] = {}
    """The changes as the agent was last seen to leave them."""
    work_head: str | None = None
    is_seen: bool = False
    """Whether any event of this turn has shown its work."""
    judged: Mapping[str, str] = {}
    """The changes as they were when the agent was last let go."""
    refusal: str = ""
    """What the person is told of those, if they were not accepted."""
    notice: str = ""
    """What else the person has yet to be told."""
    blocks: int = 0
    """How often in a row the agent was sent back."""
    heard: Sequence[str] = ()
    """Findings for which the agent is not sent back again."""
    known_red: Sequence[str] = ()
    """Tests that were red before a turn, and that the agent was told of in this session."""
    has_ended: bool = False


class Turn:
    def __init__(self, folder: str, state: State) -> None:
        self.folder = folder
        self.state = state
        self.store = self.path("git")
        self.objects = os.path.join(self.store, "objects")
        self.snapshot = Snapshot(state.root, self.path("index"), _PASSED_OVER, self.store)

    @classmethod
    def load(cls, folder: str) -> "Turn | None":
        """None if the turn never got its snapshot, or another version of avlu took it."""
        try:
            stored = files.read_json(os.path.join(folder, _STATE), 64 * files.MB)
        except (OSError, AvluError):
            return None
        return cls(folder, State(**stored["tur"])) if stored["surum"] == _VERSION else None

    @classmethod
    def begin(
        cls, folder: str, checkout: Checkout, allowed: Sequence[str], known_red: Sequence[str]
    ) -> "Turn":
        """Record the checkout as it stands."""
        now = time.time()
        state = State(checkout.root, checkout.head, now, now, (), allowed, known_red=known_red)
        turn = cls(folder, state)
        snapshot.make_store(turn.store, checkout)
        turn._record(*turn.snapshot.start_from_index(checkout))
        return turn

    @classmethod
    def begin_late(cls, folder: str, checkout: Checkout, first: State) -> "Turn":
        """For a worktree that the agent has gone to: what is older than its turn is the base."""
        root, started = checkout.root, first.started
        head = snapshot.head_at(checkout, started)
        state = State(root, head, started, started, (), first.allowed, known_red=first.known_red)
        turn = cls(folder, state)
        snapshot.make_store(turn.store, checkout)
        turn.snapshot.start_from_commit(head)
        turn.snapshot.refresh()
        turn._record([], [p for p in turn.snapshot.differences() if _touched(root, p) < started])
        return turn

    def _record(self, changed: list[str], untracked: list[str]) -> None:
        root = self.state.root
        if len(untracked) > MOST_UNTRACKED:
            raise AvluError(
                f"{root} has more than the limit of {MOST_UNTRACKED:,} untracked files; "
                "add their folder to .gitignore"
            )
        left_out = {path for path in untracked if _is_left_out(os.path.join(root, path))}
        self.snapshot.add([*changed, *(path for path in untracked if path not in left_out)])
        self.update(left_out=sorted(left_out))

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def update(self, **fields: Any) -> None:
        self.state = self.state._replace(**fields)
        stored = {"surum": _VERSION, "tur": self.state._asdict()}
        files.write_atomic(self.path(_STATE), json.dumps(stored))

    def changed(self) -> list[str]:
        root, left_out = self.state.root, set(self.state.left_out)
        paths = [path for path in self.snapshot.differences() if path not in left_out]
        # The snapshot holds only a submodule's commit, so there the files' times must tell.
        inner = snapshot.changes_in_submodules(root, _PASSED_OVER)
        paths += (path for path in inner if _touched(root, path) >= self.state.since)
        # A worktree inside the checkout has a turn of its own.
        return [p for p in paths if not (p.endswith("/") and os.path.isfile(f"{root}/{p}.git"))]

    def marks(self, paths: Collection[str]) -> Marks:
        places = {path: os.path.join(self.state.root, path) for path in paths}
        plain = [
            path
            for path, place in places.items()
            if os.path.isfile(place) and not (os.path.islink(place) or _is_left_out(place))
        ]
        blobs = dict(zip(plain, self.snapshot.keep(plain), strict=True))
        return {path: blobs.get(path) or _stamp(place) for path, place in places.items()}

    @staticmethod
    def is_blob(mark: str) -> bool:
        return not mark.startswith(_NO_BLOB)

    def see_work(self) -> Marks:
        """Take all that differs from the base now for the agent's, but for what git brought."""
        changed = set(self.changed())
        head = self._head() if changed else self.state.head
        if brought := changed & self._brought_by(head):
            self.adopt(sorted(brought))
        work = self.marks(changed - brought)
        has_ended = self.state.has_ended and work == self.state.judged
        self.update(work=work, work_head=head, is_seen=True, has_ended=has_ended)
        return work

    def later_changes(self) -> list[str]:
        """The paths that have changed since the agent was last seen."""
        work = self.state.work
        now = self.marks({*self.changed(), *work})
        return sorted(path for path, mark in now.items() if mark != work.get(path))

    def has_moved(self) -> bool:
        """Whether HEAD has moved since the work was last seen."""
        return self._head() != (self.state.work_head or self.state.head)

    def _head(self) -> str | None:
        checkout = snapshot.checkout_at(self.state.root)
        return checkout.head if checkout else None

    def let_go(self, refusal: str, notice: str = "") -> None:
        """End the turn, with what the person is to be told."""
        state = self.state
        notice, heard = notice or state.notice, state.heard if refusal else ()
        ended = {"blocks": 0, "has_ended": True}
        self.update(judged=state.work, refusal=refusal, notice=notice, heard=heard, **ended)

    def _brought_by(self, head: str | None) -> set[str]:
        """The files that a pull, merge or checkout brought: the agent did not write those."""
        root, old = self.state.root, self.state.head
        brought: set[str] = set()
        if old is None or head is None or head == old:
            return brought
        # It would add a fifth to a turn that changes nothing.
        from sistem_oss.ortak.git import branches

        for commit in set(branches.newest_before(root, head, self.state.started)) - {old}:
            theirs = Snapshot(root, self.path("other-index"), store=self.store)
            theirs.start_from_commit(commit)
            brought |= set(branches.paths_between(root, old, commit)) - set(theirs.differences())
        return brought

    @property
    def open_work(self) -> Marks:
        """The agent's changes, unless they were accepted."""
        work = self.state.work
        return work if self.state.refusal or work != self.state.judged else {}

    def base(self) -> str:
        if not self.state.base:
            self.update(base=self.snapshot.commit(self.state.head))
        return self.state.base

    def adopt(self, paths: Sequence[str]) -> None:
        """Make these files, as they are now, part of the base."""
        self.update(base="")
        self.snapshot.add(paths)


def _is_left_out(place: str) -> bool:
    if not os.path.lexists(place) or os.path.islink(place):
        return False
    is_large = os.path.isdir(place) or os.path.getsize(place) > _LARGEST_COPIED
    return is_large or not os.access(place, os.R_OK)


def _stamp(place: str) -> str:
    if not os.path.lexists(place):
        return _NO_BLOB
    status = os.lstat(place)
    return f"{_NO_BLOB}{status.st_size} {status.st_ctime_ns} {status.st_mtime_ns}"


def _touched(root: str, path: str) -> float:
    """When the path last changed. For one that is gone, its folder tells."""
    place = os.path.join(root, path)
    while not os.path.lexists(place):
        place = os.path.dirname(place)
    status = os.lstat(place)
    # A file's clock may lag by one tick of the kernel.
    return max(status.st_ctime, status.st_mtime) + 0.01
