"""Scratch folders, which are cleared even after a kill, and deleting a folder."""

import contextlib
import functools
import os
import stat
import sys
from collections.abc import Iterator

_PREFIX, _SUFFIX = "avlu-", ".scratch"
# Well below the longest path that any system takes.
_DEEPEST_PATH = 200 if sys.platform == "win32" else 700


@contextlib.contextmanager
def scratch() -> Iterator[str]:
    """An empty, private folder for the block. If its owner is killed, a later process clears it."""
    # It takes a sixth of the time of a hook that only deletes a folder.
    import tempfile

    with contextlib.ExitStack() as stack:
        _clear_abandoned(tempfile.gettempdir())
        path = tempfile.mkdtemp(_SUFFIX, _PREFIX)
        # Another process may clear a folder in the moment before it is claimed.
        while _claim(path, stack, wait=True) is False:
            path = tempfile.mkdtemp(_SUFFIX, _PREFIX)
        stack.callback(remove, path)
        yield path


def remove(path: str) -> None:
    """Delete whatever is at `path`, however deep or read-only. Links are not followed.

    This is the one way in which avlu deletes a folder. What cannot be deleted stays.
    """
    waiting, emptied = [path], []
    while waiting:
        place = waiting.pop()
        with contextlib.suppress(OSError):
            status = os.lstat(place)
            if not is_folder(status):
                _unlink(place, status)
                continue
            if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                os.chmod(place, stat.S_IRWXU)
            if len(place) > max(_DEEPEST_PATH, len(path) + 20):
                os.rename(place, place := os.path.join(path, os.urandom(8).hex()))
            emptied.append(place)
            waiting += (os.path.join(place, name) for name in os.listdir(place))
    for place in reversed(emptied):
        with contextlib.suppress(OSError):
            os.rmdir(place)


def is_link(status: os.stat_result) -> bool:
    """A symbolic link, or a junction on Windows."""
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(status.st_mode)


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_link(status)


def walk(top: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Like `os.walk`, which before Python 3.12 fails on deep trees. A link counts as a file."""
    waiting = [top]
    while waiting:
        parent = waiting.pop()
        inner: list[str] = []
        names: list[str] = []
        with contextlib.suppress(OSError), os.scandir(parent) as entries:
            for entry in entries:
                (inner if entry.is_dir(follow_symlinks=False) else names).append(entry.name)
        yield parent, inner, names
        waiting += (os.path.join(parent, name) for name in inner)


def _unlink(place: str, status: os.stat_result) -> None:
    if sys.platform == "win32" and not is_link(status):
        os.chmod(place, stat.S_IWRITE)
    os.unlink(place)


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
