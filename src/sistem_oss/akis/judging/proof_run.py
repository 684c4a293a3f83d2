"""The `kanit` rule: the writer brings a test that fails on the base's source."""

from typing import NamedTuple

from sistem_oss.akis.census import check
from sistem_oss.akis.census.model import Census, Due, Tally, Test, tallies
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.execution import shells
from sistem_oss.akis.execution.suite import SuiteRun
from sistem_oss.akis.judging.mixed_trees import MixedTrees
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane

_ASK = "Add a test that fails without your change to the source, and passes with it."


class ProofRun(NamedTuple):
    suite: SuiteRun | None
    failure: str | None
    proving: list[Test]


def run(
    lane: Lane, tree: Inspection, mixed: MixedTrees, writers: SuiteRun, seconds: float | None
) -> ProofRun:
    approved = [p for p in lane.job.approved if tree.context.is_test_code(tree.context.changes[p])]
    brought = [*mixed.test_files, *mixed.with_inline_tests, *approved]
    if not brought:
        return ProofRun(None, f"No test was added. {_ASK}", [])
    with shells.in_copy(lane, tree, mixed.new_tests_on_old_source, seconds) as (bash, _):
        before = bash.run(lane.job.required_done(), keep_going=bool(writers.reports))
    files = Files(brought, lambda path: tree.text_on_disk(path) or "")
    proving = _proving(lane.census or Census({}, [], []), writers, before, files)
    if proving or (not writers.reports and not before.result.ok):
        return ProofRun(before, None, proving)
    return ProofRun(before, f"No test that you added fails on the base's source. {_ASK}", [])


def _proving(census: Census, writers: SuiteRun, before: SuiteRun, brought: Files) -> list[Test]:
    after = check.under_old_names(census, tallies(writers.cases))
    known = census._replace(tests=dict.fromkeys(after, Due(1, 0)))
    earlier = check.under_old_names(known, tallies(before.cases))
    # A test of a function that the base lacks does not fail there. It does not load or build.
    is_broken = (
        before.unfinished
        or not before.reports
        or any(case.whole_file and case.outcome == "failed" for case in before.cases)
    )
    proving = []
    for test, tally in after.items():
        due = census.tests.get(test)
        if not tally.passed or (due.was_red if due else not brought.holding(test)):
            continue
        is_lost = test not in earlier and is_broken and brought.holding(test) is not None
        if earlier.get(test, Tally()).failed or is_lost:
            proving.append(test)
    return [test for test in proving if test not in census.tests] or proving
