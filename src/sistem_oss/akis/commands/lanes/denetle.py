"""`denetle`: apply the rules; runs nothing and writes nothing."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import by_the_rules
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.output.deliver import deliver


def run(argv: list[str]) -> int:
    options = parser(
        "denetle", "Apply the rules. Runs nothing and writes nothing.", "../job ../lane --json"
    )
    options.add_argument("--tam", action="store_true", help="hash every file, also untouched ones")
    options.add_argument("--json", action="store_true", help="print one JSON document")
    args = options.parse_args(argv)

    def reach() -> Verdict:
        return by_the_rules(Lane.open(args.job, args.worktree), full=args.tam)

    return deliver(reach, as_json=args.json)
