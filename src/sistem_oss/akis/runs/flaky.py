"""A test that passed on the base and fails now runs once more on the same tree."""

from collections.abc import Callable

from sistem_oss.akis.census import check
from sistem_oss.akis.census.model import Census, Test, function_of, tallies
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.model.verdict import Notice
from sistem_oss.akis.runners.run import Selection
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak.secrets.secret_shapes import mask


def settled(
    first: SuiteRun,
    again: Callable[[Selection | None], SuiteRun],
    changes: Changes,
    census: Census | None,
    may_fail: check.Red,
) -> tuple[SuiteRun, list[Notice]]:
    """The run that counts. `again` runs the selected tests, or with None all that `first` ran."""
    failed = _failed(first, may_fail)
    if not (failed and census and _deserve_it(failed, first, changes, census)):
        return first, []
    last = again(Selection(tests=failed))
    if last.is_selected and not _failed(last, may_fail):
        # A test may pass only when it runs alone. Nor did the rest of the command run yet.
        last = again(None)
    ran = tallies(last.cases)
    if _failed(last, may_fail) or not all(test in ran and ran[test].passed for test in failed):
        return first, []
    paths = filter(changes.context.is_test, changes.base.below(""))
    files = Files(paths, changes.base.text)
    text = "{} is flaky: it failed, and then passed on the same files."
    return last, [
        Notice("oynak", files.holding(t) or "", mask(text.format(t))) for t in sorted(failed)
    ]


def _failed(run: SuiteRun, may_fail: check.Red) -> set[Test]:
    return {found.test for found in check.failures(run.cases, may_fail)}


def _deserve_it(failed: set[Test], run: SuiteRun, changes: Changes, census: Census) -> bool:
    """Whether each of them passed on the base. A new test gets no second chance."""
    if run.result.timed_out or run.unfinished:
        return False
    # The census does not list a test's parameters, so in a changed file any of them may be new.
    edited = Files(changes.differing, lambda path: changes.text_on_disk(path) or "")
    cases = ((function_of(case), case) for case in run.cases if case.outcome == "failed")
    if any(t in failed and t.name != case.name and edited.holding(t) for t, case in cases):
        return False
    ran, dues = tallies(run.cases), census.tests
    # With as many passes of its name as the base had, the one that fails is a new namesake.
    return all(
        test in dues
        and dues[test].was_red is False
        and ran[test].namesakes < dues[test].required_passes
        for test in failed
    )
