"""What the rules on added lines are given, and what they give back."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from sistem_oss.akis.model.change import Base


class ChangedFile(NamedTuple):
    path: str
    old: str | None
    """None for a new file."""
    new: str | None
    """None for a deleted file."""
    is_test: bool


class RedTest(NamedTuple):
    """A test that did not pass on the base, as the runner's report names it."""

    file: str
    """Empty if the report does not say."""
    group: str
    name: str


class GivenTests(NamedTuple):
    """The base's test files and the frozen ones. Tests inside source files need no entry."""

    paths: Callable[[], Collection[str]]
    text: Callable[[str], str]
    red: Sequence[RedTest] | None
    """None if unknown. Every given test then counts as red."""


class Work(NamedTuple):
    files: Sequence[ChangedFile]
    given: GivenTests
    tools: Collection[str]
    """What the done command and the items run, such as "ruff", "tsc" or "clippy"."""
    base: Base


class Shortcut(NamedTuple):
    rule: str
    path: str
    line: int
    remedy: str
    is_violation: bool = True
    """Otherwise the verdict only lists it."""
