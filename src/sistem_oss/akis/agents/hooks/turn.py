"""One turn of an agent in the person's own checkout: its base, and what has changed since.

A turn starts with a cheap snapshot. Its lane is opened only once the agent changes something.
"""

import contextlib
import json
import os
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import snapshot
from sistem_oss.ortak.git.snapshot import Snapshot
from sistem_oss.ortak.system import state_folder

MOST_UNTRACKED = 20_000
# A larger untracked file is data. Copying it into git at each prompt would cost time and disk.
_LARGEST_UNTRACKED = 16 * files.MB
_KEPT_SECONDS = 7 * 86400
_PASSED_OVER = ("__pycache__/", ".venv", "node_modules")
_STATE = "tur.json"
_ENDED = "bitti"


class State(NamedTuple):
    root: str
    head: str | None
    started: float
    left_out: Sequence[str]
    """Untracked paths that the snapshot does not hold: large files and other repositories."""
    allowed: Sequence[str]
    """Globs of the tests that the prompt lets the agent change."""
    known_red: Sequence[str]
    """Tests that were red before a turn, and that the agent was told of in this session."""
    base: str = ""
    """The snapshot as a commit, once one is needed."""
    asked: Mapping[str, Sequence[str]] = {}
    """The paths of each tool call that the person was asked about."""
    sent_back: str = ""
    """The first line of the reason, if the last stop was blocked."""
    blocks: int = 0


class Turn:
    def __init__(self, folder: str, state: State) -> None:
        self.folder = folder
        self.state = state
        self.snapshot = Snapshot(state.root, self.path("index"), _PASSED_OVER)

    @classmethod
    def current(cls, session: str) -> "Turn | None":
        folders = _turn_folders(session)
        return cls.load(folders[-1]) if folders else None

    @classmethod
    def load(cls, folder: str) -> "Turn | None":
        """None if the turn never got its snapshot, or another version of avlu took it."""
        try:
            stored = files.read_json(os.path.join(folder, _STATE), 64 * files.MB)
        except (FileNotFoundError, AvluError):
            return None
        return cls(folder, State(**stored["tur"])) if stored["surum"] == 1 else None

    @classmethod
    def begin(
        cls, session: str, place: str, allowed: Sequence[str], known_red: Sequence[str]
    ) -> "Turn | None":
        """Record the checkout that holds `place`, as it stands."""
        # The old turn goes first: judged against it, the person's edits would be the agent's.
        earlier = _turn_folders(session)
        for folder in earlier:
            _remove(folder)
        if not earlier:
            _forget_old_sessions()
        if (checkout := snapshot.checkout_at(place)) is None:
            return None
        state = State(checkout.root, checkout.head, time.time(), [], allowed, known_red)
        turn = cls(os.path.join(_session_folder(session), str(time.time_ns())), state)
        os.makedirs(turn.folder, mode=0o700)
        changed, untracked = turn.snapshot.start_from_index(checkout)
        if len(untracked) > MOST_UNTRACKED:
            raise AvluError(
                f"{checkout.root} has more than the limit of {MOST_UNTRACKED:,} untracked files; "
                "add their folder to .gitignore"
            )
        left_out = {path for path in untracked if _is_left_out(checkout.root, path)}
        turn.snapshot.add([*changed, *(path for path in untracked if path not in left_out)])
        turn.save(state._replace(left_out=sorted(left_out)))
        return turn

    @classmethod
    def trial_base(cls, root: str) -> str:
        """The base that a turn would have if it began now."""
        session = f"trial {os.getpid()}"
        try:
            turn = cls.begin(session, root, [], [])
            assert turn
            return turn.base()
        finally:
            _remove(_session_folder(session))

    @staticmethod
    def could_begin(place: str) -> bool:
        return snapshot.checkout_at(place) is not None

    def reloaded(self) -> "Turn":
        return Turn.load(self.folder) or self

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def save(self, state: State) -> None:
        self.state = state
        files.write_atomic(self.path(_STATE), json.dumps({"surum": 1, "tur": state._asdict()}))

    @property
    def has_ended(self) -> bool:
        return os.path.exists(self.path(_ENDED))

    def end(self) -> None:
        with contextlib.suppress(OSError), open(self.path(_ENDED), "wb"):
            pass

    def changed(self) -> list[str]:
        left_out = set(self.state.left_out)
        return [path for path in self.snapshot.differences() if path not in left_out]

    def base(self) -> str:
        if not self.state.base:
            self.save(self.state._replace(base=self.snapshot.commit(self.state.head)))
        return self.state.base

    def adopt(self, paths: Sequence[str]) -> None:
        """Make these files, as they are now, part of the base."""
        self.save(self.state._replace(base=""))
        self.snapshot.add(paths)


def _is_left_out(root: str, path: str) -> bool:
    place = os.path.join(root, path)
    try:
        if path.endswith("/") or os.lstat(place).st_size > _LARGEST_UNTRACKED:
            return True
    except OSError:
        return True
    return not (os.access(place, os.R_OK) or os.path.islink(place))


def _session_folder(session: str) -> str:
    return state_folder.locate("turlar", "o-" + "".join(filter(str.isalnum, session))[-64:])


def _remove(folder: str) -> None:
    """As far as it can be. Importing `shutil` would cost every prompt more than this does."""
    with contextlib.suppress(OSError):
        for entry in list(os.scandir(folder)):
            with contextlib.suppress(OSError):
                (_remove if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
        os.rmdir(folder)


def _turn_folders(session: str) -> list[str]:
    folder = _session_folder(session)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names)]


def _forget_old_sessions() -> None:
    with contextlib.suppress(OSError), os.scandir(state_folder.locate("turlar")) as sessions:
        for session in sessions:
            if session.stat().st_mtime < time.time() - _KEPT_SECONDS:
                _remove(session.path)
