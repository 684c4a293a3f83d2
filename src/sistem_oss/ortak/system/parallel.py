"""Uses more than one core for work that threads cannot share, such as many small system calls."""

from __future__ import annotations

import marshal
import os
import signal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    Share = TypeVar("Share")
    Answer = TypeVar("Answer")

_MOST_WORKERS = 8


def shares_of(count: int, least: int) -> list[range]:
    """Split `range(count)` among the cores, with at least `least` items in each share."""
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    workers = max(1, min(cores, _MOST_WORKERS, count // least))
    return [range(count * n // workers, count * (n + 1) // workers) for n in range(workers)]


def fork_map(
    function: Callable[[Share], Answer],
    shares: Sequence[Share],
    meanwhile: Callable[[], None] | None = None,
) -> list[Answer]:
    """`function` of each share, in order. It must change nothing, and return what marshal takes.

    Shares run in forked children while this process does `meanwhile`, or else the first share.
    A share whose child fails runs here again, so that its error is raised as it is.
    """
    children: dict[int, tuple[int, int]] = {}
    try:
        for index in range(0 if meanwhile and len(shares) > 1 else 1, len(shares)):
            if child := _fork(function, shares[index]):
                children[index] = child
        if meanwhile:
            meanwhile()
        answers = []
        for index, share in enumerate(shares):
            reply = _collect(*children.pop(index)) if index in children else None
            answers.append(marshal.loads(reply) if reply else function(share))
        return answers
    finally:
        for pid, pipe in children.values():
            os.kill(pid, signal.SIGTERM)
            _collect(pid, pipe)


def _fork(function: Callable[[Share], Any], share: Share) -> tuple[int, int] | None:
    # Another thread may hold a lock that the child would then wait on for ever.
    threading = sys.modules.get("threading")
    if sys.platform == "win32" or (threading and threading.active_count() > 1):
        return None
    reading, writing = os.pipe()
    try:
        pid = os.fork()
    except OSError:
        pid = -1
    if pid == 0:
        status = 1
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps(function(share)))
            status = 0
        finally:
            os._exit(status)
    os.close(writing)
    if pid < 0:
        os.close(reading)
        return None
    return pid, reading


def _collect(pid: int, pipe: int) -> bytes | None:
    with open(pipe, "rb") as file:
        reply = file.read()
    return reply if os.waitpid(pid, 0)[1] == 0 else None
