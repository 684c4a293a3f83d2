"""Judges a turn that changes files: each write as it comes, and all of them at the stop."""

import argparse
import hashlib
import os
import re

from sistem_oss.akis.agents.hooks import background, writes
from sistem_oss.akis.agents.hooks.blocks import MOST_IN_A_ROW
from sistem_oss.akis.agents.hooks.edits import Write
from sistem_oss.akis.agents.hooks.event import Event
from sistem_oss.akis.agents.hooks.reply import Reply
from sistem_oss.akis.agents.turns import prose, session_folder, wording
from sistem_oss.akis.agents.turns.turn import Turn
from sistem_oss.akis.lane import opening, plan, stored_census
from sistem_oss.akis.lane.job import BASE
from sistem_oss.akis.lane.judging import judge
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import by_the_rules, changes_in
from sistem_oss.akis.manifest import record
from sistem_oss.akis.manifest.base import ManifestBase
from sistem_oss.akis.model import durations
from sistem_oss.akis.model.terms import Options
from sistem_oss.akis.model.verdict import APPROVE, Verdict, Violation
from sistem_oss.akis.runs import base_run
from sistem_oss.ortak.system import folders


class TurnJudge:
    """Git must be able to read the turn's store while this is used."""

    def __init__(self, turn: Turn, args: argparse.Namespace) -> None:
        self._turn = turn
        self._args = args

    def before_write(self, event: Event) -> Reply:
        turn = self._turn
        if turn.has_moved():
            turn.see_work()
        lane = self._lane()
        violations = writes.violations(lane, event.writes)
        if not violations:
            if not all(prose.has_its_name(write.path) for write in event.writes):
                writes.note_ordinary(lane, event)
                background.take_census(lane, turn.objects)
            return Reply()
        if all(v.approvable for v in violations) and self._can_ask(lane, event):
            paths = sorted({v.path for v in violations})
            turn.update(asked={**turn.state.asked, event.tool_call: paths})
            return Reply(ask=wording.question(violations))
        return Reply(block=wording.refused_edit(violations))

    def prepare(self) -> None:
        """Start the census, so that the stop need not wait for it."""
        background.take_census(self._lane(), self._turn.objects)

    def doubts_about(self, paths: list[str]) -> str:
        """For changes that are taken for the person's, though the agent could have made them."""
        found = [v for v in by_the_rules(self._lane()).violations if v.path in paths]
        return wording.doubts(sorted({v.path for v in found})) if found else ""

    def at_stop(self) -> str:
        """The reason to send the agent back. If there is none, the turn has ended."""
        turn, lane = self._turn, self._lane()
        verdict, old_failures = self._verdict(lane)
        state = turn.state
        findings = {_identity(violation) for violation in verdict.violations}
        if verdict.decision == APPROVE:
            # The gate cannot know whether the task asked for it, so the agent hears it once.
            is_due = not findings <= set(state.heard)
        elif verdict.violations:
            # Each further block would cost the whole time limit again.
            is_due = not (verdict.timed_out and state.blocks)
        else:
            is_due = not set(old_failures) <= set(state.known_red)
        if not is_due or state.blocks >= MOST_IN_A_ROW:
            refusal = wording.for_the_person(verdict, turn)
            turn.let_go(refusal, wording.remarks(verdict, old_failures))
            return ""
        if not verdict.violations:
            turn.update(
                blocks=state.blocks + 1, known_red=sorted({*state.known_red, *old_failures})
            )
            return wording.old_failures(old_failures)
        heard = {*state.heard, *(findings if verdict.decision == APPROVE else ())}
        turn.update(blocks=state.blocks + 1, heard=sorted(heard))
        return wording.for_the_agent(verdict, turn)

    def _verdict(self, lane: Lane) -> tuple[Verdict, list[str]]:
        """The verdict on the turn's own work, and what fails that failed before the turn too."""
        # The gate passes over more than git does, such as the caches of a test run.
        if not changes_in(lane).changed:
            return Verdict([]), []
        seconds = durations.parse(self._args.sure, "--sure")
        verdict = judge(lane, options=Options(allows_red=True), seconds=seconds, at_a_stop=True)
        old_failures = [] if verdict.violations else list(verdict.failing_tests)
        if _is_red_as_before(lane, verdict):
            old_failures = list(verdict.failing_tests) or [str(lane.job.done)]
            verdict = verdict._replace(violations=[])
        return verdict, [] if lane.job.terms.options.allows_red else old_failures

    def _can_ask(self, lane: Lane, event: Event) -> bool:
        """The person sees only this edit, so a yes must not cover earlier ones in its file."""
        as_they_are = [Write(w.path, str, w.path) for w in event.writes if os.path.isfile(w.path)]
        can_ask = event.agent.can_ask and bool(event.tool_call)
        # A yes puts the file into the base, which holds only the commit of a submodule.
        inner = tuple(os.path.join(lane.root, folder) for folder in lane.manifest().submodules)
        is_own = not any(write.path.startswith(inner) for write in event.writes)
        return can_ask and is_own and not writes.violations(lane, as_they_are)

    def _lane(self) -> Lane:
        """The lane of the turn's present base, opened if this is its first use."""
        state, args = self._turn.state, self._args
        root, base = state.root, self._turn.base()
        job = self._turn.path(session_folder.JOB + base[:12])
        if not os.path.exists(os.path.join(job, BASE)):
            folders.remove(job)
            manifest = record.of_work(root, base, int(state.since * 1e9), self._turn.changed())
            terms = plan.completed_from(given_plan(args, root), root, ManifestBase(root, manifest))
            terms = terms._replace(exempt=[*terms.exempt, *state.allowed])
            opening.open_in_place(job, root, manifest, terms)
        return Lane.open(job, root)


def given_plan(args: argparse.Namespace, root: str) -> plan.Plan:
    """What the flags of `kur` say."""
    return plan.from_flags(argparse.Namespace(**vars(args), sahiplik=[]), root)


def _identity(violation: Violation) -> str:
    """The same for as long as the change is, wherever its line moves."""
    words = (
        re.sub(r"(?i)\blines? \d+", "", violation._replace(advice="").explanation)
        if violation.path
        else ""
    )
    facts = (violation.rule, violation.path, words)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _is_red_as_before(lane: Lane, verdict: Verdict) -> bool:
    if verdict.only_old_failures:
        return True
    is_only_red = [v.rule for v in verdict.violations] == ["bitti"] and not verdict.timed_out
    # A runner that names no tests can only be compared as a whole.
    is_unknown = is_only_red and stored_census.load(lane.job) is None
    return is_unknown and base_run.in_copy(changes_in(lane)).is_red
