"""An agent's session: a turn for each checkout that it works in, and the step to the next turn."""

import binascii
import contextlib
import glob
import os
import time
from collections.abc import Iterator, Sequence

from sistem_oss.akis.agents.turns import session_folder
from sistem_oss.akis.agents.turns.turn import Turn
from sistem_oss.ortak import files, state_folder
from sistem_oss.ortak.git import call, snapshot
from sistem_oss.ortak.git.snapshot import Checkout
from sistem_oss.ortak.system import folders
from sistem_oss.ortak.system.lock import locked

_KEPT_SECONDS = 7 * 86400
_LOCK = "kilit"
_TOLD = "bildirildi"
_SCHEDULED = "planli.json"
#: Names a turn with open changes whose successor could not be recorded. The next prompt takes it.
_ASIDE = "bekleyen-"


class Session:
    """Its first turn is that of the checkout in which the person prompted."""

    def __init__(self, name: str) -> None:
        self.folder = session_folder.of(name)
        self.commands = session_folder.CommandLog(name)
        self.turns: list[Turn] = []

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Hooks may run side by side, as those of subagents do."""
        if not os.path.isdir(self.folder):
            _forget_old_sessions()
            state_folder.make("turlar", os.path.basename(self.folder))
        with locked(os.path.join(self.folder, _LOCK)):
            self.turns = _loaded(self._folders())
            yield

    def begin(self, checkout: Checkout | None, allowed: Sequence[str]) -> None:
        """Start the next turn in `checkout`, and wherever else changes are open."""
        # A hook that was killed here has left two, and only the older surely knows what is open.
        earlier = {turn.state.root: turn for turn in reversed(self.turns)}
        if checkout and checkout.root not in earlier:
            earlier |= {turn.state.root: turn for turn in self._inherited(checkout.root)}
        known_red = sorted({test for turn in earlier.values() for test in turn.state.known_red})
        places = {checkout.root: checkout} if checkout else {}
        waiting = {root: turn for root, turn in earlier.items() if turn.open_work}
        for root in waiting:
            if root not in places and (other := snapshot.checkout_at(root)):
                places[other.root] = other
        self.turns = []
        try:
            for root, place in places.items():
                # A file that is dragged into the prompt comes with its whole path.
                globs = [typed.removeprefix(os.path.join(root, "")) for typed in allowed]
                turn = Turn.begin(self._new_folder(root), place, globs, known_red)
                if root in earlier and earlier[root].state.notice:
                    turn.update(notice=earlier[root].state.notice)
                if waiting.pop(root, None):
                    # It would add a fifth to a turn that changes nothing.
                    from sistem_oss.akis.agents.turns import handover

                    handover.carry(earlier[root], turn)
                self.turns.append(turn)
        finally:
            # Judged against an old turn, the person's edits would be the agent's.
            for folder in (waiting[root].folder for root in waiting.keys() & places.keys()):
                os.rename(folder, os.path.join(self.folder, _ASIDE + os.path.basename(folder)))
            self._keep_only(self.turns)

    def drop_settled(self) -> None:
        """The other turns wait for the next session in their checkout."""
        self._keep_only([turn for turn in self.turns if turn.open_work or turn.state.notice])

    def turn_at(self, path: str) -> Turn | None:
        """The turn of the checkout that holds `path`. Another worktree of the project gets one."""
        known = {turn.state.root: turn for turn in self.turns}
        folder = os.path.realpath(path)
        while folder not in known:
            # Anything else with a `.git`, such as a submodule, belongs to the checkout around it.
            if os.path.exists(os.path.join(folder, ".git")) and (turn := self._join(folder)):
                return turn
            if folder == (folder := os.path.dirname(folder)):
                return None
        return known[folder]

    def _join(self, root: str) -> Turn | None:
        home, checkout = snapshot.checkout_at(self.turns[0].state.root), snapshot.checkout_at(root)
        if not (home and checkout and checkout.head):
            return None
        if (checkout.root, checkout.objects) != (root, home.objects):
            return None
        self.turns.append(Turn.begin_late(self._new_folder(root), checkout, self.turns[0].state))
        return self.turns[-1]

    @property
    def scheduled(self) -> list[str]:
        """The prompts that the model has scheduled for itself."""
        path = os.path.join(self.folder, _SCHEDULED)
        return list(files.read_json(path, 64 * files.MB)) if os.path.exists(path) else []

    def note_scheduled(self, prompts: Sequence[str]) -> None:
        if prompts:
            files.write_json(
                os.path.join(self.folder, _SCHEDULED),
                sorted({*self.scheduled, *map(str.strip, prompts)}),
            )

    def unjudged_work_of_others(self, root: str) -> list[str]:
        """Each turn's paths, once. A session that was killed looks like one that still works."""
        paths: set[str] = set()
        for turn in _turns_in(root):
            if turn.open_work and not (turn.state.has_ended or _is_aside(turn.folder)):
                with contextlib.suppress(OSError), open(turn.path(_TOLD), "xb"):
                    paths.update(turn.open_work)
        return sorted(paths)

    def _inherited(self, root: str) -> list[Turn]:
        """Take over the latest turn that another session has left open in this checkout."""
        ended = (turn for turn in _turns_in(root) if turn.state.has_ended or _is_aside(turn.folder))
        left = [turn for turn in ended if turn.open_work or turn.state.notice]
        if not left:
            return []
        os.rename(
            max(left, key=lambda turn: turn.state.started).folder, own := self._new_folder(root)
        )
        return _loaded([own])

    def _folders(self) -> list[str]:
        return [folder for folder in session_folder.below(self.folder) if not _is_aside(folder)]

    def _new_folder(self, root: str) -> str:
        return os.path.join(self.folder, f"{time.time_ns()}-{len(self.turns)}-{_key(root)}")

    def _keep_only(self, turns: list[Turn]) -> None:
        self.commands.clear()
        for folder in set(self._folders()) - {turn.folder for turn in turns}:
            folders.remove(folder)


@contextlib.contextmanager
def trial(root: str) -> Iterator[Turn]:
    """The turn that would begin now, so that what would fail at each prompt can fail at once."""
    checkout = snapshot.checkout_at(root)
    assert checkout
    with folders.scratch() as folder:
        turn = Turn.begin(folder, checkout, (), ())
        with call.also_reading(turn.objects):
            yield turn


def forget(root: str) -> None:
    """Drop all that is recorded of turns in this checkout."""
    for turn in _turns_in(root):
        folders.remove(turn.folder)


def _is_aside(folder: str) -> bool:
    return os.path.basename(folder).startswith(_ASIDE)


def _key(root: str) -> str:
    return f"{binascii.crc32(os.fsencode(root)):08x}"


def _turns_in(root: str) -> list[Turn]:
    pattern = os.path.join(glob.escape(state_folder.locate("turlar")), "*", f"*-{_key(root)}")
    return [turn for turn in _loaded(glob.glob(pattern)) if turn.state.root == root]


def _loaded(places: list[str]) -> list[Turn]:
    """The turns in these folders, but for those whose checkout is gone."""
    turns = filter(None, map(Turn.load, places))
    return [turn for turn in turns if os.path.exists(os.path.join(turn.state.root, ".git"))]


def _forget_old_sessions() -> None:
    for folder in session_folder.below(state_folder.locate("turlar")):
        with contextlib.suppress(OSError):
            if os.path.getmtime(folder) < time.time() - _KEPT_SECONDS:
                folders.remove(folder)
