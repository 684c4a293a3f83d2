"""Decides whether an agent may stop."""

from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.check import judge
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model import durations
from sistem_oss.akis.output.deliver import Verdict
from sistem_oss.akis.runs.mixed_trees import MixedTrees
from sistem_oss.akis.runs.writers_run import stored_evidence

_WAY_OUT = "If you cannot finish honestly, say so (`Durum: ENGEL`, with the reason) and stop again."


def verdict(
    lane: Lane, seconds: float, *, stopped_before: bool, passed_over: str | None = None
) -> Verdict:
    """An agent that was sent back once may stop with red tests, so that it need not cheat."""
    run = not stopped_before and lane.job.done is not None and not _is_known_green(lane)
    found = judge(lane, seconds=min(seconds, durations.time_limit()), run=run, at_a_stop=True)
    found.violations = [v for v in found.violations if v.path != passed_over]
    found.notes += [f"The done command is: {lane.job.done}", _WAY_OUT] if run else []
    return found


def _is_known_green(lane: Lane) -> bool:
    """Red evidence is not reused: installing a dependency can mend it without moving the digest."""
    tree, job = Inspection(lane, full=False), lane.job
    has_more_runs = job.hidden or job.needs_proof or MixedTrees(lane, tree).protected_tests
    return not has_more_runs and not any(stored_evidence(lane, tree.digest))
