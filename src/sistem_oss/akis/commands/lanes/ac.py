"""`ac`: opens a lane."""

import os

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane import briefing, opening, plan
from sistem_oss.akis.model.terms import LOCKED
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "ac",
        "Open a lane. If <wt> does not exist, it becomes a worktree of the current repository.",
        "../job ../lane --sahiplik 'src/**' --bitti 'npm test' --hazirlik 'npm ci'",
    )
    plan.add_flags(options, mode=LOCKED)
    args = options.parse_args(argv)
    asked = plan.from_flags(args, args.worktree)
    repository = args.worktree if os.path.lexists(args.worktree) else "."
    opened = opening.open_lane(
        args.job,
        args.worktree,
        args.taban,
        plan.with_stored_options(asked, repository, args.taban),
        census="never" if args.sayimsiz else "now",
    )
    for line in briefing.lines(*opened):
        print(printable(line))
    return 0
