"""`kanca`: answer an agent's hook event on stdin."""

import argparse
import contextlib
import io
import sys

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.agents.hooks import ordinary
from sistem_oss.akis.agents.hooks.event import LIMIT, Event
from sistem_oss.akis.agents.turns import session_folder
from sistem_oss.akis.commands import parser
from sistem_oss.ortak import cli
from sistem_oss.ortak.text import fold


def run(argv: list[str]) -> int:
    if sys.stdin.isatty() or {"-h", "--help", "--version"}.intersection(argv):
        _parser().parse_args(argv)
        _parser().error("an agent calls this, with one event on stdin; see `sistem-kapi kur`")
    event = Event(sys.stdin.buffer.read(LIMIT + 1), argv)
    if event.kind == "before_tool" and _is_routine(event):
        return 0
    try:
        args = _parser().parse_args(argv)
    except SystemExit:
        # The parser has named the cause. A wrong hook command must not hold the agent for ever.
        args = None
    # The agent reads stderr as the reason of a block, so the gate's progress lines stay out.
    with contextlib.redirect_stderr(io.StringIO()):
        # Each half is imported alone: a turn that changes nothing loads none of the gate.
        if args and args.ajan and args.job is None:
            from sistem_oss.akis.agents.turns import in_turn

            reply = in_turn.answer(event, args)
        else:
            from sistem_oss.akis.agents.hooks import in_lane

            reply = in_lane.answer(event, args)
    return reply.send(event.agent, event.kind)


def _is_routine(event: Event) -> bool:
    """Most events are a command or an ordinary edit. Those need no parser and no rule."""
    folders = [word for word in event.arguments if not word.startswith("-") and word not in AGENTS]
    if event.command:
        session_folder.CommandLog(event.session).started(event.tool_call)
    if not (event.writes or folders):
        return True
    return ordinary.covers([*folders[:1], *session_folder.jobs(event.session)], event)


def add_turn_flags(options: argparse.ArgumentParser) -> None:
    """The flags that `kur` passes on to its hooks."""
    from sistem_oss.akis.model import option_flags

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
    option_flags.add(options)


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
    options.add_argument("--ajan", choices=list(AGENTS), help="the agent that it was set up for")
    options.add_argument(
        "--sure", default="50s", metavar="TIME", help="give up on a test run after this (50s)"
    )
    options.add_argument("--surum", type=int, default=1, help="the version of the hooks of `kur`")
    add_turn_flags(options)
    return options
