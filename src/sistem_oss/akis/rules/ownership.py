"""The `sahiplik` rule: the writer changes only what it owns."""

from collections.abc import Iterator

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.model.verdict import Violation

_GLOBS_SHOWN = 8


def not_owned(context: RuleContext) -> Iterator[Violation]:
    owned = context.terms.owned
    if owned is None:
        return
    more = ", ..." if len(owned.lines) > _GLOBS_SHOWN else ""
    problem = f"You own only: {', '.join(owned.lines[:_GLOBS_SHOWN]) or 'nothing'}{more}."
    for change in context.writers:
        if not change.ignored and (change.path == ".git" or change.path not in owned):
            advice = f"{change.undo} If the task needs it, say so: it can be approved."
            yield Violation("sahiplik", change.path, problem, advice=advice)
