"""A lock between processes that the system releases when its holder dies."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator

if sys.platform == "win32":
    import errno
    import msvcrt

    # Windows locks bar readers too, so the locked byte lies far past any content.
    _LOCKED_BYTE = (1 << 31) - 2

    def _acquire(file: io.FileIO) -> None:
        file.seek(_LOCKED_BYTE)
        while True:
            try:
                return msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
            except OSError as error:
                # LK_LOCK gives up after ten seconds.
                if error.errno != errno.EDEADLOCK:
                    raise

else:
    import fcntl

    def _acquire(file: io.FileIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX)


@contextlib.contextmanager
def locked(path: str | os.PathLike[str]) -> Iterator[io.FileIO]:
    """Wait for the sole use of `path`, which is created if missing and opened for appending."""
    with open(path, "a+b", buffering=0) as file:
        _acquire(file)
        yield file
