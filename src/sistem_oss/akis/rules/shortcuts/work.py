"""What the rules on added lines are given."""

from typing import NamedTuple

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.languages.registry import BY_SUFFIX


class ChangedFile(NamedTuple):
    path: str
    old: str | None
    """None for a new file."""
    new: str | None
    """None for a deleted file."""
    is_test: bool


class Work:
    def __init__(self, context: RuleContext) -> None:
        self._context, versions = context, context.versions
        self.base = context.base
        self.files = [
            ChangedFile(
                path,
                None if versions.is_added(path) else versions.old(path),
                None if versions.is_gone(path) else versions.new(path),
                path in versions.tests,
            )
            for path in (change.path for change in context.writers)
            if "\0" not in versions.new(path)
        ]
        #: What the done command and the items run, such as "ruff", "tsc" or "clippy".
        self.tools = {*context.commands.tools, *["coverage"] * ("--cov" in context.scripts)}

    def given_tests(self) -> set[str]:
        """The base's test files and the frozen ones."""
        paths = {*self.base.below(""), *self._context.terms.given}
        return {p for p in paths if p.rpartition(".")[2] in BY_SUFFIX and self._context.is_test(p)}

    def given_text(self, path: str) -> str:
        context = self._context
        is_handed_over = path in context.terms.frozen and path in context.changes
        return context.versions.new(path) if is_handed_over else self.base.text(path)
