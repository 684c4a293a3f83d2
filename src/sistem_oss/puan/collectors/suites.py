"""The pass rate of a test suite: `guvenlik_test` and `akis_test`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sistem_oss.ortak import progress
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors import commands
from sistem_oss.puan.collectors.base import Reading
from sistem_oss.puan.workspace import Workspace

TIMEOUT_SECONDS = 1800
_CLOSING_LINES = 10
_COUNT = re.compile(r"(?<![\w.])(\d{1,9}) (passed|failed|errors?|skipped)\b", re.IGNORECASE)


class Tally(NamedTuple):
    passed: int
    failed: int
    skipped: int
    output: bytes


def run(argv: Sequence[str], folder: str, env: Mapping[str, str]) -> Tally:
    """Raises `AvluError` unless the suite ran to its end and at least one test had an outcome."""
    from sistem_oss.akis.runs.shell.suite import run_suite

    # A suite that stops at its first failure would hide the others from the rate.
    flags = f"{env.get('PYTEST_ADDOPTS', '')} --maxfail=0"
    suite = run_suite(
        argv, cwd=folder, env={**env, "PYTEST_ADDOPTS": flags}, timeout=TIMEOUT_SECONDS
    )
    if suite.result.timed_out:
        raise AvluError(f"the suite ran past its time limit of {TIMEOUT_SECONDS} s")
    code, output = suite.result.code, suite.result.stdout
    cause = f": {commands.cause(output)}" if code else ""
    if suite.unfinished:
        raise AvluError(f"the suite stopped before its JUnit report was whole{cause}")
    outcomes = (
        Counter[str](c.outcome for c in suite.cases) if suite.reports else _closing_line(output)
    )
    if outcomes is None and code:
        raise AvluError(f"the suite exited {code} before it reported a test{cause}")
    if outcomes is None:
        raise AvluError(
            "the suite gave neither a JUnit report in $AKIS_JUNIT "
            "nor a closing line such as `12 passed, 1 failed`"
        )
    tally = Tally(outcomes["passed"], outcomes["failed"], outcomes["skipped"], output)
    if not tally.passed + tally.failed:
        raise AvluError(f"the suite ran no tests{cause}")
    if code and not tally.failed:
        raise AvluError(f"the suite broke off with exit {code} and no failed test{cause}")
    return tally


def _closing_line(output: bytes) -> Counter[str] | None:
    for line in reversed(commands.plain_lines(output)[-_CLOSING_LINES:]):
        outcomes = Counter[str]()
        for count, word in _COUNT.findall(line.lower()):
            outcomes["failed" if word.startswith("error") else word] += int(count)
        # Jest counts its snapshots below its tests.
        if outcomes and re.match("(?!snapshots:).*(?:passed|failed)", line, re.IGNORECASE):
            return outcomes
    return None


def pass_rate(workspace: Workspace, argv: Sequence[str] | None, subject: str) -> Reading:
    if not argv:
        raise AvluError("no suite is named")
    if argv[0] in ("echo", "printf"):
        raise AvluError(f"{argv[0]} runs no tests")
    environment = commands.project_environment(workspace)
    with progress.step(f"the tests of {subject}"):
        tally = run(environment.argv(argv), workspace.config.folder, environment.variables)
    passed, failed, skipped, output = tally
    note = f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else "")
    if not passed:
        note += f": {commands.cause(output)}"
    return Reading(passed / (passed + failed), note, f"Fix the failing tests of {subject}.")
