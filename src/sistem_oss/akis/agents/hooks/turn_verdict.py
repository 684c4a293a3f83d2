"""Judges a turn that changes files: each write as it comes, and all of them at the stop."""

import argparse
import os
import shutil

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.agents.hooks import background, writes
from sistem_oss.akis.agents.hooks.blocks import MOST_IN_A_ROW
from sistem_oss.akis.agents.hooks.edits import Write
from sistem_oss.akis.agents.hooks.event import Event
from sistem_oss.akis.agents.hooks.reply import Reply
from sistem_oss.akis.agents.hooks.turn import Turn
from sistem_oss.akis.lane import opening, plan, stored_census
from sistem_oss.akis.lane.job import BASE
from sistem_oss.akis.lane.judging import judge
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.manifest import record
from sistem_oss.akis.manifest.base import ManifestBase
from sistem_oss.akis.model import durations
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.output import text
from sistem_oss.akis.runs import base_run
from sistem_oss.ortak.files import is_inside
from sistem_oss.ortak.git import branches
from sistem_oss.ortak.git.snapshot import Snapshot

_MAY_BE_ALLOWED = ("test", "kosucu")
_HEADLINE = "avlu checked this turn's changes, and refused them."
_WAY_OUT = "If you cannot put this right honestly, tell the user what is still wrong, and stop."
_LINES_TOLD = 8


class TurnJudge:
    def __init__(self, turn: Turn, args: argparse.Namespace) -> None:
        self._turn = turn
        self._args = args

    def before_write(self, event: Event) -> Reply:
        turn = self._turn
        if not any(is_inside(turn.state.root, os.path.realpath(w.path)) for w in event.writes):
            return Reply()
        _adopt_history(turn)
        lane = self._lane()
        violations = writes.violations(lane, event.writes)
        if not violations:
            background.take_census(lane)
            return Reply()
        reason = "\n".join(text.for_writer(Verdict(violations)))
        paths = sorted({v.path for v in violations})
        may_be_allowed = all(v.rule in _MAY_BE_ALLOWED for v in violations)
        if may_be_allowed and self._can_ask(lane, event):
            turn.save(turn.state._replace(asked={**turn.state.asked, event.tool_call: paths}))
            return Reply(ask=f"avlu: only the user can allow this edit.\n{reason}")
        lines = [reason, "The edit was not made."]
        return Reply(block="\n".join([*lines, _how_to_ask(paths)] if may_be_allowed else lines))

    def after_tool(self, event: Event) -> Reply:
        turn = self._turn
        # A tool that the person was asked about runs only if they said yes.
        if allowed := turn.state.asked.get(event.tool_call):
            turn.adopt(allowed)
        _adopt_history(turn)
        if not turn.has_ended and turn.changed():
            background.take_census(self._lane())
        return Reply()

    def at_stop(self) -> Reply:
        turn = self._turn
        _adopt_history(turn)
        seconds = durations.parse(self._args.sure, "--sure")
        lane = self._lane() if turn.changed() else None
        # The gate passes over more than git does, such as the caches of a test run.
        has_work = lane and changes_in(lane).changed
        verdict = judge(lane, seconds=seconds, at_a_stop=True) if lane and has_work else Verdict([])
        state = turn.state
        if lane is None or not verdict.violations:
            turn.save(state._replace(sent_back="", blocks=0))
            turn.end()
            return Reply()
        old_faults = _old_faults(lane, verdict)
        is_old_news = old_faults and set(old_faults) <= set(state.known_red)
        state = state._replace(known_red=sorted({*state.known_red, *old_faults}))
        # Each further block would cost the whole time limit again.
        most = 1 if verdict.timed_out else MOST_IN_A_ROW
        if is_old_news or state.blocks >= most:
            turn.save(state._replace(sent_back="", blocks=0))
            turn.end()
            return Reply(tell=_for_the_person(verdict, state.base, bool(old_faults)))
        turn.save(state._replace(sent_back=_HEADLINE, blocks=state.blocks + 1))
        lines = [_HEADLINE, *text.for_writer(verdict)]
        if verdict.approvable:
            lines.append(
                "To undo a change, do not use HEAD, which lacks the user's uncommitted work. "
                f"`git show {state.base[:12]}:PATH` prints a file as it was before this turn."
            )
            lines.append(_how_to_ask(list(verdict.approvable)))
        if old_faults:
            lines.append("This was so before the turn. Leave it, unless your task is to fix it.")
        return Reply(block="\n".join([*lines, _WAY_OUT]))

    def _can_ask(self, lane: Lane, event: Event) -> bool:
        """The person sees only this edit, so a yes must not cover earlier ones in its file."""
        as_they_are = [Write(w.path, str, w.path) for w in event.writes if os.path.isfile(w.path)]
        can_ask = AGENTS[self._args.ajan].can_ask and bool(event.tool_call)
        return can_ask and not writes.violations(lane, as_they_are)

    def _lane(self) -> Lane:
        """The lane of the turn's present base, opened if this is its first use."""
        state, args = self._turn.state, self._args
        root, base = state.root, self._turn.base()
        job = self._turn.path(f"is-{base[:12]}")
        if not os.path.exists(os.path.join(job, BASE)):
            shutil.rmtree(job, ignore_errors=True)
            manifest = record.of_work(root, base, int(state.started * 1e9), self._turn.changed())
            terms = plan.completed_from(given_plan(args, root), root, ManifestBase(root, manifest))
            # A file that is dragged into the prompt comes with its whole path.
            allowed = [g.removeprefix(os.path.join(root, "")) for g in state.allowed]
            terms = terms._replace(exempt=[*terms.exempt, *allowed])
            opening.open_in_place(job, root, manifest, terms, on_disk_only=True)
        return Lane.open(job, root)


def given_plan(args: argparse.Namespace, root: str) -> plan.Plan:
    """What the flags of `kur` say."""
    return plan.from_flags(argparse.Namespace(**vars(args), sahiplik=[]), root)


def _adopt_history(turn: Turn) -> None:
    """Adopt the files that a pull, merge or checkout brought: the agent did not write those."""
    root, old = turn.state.root, turn.state.head
    new = branches.resolve(root, "HEAD")
    if old is None or new is None or new == old:
        return
    brought = set()
    for commit in set(branches.newest_before(root, new, turn.state.started)) - {old}:
        theirs = Snapshot(root, turn.path("other-index"))
        theirs.start_from_commit(commit)
        brought |= set(branches.paths_between(root, old, commit)) - set(theirs.differences())
    if paths := brought.intersection(turn.changed()):
        turn.adopt(sorted(paths))


def _old_faults(lane: Lane, verdict: Verdict) -> list[str]:
    """What fails, if all of it failed before the turn too. Otherwise nothing."""
    whole = [str(lane.job.done)]
    if verdict.only_old_failures:
        return list(verdict.failing_tests) or whole
    is_only_red = [v.rule for v in verdict.violations] == ["bitti"] and not verdict.timed_out
    # A runner that names no tests can only be compared as a whole.
    is_unknown = is_only_red and stored_census.load(lane.job) is None
    return whole if is_unknown and base_run.in_copy(changes_in(lane)).is_red else []


def _how_to_ask(paths: list[str]) -> str:
    return (
        "If the task needs this change, ask the user. "
        f"They allow it with this line in their next prompt: `onay: {', '.join(paths[:10])}`"
    )


def _for_the_person(verdict: Verdict, base: str, is_old: bool) -> str:
    lines = text.for_writer(Verdict(verdict.violations))
    more = [f"... and {len(lines) - _LINES_TOLD} more."] if len(lines) > _LINES_TOLD else []
    cause = "tests that were red before it are still red" if is_old else "its work is refused"
    return "\n".join(
        [
            f"avlu: the turn has ended, and {cause}.",
            *lines[:_LINES_TOLD],
            *more,
            f"The files as they were at your prompt are in commit {base[:12]}.",
        ]
    )
