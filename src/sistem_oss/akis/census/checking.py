"""Holds a run of the done command against the lane's census."""

import functools

from sistem_oss.akis.census import roll
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.census.roll import Census
from sistem_oss.akis.rules.facts import Base
from sistem_oss.akis.rules.test_files import is_test
from sistem_oss.ortak.globs import Globs
from sistem_oss.ortak.suite import SuiteRun

_TESTS_SHOWN = 5


def fault(census: Census | None, run: SuiteRun, exempt: Globs, base: Base) -> str | None:
    """Why this run does not show that the tests passed, although it may have exited 0."""
    if run.unfinished:
        return (
            "A test run ended before it wrote its report. Remove whatever exits the process early."
        )
    if census is None:
        return None
    if not run.reports:
        return (
            "The done command wrote no test report, though it did on the base. Let its tests run."
        )

    @functools.cache
    def exempted() -> Files:
        return Files(
            (path for path in base.below("") if path in exempt) if exempt.lines else (), base.text
        )

    @functools.cache
    def tests() -> Files:
        return Files((path for path in base.below("") if is_test(path, base)), base.text)

    lines = roll.missing(
        census,
        run.cases,
        is_exempt=lambda test: exempted().holding(test) is not None,
        skips_itself=lambda test: tests().skips_itself(test),
    )
    if not lines:
        return None
    more = f"; and {len(lines) - _TESTS_SHOWN} more" if len(lines) > _TESTS_SHOWN else ""
    return (
        f"Every test of the census must run and pass, but {'; '.join(lines[:_TESTS_SHOWN])}{more}. "
        "Fix the code so that they do, and remove whatever skips or deselects them."
    )


def describe(census: Census | None, take: str) -> str:
    """The line that every verdict carries. `take` is the command that takes a census."""
    if census is None:
        return (
            "Census: none, so only the exit code counts. To get one, have the done command write "
            f"JUnit XML into $AKIS_JUNIT (pytest does so by itself), then run: {take}"
        )
    waiting = len(census.pending) + len(census.frozen_pending)
    return f"Census: {len(census.tests)} test(s)" + (
        f", and {waiting} file(s) or run(s) that could not be collected yet." if waiting else "."
    )
