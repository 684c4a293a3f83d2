"""`bitti-kos`: runs the done command and writes bitti.log."""

from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.output.deliver import deliver
from sistem_oss.akis.runs import base_run, writers_run
from sistem_oss.akis.runs.shell import shells


def run(argv: list[str]) -> int:
    description = "Run the done command and write bitti.log. Exits as `bitti` then would."
    args = parser("bitti-kos", description, "../job ../lane").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    lane.job.required_done()
    base_run.ensure(lane)
    tree = Inspection(lane, full=True)
    done = writers_run.run(lane, shells.in_lane(lane, tree), tree)
    return deliver(lambda: writers_run.as_verdict(lane, tree, done.failure, done.output))
