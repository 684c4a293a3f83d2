"""Reads a test run for the verdict: what is wrong with it, and how to say so."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sistem_oss.akis.census import check
from sistem_oss.akis.census.check import Red, Shortfall
from sistem_oss.akis.census.model import Census, RedCase, Test, failing, function_of, tallies
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.model.verdict import CensusSize, RunRecord
from sistem_oss.akis.rules.renamed import followed
from sistem_oss.akis.runs.approving import hidden_files
from sistem_oss.akis.runs.shell.shell import Shell, exit_code
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak.formats.outcomes import Case
from sistem_oss.ortak.text import listed

_TESTS_SHOWN = 5


class Fault(NamedTuple):
    problem: str
    advice: str = ""
    tests: Sequence[Shortfall] = ()

    def __str__(self) -> str:
        tests = f"({listed(self.tests, '; ')})" if self.tests else ""
        return " ".join(filter(None, (self.problem, tests, self.advice)))

    @property
    def details(self) -> list[str]:
        more = len(self.tests) - _TESTS_SHOWN
        return [*map(str, self.tests[:_TESTS_SHOWN]), *[f"and {more} more"] * (more > 0)]


class Results:
    def __init__(
        self,
        changes: Changes,
        may_fail: Mapping[Test, Sequence[RedCase]] = {},
        hidden: Mapping[str, bytes] = {},
        *,
        whole: bool = True,
    ) -> None:
        """`hidden` holds the hidden files, if the run had them. An item's run is not `whole`."""
        self._changes = changes
        self._may_fail = may_fail
        self._hidden = hidden_files(hidden)
        self._is_whole = whole

    @functools.cached_property
    def _exempt_files(self) -> Files:
        exempt, base = self._changes.terms.exempt, self._changes.base
        return Files([p for p in base.below("") if p in exempt] if exempt.lines else [], base.text)

    def is_exempt(self, test: Test) -> bool:
        return bool(self._exempt_files.holding(test)) and not self._hidden.holding(test)

    def failures(self, run: SuiteRun) -> list[Shortfall]:
        """Without those that `--kirmizi` lets go on failing."""
        return check.failures(run.cases, self._may_fail)

    def shortfalls(
        self, run: SuiteRun, census: Census | None, *, may_grow: bool = False
    ) -> list[Shortfall]:
        """The tests that keep this run from being green, whatever its exit code."""
        census = census and followed(census, run.cases, self._changes.context)
        if skips := self._skipped_by_the_writer(run, census):
            return skips
        if census is None:
            return []
        failed = [found for found in self.failures(run) if not self.is_exempt(found.test)]
        missed = check.shortfalls(census, run.cases, self.is_exempt, may_grow=may_grow)
        return failed + (missed or self._skipped_acceptance_tests(run, census))

    def ended_early(self, run: SuiteRun, census: Census | None) -> bool:
        # In JUnit, node reports a file that exited before its first test as a test that passed.
        emptied = census is not None and any(
            function_of(case) not in census.tests
            and (self._changes.base.has(case.name) or case.name in self._changes.terms.given)
            for case in run.cases
            if case.whole_file and case.outcome == "passed"
        )
        # A Go package that did not build on the base either is all that its report holds.
        return emptied or any(
            report.ending != "finished"
            and not (report.cases and all(map(self._may_not_load, report.cases)))
            for report in run.reports
        )

    def _may_not_load(self, case: Case) -> bool:
        return case.whole_file and failing(case) in self._may_fail

    def fault(
        self, run: SuiteRun, census: Census | None, *, may_grow: bool = False
    ) -> Fault | None:
        """Why a run that exited 0 does not show that the tests passed."""
        if self.ended_early(run, census):
            return Fault("A test run ended before its tests did.", "Remove whatever exits early.")
        if census is not None and not run.reports:
            problem = "The done command wrote no test report, though it did on the base."
            return Fault(problem, "Let its tests run.")
        if found := self.shortfalls(run, census, may_grow=may_grow):
            advice = "Fix the code so that they do, and remove whatever skips or deselects them."
            return Fault("Every test must run and pass.", advice, found)
        return None

    def _skipped_acceptance_tests(self, run: SuiteRun, census: Census) -> list[Shortfall]:
        """The census lacks a frozen or hidden test that did not build when it was handed over."""
        changes = self._changes
        paths = changes.terms.frozen if self._is_whole else ()
        frozen = Files(paths, lambda path: changes.text_on_disk(path) or "")
        return [
            Shortfall(test, "was skipped")
            for test, tally in check.under_old_names(census, tallies(run.cases)).items()
            if tally.skipped and test not in census.tests
            if frozen.holding(test) or self._hidden.holding(test)
        ]

    def _skipped_by_the_writer(self, run: SuiteRun, census: Census | None) -> list[Shortfall]:
        changes = self._changes
        others = set(changes.changed) - changes.terms.given
        sources = {
            p for p in others if not changes.is_test_code(p) and p not in changes.terms.exempt
        }
        found = {}
        for case in run.cases:
            due = census.tests.get(function_of(case)) if census else None
            if case.skipped_by in sources and not (due and due.allowed_skips):
                found[function_of(case)] = f"was skipped by {case.skipped_by}"
        return [Shortfall(test, problem) for test, problem in found.items()]


def red_on_the_base(changes: Changes, census: Census | None, *, are_old: bool = False) -> Red:
    """The tests and files that failed there. An acceptance test is the task, and is left out.

    Rows shift only in changed tests. Where the tests `are_old`, a case goes by its name alone.
    """
    if census is None:
        return {}
    red = {test: due.red_cases for test, due in census.tests.items() if due.was_red}
    if are_old or not any(map(changes.is_test_code, changes.differing)):
        red = {test: tuple(c._replace(message=0) for c in cases) for test, cases in red.items()}
    red |= {Test(name, ""): () for name in census.unloaded}
    paths = changes.terms.given.difference(changes.terms.approving)
    given = Files([*paths, *changes.terms.hidden], lambda path: changes.text_on_disk(path) or "")
    return {test: cases for test, cases in red.items() if not given.holding(test)}


def record(name: str, title: str, bash: Shell, run: SuiteRun) -> RunRecord:
    found = Counter(c.outcome for c in run.cases if not c.whole_file or c.outcome != "passed")
    parts = [f"{found[word]} {word}" for word in ("passed", "failed", "skipped") if found[word]]
    if run.result.timed_out or run.unfinished:
        parts.append("ended early")
    failed = [case for case in run.cases if case.outcome == "failed"]
    return RunRecord(
        name,
        title,
        ", ".join(parts) or f"exit {run.result.code}, no test reported",
        bash.output(run.result),
        exit_code(run.result),
        run.result.timed_out,
        # The cause of a file that does not load or build is in the output.
        names_failures=bool(failed) and all(c.message and not c.whole_file for c in failed),
    )


def census_size(changes: Changes, census: Census | None) -> CensusSize:
    terms = changes.terms
    if census is None and not terms.job_folder:
        note = "Census: none, since the base's run reported no test. Only the exit code counts."
        return CensusSize(None, 0, note)
    if census is None:
        note = (
            "Census: none, so a test that no longer runs goes unnoticed. To get one, use a runner "
            "that avlu knows or write JUnit XML into $AKIS_JUNIT, then run: "
            f"{terms.command('taban', changes.root)} {(changes.manifest.base or 'REV')[:12]}"
        )
        return CensusSize(None, 0, note)
    is_exempt = Results(changes).is_exempt
    exempt = sum(due.required_passes for test, due in census.tests.items() if is_exempt(test))
    note = f"Census: {census.size} test(s)"
    if exempt:
        enforced = census.size - exempt
        note += f", {exempt} exempt by {'izin.txt' if terms.job_folder else '--muaf'}"
        note += f", so {f'{enforced} are' if enforced else 'none is'} enforced"
    if waiting := len(census.unloaded) + len(census.frozen_unloaded):
        note += f", and {waiting} file(s) that could not be collected yet"
    if census.stopped_early:
        note += "; the base's run stopped early, so some could not be collected yet"
    return CensusSize(census.size, exempt, note + ".")
