"""Decides whether an agent may stop."""

import os

from sistem_oss.akis.execution import done, durations, shell
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.job import EVIDENCE
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.verdict import Verdict
from sistem_oss.akis.rules.facts import Violation

_WAY_OUT = "If you cannot finish honestly, say so (`Durum: ENGEL`, with the reason) and stop again."


def verdict(
    lane: Lane, seconds: float, *, stopped_before: bool, passed_over: str | None = None
) -> Verdict:
    """An agent that was sent back once may stop with red tests, so that it need not cheat."""
    inspection = Inspection(lane, full=False)
    if inspection.violations or stopped_before or lane.job.done is None:
        return Verdict(v for v in inspection.violations if v.path != passed_over)
    # Red evidence is not reused: installing a dependency can mend it without moving the digest.
    if not any(done.stored_evidence(lane, inspection.digest)):
        return Verdict([])
    with shell.opened(lane.root, min(seconds, durations.time_limit())) as bash:
        run = done.run(lane, bash, inspection, full=False)
    if run.timed_out:
        # The hook's own hurry is no evidence against the work.
        os.unlink(lane.job.path(EVIDENCE))
    if not run.failure:
        return Verdict([])
    result = Verdict([Violation("bitti", "", f"{run.failure} {_WAY_OUT}")])
    result.notes.append(f"The done command is: {lane.job.done}")
    result.add_output("It printed", run.output)
    return result
