"""The temporary file behind an atomic write, and clearing those that killed writers left."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator

_PREFIX, _SUFFIX = ".avlu-", ".tmp"
_cleared: set[str] = set()


@contextlib.contextmanager
def name_in(folder: str) -> Iterator[str]:
    """An unused path in `folder`. Whatever is still there when the block ends is removed."""
    path = os.path.join(folder, f"{_PREFIX}{os.urandom(6).hex()}{_SUFFIX}")
    with _writing_in(folder):
        try:
            yield path
        finally:
            if os.path.lexists(path):
                os.unlink(path)


def _clear(folder: str, least_age: float) -> None:
    """Once a process, because listing a large folder for every file would be slow."""
    if folder in _cleared:
        return
    _cleared.add(folder)
    for name in os.listdir(folder):
        if name.startswith(_PREFIX) and name.endswith(_SUFFIX):
            with contextlib.suppress(OSError):
                path = os.path.join(folder, name)
                if not least_age or time.time() - os.lstat(path).st_mtime > least_age:
                    os.unlink(path)


if sys.platform == "win32":

    @contextlib.contextmanager
    def _writing_in(folder: str) -> Iterator[None]:
        """A folder cannot be locked here, so only age tells that a file was left behind."""
        with contextlib.suppress(OSError):
            _clear(folder, least_age=600)
        yield

    def replace(source: str, target: str) -> None:
        """Windows refuses while a reader or a virus scanner has the target open."""
        for _ in range(100):
            with contextlib.suppress(PermissionError):
                return os.replace(source, target)
            time.sleep(0.02)
        return os.replace(source, target)

else:
    import fcntl

    replace = os.replace

    @contextlib.contextmanager
    def _writing_in(folder: str) -> Iterator[None]:
        """Writers share a lock on the folder. Whoever gets it alone knows that none is at work."""
        with contextlib.ExitStack() as stack:
            # A folder that cannot be locked can still be written to.
            with contextlib.suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, descriptor)
                with contextlib.suppress(OSError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _clear(folder, least_age=0)
                _share(descriptor)
            yield

    def _share(descriptor: int) -> None:
        """Wait out another writer's clearing, but not a user's `flock` on the same folder."""
        for _ in range(50):
            with contextlib.suppress(BlockingIOError):
                return fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            time.sleep(0.01)
        return None
