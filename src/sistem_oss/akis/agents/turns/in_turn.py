"""Answers the events of an agent that `kur` set up: each turn is judged against its own start."""

import argparse
import contextlib
import os
import re
from typing import TYPE_CHECKING

from sistem_oss.akis.agents.adapters import IN_A_LANE
from sistem_oss.akis.agents.adapters.agent import HOOKS_VERSION
from sistem_oss.akis.agents.hooks.event import Event
from sistem_oss.akis.agents.hooks.reply import HEADLINE, Reply
from sistem_oss.akis.agents.turns import prose
from sistem_oss.akis.agents.turns.session import Session
from sistem_oss.akis.agents.turns.turn import Turn
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats import fences
from sistem_oss.ortak.git import call, snapshot
from sistem_oss.ortak.text import listed, printable

if TYPE_CHECKING:
    from sistem_oss.akis.agents.turns.turn_verdict import TurnJudge

_ALLOWED = re.compile(r"^[ \t]*onay:(.+)", re.I | re.M)
_NOT_RECORDED = "avlu: this turn was not judged, since its start was not recorded."
_OF_ANOTHER = (
    "avlu: another session changed {}, and its turn has not been judged. "
    "If that session is gone, run `sistem-kapi sina`."
)


def answer(event: Event, args: argparse.Namespace) -> Reply:
    """A fault of the hook's own never blocks: only the person could mend it, and so is told."""
    if os.environ.get(IN_A_LANE) or not event.kind:
        return Reply()
    session = Session(event.session)
    try:
        if event.kind in ("after_tool", "stop"):
            session.commands.ended(event.tool_call, goes_on=event.goes_on)
        if event.agent.name != args.ajan and _has_own_hooks(event):
            return Reply()
        with session.opened():
            if event.kind != "prompt" and not session.turns:
                is_news = event.kind == "stop" and snapshot.checkout_at(event.folder)
                return Reply(tell=_NOT_RECORDED if is_news and not event.subagent else "")
            return _ANSWERS[event.kind](session, event, args)
    except Exception as error:
        cause = f"avlu could not judge this turn: {cli.describe(error)}"
        return Reply(tell=cause if event.kind in ("prompt", "stop") else "")


def _has_own_hooks(event: Event) -> bool:
    """Copilot CLI runs Claude Code's hooks beside its own, and one answer is enough."""
    from sistem_oss.akis.agents.adapters.installation import Installation

    checkout = snapshot.checkout_at(event.folder)
    return bool(checkout and Installation(event.agent, "kanca", checkout.root).commands())


def _prompt(session: Session, event: Event, args: argparse.Namespace) -> Reply:
    # Gemini CLI and Copilot CLI announce our own refusal as a prompt.
    is_echo = HEADLINE in event.prompt and any(turn.state.blocks for turn in session.turns)
    is_persons = event.is_typed and not is_echo and event.prompt.strip() not in session.scheduled
    if session.turns and not is_persons:
        return Reply()
    # A pasted log or page approves nothing.
    typed_text = fences.without_code(event.prompt)
    allowed = [
        glob
        for line in (_ALLOWED.findall(typed_text) if is_persons else ())
        for typed in line.split(",")
        if (glob := typed.strip().strip("`'\"").removeprefix("@"))
    ]
    notices = [_close(session, turn, args) for turn in session.turns]
    checkout = snapshot.checkout_at(event.folder)
    if checkout and not session.turns and (paths := session.unjudged_work_of_others(checkout.root)):
        notices.append(_OF_ANOTHER.format(printable(listed(paths))))
    session.begin(checkout, allowed)
    return Reply(tell="\n".join(filter(None, notices)))


def _close(session: Session, turn: Turn, args: argparse.Namespace) -> str:
    """Settle which changes are the agent's. Returns what the person should know of the rest."""
    is_busy, may_be_busy = session.commands.read()
    # Hooks of an older `kur` do not see a command start, so their silence proves nothing.
    is_unwatched = args.surum < HOOKS_VERSION and not turn.state.is_seen
    if not turn.state.has_ended and (is_busy or is_unwatched):
        turn.see_work()
    elif (may_be_busy or not turn.state.has_ended) and (paths := turn.later_changes()):
        # A turn that cannot be judged must not keep the next from starting.
        with contextlib.suppress(AvluError), call.also_reading(turn.objects):
            return _judge(turn, args).doubts_about(paths)
    return ""


def _before_tool(session: Session, event: Event, args: argparse.Namespace) -> Reply:
    for turn in dict.fromkeys(filter(None, (session.turn_at(w.path) for w in event.writes))):
        with call.also_reading(turn.objects):
            if any(reply := _judge(turn, args).before_write(event)):
                return reply
    return Reply()


def _after_tool(session: Session, event: Event, args: argparse.Namespace) -> Reply:
    _follow(session, event)
    for turn in session.turns:
        # A tool that the person was asked about runs only if they said yes.
        if allowed := turn.state.asked.get(event.tool_call):
            turn.adopt(allowed)
        work = turn.see_work()
        if work != turn.state.judged and not all(map(prose.has_its_name, work)):
            with call.also_reading(turn.objects):
                _judge(turn, args).prepare()
    return Reply()


def _follow(session: Session, event: Event) -> Turn | None:
    """Join the worktrees that the event shows the agent in. Returns the turn of its folder."""
    if "worktree add" in event.command:
        from sistem_oss.ortak.git import relatives

        for root in relatives.checkouts(session.turns[0].state.root):
            if os.path.basename(root) in event.command:
                session.turn_at(root)
    turn = session.turn_at(event.folder)
    if turn and event.subagent and turn is not session.turns[0] and not turn.state.is_seen:
        turn.update(subagent=event.subagent)
    return turn


def _stop(session: Session, event: Event, args: argparse.Namespace) -> Reply:
    here = _follow(session, event)
    session.note_scheduled(event.scheduled)
    if event.subagent:
        # In a checkout that it shares, a subagent's work is judged with all the rest.
        is_own = here and here.state.subagent == event.subagent
        return Reply(block=_conclude(here, args) if here and is_own else "")
    finished = [turn for turn in session.turns if turn.state.subagent not in event.running]
    if reasons := [reason for turn in finished if (reason := _conclude(turn, args))]:
        return Reply(block="\n\n".join(reasons))
    messages = [text for turn in finished for text in (turn.state.refusal, turn.state.notice)]
    for turn in (turn for turn in finished if turn.state.notice):
        turn.update(notice="")
    return Reply(tell="\n".join(filter(None, messages)))


def _conclude(turn: Turn, args: argparse.Namespace) -> str:
    """The reason to send the agent back, if there is one."""
    work, judged = turn.see_work(), turn.state.judged
    news = {path for path in {*work, *judged} if work.get(path) != judged.get(path)}
    if work and news and not prose.is_unused(turn.state.root, news, args.bitti or ""):
        with call.also_reading(turn.objects):
            return _judge(turn, args).at_stop()
    turn.let_go(turn.state.refusal if work else "")
    return ""


def _end(session: Session, _event: Event, args: argparse.Namespace) -> Reply:
    for turn in session.turns:
        notice = _close(session, turn, args) or turn.state.notice
        turn.update(notice=notice, has_ended=True)
    # `copilot -p` announces its end, and goes on once a background command has ended.
    if not session.commands.read()[1]:
        session.drop_settled()
    return Reply()


def _judge(turn: Turn, args: argparse.Namespace) -> "TurnJudge":
    # A turn that changes nothing loads none of the gate.
    from sistem_oss.akis.agents.turns.turn_verdict import TurnJudge

    return TurnJudge(turn, args)


_ANSWERS = {
    "prompt": _prompt,
    "before_tool": _before_tool,
    "after_tool": _after_tool,
    "stop": _stop,
    "end": _end,
}
