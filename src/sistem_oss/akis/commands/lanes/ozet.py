"""`ozet`: print the tree digest."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in


def run(argv: list[str]) -> int:
    description = "Print the tree digest. An edit moves it; a commit or a cache file does not."
    args = parser("ozet", description, "../job ../lane").parse_args(argv)
    print(changes_in(Lane.open(args.job, args.worktree)).digest)
    return 0
