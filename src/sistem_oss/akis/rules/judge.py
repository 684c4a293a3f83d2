"""Holds changes against a lane's terms: the `sahiplik`, `test` and `kosucu` rules."""

from typing import NamedTuple

from sistem_oss.akis.rules import test_files
from sistem_oss.akis.rules.facts import Base, Change, Terms, Violation
from sistem_oss.akis.rules.runner import Runner
from sistem_oss.ortak.globs import Globs

_ASK = "If the task needs it, say so in your report: the orchestrator can approve it."
_GLOBS_SHOWN = 8


class Judgement(NamedTuple):
    violations: list[Violation]
    changed: list[str]
    """The changed paths, less the ignored files that the test runner does not load."""


def judge(changes: list[Change], terms: Terms, base: Base) -> Judgement:
    if not changes:
        return Judgement([], [])
    runner = Runner(terms.done, terms.items, base, changes)
    violations = []
    changed = []
    for change in changes:
        path = change.path
        danger = runner.danger(change)
        if change.ignored and not danger:
            continue
        changed.append(path)
        if path in terms.frozen:
            continue
        if path not in terms.exempt:
            if change.existed and not change.ignored and _is_test(path, terms, base):
                remedy = (
                    "Existing tests may not change; fix the code, and put new tests in new files."
                )
                violations.append(Violation("test", path, f"{remedy} {change.undo}"))
            if danger:
                violations.append(Violation("kosucu", path, f"{danger}. {change.undo} {_ASK}"))
        if terms.owned is not None and not change.ignored and not owns(terms.owned, path):
            remedy = f"You own only: {_shown(terms.owned)}. {change.undo} {_ASK}"
            violations.append(Violation("sahiplik", path, remedy))
    return Judgement(violations, changed)


def owns(owned: Globs, path: str) -> bool:
    return path != ".git" and path in owned


def _is_test(path: str, terms: Terms, base: Base) -> bool:
    listed = terms.tests.decide(path)
    return test_files.is_test(path, base) if listed is None else listed


def _shown(owned: Globs) -> str:
    more = ", ..." if len(owned.lines) > _GLOBS_SHOWN else ""
    return (", ".join(owned.lines[:_GLOBS_SHOWN]) or "nothing") + more
