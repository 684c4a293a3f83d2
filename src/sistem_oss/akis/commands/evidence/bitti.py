"""`bitti`: says whether bitti.log is current and green."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane import judging
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.output.deliver import deliver


def run(argv: list[str]) -> int:
    description = "Say whether bitti.log is current and green. Runs nothing."
    args = parser("bitti", description, "../job ../lane").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    return deliver(lambda: judging.by_stored_evidence(lane, changes_in(lane)))
