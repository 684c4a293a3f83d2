"""`taban`: moves a lane's base after a rebase or a merge."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.briefing import census_line
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.rebasing import move_base
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "taban",
        "Move the base after a rebase or a merge. The census is taken again, in a copy of REV.",
        "../job ../lane main",
    )
    options.add_argument(
        "revision", metavar="REV", help="the new base, as the worktree's git names it"
    )
    options.add_argument("--sayimsiz", action="store_true", help="go on without a test census")
    args = options.parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    lane = move_base(lane, args.revision, with_census=not args.sayimsiz)
    print(f"The base is now {(lane.job.base or '')[:12]}. Earlier evidence has lapsed.")
    print(printable(census_line(lane)))
    return 0
