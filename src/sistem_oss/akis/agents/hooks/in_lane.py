"""Answers the events of an agent that works in an open lane."""

import argparse

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.agents.hooks import writes
from sistem_oss.akis.agents.hooks.event import Event
from sistem_oss.akis.agents.hooks.reply import Reply
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model import durations
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.output import text
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError


def answer(event: Event, args: argparse.Namespace | None, command: str) -> Reply:
    """`args` is None if `command`, the hook's own arguments, could not be read."""
    if event.kind not in ("before_tool", "stop"):
        return Reply()
    try:
        verdict = _verdict(event, args)
        reason = "\n".join(text.for_writer(verdict)) if verdict.violations else ""
    except Exception as error:
        reason = f"sistem-kapi: {cli.describe(error)}"
    if event.kind == "stop":
        # Its imports would add a tenth to the check before each write.
        from sistem_oss.akis.agents.hooks import blocks

        key = f"{event.session} {command}"
        if not (reason and blocks.count_one(key)):
            blocks.clear(key)
            return Reply()
    return Reply(block=reason)


def _verdict(event: Event, args: argparse.Namespace | None) -> Verdict:
    if args is None or args.worktree is None or args.bitti or args.kip or args.muaf:
        raise AvluError("the hook must be `kanca <is> <wt> [--sure TIME]`, or be set up by `kur`")
    seconds = durations.parse(args.sure, "--sure")
    lane = Lane.open(args.job, args.worktree)
    if event.kind == "before_tool":
        return Verdict(writes.violations(lane, event.writes))
    # Imported late, since the check before each write has no use for the test runners.
    from sistem_oss.akis.agents.hooks import stop

    # Where an agent reads hooks only from its project, `kos` has put them in the lane for now.
    agent = AGENTS.get(args.ajan)
    borrowed = agent.settings if agent and not agent.hook_flags else None
    return stop.verdict(lane, seconds, stopped_before=event.stopped_before, passed_over=borrowed)
