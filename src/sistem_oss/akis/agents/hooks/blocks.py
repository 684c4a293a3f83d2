"""Counts an agent's blocked stops, so that the hook always lets it stop in the end.

The agents cannot be left to it: Codex and Gemini CLI set no limit, and each block is a paid call.
"""

import contextlib
import hashlib
import os
import tempfile

from sistem_oss.ortak import state_folder

MOST_IN_A_ROW = 3


def count_one(key: str, most: int) -> bool:
    """Whether one more stop may be blocked. If not, the count starts again."""
    for marks in _marks(key):
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(marks[0]), exist_ok=True)
            free = [mark for mark in marks[:most] if not os.path.exists(mark)]
            if not free:
                break
            # An empty file can be made even on a full disk.
            with open(free[0], "wb"):
                return True
    clear(key)
    return False


def clear(key: str) -> None:
    for marks in _marks(key):
        for mark in marks:
            with contextlib.suppress(OSError):
                os.unlink(mark)


def _marks(key: str) -> list[list[str]]:
    """A file for each block, outside the job directory, which may be what is broken."""
    name = "avlu-" + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:24]
    folders = [state_folder.locate("engeller")]
    with contextlib.suppress(OSError):
        folders.append(tempfile.gettempdir())
    return [[os.path.join(f, f"{name}.{n}") for n in range(MOST_IN_A_ROW)] for f in folders]
