"""`madde-kos`: run each item's command and print madde.log."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.execution import item_log, items, shell
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.ortak import cli


def run(argv: list[str]) -> int:
    description = "Run each item's command and print madde.log. Exits 1 if one fails."
    args = parser("madde-kos", description, "../job ../lane > ../job/madde.log").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    contract_items = lane.job.required_items()
    with shell.opened(lane.root) as bash:
        rows = items.run(lane, bash, Inspection(lane, full=False))
    print(item_log.render(rows), end="")
    failures = items.violations(contract_items, rows)
    for failure in failures:
        cli.warn(failure.remedy)
    return 1 if failures else 0
