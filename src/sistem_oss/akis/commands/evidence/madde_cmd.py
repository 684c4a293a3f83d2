"""`madde-cmd`: print one item's command."""

import os

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.job import CONTRACT, Job
from sistem_oss.ortak.errors import AvluError


def run(argv: list[str]) -> int:
    options = parser("madde-cmd", "Print one item's command.", "../job 2", takes=1)
    options.add_argument("number", metavar="<n>", type=int)
    args = options.parse_args(argv)
    commands = {item.number: item.command for item in Job.open(args.job).required_items()}
    if args.number not in commands:
        known = ", ".join(map(str, commands))
        raise AvluError(
            f"{os.path.join(args.job, CONTRACT)} has no item {args.number}; it has {known}"
        )
    print(commands[args.number])
    return 0
