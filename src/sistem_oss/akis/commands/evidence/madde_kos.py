"""`madde-kos`: runs each item's command and prints madde.log."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.documents import item_log
from sistem_oss.akis.lane import stored_census
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.runs import items
from sistem_oss.akis.runs.shell import shells
from sistem_oss.ortak import cli


def run(argv: list[str]) -> int:
    description = "Run each item's command and print madde.log. Exits 1 if one fails."
    args = parser("madde-kos", description, "../job ../lane > ../job/madde.log").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    lane.job.required_items()
    changes = changes_in(lane)
    rows, failures = items.run(shells.in_lane(changes), changes, stored_census.load(lane.job))
    print(item_log.render(rows), end="")
    for failure in failures:
        cli.warn(failure.explanation)
    return 1 if failures else 0
