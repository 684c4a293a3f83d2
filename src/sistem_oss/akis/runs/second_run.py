"""The `eski` rule: the tests that the writer was given pass on the writer's source."""

import re
from typing import NamedTuple

from sistem_oss.akis.census import check
from sistem_oss.akis.census.check import Shortfall
from sistem_oss.akis.census.model import Census, function_of
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.lane.job import HIDDEN_LOG
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.languages.syntaxes import SYNTAXES
from sistem_oss.akis.runs.approving import hidden_files
from sistem_oss.akis.runs.mixed_trees import MixedTrees
from sistem_oss.akis.runs.results import Results, listed
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.shell.shell import exit_code
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak import files

_UNFINISHED = "the tests do not build, or the run ended before they did"


class SecondRun(NamedTuple):
    suite: SuiteRun
    failure: str | None
    shown: list[Shortfall]
    """The tests at fault that the writer may hear of."""
    output: str
    """Empty in a lane with hidden tests."""
    hidden_failures: int = 0


def is_needed(lane: Lane, tree: Inspection, mixed: MixedTrees) -> bool:
    job, context = lane.job, tree.context
    if job.hidden or not mixed.protected_tests:
        return bool(job.hidden)
    # A project's first tests leave nothing to run, which most runners take for a failure.
    return bool(
        (lane.census and lane.census.tests)
        or mixed.with_inline_tests
        or not any(call.runs_tests for call in context.commands.calls)
        or any(map(context.is_test, (*job.frozen, *tree.base.below(""))))
    )


def run(lane: Lane, tree: Inspection, mixed: MixedTrees, seconds: float | None) -> SecondRun:
    job, overlay = lane.job, mixed.old_tests_on_new_source
    with shells.in_copy(lane, tree, overlay, seconds, is_secret=bool(job.hidden)) as (bash, _):
        suite = bash.run(job.required_done(), keep_going=lane.census is not None)
    output = bash.output(suite.result)
    found = _shortfalls(lane, tree, mixed, suite)
    shown, hidden = found, 0
    if job.hidden:
        files.write_atomic(job.path(HIDDEN_LOG), "\n".join([*map(str, found), "", output]))
        (shown, hidden), output = _without_secrets(lane, found), ""
        if suite.unfinished:
            # A hidden test that does not build keeps the open ones from running too.
            shown = [shortfall for shortfall in shown if shortfall.problem != "did not run"]
            hidden = hidden or int(bool(found) and not shown and not mixed.protected_tests)
    if suite.result.timed_out:
        cause = f"the run was ended after {bash.seconds:g} s"
    elif shown or hidden:
        parts = (bash.mask(listed(shown)), f"{hidden} hidden test(s) failed" * (hidden > 0))
        cause = "; ".join(filter(None, parts)).rstrip(".")
        cause += f" ({_UNFINISHED})" if suite.unfinished else ""
    elif found:
        cause = _UNFINISHED
    else:
        cause = _fault_of_the_run(lane, tree, mixed, suite)
    given = "The base's and the hidden tests" if job.hidden else "The base's own tests"
    failure = (
        f"{given} do not pass on your source: {cause}. "
        "Fix the code. They must pass without anything that you added to the tests."
    )
    return SecondRun(suite, failure if cause else None, shown, output, hidden)


def _shortfalls(
    lane: Lane, tree: Inspection, mixed: MixedTrees, suite: SuiteRun
) -> list[Shortfall]:
    owed = lane.census and _owed(lane.census, lane.job.hidden)
    if owed and mixed.asks_for_new_tests:
        owed = owed._replace(stopped_early=False)
    found = Results(lane, tree, lane.job.hidden).shortfalls(suite, owed)
    if not found and not owed:
        found = check.failures(suite.cases)
    emptied = Files(mixed.named_new_tests, lambda _: "")
    return [shortfall for shortfall in found if not emptied.holding(shortfall.test)]


def _owed(census: Census, hidden: dict[str, bytes]) -> Census:
    """A hidden version of a file takes the place of the base's, but may skip what that did."""
    replaced, more = hidden_files(hidden), census.hidden or Census({}, [], [])
    tests = {
        test: due
        for test, due in census.tests.items()
        if not due.required_passes or not replaced.holding(test)
    }
    return census._replace(
        tests=tests | more.tests, frozen_unloaded=census.frozen_unloaded + more.frozen_unloaded
    )


def _without_secrets(lane: Lane, found: list[Shortfall]) -> tuple[list[Shortfall], int]:
    """The open tests at fault, and the number of the others.

    Even an open test's message is withheld: the source could put a hidden file's text in it.
    """
    held, known = hidden_files(lane.job.hidden), lane.census.tests if lane.census else {}
    shown = {
        test: Shortfall(test, "failed" if problem.startswith("failed") else problem)
        for test, problem in found
        if test in known and not held.holding(test)
    }
    others = {test for test, _ in found if test not in shown}
    # A file that does not load has no test's name. It counts only if its tests do not.
    return list(shown.values()), sum(bool(test.name) for test in others) or len(others)


def _fault_of_the_run(lane: Lane, tree: Inspection, mixed: MixedTrees, suite: SuiteRun) -> str:
    """What is wrong with a run in which no test is at fault. Empty if nothing is."""
    if mixed.asks_for_new_tests and suite.reports:
        return ""
    if Results(lane, tree).ended_early(suite, lane.census):
        return _UNFINISHED
    code = exit_code(suite.result)
    return (
        f"the done command exited {code}" if code and _has_silent_tests(lane, tree, suite) else ""
    )


def _has_silent_tests(lane: Lane, tree: Inspection, suite: SuiteRun) -> bool:
    """Whether the command may run tests that only its exit code tells of.

    Otherwise that code is passed over: a coverage floor or a linter may need the writer's tests.
    """
    if lane.census is None or not (lane.census.tests or suite.cases):
        return True
    hidden = hidden_files(lane.job.hidden)
    if lane.job.hidden and not any(hidden.holding(function_of(case)) for case in suite.cases):
        return True
    context = tree.context
    checkers = {tool for syntax in SYNTAXES for each in syntax.checkers for tool in each.tools}
    has_checker = checkers & context.commands.tools or re.search(
        r"cov|fmt|lint",
        "\n".join([context.terms.done, *map(tree.base.text, context.commands.files)]),
    )
    return any(context.is_test(path) or not has_checker for path in context.commands.files)
