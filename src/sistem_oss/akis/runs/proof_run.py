"""The `kanit` rule: the writer brings a test that fails on the base's source."""

from typing import NamedTuple

from sistem_oss.akis.census import check
from sistem_oss.akis.census.model import Census, Due, Test, tallies
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.growth.alterations import alterations
from sistem_oss.akis.languages.registry import has_test_name
from sistem_oss.akis.model.verdict import RunRecord, Violation
from sistem_oss.akis.runs import results
from sistem_oss.akis.runs.mixed_trees import MixedTrees
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak import progress

_ASK = "Add a test that fails without your change to the source, and passes with it."


class ProofRun(NamedTuple):
    records: list[RunRecord]
    violations: list[Violation]
    proving: list[Test]


def run(changes: Changes, census: Census | None, mixed: MixedTrees, writers: SuiteRun) -> ProofRun:
    context = changes.context
    approved = [
        path
        for path in changes.differing
        if path in changes.terms.given
        and (context.is_test_code(context.changes[path]) or context.as_source(path))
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
    if proving or (not writers.reports and not before.result.ok):
        return ProofRun(records, [], proving)
    problem = "No test that you added fails on the base's source."
    return ProofRun(records, [Violation("kanit", "", problem, advice=_ASK)], [])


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
        if path is None or changes.context.is_test_code(changes.context.changes[path]):
            return path is not None and is_broken
        # A test inside a new module, or in a new function's comment, has no place on the base.
        return is_broken or not due

    proving = list(filter(proves, after))
    return [test for test in proving if test not in census.tests] or proving
