"""Reads a test run for the verdict: what is wrong with it, and how to say so."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence

from sistem_oss.akis.census import check
from sistem_oss.akis.census.check import Shortfall
from sistem_oss.akis.census.model import Census, Test, function_of, tallies
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.runs.approving import hidden_files
from sistem_oss.akis.runs.shell.suite import SuiteRun

ENDED_EARLY = "A test run ended before its tests did. Remove whatever exits early."
_NO_REPORT = "The done command wrote no test report, though it did on the base. Let its tests run."
_TESTS_SHOWN = 5


class Results:
    def __init__(
        self, lane: Lane, tree: Inspection, hidden: Mapping[str, bytes] = {}, *, whole: bool = True
    ) -> None:
        """`hidden` holds the hidden files, if the run had them. An item's run is not `whole`."""
        self._is_whole = whole
        self._lane = lane
        self._tree = tree
        self._hidden = hidden_files(hidden)

    @functools.cached_property
    def _exempt_files(self) -> Files:
        exempt, base = self._lane.job.terms.exempt, self._tree.base
        return Files([p for p in base.below("") if p in exempt] if exempt.lines else [], base.text)

    def is_exempt(self, test: Test) -> bool:
        return bool(self._exempt_files.holding(test)) and not self._hidden.holding(test)

    def exempt_count(self, census: Census) -> int:
        return sum(due.required_passes for t, due in census.tests.items() if self.is_exempt(t))

    def shortfalls(
        self, run: SuiteRun, census: Census | None, *, may_grow: bool = False
    ) -> list[Shortfall]:
        """The tests that keep this run from being green, whatever its exit code."""
        cases = run.cases
        if skips := self._skipped_by_the_writer(run, census):
            return skips
        if census is None:
            return []
        failed = [found for found in check.failures(cases) if not self.is_exempt(found.test)]
        missed = check.shortfalls(census, cases, self.is_exempt, may_grow=may_grow)
        return failed + (missed or self._skipped_acceptance_tests(run, census))

    def _skipped_acceptance_tests(self, run: SuiteRun, census: Census) -> list[Shortfall]:
        """The census lacks a frozen or hidden test that did not build when it was handed over."""
        tree, paths = self._tree, self._lane.job.terms.frozen if self._is_whole else ()
        frozen = Files(paths, lambda path: tree.text_on_disk(path) or "")
        return [
            Shortfall(test, "was skipped")
            for test, tally in check.under_old_names(census, tallies(run.cases)).items()
            if tally.skipped and test not in census.tests
            if frozen.holding(test) or self._hidden.holding(test)
        ]

    def ended_early(self, run: SuiteRun, census: Census | None) -> bool:
        # In JUnit, node reports a file that exited before its first test as a test that passed.
        emptied = census is not None and any(
            function_of(case) not in census.tests
            and (self._tree.base.has(case.name) or case.name in self._lane.job.frozen)
            for case in run.cases
            if case.whole_file and case.outcome == "passed"
        )
        return run.unfinished or emptied

    def fault(self, run: SuiteRun, census: Census | None, *, may_grow: bool = False) -> str | None:
        """Why a run that exited 0 does not show that the tests passed."""
        if self.ended_early(run, census):
            return ENDED_EARLY
        if census is not None and not run.reports:
            return _NO_REPORT
        if found := self.shortfalls(run, census, may_grow=may_grow):
            return (
                f"Every test must run and pass, but {listed(found)}. "
                "Fix the code so that they do, and remove whatever skips or deselects them."
            )
        return None

    def _skipped_by_the_writer(self, run: SuiteRun, census: Census | None) -> list[Shortfall]:
        context, terms = self._tree.context, self._lane.job.terms
        sources = {
            path
            for path in self._tree.changed
            if not context.is_test_code(context.changes[path])
            and path not in self._lane.job.frozen
            and path not in terms.exempt
        }
        found = {}
        for case in run.cases:
            due = census.tests.get(function_of(case)) if census else None
            if case.skipped_by in sources and not (due and due.allowed_skips):
                found[function_of(case)] = f"was skipped by {case.skipped_by}"
        return [Shortfall(test, problem) for test, problem in found.items()]


def listed(things: Sequence[object], separator: str = "; ") -> str:
    more = f"{separator}and {len(things) - _TESTS_SHOWN} more" if things[_TESTS_SHOWN:] else ""
    return separator.join(map(str, things[:_TESTS_SHOWN])) + more


def counts(run: SuiteRun) -> str:
    """Such as `12 passed, 1 skipped`."""
    found = Counter(c.outcome for c in run.cases if not c.whole_file or c.outcome != "passed")
    parts = [f"{found[word]} {word}" for word in ("passed", "failed", "skipped") if found[word]]
    if run.result.timed_out or run.unfinished:
        parts.append("ended early")
    return ", ".join(parts) or f"exit {run.result.code}, no test reported"


def census_line(lane: Lane, exempt: int = 0) -> str:
    """The line that every verdict carries."""
    census = lane.census
    if census is None:
        return (
            "Census: none, so a test that no longer runs goes unnoticed. To get one, use a runner "
            "that avlu knows or write JUnit XML into $AKIS_JUNIT, then run: "
            f"{lane.command('taban')} {(lane.job.base or 'REV')[:12]}"
        )
    line = f"Census: {census.size} test(s)"
    if exempt:
        enforced = census.size - exempt
        line += f", {exempt} exempt by izin.txt, so {f'{enforced} are' if enforced else 'none is'}"
        line += " enforced"
    if waiting := len(census.unloaded) + len(census.frozen_unloaded):
        line += f", and {waiting} file(s) that could not be collected yet"
    if census.stopped_early:
        line += "; the base's run stopped early, so some could not be collected yet"
    return line + "."
