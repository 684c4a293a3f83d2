"""Shows which long step is running, and for how long it has run."""

import contextlib
import itertools
import sys
import threading
from collections.abc import Iterator

from sistem_oss.ortak.text import printable


@contextlib.contextmanager
def step(label: str) -> Iterator[None]:
    """In a terminal, a line on stderr counts the seconds, and leaves no trace."""
    if not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()
    ticker = threading.Thread(target=_tick, args=(printable(label)[:60], finished), daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()


def _tick(label: str, finished: threading.Event) -> None:
    line = ""
    for seconds in itertools.count(1):
        if finished.wait(1):
            break
        line = f"{label}... {seconds} s"
        print(f"\r{line}", end="", file=sys.stderr, flush=True)
    if line:
        print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
