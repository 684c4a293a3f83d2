"""Runs the contract's items, and applies the `madde` rule."""

from sistem_oss.akis.bitti import command_hash
from sistem_oss.akis.census import check
from sistem_oss.akis.census.model import Census, Due
from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.documents.contract import Item
from sistem_oss.akis.documents.item_log import Row
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.runs.results import Results, listed
from sistem_oss.akis.runs.shell.shell import TIMED_OUT, Shell, exit_code

_OUTPUT_KEPT = 8000
_NONE_PASSED = "The command runs tests, but none of them passed. Make one run and pass."


def run(lane: Lane, bash: Shell, tree: Inspection) -> tuple[list[Row], list[Violation]]:
    census, results = lane.census, Results(lane, tree, whole=False)
    # An item runs only some of the tests, so it owes none. It may skip what the base skipped.
    skips = census and Census({t: Due(0, d.allowed_skips) for t, d in census.tests.items()}, [], [])
    rows, violations = [], []
    for item in lane.job.items:
        suite = bash.run(item.command)
        code, output, fault = exit_code(suite.result), bash.output(suite.result), None
        if not code and suite.reports:
            has_passed = any(c.outcome == "passed" and not c.whole_file for c in suite.cases)
            fault = results.fault(suite, skips) or (None if has_passed else _NONE_PASSED)
        if fault:
            code, output = 1, bash.mask(f"{output}\n[{fault}]\n")
        elif failed := check.failures(suite.cases):
            fault = f"{listed(failed)}."
        digest = command_hash(item.command)
        rows.append(Row(item.number, digest, tree.digest, code, output[-_OUTPUT_KEPT:]))
        if code:
            violations.append(_violation(item, code, bash.mask(f"{fault} " if fault else "")))
    return rows, violations


def _violation(item: Item, code: int, cause: str) -> Violation:
    how = "ran out of time" if code == TIMED_OUT else f"exited {code}"
    remedy = f"{cause}Fix the code until this passes: {item.command}"
    return Violation("madde", "", f"Item {item.number} ({item.text}) {how}. {remedy}")
