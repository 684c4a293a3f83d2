"""`hukum`: the whole verdict: rules, done command, items and reports."""

import argparse
import os

from sistem_oss.akis.commands import parser
from sistem_oss.akis.documents import report
from sistem_oss.akis.execution import done, item_log, items, shell
from sistem_oss.akis.lane import ledger
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.job import ITEM_LOG
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.verdict import Verdict, deliver
from sistem_oss.akis.rules import claims
from sistem_oss.akis.rules.facts import Violation
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes


def run(argv: list[str]) -> int:
    options = parser(
        "hukum",
        "Give the whole verdict: rules, done command, items, rules again, then reports.",
        "../job ../lane ../lane/.akis/rapor.md --defter defter.jsonl",
    )
    options.add_argument("report", nargs="?", metavar="rapor.md", help="the writer's report")
    options.add_argument(
        "--reviewer", metavar="F", help="a report that must approve this very tree"
    )
    options.add_argument("--json", action="store_true", help="print one JSON document")
    options.add_argument("--defter", metavar="F", help="append the outcome to this ledger")
    args = options.parse_intermixed_args(argv)

    def reach() -> Verdict:
        outcome = "hata"
        try:
            verdict = _rule(args)
            outcome = verdict.outcome
            return verdict
        finally:
            if args.defter:
                ledger.append(args.defter, os.path.basename(os.path.abspath(args.job)), outcome)

    return deliver(reach, as_json=args.json)


def _rule(args: argparse.Namespace) -> Verdict:
    lane = Lane.open(args.job, args.worktree)
    job = lane.job
    seal = job.seal()
    job.required_done()
    census, census_line = lane.census, done.census_line(lane)
    # Read before the writer's code runs, which could otherwise rewrite the reviewer's answer.
    paths = {"yazici": args.report, "reviewer": args.reviewer}
    reports = {
        role: report.parse(report.read_text(p)) for role, p in paths.items() if p is not None
    }
    first = Inspection(lane, full=True)
    verdict = Verdict(first.violations, first.changed)
    if first.violations:
        verdict.notes.append("The done command was not run, since the rules are broken.")
    else:
        evidence_is_valid, green = _run_commands(lane, first, verdict)
        numbers = [item.number for item in job.items]
        for role, parsed in reports.items():
            problems = claims.problems(parsed, role, numbers, green, evidence_is_valid)
            for problem in problems + claims.objections(parsed, role, first.digest):
                verdict.violations.append(
                    Violation("rapor", paths[role], secret_shapes.mask(problem))
                )
    if job.seal() != seal:
        raise AvluError(f"{job.folder} changed while the commands ran; do not trust this lane")
    verdict.notes.append(census_line)
    size = None if census is None else census.size
    verdict.facts |= {"ozet": first.digest, "sayim": size, "sayim_notu": census_line}
    return verdict


def _run_commands(lane: Lane, first: Inspection, verdict: Verdict) -> tuple[bool, set[int]]:
    """Add what the done command and the items show. Returns which of them passed."""
    job = lane.job
    with shell.opened(lane.root) as bash:
        # The last look hashes every file, so one before it may rely on stamps.
        run = done.run(lane, bash, first, full=not job.items)
        rows = items.run(lane, bash, first)
    last = Inspection(lane, full=True) if job.items else run.after
    files.write_atomic(job.path(ITEM_LOG), item_log.render(rows))
    failure = run.failure or done.moved(first, last)
    if failure:
        verdict.violations.append(Violation("bitti", "", failure))
        verdict.add_output("The done command printed", run.output)
        verdict.facts["cikti"] = run.output[-8000:]
    verdict.violations += items.violations(job.items, rows) + last.violations
    for row in rows:
        if row.exit_code and not failure:
            verdict.add_output(f"Item {row.number} printed", row.output)
    return not failure, item_log.green(job.items, rows)
