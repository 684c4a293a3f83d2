"""`sistem-kapi`: picks the command, and imports only that one."""

import importlib
import sys

from sistem_oss import __version__
from sistem_oss.ortak import cli

# Each command's module in `commands`, and its line in the usage.
COMMANDS = {
    "ac": ("opening", "open a lane: record the base, the ownership and the test census"),
    "hukum": ("ruling", "the whole verdict: rules, done command, items and reports"),
    "denetle": ("checks", "apply the rules; runs nothing and writes nothing"),
    "kabul": ("freezing", "freeze acceptance tests, or approve one version of a file"),
    "taban": ("opening", "move the base after a rebase or a merge"),
    "kanca": ("hook", "answer an agent's hook event on stdin"),
    "bitti-kos": ("evidence", "run the done command and write bitti.log"),
    "bitti": ("evidence", "say whether bitti.log is current and green"),
    "madde-kos": ("evidence", "run each item's command and print madde.log"),
    "madde-cmd": ("documents", "print one item's command"),
    "rapor": ("documents", "check a writer's or a reviewer's report"),
    "bicim": ("documents", "print a report template"),
    "sozlesme-dogrula": ("documents", "check a contract"),
    "kapsam-disi": ("checks", "list the changed paths that are not owned"),
    "ozet": ("checks", "print the tree digest"),
    "muhur": ("checks", "print the job directory's seal, for AKIS_MUHUR"),
    "profil": ("tools", "show model profiles, or who may review whom"),
    "gizli": ("tools", "run a command without the environment's secrets"),
}
_USAGE = """\
usage: sistem-kapi ac <is> <wt> --sahiplik GLOB [--sozlesme F]
       sistem-kapi hukum <is> <wt> [rapor.md] [--reviewer F] [--json]
       sistem-kapi COMMAND --help

Decides whether an agent's work may be accepted. <is> is the job directory, <wt> the worktree.
Exit 0: accepted. Exit 1: refused. Exit 2: could not check. Most people need only the first two:

{commands}

example:
  sistem-kapi ac ../job ../lane --sahiplik 'src/**' --sozlesme sozlesme.md
  sistem-kapi hukum ../job ../lane"""


def _dispatch(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name in COMMANDS:
        module = importlib.import_module(f"sistem_oss.akis.commands.{COMMANDS[name][0]}")
        code: int = getattr(module, name.replace("-", "_"))(argv[1:])
        return code
    if name == "--version":
        print(f"avlu {__version__}")
        return 0
    lines = (f"  {command:<17} {summary}" for command, (_, summary) in COMMANDS.items())
    asked = name in ("-h", "--help")
    print(_USAGE.format(commands="\n".join(lines)), file=sys.stdout if asked else sys.stderr)
    if name and not asked:
        cli.warn(f"sistem-kapi: there is no command {name!r}")
    return 0 if asked else cli.CANNOT_CHECK


def main(argv: list[str] | None = None) -> int:
    return cli.run("sistem-kapi", _dispatch, argv)


if __name__ == "__main__":
    sys.exit(main())
