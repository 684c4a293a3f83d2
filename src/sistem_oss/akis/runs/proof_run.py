"""The `kanit` rule: the writer brings a test that fails on the base, and that runs the change."""

from collections.abc import Sequence
from typing import NamedTuple

from sistem_oss.akis.census import check
from sistem_oss.akis.census.model import Census, Due, Test, tallies
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.growth.alterations import alterations
from sistem_oss.akis.languages.registry import has_test_name
from sistem_oss.akis.model.verdict import RunRecord, Violation
from sistem_oss.akis.runners.run import Selection
from sistem_oss.akis.runs import results
from sistem_oss.akis.runs.mixed_trees import MixedTrees
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.akis.tracing import changed_files, tracer, unrun_lines
from sistem_oss.ortak import progress

_ASK = "Add a test that fails without your change to the source, and passes with it."
_TESTS_NAMED = 5


class ProofRun(NamedTuple):
    records: list[RunRecord]
    violations: list[Violation]
    proving: list[Test]
    notes: Sequence[str] = ()


def run(changes: Changes, census: Census | None, mixed: MixedTrees, writers: SuiteRun) -> ProofRun:
    approved = [
        path
        for path in changes.differing
        if path in changes.terms.given
        and (changes.is_test_code(path) or changes.context.as_source(path))
    ]
    # Going back from the new version alters a file unless only imports or comments were added.
    grown = [
        path
        for path in mixed.test_files
        if alterations(path, changes.text_on_disk(path) or "", changes.base.text(path))
    ]
    brought = [*grown, *mixed.with_inline_tests, *approved]
    if not brought:
        return ProofRun([], [Violation("kanit", "", "No test was added.", advice=_ASK)], [])
    step = progress.step("Running the new tests on the base's source")
    with shells.in_copy(changes, mixed.new_tests_on_old_source) as (bash, _), step:
        before = bash.run(changes.terms.done, keep_going=bool(writers.reports))
    records = [results.record("kanit", "Your tests on the base's source", bash, before)]
    proving = _proving(changes, census or Census({}, [], []), brought, writers, before)
    if not proving and (writers.reports or before.result.ok):
        problem = "No test that you added fails on the base's source."
        return ProofRun(records, [Violation("kanit", "", problem, advice=_ASK)], [])
    violations, weakness = _running_the_change(changes, proving)
    notes = [f"The proof is weaker: {weakness}."] if weakness else []
    return ProofRun(records, violations, [] if violations else proving, notes)


def _running_the_change(changes: Changes, proving: list[Test]) -> tuple[list[Violation], str]:
    """A test also fails on the base if it only names a new function, or mocks it.

    Returns the violation, or else why it is not sure that the tests ran the change.
    """
    sources = changed_files.sources(changes)
    if not sources:
        return [], ""
    step = progress.step("Following the new tests")
    with shells.in_copy(changes, dict) as (bash, _), tracer.following(sources) as follower, step:
        suite = bash.run(changes.terms.done, only=Selection(proving), prepare=follower.prepare)
        files = unrun_lines.runnable(follower.finish(has_results=bool(suite.cases)))
    functions = {source: seen for source, seen in files.items() if seen.changes_function}
    passed = {test for test, tally in tallies(suite.cases).items() if tally.passed}
    if any(seen.ran_in_function if functions else seen.ran for seen in files.values()):
        is_alone = bool(proving) and passed.issubset(proving)
        return [], "" if is_alone else "the tests that fail on the base could not run alone"
    for source, seen in files.items():
        if seen.doubt:
            return [], f"{source.path} could not be traced, as {seen.doubt}"
    if not files:
        return [], ""
    if not passed.issuperset(proving):
        return [], "the tests that fail on the base do not pass alone, so they were not traced"
    source, seen = next(iter((functions or files).items()))
    problem = "The tests that fail on the base run none of the changed " + (
        "lines inside a function." if functions else "lines."
    )
    advice = "Add a test that calls the changed code itself, and checks what it does."
    names = [bash.mask(str(test)) for test in proving[:_TESTS_NAMED]]
    line = min(seen.missed or seen.ran)
    return [Violation("kanit", source.path, problem, line, advice, details=names)], ""


def _proving(
    changes: Changes, census: Census, brought: list[str], writers: SuiteRun, before: SuiteRun
) -> list[Test]:
    files = Files(brought, lambda path: changes.text_on_disk(path) or "")
    after = check.under_old_names(census, tallies(writers.cases))
    known = census._replace(tests=dict.fromkeys(after, Due(1, 0)))
    earlier = check.under_old_names(known, tallies(before.cases))
    # A test of a function that the base lacks does not fail there. It does not load or build.
    is_broken = (
        before.unfinished
        or not before.reports
        or any(case.whole_file and case.outcome == "failed" for case in before.cases)
    )
    # A test may read its cases from files, or make one test of each.
    frozen = changes.terms.frozen
    has_data = not all(
        has_test_name(p) or p.endswith("conftest.py") or p in frozen for p in brought
    )

    def proves(test: Test) -> bool:
        path, due = files.holding(test), census.tests.get(test)
        # An acceptance test was red or did not load when it was frozen. An approved one passed.
        if not after[test].passed or (due.was_red if due else path in frozen):
            return False
        if test in earlier:
            return bool(earlier[test].failed and (path or has_data))
        if path is None or changes.is_test_code(path):
            return path is not None and is_broken
        # A test inside a new module, or in a new function's comment, has no place on the base.
        return is_broken or not due

    proving = list(filter(proves, after))
    return [test for test in proving if test not in census.tests] or proving
