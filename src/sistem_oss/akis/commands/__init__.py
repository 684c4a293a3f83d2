"""The gate's commands. Each is a function of its arguments that returns an exit code."""

from sistem_oss.ortak import cli


def parser(name: str, description: str, example: str, *, takes: int = 2) -> cli.Parser:
    """A command's parser. `takes` says how many of `<is>` and `<wt>` its arguments start with."""
    prog = f"sistem-kapi {name}"
    result = cli.Parser(prog=prog, description=description, example=f"{prog} {example}")
    if takes >= 1:
        result.add_argument("job", metavar="<is>", help="the job directory, outside the worktree")
    if takes >= 2:
        result.add_argument(
            "worktree", metavar="<wt>", help="the top folder of the writer's worktree"
        )
    return result
