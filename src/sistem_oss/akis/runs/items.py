"""The `madde` rule: the command of each item of the contract passes."""

from sistem_oss.akis.census import check
from sistem_oss.akis.census.model import Census, Due
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.documents.contract import command_hash
from sistem_oss.akis.model.terms import Item
from sistem_oss.akis.model.verdict import ItemRun, Violation
from sistem_oss.akis.runs.results import Fault, Results
from sistem_oss.akis.runs.shell.shell import TIMED_OUT, Shell, exit_code
from sistem_oss.ortak import progress

_OUTPUT_KEPT = 8000
_NONE_PASSED = Fault("The command runs tests, but none of them passed.", "Make one run and pass.")


def run(
    bash: Shell, changes: Changes, census: Census | None
) -> tuple[list[ItemRun], list[Violation]]:
    results = Results(changes, whole=False)
    # An item runs only some of the tests, so it owes none. It may skip what the base skipped.
    skips = census and Census({t: Due(0, d.allowed_skips) for t, d in census.tests.items()}, [], [])
    rows, violations = [], []
    for item in changes.terms.items:
        with progress.step(f"Running item {item.number}"):
            suite = bash.run(item.command)
        code, output, fault = exit_code(suite.result), bash.output(suite.result), None
        if not code and suite.reports:
            has_passed = any(c.outcome == "passed" and not c.whole_file for c in suite.cases)
            fault = results.fault(suite, skips) or (None if has_passed else _NONE_PASSED)
        if fault:
            code, output = 1, bash.mask(f"{output}\n[{fault}]\n")
        digest = command_hash(item.command)
        rows.append(ItemRun(item.number, digest, changes.digest, code, output[-_OUTPUT_KEPT:]))
        if code:
            causes = [str(fault)] if fault else Fault("", "", check.failures(suite.cases)).details
            violations.append(_violation(item, code, [bash.mask(cause) for cause in causes]))
    return rows, violations


def _violation(item: Item, code: int, causes: list[str]) -> Violation:
    how = "ran out of time" if code == TIMED_OUT else f"exited {code}"
    problem = f"Item {item.number} ({item.text}) {how}."
    advice = f"Fix the code until this passes: {item.command}"
    return Violation("madde", "", problem, advice=advice, details=causes)
