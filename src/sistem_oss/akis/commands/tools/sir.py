"""`sir`: the hook that `koru` installs."""

import os
import sys

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.commands import parser
from sistem_oss.akis.guard import hook, stream


def run(argv: list[str]) -> int:
    # Building the parser would add a twentieth to each call of the installed hook.
    match argv:
        case ["--ajan", agent, *rest] if agent in AGENTS and not sys.stdin.isatty():
            if not rest or (len(rest) == 1 and rest[0].startswith("--depo=")):
                project = rest[0].removeprefix("--depo=") if rest else None
                return hook.answer(sys.stdin.buffer.read(), agent, project)
    options = parser(
        "sir",
        "Answer one hook event of an agent, read from stdin: mask the secrets in a tool's output,\n"
        "or refuse a call that reads a secret file. `koru` sets it up for you.",
        "--ajan claude < event.json",
        takes=0,
    )
    options.add_argument("--ajan", choices=list(AGENTS), help="the agent that calls")
    options.add_argument("--depo", metavar="DIR", help="a project whose secrets always count")
    options.add_argument("--suz", action="store_true", help="copy stdin to stdout, masked")
    args = options.parse_args(argv)
    if sys.stdin.isatty():
        options.error("an agent calls this, with one event on stdin; see `sistem-kapi koru`")
    if args.suz:
        # The command may have deleted the current folder by now, so the shell names it.
        stream.run([os.environ.get("PWD") or ".", *filter(None, [args.depo])])
        return 0
    return hook.answer(sys.stdin.buffer.read(), args.ajan, args.depo)
