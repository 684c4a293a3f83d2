"""`sistem-kapi`: picks the command, and imports only that one."""

import importlib
import sys

from sistem_oss import __version__
from sistem_oss.ortak import cli

# Each command's folder in `commands`, and its line in the usage.
COMMANDS = {
    "sina": ("everyday", "judge the work in this checkout; needs no set-up"),
    "kur": ("everyday", "judge each turn of an agent in this repository"),
    "koru": ("everyday", "keep secrets from an agent's model in this repository"),
    "kos": ("everyday", "give a task to an agent in a worktree of its own, and judge the work"),
    "seritler": ("everyday", "list the lanes that kos opened"),
    "kapat": ("everyday", "merge a lane's accepted work, or close the lane"),
    "ac": ("lanes", "open a lane: record the base, the ownership and the test census"),
    "hukum": ("lanes", "the whole verdict: rules, done command, items and reports"),
    "denetle": ("lanes", "apply the rules; runs nothing and writes nothing"),
    "kabul": ("lanes", "freeze acceptance tests, or approve one version of a file"),
    "taban": ("lanes", "move the base after a rebase or a merge"),
    "kanca": ("tools", "answer an agent's hook event on stdin"),
    "sir": ("tools", "the hook of koru: answer an event on stdin"),
    "bitti-kos": ("evidence", "run the done command and write bitti.log"),
    "bitti": ("evidence", "say whether bitti.log is current and green"),
    "madde-kos": ("evidence", "run each item's command and print madde.log"),
    "madde-cmd": ("evidence", "print one item's command"),
    "rapor": ("evidence", "check a writer's or a reviewer's report"),
    "bicim": ("evidence", "print a report template"),
    "sozlesme-dogrula": ("evidence", "check a contract"),
    "kapsam-disi": ("lanes", "list the changed paths that are not owned"),
    "ozet": ("lanes", "print the tree digest"),
    "muhur": ("lanes", "print the job directory's seal, for AKIS_MUHUR"),
    "profil": ("tools", "show model profiles, or who may review whom"),
    "gizli": ("tools", "run a command without the environment's secrets"),
}
_USAGE = """\
usage: sistem-kapi ac <is> <wt> --sahiplik GLOB --bitti CMD
       sistem-kapi sina
       sistem-kapi COMMAND --help

Decides whether an agent's work may be accepted. Exit 0: yes. Exit 1: no. Exit 2: could not check.
Start with `sina` in your project. The commands from `ac` on are for your own orchestrator:
<is> is a job directory, and <wt> a worktree.

{commands}

example:
  sistem-kapi sina
  sistem-kapi kur claude
  sistem-kapi ac ../job ../lane --sahiplik 'src/**' --sozlesme sozlesme.md
  sistem-kapi hukum ../job ../lane"""


def _dispatch(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name in COMMANDS:
        folder, file = COMMANDS[name][0], name.replace("-", "_")
        module = importlib.import_module(f"sistem_oss.akis.commands.{folder}.{file}")
        code: int = module.run(argv[1:])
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
