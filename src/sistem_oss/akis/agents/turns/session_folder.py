"""Where an agent's session is recorded, and its log of shell commands.

The hook before each edit and each command reads this, so it loads nothing of git's or the gate's.
"""

import contextlib
import os

from sistem_oss.ortak import state_folder

#: How the name of a turn's job directory starts.
JOB = "is-"
_COMMANDS = "komutlar"
_STARTED, _ENDED = "+", "-"


def of(session: str) -> str:
    return state_folder.locate("turlar", "o-" + "".join(filter(str.isalnum, session))[-64:])


def below(folder: str) -> list[str]:
    """The folders in `folder`, by name. A session's are its turns."""
    try:
        return sorted(entry.path for entry in os.scandir(folder) if entry.is_dir())
    except OSError:
        return []


def jobs(session: str) -> list[str]:
    folders = (folder for turn in below(of(session)) for folder in below(turn))
    return [folder for folder in folders if os.path.basename(folder).startswith(JOB)]


class CommandLog:
    """Tells whether a command may have changed files after the agent's last event."""

    def __init__(self, session: str) -> None:
        self._path = os.path.join(of(session), _COMMANDS)

    def started(self, call: str) -> None:
        self._add(_STARTED + call)

    def ended(self, call: str, *, goes_on: bool) -> None:
        if goes_on:
            self._add(_STARTED + "background")
        self._add(_ENDED + call)

    def clear(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path)

    def read(self) -> tuple[bool, bool]:
        """Whether the last thing heard was a command's start, and whether any has not ended."""
        lines = []
        with contextlib.suppress(OSError), open(self._path, encoding="ascii") as file:
            lines = file.read().splitlines()
        latest = {line[1:]: line[:1] for line in lines}
        return bool(lines) and lines[-1][:1] == _STARTED, _STARTED in latest.values()

    def _add(self, line: str) -> None:
        # With no turn there is no folder, and nothing to tell apart.
        with contextlib.suppress(OSError), open(self._path, "ab") as file:
            file.write(line.encode("unicode_escape") + b"\n")
