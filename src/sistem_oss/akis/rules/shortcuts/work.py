"""What the rules on added lines are given."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.languages.registry import BY_SUFFIX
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


def work_of(context: RuleContext, census: Census | None) -> Work:
    base, versions = context.base, context.versions
    files = [
        ChangedFile(
            path,
            None if versions.is_added(path) else versions.old(path),
            None if versions.is_gone(path) else versions.new(path),
            path in versions.tests,
        )
        for path in (change.path for change in context.writers)
        if "\0" not in versions.new(path)
    ]
    red = None
    if census and census.is_complete and census.knows_red:
        red = [RedTest(t.file, t.group, t.name) for t, due in census.tests.items() if due.was_red]

    def test_paths() -> list[str]:
        paths = {*base.below(""), *context.terms.given}
        return sorted(p for p in paths if p.rpartition(".")[2] in BY_SUFFIX and context.is_test(p))

    def text(path: str) -> str:
        is_handed_over = path in context.terms.frozen and path in context.changes
        return versions.new(path) if is_handed_over else base.text(path)

    tools = {*context.commands.tools, *["coverage"] * ("--cov" in context.scripts)}
    return Work(files, GivenTests(test_paths, text, red), tools, base)
