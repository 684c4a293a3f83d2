"""`kanca`: answer an agent's hook event on stdin."""

import argparse
import contextlib
import io
import sys

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.agents.hooks import event
from sistem_oss.akis.commands import parser
from sistem_oss.ortak import cli
from sistem_oss.ortak.text import fold


def run(argv: list[str]) -> int:
    options = _parser()
    if sys.stdin.isatty() or {"-h", "--help", "--version"}.intersection(argv):
        options.parse_args(argv)
        options.error("an agent calls this, with one event on stdin; see `sistem-kapi kur`")
    try:
        args = options.parse_args(argv)
    except SystemExit:
        # The parser has named the cause. A wrong hook command must not hold the agent for ever.
        args = None
    happening = event.parse(sys.stdin.buffer.read(event.LIMIT + 1), args and args.ajan)
    # The agent reads stderr as the reason of a block, so the gate's progress lines stay out.
    with contextlib.redirect_stderr(io.StringIO()):
        # Each half is imported alone: a turn that changes nothing loads none of the gate.
        if args and args.ajan and args.job is None:
            from sistem_oss.akis.agents.hooks import in_turn

            reply = in_turn.answer(happening, args)
        else:
            from sistem_oss.akis.agents.hooks import in_lane

            reply = in_lane.answer(happening, args, " ".join(argv))
    return reply.send(happening.agent, happening.kind)


def add_turn_flags(options: argparse.ArgumentParser) -> None:
    """The flags that `kur` passes on to its hooks."""
    options.add_argument("--bitti", metavar="CMD", help="the test command (default: detected)")
    options.add_argument(
        "--kip",
        type=fold,
        choices=("ekle", "kilitli"),
        help="whether old test files may grow (ekle: yes)",
    )
    options.add_argument(
        "--muaf",
        action="append",
        default=[],
        metavar="GLOB",
        help="tests that may change freely; repeatable",
    )


def _parser() -> cli.Parser:
    options = parser(
        "kanca",
        "Answer one hook event of an agent, read from stdin.\n"
        "It blocks with exit 2 and a reason on stderr. `kur` and `kos` set it up for you.\n"
        "With <is> and <wt> it guards that lane. With --ajan alone it judges each turn.",
        "/jobs/42 /lanes/42 --sure 5m",
        takes=0,
    )
    options.add_argument("job", nargs="?", metavar="<is>", help="the lane's job directory")
    options.add_argument("worktree", nargs="?", metavar="<wt>", help="the lane's worktree")
    options.add_argument("--ajan", choices=list(AGENTS), help="the agent that calls")
    options.add_argument(
        "--sure", default="50s", metavar="TIME", help="give up on a test run after this (50s)"
    )
    add_turn_flags(options)
    return options
