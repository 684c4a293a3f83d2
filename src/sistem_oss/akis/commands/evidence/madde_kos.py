"""`madde-kos`: runs each item's command and prints madde.log."""

from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.commands import parser
from sistem_oss.akis.documents import item_log
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.runs import items
from sistem_oss.akis.runs.shell import shells
from sistem_oss.ortak import cli


def run(argv: list[str]) -> int:
    description = "Run each item's command and print madde.log. Exits 1 if one fails."
    args = parser("madde-kos", description, "../job ../lane > ../job/madde.log").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    lane.job.required_items()
    tree = Inspection(lane, full=False)
    rows, failures = items.run(lane, shells.in_lane(lane, tree), tree)
    print(item_log.render(rows), end="")
    for failure in failures:
        cli.warn(failure.remedy)
    return 1 if failures else 0
