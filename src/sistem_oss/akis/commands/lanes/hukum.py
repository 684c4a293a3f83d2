"""`hukum`: the whole verdict in one call."""

import os

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane import ledger
from sistem_oss.akis.lane.judging import judge
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model import option_flags
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.output.deliver import deliver


def run(argv: list[str]) -> int:
    options = parser(
        "hukum",
        "Give the whole verdict: the rules, the tests, the contract's items, then any reports.",
        "../job ../lane ../lane/.akis/rapor.md --defter defter.jsonl",
    )
    options.add_argument("report", nargs="?", metavar="rapor.md", help="the writer's report")
    options.add_argument(
        "--reviewer", metavar="F", help="a report that must approve this very tree"
    )
    option_flags.add(options)
    options.add_argument("--json", action="store_true", help="print one JSON document")
    options.add_argument("--defter", metavar="F", help="append the outcome to this ledger")
    args = options.parse_intermixed_args(argv)
    paths = {"yazici": args.report, "reviewer": args.reviewer}
    reports = {role: path for role, path in paths.items() if path is not None}

    def reach() -> Verdict:
        outcome = "hata"
        try:
            lane = Lane.open(args.job, args.worktree)
            verdict = judge(lane, reports, options=option_flags.given(args))
            outcome = verdict.outcome
            return verdict
        finally:
            if args.defter:
                ledger.append(args.defter, os.path.basename(os.path.abspath(args.job)), outcome)

    return deliver(reach, as_json=args.json)
