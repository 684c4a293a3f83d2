"""`bitti-kos`: run the done command and write bitti.log."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.execution import done, shell
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.verdict import Verdict, deliver
from sistem_oss.akis.rules.facts import Violation


def run(argv: list[str]) -> int:
    description = "Run the done command and write bitti.log. Exits as `bitti` then would."
    args = parser("bitti-kos", description, "../job ../lane").parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    lane.job.required_done()
    with shell.opened(lane.root) as bash:
        run = done.run(lane, bash, Inspection(lane, full=True))
    return _deliver(lane, run.failure, run.output)


def _deliver(lane: Lane, failure: str | None, output: str) -> int:
    verdict = Verdict([Violation("bitti", "", failure)] if failure else [])
    if failure:
        verdict.add_output("The done command printed", output)
    verdict.notes.append(done.census_line(lane))
    return deliver(lambda: verdict)
