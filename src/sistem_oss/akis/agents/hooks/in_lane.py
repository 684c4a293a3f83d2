"""Answers the events of an agent that works in an open lane."""

import argparse

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.agents.hooks import blocks, writes
from sistem_oss.akis.agents.hooks.event import Event
from sistem_oss.akis.agents.hooks.reply import Reply
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model import durations, option_flags
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.output import text
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError


def answer(event: Event, args: argparse.Namespace | None) -> Reply:
    """`args` is None if the hook's own arguments could not be read."""
    if event.kind not in ("before_tool", "stop"):
        return Reply()
    most = blocks.MOST_IN_A_ROW
    try:
        verdict = _verdict(event, args)
        # Under `kos`, what only a person can decide sends the agent back once.
        if args and args.ajan and all(violation.approvable for violation in verdict.violations):
            most = 1
        reason = "\n".join(text.for_writer(verdict)) if verdict.violations else ""
    except Exception as error:
        reason = f"sistem-kapi: {cli.describe(error)}"
    if event.kind == "stop":
        key = " ".join([event.session, *event.arguments])
        if not (reason and blocks.count_one(key, most)):
            blocks.clear(key)
            return Reply()
    return Reply(block=reason)


def _verdict(event: Event, args: argparse.Namespace | None) -> Verdict:
    has_terms = args and (args.bitti or args.kip or args.muaf or any(option_flags.given(args)))
    if args is None or args.worktree is None or has_terms:
        raise AvluError("the hook must be `kanca <is> <wt> [--sure TIME]`, or be set up by `kur`")
    seconds = durations.parse(args.sure, "--sure")
    lane = Lane.open(args.job, args.worktree)
    if event.kind == "before_tool":
        if not (violations := writes.violations(lane, event.writes)):
            writes.note_ordinary(lane, event)
        return Verdict(violations)
    # Imported late, since the check before a write has no use for the test runners.
    from sistem_oss.akis.agents.hooks import stop

    # Where an agent reads hooks only from its project, `kos` has put them in the lane for now.
    agent = AGENTS.get(args.ajan)
    borrowed = agent.settings if agent and not agent.hook_flags else None
    return stop.verdict(lane, seconds, stopped_before=event.stopped_before, passed_over=borrowed)
