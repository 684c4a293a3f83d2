"""`kabul`: freezes acceptance tests, hides them, or approves a change."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane import approval, stored_census
from sistem_oss.akis.lane.briefing import census_line
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import work_of
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "kabul",
        "Freeze files as they are now: acceptance tests, or a change that the gate refused.\n"
        "A path that the writer deleted or moved is approved as gone.",
        "../job ../lane tests/test_accept.py",
    )
    options.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file or folder, relative to <wt>"
    )
    options.add_argument(
        "--gizli", action="store_true", help="move these tests out of the writer's sight, into <is>"
    )
    args = options.parse_intermixed_args(argv)
    lane = Lane.open(args.job, args.worktree)
    hashes = approval.hashes_of(work_of(lane), args.paths)
    if args.gizli:
        lane = approval.hide(lane, hashes)
        census = stored_census.load(lane.job)
        hidden = census and census.hidden
        counted = f", with {hidden.size} test(s)" if hidden and hidden.size else ""
        print(f"Hid {len(hashes)} file(s); {len(lane.job.hidden)} in all{counted}.")
        return 0
    lane = approval.freeze(lane, hashes)
    print(f"Froze {len(hashes)} file(s); {len(lane.job.frozen)} in all.")
    if stored_census.load(lane.job) is not None:
        print(printable(census_line(lane)))
    return 0
