"""Holds a test run against the lane's census, and looks for runs that were cut short."""

import functools
import os

from sistem_oss.akis.census import roll
from sistem_oss.akis.census.places import Files, placed
from sistem_oss.akis.census.roll import Census
from sistem_oss.akis.execution.suite import SuiteRun
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.rules.test_files import is_test
from sistem_oss.ortak.formats.junit import Case

_TESTS_SHOWN = 5


def fault(run: SuiteRun, lane: Lane, tree: Inspection, census: Census | None) -> str | None:
    """Why this run does not show that the tests passed, although it may have exited 0."""
    cases = placed(run.cases, lane.root)
    terms, base = lane.job.terms, tree.base
    emptied = census is not None and any(
        roll.function_of(case) not in census.tests
        and (base.has(case.name) or case.name in terms.frozen)
        for case in cases
        if case.whole_file and case.outcome == "passed"
    )
    if run.unfinished or emptied:
        return "A test run ended before its tests did. Remove whatever exits early."
    if census is not None and not run.reports:
        return (
            "The done command wrote no test report, though it did on the base. Let its tests run."
        )
    sources = {
        path
        for path in tree.changed
        if not (is_test(path, base) or path in terms.frozen or path in terms.exempt)
    }

    @functools.cache
    def exempted() -> Files:
        listed = (
            [path for path in base.below("") if path in terms.exempt] if terms.exempt.lines else []
        )
        # A module's doctests go with it when it is moved or deleted.
        gone = [
            p
            for p in sources
            if p.endswith(".py") and not os.path.lexists(os.path.join(lane.root, p))
        ]
        return Files(listed + gone, base.text)

    lines = [
        f"{roll.function_of(case)} was skipped by {case.skipped_by}"
        for case in cases
        if case.skipped_by in sources and not _was_skipped_on_the_base(case, census)
    ]
    if census is not None and not lines:
        lines = roll.missing(census, cases, lambda test: exempted().holding(test) is not None)
    if not lines:
        return None
    more = f"; and {len(lines) - _TESTS_SHOWN} more" if len(lines) > _TESTS_SHOWN else ""
    return (
        f"Every test must run and pass, but {'; '.join(lines[:_TESTS_SHOWN])}{more}. "
        "Fix the code so that they do, and remove whatever skips or deselects them."
    )


def _was_skipped_on_the_base(case: Case, census: Census | None) -> bool:
    due = census.tests.get(roll.function_of(case)) if census else None
    return due is not None and due.skips > 0


def describe(census: Census | None, take: str) -> str:
    """The line that every verdict carries. `take` is the command that takes a census."""
    if census is None:
        return (
            "Census: none, so a test that no longer runs goes unnoticed. To get one, have the done "
            f"command write JUnit XML into $AKIS_JUNIT (pytest does so by itself), then run: {take}"
        )
    waiting = len(census.pending) + len(census.frozen_pending)
    return f"Census: {census.size} test(s)" + (
        f", and {waiting} file(s) or run(s) that could not be collected yet." if waiting else "."
    )
