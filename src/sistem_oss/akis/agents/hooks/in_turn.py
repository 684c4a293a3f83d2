"""Answers the events of an agent that `kur` set up: each turn is judged against its own start."""

import argparse
import os
import re

from sistem_oss.akis.agents.adapters import IN_A_LANE
from sistem_oss.akis.agents.hooks.event import Event
from sistem_oss.akis.agents.hooks.reply import Reply
from sistem_oss.akis.agents.hooks.turn import Turn
from sistem_oss.ortak import cli
from sistem_oss.ortak.system.lock import locked

_ALLOWED = re.compile(r"^[ \t]*onay:(.+)", re.I | re.M)
_CUT_SHORT = (
    "avlu: the last turn was cut short, so its changes were not judged. "
    "`sistem-kapi sina` judges all the work in this checkout."
)


def answer(event: Event, args: argparse.Namespace) -> Reply:
    """A fault of the hook's own never blocks: only the person could mend it, and so is told."""
    if os.environ.get(IN_A_LANE) or not event.kind:
        return Reply()
    try:
        turn = Turn.current(event.session)
        if event.kind == "prompt":
            return _start(event, turn)
        if turn is None:
            missed = "avlu: this turn was not judged, since its start was not recorded."
            is_news = event.kind == "stop" and Turn.could_begin(event.folder)
            return Reply(tell=missed if is_news else "")
        with locked(turn.path("kilit")):
            return _during(event, turn.reloaded(), args)
    except Exception as error:
        cause = f"avlu could not judge this turn: {cli.describe(error)}"
        return Reply(tell=cause if event.kind in ("prompt", "stop") else "")


def _start(event: Event, last: Turn | None) -> Reply:
    # Gemini CLI announces our own refusal as a new prompt. The turn goes on, with its base.
    if last and last.state.sent_back and last.state.sent_back in event.prompt:
        return Reply()
    allowed = [
        glob
        for line in _ALLOWED.findall(event.prompt)
        for typed in line.split(",")
        if (glob := typed.strip().strip("`'\"").removeprefix("@"))
    ]
    was_cut = last and not last.has_ended and os.path.isdir(last.state.root) and last.changed()
    Turn.begin(event.session, event.folder, allowed, last.state.known_red if last else [])
    return Reply(tell=_CUT_SHORT if was_cut else "")


def _during(event: Event, turn: Turn, args: argparse.Namespace) -> Reply:
    changed = [] if event.kind == "before_tool" else turn.changed()
    if not (changed or event.writes):
        if event.kind == "stop":
            turn.end()
        return Reply()
    from sistem_oss.akis.agents.hooks.turn_verdict import TurnJudge

    judge = TurnJudge(turn, args)
    if event.kind == "before_tool":
        return judge.before_write(event)
    return judge.at_stop() if event.kind == "stop" else judge.after_tool(event)
