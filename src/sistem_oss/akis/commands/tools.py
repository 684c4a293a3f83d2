"""Commands for starting agents: `profil` and `gizli`."""

import os

from sistem_oss.akis import gizli as scrubbing
from sistem_oss.akis import profil as profiles
from sistem_oss.akis.commands import parser
from sistem_oss.ortak import cli, process


def profil(argv: list[str]) -> int:
    options = parser(
        "profil", "Show the model profiles, or one of them.", "opus --reviewer", takes=0
    )
    options.add_argument("name", nargs="?", metavar="ad")
    options.add_argument(
        "--reviewer", action="store_true", help="those that may review this profile's work"
    )
    options.add_argument("--json", action="store_true", help="print one JSON document")
    args = options.parse_args(argv)
    if args.name is None:
        if args.reviewer:
            options.error("--reviewer needs the writer's profile")
        chosen = profiles.profiller()
    elif args.reviewer:
        chosen = profiles.reviewer_adaylari(args.name)
    else:
        chosen = [profiles.profil_coz(args.name)]
    if not args.json:
        print(profiles.profil_tablosu(chosen))
    elif args.name is None or args.reviewer:
        cli.print_json({"surum": 1, "profiller": [profile._asdict() for profile in chosen]})
    else:
        cli.print_json({"surum": 1, **chosen[0]._asdict()})
    return 0


def gizli(argv: list[str]) -> int:
    options = parser(
        "gizli",
        "Run a command without the environment's secrets. It keeps the terminal and its exit code.",
        "--izin ANTHROPIC_API_KEY -- claude -p 'Fix the failing test'",
        takes=0,
    )
    options.add_argument(
        "--izin", action="append", default=[], metavar="NAME", help="keep this variable; repeatable"
    )
    options.add_argument("command", nargs="...", metavar="-- CMD...")
    args = options.parse_args(argv)
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        options.error("give the command after --")
    return process.hand_over(command, scrubbing.temizle(os.environ, args.izin))
