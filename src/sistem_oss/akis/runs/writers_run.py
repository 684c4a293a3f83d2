"""The `bitti` rule: the done command passes in the writer's tree."""

import functools
from collections.abc import Callable, Collection
from typing import NamedTuple

from sistem_oss.akis.census import check
from sistem_oss.akis.census.check import Red
from sistem_oss.akis.census.model import Census
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.registry import has_test_name
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import Notice, RunRecord, Violation
from sistem_oss.akis.rules.renamed import followed
from sistem_oss.akis.runners.run import Run, Selection
from sistem_oss.akis.runs import flaky, results
from sistem_oss.akis.runs.mixed_trees import MixedTrees
from sistem_oss.akis.runs.results import Fault, Results
from sistem_oss.akis.runs.shell.shell import Shell
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak import progress
from sistem_oss.ortak.text import listed


class WritersRun(NamedTuple):
    suite: SuiteRun
    record: RunRecord
    notices: list[Notice]
    may_fail: Red
    seconds: float
    files: Collection[str]

    def fault(self, changes: Changes, census: Census | None) -> Fault | None:
        """Why this run is not green, on the terms of `changes`."""
        suite, code, found = self.suite, self.record.exit_code, Results(changes, self.may_fail)
        if suite.result.timed_out:
            problem = f"The done command was ended after {self.seconds:g} s."
            return Fault(problem, "Find what hangs or is slow, or raise AKIS_BITTI_SURE.")
        failed = found.failures(suite)
        if code and (failed or not check.failures(suite.cases)):
            return Fault(
                f"The done command exited {code}.", "Fix the code until it passes.", failed
            )
        # Where tests may grow, the second run holds the old cases to the exact number of skips.
        may_grow = changes.terms.mode == GROWING and any(
            map(changes.is_test_code, changes.differing)
        )
        if census and suite.is_selected:
            selected = Files(self.files, lambda path: changes.text_on_disk(path) or "")
            owed = {test: due for test, due in census.tests.items() if selected.holding(test)}
            census = census._replace(tests=owed)
        return found.fault(suite, census, may_grow=may_grow)

    @property
    def notes(self) -> list[str]:
        """Of a run that was accepted."""
        note = "Tests that are red on the base still fail, so any later step was not run."
        return [note] if self.record.exit_code and self.suite.is_cut_short else []

    def was_red_already(self, changes: Changes, census: Census | None) -> bool:
        cases = self.suite.cases
        if census is None or self.suite.result.timed_out:
            return False
        if not check.failures(cases):
            return census.stopped_early and not cases
        is_old = not check.failures(cases, results.red_on_the_base(changes, census))
        return is_old and bool(check.failures(cases, self.may_fail))


def run(
    bash: Shell,
    changes: Changes,
    census: Census | None,
    files: Collection[str] = (),
    prepare: Callable[[Run], None] | None = None,
) -> WritersRun:
    """With `files`, the runners are told to run only those test files."""
    done = changes.terms.done
    usual = Selection(files=files) if files else None

    def once(
        only: Selection | None = None, *, keep_going: bool = False, traced: bool = False
    ) -> SuiteRun:
        tracing = prepare if traced else None
        with progress.step("Running the tests"):
            return bash.run(done, only=only or usual, keep_going=keep_going, prepare=tracing)

    suite = once(traced=True)
    census = census and followed(census, suite.cases, changes.context)
    allows_red = changes.terms.options.allows_red
    may_fail = results.red_on_the_base(changes, census) if allows_red else {}
    # A second chance is not traced, so that tracing is never why work is refused.
    again = once
    if census and not suite.is_selected and _stopped_at_old(suite, changes, census, may_fail):
        again = functools.partial(once, keep_going=True)
        suite = again(traced=True)
    suite, notices = flaky.settled(suite, again, changes, census, may_fail)
    title = f"Ran `{bash.mask(' '.join(done.split()))[:200]}`"
    title += " on the changed test files" * suite.is_selected
    record = results.record("bitti", title, bash, suite)._replace(packages=suite.packages)
    return WritersRun(suite, record, notices, may_fail, bash.seconds, files)


def enough_to_run(changes: Changes, census: Census | None, mixed: MixedTrees) -> list[str]:
    """The changed test files, if the base's tests and those cover all that a whole run would."""
    terms, tests = changes.terms, mixed.protected_tests
    if not census or not census.is_complete or terms.hidden or mixed.with_inline_tests:
        return []
    if results.red_on_the_base(changes, census) and not terms.options.allows_red:
        # The turn is likely to be refused, and that takes a whole run.
        return []
    # A changed helper or fixture may bear on any test.
    return tests if all(has_test_name(p) and changes.text_on_disk(p) for p in tests) else []


def _stopped_at_old(suite: SuiteRun, changes: Changes, census: Census, may_fail: Red) -> bool:
    """Only then is it safe to run past failures, since no other step of the command has failed."""
    found = Results(changes, may_fail)
    has_only_old = check.failures(suite.cases) and not found.failures(suite)
    return bool(has_only_old and found.fault(suite, census, may_grow=True))


def moved(before: Changes, after: Changes) -> Fault | None:
    """The fault of a run that changed the tree, since it then tested something else."""
    if before.digest == after.digest:
        return None
    paths = listed(after.paths_unlike(before)) or "a frozen file"
    return Fault(
        f"The tree changed while the command ran ({paths}).",
        "Have tests write to a temporary or git-ignored folder, "
        "and run formatters and generators beforehand.",
    )


def violation(fault: Fault, bash: Shell) -> Violation:
    details = [bash.mask(line) for line in fault.details]
    if bash.withheld:
        names = listed(bash.withheld, most=12)
        details.append(f"Variables kept from the tests: {names}. To pass one on: --izin NAME")
    return Violation("bitti", "", bash.mask(fault.problem), advice=fault.advice, details=details)
