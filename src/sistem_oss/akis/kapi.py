"""`sistem-kapi`: picks the command, and imports only that one."""

import importlib
import sys

from sistem_oss import __version__
from sistem_oss.ortak import cli

_FOLDERS = {
    "everyday": "sina kur koru kos seritler kapat",
    "lanes": "ac hukum denetle kabul taban kapsam-disi ozet muhur",
    "evidence": "bitti-kos bitti madde-kos madde-cmd rapor bicim sozlesme-dogrula",
    "tools": "kanca sir profil gizli",
}
#: Each command's folder in `commands`.
COMMANDS = {name: folder for folder, names in _FOLDERS.items() for name in names.split()}
_USAGE = """\
usage: sistem-kapi sina
       sistem-kapi COMMAND --help

Decides whether an agent's work may be accepted. Exit 0: yes. Exit 1: no. Exit 2: could not check.

  sina      judge the work in this checkout; needs no set-up
  kur       judge each turn of Claude Code, Codex, Gemini CLI or Copilot CLI in this repository
  koru      keep secrets from that agent's model
  kos       give a task to an agent in a worktree of its own, and judge the work
  seritler  list the lanes that kos opened
  kapat     merge a lane's accepted work, or close the lane

For your own orchestrator, where <is> is a job directory and <wt> a worktree:

  ac        open a lane: record the base, the ownership and the test census
  hukum     the whole verdict: rules, done command, items and reports
  denetle   apply the rules; runs nothing and writes nothing
  kabul     freeze acceptance tests, or approve one version of a file
  taban     move the base after a rebase or a merge

More: bitti-kos, bitti, madde-kos, madde-cmd, rapor, bicim, sozlesme-dogrula, kapsam-disi, ozet,
      muhur, kanca, sir, profil, gizli

example:
  sistem-kapi kur claude
  sistem-kapi ac ../job ../lane --sahiplik 'src/**' --sozlesme sozlesme.md
  sistem-kapi hukum ../job ../lane"""


def _dispatch(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name in COMMANDS:
        folder, file = COMMANDS[name], name.replace("-", "_")
        module = importlib.import_module(f"sistem_oss.akis.commands.{folder}.{file}")
        code: int = module.run(argv[1:])
        return code
    if name == "--version":
        print(f"avlu {__version__}")
        return 0
    asked = name in ("-h", "--help")
    print(_USAGE, file=sys.stdout if asked else sys.stderr)
    if name and not asked:
        cli.warn(f"sistem-kapi: there is no command {name!r}")
    return 0 if asked else cli.CANNOT_CHECK


def main(argv: list[str] | None = None) -> int:
    return cli.run("sistem-kapi", _dispatch, argv)


if __name__ == "__main__":
    sys.exit(main())
