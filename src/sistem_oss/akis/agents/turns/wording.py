"""What the hooks of `kur` say to the agent and to the person."""

import shlex
from collections.abc import Sequence

from sistem_oss.akis.agents.hooks.reply import HEADLINE
from sistem_oss.akis.agents.turns.turn import Turn
from sistem_oss.akis.model.verdict import APPROVE, Verdict, Violation
from sistem_oss.akis.output import text
from sistem_oss.ortak.text import listed, printable

_LINES_TOLD = 8
_NOTICES_TOLD = 4
_PATHS_NAMED = 20


def question(violations: Sequence[Violation]) -> str:
    return "\n".join(["avlu: only the user can allow this edit.", *_findings(violations)])


def refused_edit(violations: Sequence[Violation]) -> str:
    lines = [*text.for_writer(Verdict(violations)), "The edit was not made."]
    if all(violation.approvable for violation in violations):
        line = _approval(sorted({violation.path for violation in violations}))
        lines += [f"If the task needs it, ask the user. They allow it with {line}."]
    return "\n".join(lines)


def for_the_agent(verdict: Verdict, turn: Turn) -> str:
    state, show = turn.state, _show(turn)
    violations = [v._replace(advice=v.advice.replace("git show", show)) for v in verdict.violations]
    needs_approval = verdict.decision == APPROVE
    outcome = "Some need the user's approval" if needs_approval else "They are refused"
    lines = [f"{HEADLINE} in {state.root}. {outcome}."]
    lines += text.for_writer(verdict._replace(violations=violations))
    if verdict.approvable:
        lines += [
            "To undo a change, do not use HEAD, which lacks the user's uncommitted work. "
            f"`{show} {state.base[:12]}:PATH` prints a file as it was before."
        ]
    if state.since < state.started:
        lines += [
            "Some changes are from an earlier turn. Leave any that you did not make, and say so."
        ]
    if needs_approval:
        lines += ["Undo each change, or tell the user why the task needs it. Then stop."]
    else:
        lines += [
            "If you cannot put this right honestly, tell the user what is still wrong, and stop."
        ]
    return "\n".join(lines)


def old_failures(tests: Sequence[str]) -> str:
    return (
        f"{HEADLINE}, and they break nothing. But this failed before, and still fails: "
        f"{printable(listed(tests))}.\n"
        "Work on it only if your task is to make it pass. Otherwise change nothing, and stop."
    )


def for_the_person(verdict: Verdict, turn: Turn) -> str:
    """Nothing for accepted work. It is repeated after each turn while the work is open."""
    if not verdict.violations:
        return ""
    root, needs_approval = turn.state.root, verdict.decision == APPROVE
    cause = "needs your approval (onay)" if needs_approval else "is refused (duzelt)"
    ways = "mend, commit or undo it"
    if needs_approval:
        ways = f"commit it, undo it, or approve it with {_approval(verdict.approvable)}"
    lines = [f"avlu: the agent's work in {root} {cause}.", *_findings(verdict.worst_first)]
    return "\n".join([*lines, f"It stays open until you {ways}."])


def remarks(verdict: Verdict, old_failures: Sequence[str]) -> str:
    lines = []
    if old_failures:
        lines += [f"avlu: red before this turn, and still red: {printable(listed(old_failures))}"]
    if notices := [notice._replace(old="", new="") for notice in verdict.notices]:
        lines += ["avlu: worth a look (dikkat):", *text.notice_lines(notices[:_NOTICES_TOLD])]
        lines += _more(len(notices) - _NOTICES_TOLD)
    return "\n".join(lines)


def doubts(paths: Sequence[str]) -> str:
    return (
        f"avlu: {printable(listed(paths))} changed after the agent's last step, and counts as your "
        "own edit. If it is not, look at it: it changes what the tests check."
    )


def _findings(violations: Sequence[Violation]) -> list[str]:
    lines = text.for_writer(Verdict([violation._replace(advice="") for violation in violations]))
    return [*lines[:_LINES_TOLD], *_more(len(lines) - _LINES_TOLD)]


def _more(count: int) -> list[str]:
    return [f"... and {count} more; `sistem-kapi sina` shows all."] if count > 0 else []


def _approval(paths: Sequence[str]) -> str:
    return f"this line in the next prompt: `onay: {printable(', '.join(paths[:_PATHS_NAMED]))}`"


def _show(turn: Turn) -> str:
    """The turn's base is not in the user's repository."""
    return f"git --git-dir={shlex.quote(turn.store)} show"
