"""Work on more than one core, in forked processes.

A forked function's changes are lost with its process, so it must return all that it finds, as
values that `marshal` can write. Where forking is not possible, the same function runs here.
"""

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


class Background:
    """Runs `function(*arguments)` in a child process while the `with` block runs here."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call: Callable[[], Any] = lambda: function(*arguments)
        self._child = _fork(self._call)

    def __enter__(self) -> Background:
        return self

    def __exit__(self, *_error: object) -> None:
        self.cancel()

    def result(self) -> Any:
        """Wait for the answer. If the child failed, run here, so that the error is raised here."""
        child, self._child = self._child, None
        reply = _collect(*child) if child else None
        return marshal.loads(reply) if reply else self._call()

    def cancel(self) -> None:
        child, self._child = self._child, None
        if child:
            os.kill(child[0], signal.SIGTERM)
            _collect(*child)


def cores() -> int:
    """How many processes are worth running at once."""
    if sys.platform == "linux":
        return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)
    return min(os.cpu_count() or 1, _MOST_WORKERS)


def shares_of(count: int, least: int) -> list[range]:
    """Split `range(count)` among the cores, with at least `least` items in each share."""
    workers = max(1, min(cores(), count // least))
    return [range(count * n // workers, count * (n + 1) // workers) for n in range(workers)]


def fork_map(
    function: Callable[[Share], Answer],
    shares: Sequence[Share],
    meanwhile: Callable[[], None] | None = None,
) -> list[Answer]:
    """`function` of each share, in order. Any share may run in a child process.

    `meanwhile` always runs in this process, so it may change what it likes.
    """
    own_shares = 0 if meanwhile and len(shares) > 1 else 1
    children: list[Background] = []
    try:
        children.extend(Background(function, share) for share in shares[own_shares:])
        if meanwhile:
            meanwhile()
        return [*map(function, shares[:own_shares]), *(child.result() for child in children)]
    finally:
        for child in children:
            child.cancel()


def _fork(function: Callable[[], Any]) -> tuple[int, int] | None:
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
                pipe.write(marshal.dumps(function()))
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
