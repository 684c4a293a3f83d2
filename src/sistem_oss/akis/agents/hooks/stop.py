"""Decides whether an agent may stop."""

from sistem_oss.akis.lane.judging import by_stored_evidence, judge
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.model import durations
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.runs.mixed_trees import MixedTrees

_WAY_OUT = "If you cannot finish honestly, say so (`Durum: ENGEL`, with the reason) and stop again."


def verdict(
    lane: Lane, seconds: float, *, stopped_before: bool, passed_over: str | None = None
) -> Verdict:
    """An agent that was sent back once may stop with red tests, so that it need not cheat."""
    run = not stopped_before and lane.job.done is not None and not _is_known_green(lane)
    found = judge(lane, seconds=min(seconds, durations.time_limit()), run=run, at_a_stop=True)
    found = found._replace(violations=[v for v in found.violations if v.path != passed_over])
    return found.plus(notes=[f"The done command is: {lane.job.done}", _WAY_OUT] if run else [])


def _is_known_green(lane: Lane) -> bool:
    """Red evidence is not reused: installing a dependency can mend it without moving the digest."""
    changes, terms = changes_in(lane), lane.job.terms
    options = terms.options
    asks_more = terms.hidden or options.needs_proof or options.is_strict or options.mutates
    has_more_runs = asks_more or MixedTrees(changes).protected_tests
    return not has_more_runs and not by_stored_evidence(lane, changes).violations
