"""`denetle`: apply the rules; runs nothing and writes nothing."""

from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.output.deliver import Verdict, deliver


def run(argv: list[str]) -> int:
    options = parser(
        "denetle", "Apply the rules. Runs nothing and writes nothing.", "../job ../lane --json"
    )
    options.add_argument("--tam", action="store_true", help="hash every file, also untouched ones")
    options.add_argument("--json", action="store_true", help="print one JSON document")
    args = options.parse_args(argv)

    def reach() -> Verdict:
        inspection = Inspection(Lane.open(args.job, args.worktree), full=args.tam)
        return Verdict(inspection.violations, inspection.changed)

    return deliver(reach, as_json=args.json)
