"""`bitti`: say whether bitti.log is current and green."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.execution import done
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.verdict import Verdict, deliver
from sistem_oss.akis.rules.facts import Violation


def run(argv: list[str]) -> int:
    description = "Say whether bitti.log is current and green. Runs nothing."
    args = parser("bitti", description, "../job ../lane").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    stale, failure = done.stored_evidence(lane, Inspection(lane, full=False).digest)
    return _deliver(lane, f"{stale} Run: {lane.command('bitti-kos')}" if stale else failure, "")


def _deliver(lane: Lane, failure: str | None, output: str) -> int:
    verdict = Verdict([Violation("bitti", "", failure)] if failure else [])
    if failure:
        verdict.add_output("The done command printed", output)
    verdict.notes.append(done.census_line(lane))
    return deliver(lambda: verdict)
