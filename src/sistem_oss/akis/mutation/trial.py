"""Tries the mutants of a change in a copy, within a time limit."""

import os
import time
from typing import NamedTuple

from sistem_oss.akis.census.model import Census, tallies
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.model import durations
from sistem_oss.akis.model.verdict import Mutation, Notice
from sistem_oss.akis.mutation import brace_edits, forked, hunks, python_edits
from sistem_oss.akis.mutation.bench import MISSED, NOTICED, UNREACHED, Bench, Stop
from sistem_oss.akis.mutation.mutant import Mutant
from sistem_oss.akis.reach.order import Order
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.akis.tracing.source import Source
from sistem_oss.akis.tracing.tracer import Trace
from sistem_oss.ortak.progress import step
from sistem_oss.ortak.terminal import Progress
from sistem_oss.ortak.text import listed

# Below this, starting a runner twice costs more than running all the tests.
_QUICK_SUITE_SECONDS = 2


class Result(NamedTuple):
    counts: Mutation
    notices: list[Notice]
    notes: list[str]


def run(changes: Changes, census: Census | None, trace: Trace, writers: SuiteRun) -> Result:
    """`writers` is the green run that `trace` followed."""
    limit = durations.parse(os.environ.get("AKIS_MUTASYON_SURE") or "2m", "AKIS_MUTASYON_SURE")
    deadline, done = time.monotonic() + limit, changes.terms.done
    trial = _Trial(trace, census, writers)
    if not trial.mutants:
        return trial.result("")
    if work := listed(Order(done, changes.base).work_after_the_test):
        return trial.result(f"with broken code the done command could go on to {work}")
    with (
        shells.in_copy(changes, dict) as (shell, copy),
        step("Trying mutants", len(trial.mutants)) as progress,
    ):
        try:
            trial.run(Bench(shell, copy, done, writers, deadline), progress)
        except Stop as reason:
            return trial.result(str(reason))
    return trial.result("")


def mutants_of(trace: Trace, *, has_new_tests: bool) -> list[Mutant]:
    """Those that span most come first. A line that no test ran is listed already."""
    undone, broken = list[Mutant](), list[Mutant]()
    names = hunks.names_defined(trace.files)
    for source, seen in trace.files.items():
        # A file that is not UTF-8 would not be written back as it was.
        if "\ufffd" not in source.new + source.old:
            lines = set(seen.ran | seen.missed if seen.doubt else seen.ran)
            lines -= hunks.only_laid_out_anew(source)
            own = [*python_edits.broken(source, lines), *brace_edits.broken(source, lines)]
            # Without a new test, that a change can be undone is what a reviewer needs to know.
            breakable = {mutant.lines.start for mutant in own if has_new_tests}
            undone += hunks.undone(source, seen, breakable, names)
            broken += own
    return undone + sorted(broken, key=lambda mutant: -len(mutant.lines))


class _Trial:
    def __init__(self, trace: Trace, census: Census | None, writers: SuiteRun) -> None:
        self._trace = trace
        self._tests = {test for test, tally in tallies(writers.cases).items() if tally.passed}
        known = census.tests if census else {}
        self._new = {test for test in self._tests if test not in known or known[test].was_red}
        self.mutants = mutants_of(trace, has_new_tests=bool(self._new))
        self._outcomes: dict[Mutant, str] = {}
        #: Those that all the tests missed, and not only the tests that seemed to reach them.
        self._confirmed: set[Mutant] = set()

    def run(self, bench: Bench, progress: Progress) -> None:
        shell, command = bench.shell, bench.command
        if quick := [mutant for mutant in self.mutants if forked.can_try(mutant, shell)]:
            seconds = bench.seconds_left
            self._outcomes = forked.outcomes(shell, command, quick, self._new, seconds, progress)
        while self._waiting() or self._survivors().keys() - self._confirmed:
            while waiting := self._waiting():
                self._outcomes[waiting[0]] = self._try(waiting[0], bench)
                progress.advance()
            self._confirm(bench)

    def _survivors(self) -> dict[Mutant, str]:
        """One for a line."""
        found, taken = {}, set[tuple[Source, int]]()
        for mutant in self.mutants:
            outcome = self._outcomes.get(mutant, "")
            if outcome in (MISSED, UNREACHED) and taken.isdisjoint(mutant.places):
                found[mutant] = outcome
                taken |= mutant.places
        return found

    def _waiting(self) -> list[Mutant]:
        taken = {place for mutant in self._survivors() for place in mutant.places}
        return [m for m in self.mutants if m not in self._outcomes and taken.isdisjoint(m.places)]

    def _try(self, mutant: Mutant, bench: Bench) -> str:
        seen, usual = self._trace.files[mutant.source], self._trace.seconds
        missed = not seen.missed.isdisjoint(mutant.lines)
        if missed and not seen.doubt and seen.ran.isdisjoint(mutant.lines):
            return UNREACHED
        groups = {group for line in mutant.lines for group in seen.reached_from.get(line, ())}
        is_known = bool(groups) and groups <= {test.group for test in self._tests}
        reaching = {test for test in self._tests if test.group in groups or not is_known}
        first = reaching & self._new
        is_worth_it = first and first != reaching and usual > _QUICK_SUITE_SECONDS
        if is_worth_it and (outcome := bench.outcome([mutant], first, usual)) != MISSED:
            return outcome
        if reaching == self._tests:
            self._confirmed.add(mutant)
        return bench.outcome([mutant], () if reaching == self._tests else reaching, usual)

    def _confirm(self, bench: Bench) -> None:
        """A test may depend on a line that it does not run: on a cache, or on what ran at import.

        So all the tests run once with all the survivors. Only if that fails is each tried alone.
        """
        doubtful = [mutant for mutant in self._survivors() if mutant not in self._confirmed]
        usual = self._trace.seconds
        found = dict.fromkeys(doubtful, MISSED)
        if doubtful and (together := bench.outcome(doubtful, (), usual)) != MISSED:
            tests = bench.noticing & self._tests
            found = {
                mutant: bench.outcome([mutant], tests, usual) if len(doubtful) > 1 else together
                for mutant in doubtful
            }
        self._outcomes |= found
        # One mutant may have hidden another's failures.
        if set(found.values()) == {MISSED}:
            self._confirmed.update(doubtful)

    def result(self, why_stopped: str) -> Result:
        survivors = self._survivors()
        missed = [mutant for mutant, outcome in survivors.items() if outcome == MISSED]
        untried = self._waiting() + [mutant for mutant in survivors if mutant not in missed]
        noticed = sum(outcome == NOTICED for outcome in self._outcomes.values())
        places = dict.fromkeys(f"{mutant.source.path}:{mutant.lines.start}" for mutant in untried)
        note = (
            f"{len(untried)} mutant(s) were not tried, since {why_stopped}: {listed(list(places))}."
        )
        return Result(
            Mutation(noticed + len(missed), noticed, len(untried)),
            sorted(map(_notice, missed), key=lambda notice: (notice.path, notice.line)),
            [note] if untried else [],
        )


def _notice(mutant: Mutant) -> Notice:
    text, lines = f"No test fails when {mutant.action}.", mutant.lines
    return Notice(
        "mutant", mutant.source.path, text, lines[0], lines[-1], *mutant.before_and_after()
    )
