"""Colour and progress bars, shown only on a terminal."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import TypeVar

    Item = TypeVar("Item")

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}
_REDRAW_SECONDS = 0.1


def paint(text: str, style: str) -> str:
    """`text` in `style`, for stdout."""
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR") and _understands_escapes():
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m"
    return text


def _understands_escapes() -> bool:
    if os.name == "nt":
        # The classic Windows console prints them as they are.
        return "WT_SESSION" in os.environ
    return os.environ.get("TERM") != "dumb"


def bar(share: float, width: int) -> str:
    filled = round(max(0.0, min(share, 1.0)) * width)
    return "█" * filled + "░" * (width - filled)


class Progress:
    """A line on stderr that appears once the work has lasted a moment, and leaves no trace."""

    def __init__(self, label: str, total: int) -> None:
        self._label = label
        self._total = total
        self._done = 0
        self._width = 0
        self._started_at = self._drawn_at = time.monotonic()
        self._visible = sys.stderr.isatty()

    def __enter__(self) -> Progress:
        return self

    def over(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            yield item
            self.advance()

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if self._visible and time.monotonic() - self._drawn_at >= _REDRAW_SECONDS:
            self._drawn_at = time.monotonic()
            line, total = f"{self._label}... {self._drawn_at - self._started_at:.0f} s", self._total
            line += f" {bar(self._done / total, 24)} {self._done}/{total}" if total else ""
            self._width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def __exit__(self, *_error: object) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
