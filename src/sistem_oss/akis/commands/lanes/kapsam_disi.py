"""`kapsam-disi`: list the changed paths that are not owned."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import by_the_rules
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    description = "List the changed paths that the writer does not own. Exits 1 if there are any."
    args = parser("kapsam-disi", description, "../job ../lane").parse_args(argv)
    violations = by_the_rules(Lane.open(args.job, args.worktree)).violations
    paths = [violation.path for violation in violations if violation.rule == "sahiplik"]
    for path in paths:
        print(printable(path))
    return 1 if paths else 0
