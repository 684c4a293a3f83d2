"""A verdict, and its parts."""

from typing import NamedTuple


class Violation(NamedTuple):
    rule: str
    path: str
    remedy: str
    line: int = 0
