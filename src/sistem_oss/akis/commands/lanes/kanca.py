"""`kanca`: answer an agent's hook event on stdin."""

import sys

from sistem_oss.akis.agents import AGENTS
from sistem_oss.akis.commands import parser
from sistem_oss.akis.hook import event, in_lane
from sistem_oss.ortak import cli


def run(argv: list[str]) -> int:
    options = _parser()
    if sys.stdin.isatty() or {"-h", "--help", "--version"}.intersection(argv):
        options.parse_args(argv)
        options.error("an agent calls this, with one event on stdin; see `sistem-kapi kur`")
    happening = event.parse(sys.stdin.buffer.read(event.LIMIT + 1))
    try:
        args = options.parse_args(argv)
    except SystemExit:
        # The parser has named the cause. A wrong hook command must not hold the agent for ever.
        args = None
    return in_lane.answer(happening, args, " ".join(argv)).send()


def _parser() -> cli.Parser:
    options = parser(
        "kanca",
        "Answer one hook event of Claude Code, Codex or Gemini CLI, read from stdin.\n"
        "It blocks with exit 2 and a reason on stderr. `kur` and `kos` set it up for you.\n"
        "",
        "/jobs/42 /lanes/42 --sure 5m",
        takes=0,
    )
    options.add_argument("job", nargs="?", metavar="<is>", help="the lane's job directory")
    options.add_argument("worktree", nargs="?", metavar="<wt>", help="the lane's worktree")
    options.add_argument("--ajan", choices=list(AGENTS), help="the agent that calls")
    options.add_argument(
        "--sure", default="50s", metavar="TIME", help="give up on a test run after this (50s)"
    )
    return options
