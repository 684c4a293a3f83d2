"""Runs the done command on a copy that holds mutants, and says whether a test noticed."""

import contextlib
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from sistem_oss.akis.census.model import Test, function_of
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.mutation.mutant import Mutant, applied
from sistem_oss.akis.runners.run import Selection
from sistem_oss.akis.runs.shell.copies import Copy
from sistem_oss.akis.runs.shell.shell import Shell
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak.git.entry import EXECUTABLE, FILE, Version

NOTICED, MISSED, UNBUILT = "noticed", "missed", "unbuilt"
#: No test was seen to reach the mutant, so none has run with it yet.
UNREACHED = "unreached"
# A run that takes this much longer than the unbroken code's is in an endless loop.
_TIMES_SLOWER, _SPARE_SECONDS = 3, 2
#: Stands for all tests where none report, and for a run that breaks off.
_THE_COMMAND = Test("", "")
_TIME_IS_UP = "the time was up (AKIS_MUTASYON_SURE)"


class Stop(Exception):
    """No more mutants can be tried. The text says why."""


class Bench:
    def __init__(
        self, shell: Shell, copy: Copy, command: str, writers: SuiteRun, deadline: float
    ) -> None:
        self.shell = shell
        self._copy = copy
        self.command = command
        self._deadline = deadline
        self._has_reports = bool(writers.cases)
        self._red = self._failures(writers)
        #: The tests that pass in the copy, and the time of each selection that showed so.
        self._green: set[Test] = set()
        self._seconds: dict[frozenset[Test], float] = {}
        #: The tests that noticed the last mutants.
        self.noticing: set[Test] = set()

    @property
    def seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise Stop(_TIME_IS_UP)
        return left

    def outcome(self, mutants: Collection[Mutant], tests: Collection[Test], usual: float) -> str:
        """With no `tests`, all run. `usual` is how long the whole command takes."""
        chosen = frozenset(tests)
        limit = _TIMES_SLOWER * self._seconds.get(chosen, usual) + _SPARE_SECONDS
        with self._holding(mutants):
            suite = self._run(chosen, limit, first_failure=len(mutants) == 1 and not self._red)
        self.noticing = self._failures(suite) - self._red
        is_unbuilt = any(case.whole_file and case.outcome == "failed" for case in suite.cases)
        is_unbuilt |= self._has_reports and not suite.reports
        if self.noticing <= {_THE_COMMAND} and not suite.result.timed_out:
            if is_unbuilt and not suite.result.ok:
                self._calibrate(chosen)
                return UNBUILT
            if not self.noticing:
                return MISSED
        # The copy may be at fault, and not the mutant.
        if not self.noticing & self._green and self._calibrate(chosen):
            is_slow = suite.result.timed_out and _TIMES_SLOWER * self._seconds[chosen] > limit
            if is_slow or not (suite.result.timed_out or self.noticing - self._red):
                return self.outcome(mutants, tests, usual)
        return NOTICED

    def _calibrate(self, tests: frozenset[Test]) -> bool:
        """Run the tests on the unbroken code, if that has not been done."""
        if tests in self._seconds:
            return False
        started = time.monotonic()
        suite = self._run(tests, self.seconds_left, first_failure=False)
        self._seconds[tests] = time.monotonic() - started
        self._red |= self._failures(suite)
        passed = {function_of(case) for case in suite.cases if case.outcome == "passed"}
        self._green |= passed - self._red
        if _THE_COMMAND in self._red or (self._has_reports and not passed):
            raise Stop("the tests do not pass in a copy")
        return True

    def _run(self, tests: Collection[Test], limit: float, *, first_failure: bool) -> SuiteRun:
        only, seconds = Selection(tests, first_failure=first_failure), min(limit, self.seconds_left)
        suite = self.shell.run(self.command, only=only, seconds=seconds)
        if suite.result.timed_out and time.monotonic() >= self._deadline:
            raise Stop(_TIME_IS_UP)
        return suite

    def _failures(self, suite: SuiteRun) -> set[Test]:
        """Where tests report, the exit code says nothing: a coverage floor needs all of them."""
        failed = {function_of(c) for c in suite.cases if c.outcome == "failed" and not c.whole_file}
        has_broken_off = suite.unfinished if self._has_reports else not suite.result.ok
        return failed or ({_THE_COMMAND} if has_broken_off else set())

    @contextlib.contextmanager
    def _holding(self, mutants: Collection[Mutant]) -> Iterator[None]:
        originals = {}
        for source, text in applied(mutants).items():
            place = Path(self._copy.root, source.path)
            mode = EXECUTABLE if place.stat().st_mode & 0o100 else FILE
            originals[source.path] = Version(place.read_bytes(), mode)
            self._copy.put(source.path, Version(encode(text), mode))
        try:
            yield
        finally:
            for path, version in originals.items():
                self._copy.put(path, version)
