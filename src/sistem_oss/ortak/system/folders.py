"""Scratch folders, which are cleared even after a kill, and deleting a folder."""

import contextlib
import functools
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator

from sistem_oss.ortak.system import parallel

_PREFIX, _SUFFIX = "avlu-", ".scratch"
_FOLDERS_A_WORKER = 16
_FOLDERS_TO_SHARE = 128


@contextlib.contextmanager
def scratch() -> Iterator[str]:
    """An empty, private folder for the block. If its owner is killed, a later process clears it."""
    with contextlib.ExitStack() as stack:
        _clear_abandoned(tempfile.gettempdir())
        path = tempfile.mkdtemp(_SUFFIX, _PREFIX)
        # Another process may clear a folder in the moment before it is claimed.
        while _claim(path, stack, wait=True) is False:
            path = tempfile.mkdtemp(_SUFFIX, _PREFIX)
        stack.callback(remove, path)
        yield path


def remove(path: str) -> None:
    """Delete a folder, also where a test left parts of it read-only. Links are not followed."""
    parts = _parts_of(path)

    def remove_parts(share: range) -> None:
        for number in share:
            shutil.rmtree(parts[number], ignore_errors=True)

    parallel.fork_map(remove_parts, parallel.shares_of(len(parts), _FOLDERS_A_WORKER))
    shutil.rmtree(path, ignore_errors=True)
    for parent, folders, names in os.walk(path):
        for place in (os.path.join(parent, name) for name in (*folders, *names)):
            with contextlib.suppress(OSError):
                if os.path.realpath(place) == place:
                    os.chmod(place, stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)


def _parts_of(path: str) -> list[str]:
    """Enough folders below `path` to share among the cores. Empty if the tree is small."""
    # Windows cannot fork, and would take a junction for a folder.
    level = [] if sys.platform == "win32" or os.path.islink(path) else [path]
    while 0 < len(level) < _FOLDERS_TO_SHARE:
        level = [inner for folder in level for inner in _folders_in(folder)]
    return level


def _folders_in(folder: str) -> list[str]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    return []


@functools.cache
def _clear_abandoned(top: str) -> None:
    """Once a process, because the temporary folder may hold very many names."""
    for path in _folders_in(top):
        if os.path.basename(path).startswith(_PREFIX) and path.endswith(_SUFFIX):
            with contextlib.ExitStack() as stack:
                if _claim(path, stack, wait=False):
                    remove(path)


def _claim(path: str, stack: contextlib.ExitStack, *, wait: bool) -> bool | None:
    """Lock a folder of this user's until `stack` closes. False if it is gone, None if refused."""
    if sys.platform != "win32":
        import fcntl

        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            return os.lstat(path).st_uid == os.getuid() or None
        except OSError as error:
            return False if isinstance(error, FileNotFoundError) else None
    return None
