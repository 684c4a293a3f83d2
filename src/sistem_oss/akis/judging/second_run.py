"""The `eski` rule: the tests that the writer was given pass on the writer's source."""

from collections.abc import Callable
from typing import NamedTuple

from sistem_oss.akis.census import check
from sistem_oss.akis.census.approving import hidden_files
from sistem_oss.akis.census.check import Shortfall
from sistem_oss.akis.census.model import Census, Test
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.execution import shells
from sistem_oss.akis.execution.shell import exit_code
from sistem_oss.akis.execution.suite import SuiteRun
from sistem_oss.akis.judging.mixed_trees import MixedTrees
from sistem_oss.akis.judging.results import Results, listed
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.job import HIDDEN_LOG
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.ortak import files


class SecondRun(NamedTuple):
    suite: SuiteRun
    failure: str | None
    shown: list[Shortfall]
    """The tests at fault that the writer may hear of."""
    output: str
    """Empty in a lane with hidden tests."""
    hidden_failures: int = 0


def run(lane: Lane, tree: Inspection, mixed: MixedTrees, seconds: float | None) -> SecondRun:
    job, census = lane.job, lane.census
    with shells.in_copy(lane, tree, mixed.old_tests_on_new_source, seconds) as (bash, _):
        suite = bash.run(job.required_done(), keep_going=census is not None)
    output, code = bash.output(suite.result), exit_code(suite.result)
    emptied = Files(mixed.named_new_tests, lambda _: "")
    results = Results(lane, tree)
    owed = census and _owed(census, job.hidden, is_lenient=bool(mixed.named_new_tests))
    found = results.shortfalls(suite, owed) or ([] if owed else check.failures(suite.cases))
    found = [shortfall for shortfall in found if not emptied.holding(shortfall.test)]
    is_secret = _secrecy(census, job.hidden)
    shown = [Shortfall(test, bash.mask(problem)) for test, problem in found if not is_secret(test)]
    hidden = len(found) - len(shown)
    # Without the writer's tests a coverage floor or a linter may fail, which is no fault. So the
    # exit code decides only where the reports cannot.
    reports_decide = census is not None and bool(census.tests or suite.cases)
    if job.hidden and not (census and census.hidden and census.hidden.tests):
        reports_decide = False
    cause = None
    if suite.result.timed_out:
        cause = f"the run was ended after {bash.seconds:g} s"
    elif found:
        cause = "; ".join(
            filter(None, (listed(shown), f"{hidden} hidden test(s) failed" * (hidden > 0)))
        )
    elif results.ended_early(suite, census) and not mixed.named_new_tests:
        cause = "the tests do not build, or the run ended before they did"
    elif code and not reports_decide and not (mixed.named_new_tests and suite.reports):
        cause = f"the done command exited {code}"
    if job.hidden:
        details = "".join(f"{bash.mask(str(shortfall))}\n" for shortfall in found)
        files.write_atomic(job.path(HIDDEN_LOG), f"{details}\n{output}")
    given = "The base's and the hidden tests" if job.hidden else "The base's own tests"
    failure = cause and (
        f"{given} do not pass on your source: {cause.rstrip('.')}. "
        "Fix the code. They must pass without anything that you added to the tests."
    )
    return SecondRun(suite, failure, shown, "" if job.hidden else output, hidden)


def _owed(census: Census, hidden: dict[str, bytes], *, is_lenient: bool) -> Census:
    """A hidden version of a file takes the place of the base's, and so do its tests."""
    replaced, more = hidden_files(hidden), census.hidden or Census({}, [], [])
    tests = {test: due for test, due in census.tests.items() if not replaced.holding(test)}
    return census._replace(
        tests=tests | more.tests,
        frozen_unloaded=census.frozen_unloaded + more.frozen_unloaded,
        stopped_early=census.stopped_early and not is_lenient,
    )


def _secrecy(census: Census | None, hidden: dict[str, bytes]) -> Callable[[Test], bool]:
    """Beside hidden tests, a test is named only if it is known to be an open one."""
    held = hidden_files(hidden)
    known = census.tests if census else {}
    return lambda test: bool(hidden) and (test not in known or held.holding(test) is not None)
