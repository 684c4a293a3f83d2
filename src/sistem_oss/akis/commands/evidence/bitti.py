"""`bitti`: says whether bitti.log is current and green."""

from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.output.deliver import deliver
from sistem_oss.akis.runs import writers_run


def run(argv: list[str]) -> int:
    description = "Say whether bitti.log is current and green. Runs nothing."
    args = parser("bitti", description, "../job ../lane").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    tree = Inspection(lane, full=False)
    stale, failure = writers_run.stored_evidence(lane, tree.digest)
    failure = f"{stale} Run: {lane.command('bitti-kos')}" if stale else failure
    return deliver(lambda: writers_run.as_verdict(lane, tree, failure))
