"""Holds changes against a lane's terms: the `sahiplik`, `test` and `kosucu` rules."""

from typing import NamedTuple

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.changes.runner_files import Runner
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.terms import Terms
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.rules import old_tests
from sistem_oss.ortak.globs import Globs

_ASK = "If the task needs it, say so: it can be approved."
_GLOBS_SHOWN = 8


class Judgement(NamedTuple):
    violations: list[Violation]
    changed: list[str]
    """The changed paths, less the ignored files that the test runner does not load."""
    context: RuleContext


def judge(changes: list[Change], terms: Terms, base: Base) -> Judgement:
    context = RuleContext(terms, base, changes)
    runner = Runner(context)
    violations = []
    changed = []
    for change in changes:
        path = change.path
        danger = runner.danger(change)
        if change.ignored and not danger:
            continue
        changed.append(path)
        if path in terms.frozen or change.is_approved:
            continue
        if path not in terms.exempt:
            if altered := old_tests.violation(change, context):
                violations.append(altered)
            if danger:
                violations.append(Violation("kosucu", path, f"{danger}. {change.undo} {_ASK}"))
        if terms.owned is not None and not change.ignored and not owns(terms.owned, path):
            remedy = f"You own only: {_shown(terms.owned)}. {change.undo} {_ASK}"
            violations.append(Violation("sahiplik", path, remedy))
    return Judgement(violations, changed, context)


def owns(owned: Globs, path: str) -> bool:
    return path != ".git" and path in owned


def _shown(owned: Globs) -> str:
    more = ", ..." if len(owned.lines) > _GLOBS_SHOWN else ""
    return (", ".join(owned.lines[:_GLOBS_SHOWN]) or "nothing") + more
