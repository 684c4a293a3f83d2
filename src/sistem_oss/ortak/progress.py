"""Shows which long step is running, and for how long it has run."""

import contextlib
import sys
import threading
from collections.abc import Iterator

from sistem_oss.ortak.terminal import Progress
from sistem_oss.ortak.text import printable


@contextlib.contextmanager
def step(label: str, total: int = 0) -> Iterator[Progress]:
    """A `Progress` that a thread redraws each second, also while this one waits."""
    finished = threading.Event()
    with Progress(printable(label)[:60], total) as shown:

        def tick() -> None:
            while not finished.wait(1):
                shown.advance(0)

        ticker = threading.Thread(target=tick, daemon=True)
        if sys.stderr.isatty():
            ticker.start()
        try:
            yield shown
        finally:
            finished.set()
            if ticker.is_alive():
                ticker.join()
