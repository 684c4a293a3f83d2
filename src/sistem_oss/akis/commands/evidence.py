"""Commands about evidence: `bitti-kos`, `bitti` and `madde-kos`."""

from sistem_oss.akis import done, item_log, items, shell
from sistem_oss.akis.commands import parser
from sistem_oss.akis.inspection import Inspection
from sistem_oss.akis.lane import Lane
from sistem_oss.akis.rules.facts import Violation
from sistem_oss.akis.verdict import Verdict, deliver
from sistem_oss.ortak import cli


def bitti_kos(argv: list[str]) -> int:
    description = "Run the done command and write bitti.log. Exits as `bitti` then would."
    args = parser("bitti-kos", description, "../job ../lane").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    lane.job.required_done()
    with shell.opened(lane.root) as bash:
        run = done.run(lane, bash, Inspection(lane, full=True))
    return _deliver(lane, run.failure, run.output)


def bitti(argv: list[str]) -> int:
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


def madde_kos(argv: list[str]) -> int:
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
