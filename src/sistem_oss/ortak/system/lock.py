"""A lock between processes that the system releases when its holder dies."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator

if sys.platform == "win32":
    import errno
    import msvcrt
    import time

    # Windows locks bar readers too, so the locked byte lies far past any content.
    _LOCKED_BYTE = (1 << 31) - 2

    def _acquire(file: io.FileIO, wait: bool) -> None:
        file.seek(_LOCKED_BYTE)
        while True:
            try:
                return msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            except OSError as error:
                # Wine reports a lock that is taken with no error number.
                if error.errno not in (errno.EACCES, 0):
                    raise
                if not wait:
                    raise BlockingIOError(errno.EAGAIN, "another process holds the lock") from None
            # LK_LOCK would wait a whole second between its tries, and give up after ten.
            time.sleep(0.02)

else:
    import fcntl

    def _acquire(file: io.FileIO, wait: bool) -> None:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextlib.contextmanager
def locked(path: str | os.PathLike[str], *, wait: bool = True) -> Iterator[io.FileIO]:
    """Wait for the sole use of `path`, which is created if missing and opened for appending.

    Without `wait`, raises `BlockingIOError` if another process has it.
    """
    with open(path, "a+b", buffering=0) as file:
        _acquire(file, wait)
        yield file


@contextlib.contextmanager
def folder_locked(folder: str) -> Iterator[None]:
    """Like `locked`, for a folder that is not avlu's. It gets no file where that can be avoided."""
    with contextlib.ExitStack() as stack:
        if not _lock_folder(folder, stack):
            stack.enter_context(locked(os.path.join(folder, "avlu.lock")))
        yield


def _lock_folder(folder: str, stack: contextlib.ExitStack) -> bool:
    if sys.platform != "win32":
        # NFS locks only what is open for writing.
        with contextlib.suppress(OSError):
            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            return True
    return False
