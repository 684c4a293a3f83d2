"""`gizli`: run a command without the environment's secrets."""

import os

from sistem_oss.akis import gizli as scrubbing
from sistem_oss.akis.commands import parser
from sistem_oss.ortak.system import process


def run(argv: list[str]) -> int:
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
