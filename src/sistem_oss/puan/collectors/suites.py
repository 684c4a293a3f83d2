"""The pass rate of a test suite: `guvenlik_test` and `akis_test`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors.base import Collector, Reading, scrubbed_environment
from sistem_oss.puan.workspace import Workspace

TIMEOUT_SECONDS = 1800
_CLOSING_LINES = 10
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_COUNT = re.compile(r"(?<![\w.])(\d{1,9}) (passed|failed|errors?|skipped)\b", re.IGNORECASE)


class Tally(NamedTuple):
    passed: int
    failed: int
    skipped: int


def run(argv: Sequence[str], folder: str, env: Mapping[str, str]) -> Tally:
    """Raises `AvluError` unless the suite ran to its end and at least one test had an outcome."""
    from sistem_oss.akis.execution.suite import run_suite

    # A suite that stops at its first failure would hide the others from the rate.
    flags = f"{env.get('PYTEST_ADDOPTS', '')} --maxfail=0"
    suite = run_suite(
        argv, cwd=folder, env={**env, "PYTEST_ADDOPTS": flags}, timeout=TIMEOUT_SECONDS
    )
    if suite.result.timed_out:
        raise AvluError(f"the suite ran past its time limit of {TIMEOUT_SECONDS} s")
    if suite.unfinished:
        raise AvluError("the suite stopped before its JUnit report was whole")
    outcomes = Counter[str](case.outcome for case in suite.cases)
    if not suite.reports:
        outcomes = _closing_line(suite.result.stdout.decode(errors="replace"), suite.result.code)
    tally = Tally(outcomes["passed"], outcomes["failed"], outcomes["skipped"])
    if not tally.passed + tally.failed:
        raise AvluError("the suite ran no tests")
    if suite.result.code and not tally.failed:
        raise AvluError(
            f"the suite exited {suite.result.code} with no failed test, so it broke off"
        )
    return tally


def _closing_line(output: str, code: int) -> Counter[str]:
    for line in reversed(_COLOUR.sub("", output).strip().splitlines()[-_CLOSING_LINES:]):
        outcomes = Counter[str]()
        for count, word in _COUNT.findall(line.lower()):
            outcomes["failed" if word.startswith("error") else word] += int(count)
        # Jest counts its snapshots below its tests.
        if outcomes and re.match("(?!snapshots:).*(?:passed|failed)", line, re.IGNORECASE):
            return outcomes
    raise AvluError(
        f"the suite exited {code} with neither a JUnit report in $AKIS_JUNIT "
        "nor a closing line such as `12 passed, 1 failed`"
    )


def collector(metric: str, table: str, subject: str) -> Collector:
    def collect(workspace: Workspace) -> list[Reading]:
        argv = workspace.config.settings.get(f"{table}.test")
        if not argv:
            raise AvluError("no suite is named")
        passed, failed, skipped = run(argv, workspace.config.folder, scrubbed_environment())
        note = f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else "")
        return [Reading(passed / (passed + failed), note, f"Fix the failing tests of {subject}.")]

    connect = f"Set test under [{table}] in avlu.toml to a command that tests {subject}."
    return Collector((metric,), collect, connect, read_only=False)
