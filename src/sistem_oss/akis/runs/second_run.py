"""The `eski` rule: the tests that the writer was given pass on the writer's source."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from sistem_oss.akis.census.check import Red, Shortfall, failures
from sistem_oss.akis.census.model import Census, RedCase, Test, failing, function_of
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.syntaxes import SYNTAXES
from sistem_oss.akis.model.verdict import Notice, RunRecord, Violation
from sistem_oss.akis.runners.run import Run, Selection
from sistem_oss.akis.runs import base_run, flaky, results
from sistem_oss.akis.runs.approving import hidden_files
from sistem_oss.akis.runs.mixed_trees import MixedTrees
from sistem_oss.akis.runs.results import Fault, Results
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.shell.shell import exit_code
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak import progress
from sistem_oss.ortak.text import listed

_UNFINISHED = "the tests do not build, or the run ended before they did"
_ADVICE = "Fix the code. They must pass without anything that you added to the tests."


class SecondRun(NamedTuple):
    record: RunRecord
    violation: Violation | None
    shown: list[Shortfall]
    """The tests at fault that the writer may hear of."""
    hidden_failures: int
    secret_log: str
    """With hidden tests: all that went wrong, for the orchestrator alone."""
    notices: list[Notice]
    notes: list[str]


def is_needed(changes: Changes, census: Census | None, mixed: MixedTrees) -> bool:
    terms, context = changes.terms, changes.context
    if terms.hidden or not mixed.protected_tests:
        return bool(terms.hidden)
    # A project's first tests leave nothing to run, which most runners take for a failure.
    return bool(
        (census and census.tests)
        or mixed.with_inline_tests
        or not any(call.runs_tests for call in context.commands.calls)
        or any(map(context.is_test, (*terms.given, *changes.base.below(""))))
    )


def run(
    changes: Changes,
    census: Census | None,
    mixed: MixedTrees,
    prepare: Callable[[Run], None] | None = None,
    *,
    may_differ: bool = False,
) -> SecondRun:
    """With `may_differ` an expectation has changed, so a failure needs no further run."""
    terms, overlay = changes.terms, mixed.old_tests_on_new_source
    allows_red = terms.options.allows_red
    may_fail = results.red_on_the_base(changes, census, are_old=True) if allows_red else {}
    with shells.in_copy(changes, overlay, is_secret=bool(terms.hidden)) as (bash, _):

        def once(only: Selection | None = None) -> SuiteRun:
            with progress.step("Running the base's tests"):
                return bash.run(
                    terms.done,
                    keep_going=census is not None,
                    only=only or Selection(without_floor=True),
                    prepare=None if only else prepare,
                )

        suite, notices = once(), list[Notice]()
        if not (may_differ or terms.hidden):
            suite, notices = flaky.settled(suite, once, changes, census, may_fail)
    record = results.record("eski", "The old tests on the new code", bash, suite)
    found = _shortfalls(changes, census, mixed, suite, may_fail)
    copys_own = set() if may_differ else _failing_in_any_copy(changes, census, found, suite)
    found = [shortfall for shortfall in found if shortfall.test not in copys_own]
    notes = [f"These fail in any copy, so were left out: {listed(sorted(copys_own))}"]
    shown, hidden, secret_log = found, 0, ""
    if terms.hidden:
        secret_log = "\n".join([*map(str, found), "", record.output])
        record = record._replace(output="")
        shown, hidden = _without_secrets(changes, census, mixed, found, suite)
    # Where the run broke off, the tests that it never reached tell nothing more.
    reached = set(map(function_of, suite.cases))
    told = [each for each in shown if each.test in reached or not each.test.name]
    causes = [
        bash.mask(line) for line in Fault("", "", told if suite.unfinished else shown).details
    ]
    causes += [f"{hidden} hidden test(s) failed"] * (hidden > 0)
    if suite.result.timed_out:
        causes = [f"the run was ended after {bash.seconds:g} s"]
    elif found:
        causes += [_UNFINISHED] * (suite.unfinished or not causes)
    elif cause := _fault_of_the_run(changes, census, mixed, suite, may_fail):
        causes = [cause]
    given = "The base's and the hidden tests" if terms.hidden else "The base's own tests"
    problem = f"{given} do not pass on your source."
    violation = Violation("eski", "", problem, advice=_ADVICE, details=causes) if causes else None
    record = record._replace(is_at_fault=bool(causes))
    notes = [bash.mask(note) for note in notes if copys_own]
    return SecondRun(record, violation, shown, hidden, secret_log, notices, notes)


def for_approval(violation: Violation, old_files: list[str]) -> Violation:
    """The same failure, where the writer's own tests pass since `old_files` changed."""
    changed = [f"They pass with the changes to: {listed(old_files)}"] if old_files else []
    return violation._replace(
        problem="The old tests fail on the new code.",
        advice="Undo the change to the tests and fix the code, or say why the task needs it.",
        details=[*violation.details, *changed],
        approvable=True,
    )


def _shortfalls(
    changes: Changes, census: Census | None, mixed: MixedTrees, suite: SuiteRun, may_fail: Red
) -> list[Shortfall]:
    hidden = changes.terms.hidden
    owed = census and _owed(census, hidden)
    if owed and mixed.asks_for_new_tests:
        owed = owed._replace(stopped_early=False)
    found = Results(changes, may_fail, hidden).shortfalls(suite, owed)
    if not found and not owed:
        found = failures(suite.cases)
    emptied = Files(mixed.named_new_tests, lambda _: "")
    return [shortfall for shortfall in found if not emptied.holding(shortfall.test)]


def _failing_in_any_copy(
    changes: Changes, census: Census | None, found: list[Shortfall], suite: SuiteRun
) -> set[Test]:
    """The tests that passed in the checkout, but fail in a copy of it and in one of the base."""
    tests = {each.test for each in found}.intersection(census.tests if census else ())
    failed = {case for case in _failed_cases(suite) if case[0] in tests}
    tests = set() if changes.terms.hidden else {test for test, _ in failed}
    for overlay in (dict, lambda: base_run.as_the_base(changes.work)):
        if tests:
            with shells.in_copy(changes, overlay) as (bash, _), progress.step("Checking the copy"):
                control = bash.run(changes.terms.done, keep_going=True)
            tests -= {test for test, _ in failed - _failed_cases(control)}
    return tests


def _failed_cases(run: SuiteRun) -> set[tuple[Test, str]]:
    return {(failing(c), RedCase.of(c).parameters) for c in run.cases if c.outcome == "failed"}


def _owed(census: Census, hidden: Mapping[str, bytes]) -> Census:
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


def _without_secrets(
    changes: Changes,
    census: Census | None,
    mixed: MixedTrees,
    found: list[Shortfall],
    suite: SuiteRun,
) -> tuple[list[Shortfall], int]:
    """The open tests at fault, and the number of the others.

    Even an open test's message is withheld: the source could put a hidden file's text in it.
    """
    held, known = hidden_files(changes.terms.hidden), census.tests if census else {}
    failed = {each.test for each in failures(suite.cases)}
    is_open = {test: test in known and not held.holding(test) for test, _ in found}
    shown = {
        test: Shortfall(test, "failed" if test in failed else problem)
        for test, problem in found
        if is_open[test]
    }
    others = [test for test in is_open if not is_open[test]]
    # A file that does not load has no test's name. It counts only if its tests do not.
    hidden = sum(bool(test.name) for test in others) or len(others)
    if suite.unfinished:
        # A hidden test that does not build keeps the open ones from running too.
        ran = set(map(function_of, suite.cases))
        shown = {test: each for test, each in shown.items() if test in ran}
        hidden = hidden or int(bool(found) and not shown and not mixed.protected_tests)
    return list(shown.values()), hidden


def _fault_of_the_run(
    changes: Changes, census: Census | None, mixed: MixedTrees, suite: SuiteRun, may_fail: Red
) -> str:
    """What is wrong with a run in which no test is at fault. Empty if nothing is."""
    if mixed.asks_for_new_tests and suite.reports:
        return ""
    if Results(changes, may_fail).ended_early(suite, census):
        return _UNFINISHED
    code = exit_code(suite.result)
    is_explained = failures(suite.cases) and changes.terms.options.allows_red
    is_fault = code and not is_explained and _has_silent_tests(changes, census, suite)
    return f"the done command exited {code}" if is_fault else ""


def _has_silent_tests(changes: Changes, census: Census | None, suite: SuiteRun) -> bool:
    """Whether the command may run tests that only its exit code tells of.

    Otherwise that code is passed over: a coverage floor or a linter may need the writer's tests.
    """
    if census is None or not (census.tests or suite.cases):
        return True
    hidden = hidden_files(changes.terms.hidden)
    if changes.terms.hidden and not any(hidden.holding(function_of(c)) for c in suite.cases):
        return True
    context = changes.context
    checkers = {tool for syntax in SYNTAXES for each in syntax.checkers for tool in each.tools}
    has_checker = checkers & context.commands.tools or re.search(
        r"cov|fmt|lint",
        "\n".join([context.terms.done, *map(changes.base.text, context.commands.files)]),
    )
    return any(context.is_test(path) or not has_checker for path in context.commands.files)
