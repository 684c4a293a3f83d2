"""Feeds and drains a process's pipes in the background, so that neither side can block."""

import contextlib
import os
import threading
from collections.abc import Callable
from typing import IO

#: How long to wait for a pipe that a process outside the tree still holds open.
GRACE_SECONDS = 2.0
_CHUNK = 1 << 16


def feed(pipe: IO[bytes], data: bytes) -> None:
    # A program may exit without reading its input.
    with contextlib.suppress(OSError), pipe:
        pipe.write(data)


class Reader:
    """Keeps the last `limit` bytes of a pipe. With `on_overflow`, it calls that and stops."""

    def __init__(
        self, pipe: IO[bytes], limit: int | None, on_overflow: Callable[[], None] | None = None
    ) -> None:
        self.truncated = False
        self._data = bytearray()
        self._thread = threading.Thread(
            target=self._drain, args=(pipe, limit, on_overflow), daemon=True
        )
        self._thread.start()

    def _drain(
        self, pipe: IO[bytes], limit: int | None, on_overflow: Callable[[], None] | None
    ) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), _CHUNK):
                self._data += chunk
                if limit is not None and len(self._data) > limit:
                    self.truncated = True
                    del self._data[:-limit]
                    if on_overflow:
                        return on_overflow()
        return None

    def collected(self) -> bytes:
        self._thread.join(GRACE_SECONDS)
        return bytes(self._data)
