"""`bitti-kos`: runs the done command and writes bitti.log."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane import judging
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.output.deliver import deliver


def run(argv: list[str]) -> int:
    description = "Run the done command and write bitti.log. Exits as `bitti` then would."
    args = parser("bitti-kos", description, "../job ../lane").parse_args(argv)
    return deliver(lambda: judging.run_done(Lane.open(args.job, args.worktree)))
