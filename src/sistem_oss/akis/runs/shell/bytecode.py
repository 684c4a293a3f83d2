"""A project's Python bytecode in the gate's cache. Installed packages keep theirs unchecked.

Python trusts bytecode by its source's size and time, which anyone can set. The gate keeps it only
while both files are the very ones that a run left, as their inodes and change times tell.
"""

import contextlib
import os
import time
from collections.abc import Container, Iterator

from sistem_oss.akis.runs.shell import cache
from sistem_oss.ortak.system import folders

_LEDGER = "kept.txt"
# Some file systems keep times to two seconds.
_TICK_NS = 2 * 10**9


@contextlib.contextmanager
def checked(root: str) -> Iterator[None]:
    """Around a run. Compiling a large project anew takes seconds."""
    top = cache.bytecode_of(root)
    ledger = os.path.join(top, _LEDGER)
    kept: set[bytes] = set()
    with contextlib.suppress(OSError), open(ledger, "rb") as file:
        kept.update(file)
    settled = time.time_ns() - _TICK_NS
    forget(root, kept)
    yield
    # On Windows a file has no change time.
    if os.name != "nt":
        stamps = [_stamp(root, top, path, settled) for path in _files(top)]
        with contextlib.suppress(OSError), open(ledger, "wb") as new:
            new.writelines(stamps)


def forget(root: str, kept: Container[bytes] = ()) -> None:
    top = cache.bytecode_of(root)
    for path in list(_files(top)):
        if not kept or _stamp(root, top, path, time.time_ns()) not in kept:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(os.path.join(top, path))
            # A folder's name may be that of hidden tests.
            with contextlib.suppress(OSError):
                while path := os.path.dirname(path):
                    os.rmdir(os.path.join(top, path))


def _files(top: str) -> Iterator[str]:
    top = os.path.join(top, "")
    for parent, inner, names in folders.walk(top):
        inner[:] = [name for name in inner if name != "site-packages"]
        yield from (os.path.join(parent, name).removeprefix(top) for name in names)


def _stamp(root: str, top: str, path: str, settled: int) -> bytes:
    """Empty if the source is gone, or changed after `settled`."""
    folder, name = os.path.split(path)
    try:
        source = os.stat(os.path.join(root, folder, name.partition(".cpython-")[0] + ".py"))
        compiled = os.stat(os.path.join(top, path))
    except OSError:
        return b""
    stamps = (source.st_ino, source.st_ctime_ns, compiled.st_ino, compiled.st_ctime_ns)
    return b"%d %d %d %d\n" % stamps if source.st_ctime_ns <= settled else b""
