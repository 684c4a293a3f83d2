"""`kos`: run a whole lane, from the task to a commit."""

import argparse
from collections.abc import Callable
from typing import Any

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.agents.kos import registry, starting, work, workers
from sistem_oss.akis.agents.kos.prompts import UNDO_OR_EXPLAIN, Task
from sistem_oss.akis.agents.kos.registry import Slot
from sistem_oss.akis.agents.kos.tries import Tampered, Tries
from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane import ledger, plan, stored_census
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model import durations
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import APPROVE, Verdict
from sistem_oss.akis.output import text
from sistem_oss.akis.output.deliver import deliver
from sistem_oss.ortak import cli
from sistem_oss.ortak.text import listed

_OF_THE_RUN = (
    "name",
    "ajan",
    "model",
    "tur",
    "reviewer",
    "izin",
    "sure",
    "json",
    "defter",
    "serit",
)


def run(argv: list[str]) -> int:
    options = _parser()
    split = argv.index("--") if "--" in argv else len(argv)
    args = options.parse_args(argv[:split])
    command = argv[split + 1 :]
    has_task = args.gorev is not None or args.sozlesme is not None
    if bool(command) == bool(args.ajan) and (command or has_task):
        options.error(f"name one writer: --ajan {'|'.join(AGENTS)}, or a command after --")
    if args.gorev is not None and args.sozlesme:
        options.error("give the task once: --gorev or --sozlesme")
    if args.serit and not has_task:
        options.error("give the task with --gorev or --sozlesme")
    if args.model and not args.ajan:
        options.error("--model goes with --ajan")
    if args.gorev is not None and not args.gorev.strip():
        options.error("--gorev is empty; say what the writer is to do")
    return deliver(lambda: _Run(args, command).verdict(), as_json=args.json)


class _Run:
    def __init__(self, args: argparse.Namespace, command: list[str]) -> None:
        self._args = args
        self._checkout = registry.current_checkout()
        self._seconds = seconds = durations.parse(args.sure, "--sure")
        durations.time_limit()
        self._writer = None
        if args.ajan:
            self._writer = workers.agent_writer(args.ajan, args.model, seconds)
        elif command:
            self._writer = workers.command_writer(command, seconds)
        self._reviewer = self._reviewer_for(args.reviewer)
        self._given: dict[str, Any] = {
            flag: value for flag, value in vars(args).items() if value and flag not in _OF_THE_RUN
        }
        self._flags = plan.from_flags(args, args.serit[1] if args.serit else self._checkout)
        if args.sozlesme:
            self._given["sozlesme"] = self._flags.contract

    def verdict(self) -> Verdict:
        if self._args.serit:
            job, worktree = self._args.serit
            lane = starting.start_in(job, worktree, self._checkout, self._given, self._flags)
            return self._tries(lane, self._given, "", lambda _: None)
        slot = registry.slot(self._checkout, self._args.name)
        with slot.held():
            self._record = starting.start(slot, self._checkout, self._given, self._flags)
            # A lane that a reviewer refused is not accepted by leaving the flag out.
            reviewer = self._args.reviewer or self._record.reviewer
            self._reviewer = self._reviewer_for(reviewer)
            self._record = self._record._replace(reviewer=reviewer)
            slot.write(self._record)
            try:
                return self._in_slot(slot)
            except BaseException as error:
                self._broke_off(slot, error)
                raise

    def _reviewer_for(self, command: str | None) -> workers.Worker | None:
        return workers.reviewer(command, self._seconds) if command else None

    def _in_slot(self, slot: Slot) -> Verdict:
        def note(refusal: str) -> None:
            self._record = self._record._replace(tur=self._record.tur + 1, ret=refusal)
            slot.write(self._record)

        lane = Lane.open(slot.job, slot.worktree)
        verdict = self._tries(lane, self._record.ayarlar, self._record.ret, note)
        record = self._record._replace(
            durum=verdict.outcome, karar=verdict.decision, ret=_refusal(verdict)
        )
        if verdict.violations:
            again = verdict.approval and f"{verdict.approval} && sistem-kapi kos {slot.name}"
            with_red = verdict.with_red and f"sistem-kapi kos {slot.name} --kirmizi"
            verdict = verdict.plus(notes=[_whereabouts(slot)])
            verdict = verdict._replace(approval=again, with_red=with_red)
        else:
            digest = verdict.digest
            commit, left_out = work.commit_accepted(slot, digest, record.task)
            record = record._replace(commit=commit, ozet=digest)
            note_of_commit = (
                f"Committed {commit[:12]} on {slot.branch}. "
                f"To merge it: sistem-kapi kapat {slot.name} --birlestir"
            )
            if left_out:
                why = "since git ignores them or the set-up command made them"
                verdict = verdict.plus(notes=[f"Not committed, {why}: {listed(left_out)}"])
            # What the writer left uncommitted is committed now.
            verdict = verdict.plus(notes=[note_of_commit])._replace(uncommitted=[])
        slot.write(record)
        return verdict._replace(lane=slot.describe(record))

    def _tries(
        self, lane: Lane, given: Any, refusal: str, before_each: Callable[[str], None]
    ) -> Verdict:
        task = Task(given.get("sozlesme") or given["gorev"], "sozlesme" in given)
        book = self._args.defter or ledger.of_repository(self._checkout)
        cli.warn(f"The lane is {lane.root}, from {str(lane.job.base)[:12]}.")
        cli.warn(f"The test command is: {lane.job.done}")
        stored_census.ensure(lane)
        set_up = None if self._args.serit else self._record.hazirlik
        tries = Tries(lane, task, self._reviewer, book, set_up)
        if self._writer is None:
            return tries.one(None, refusal).verdict
        self._tell_of_a_red_base(lane)
        was_asked = False
        for number in range(1, self._args.tur + 1):
            before_each(refusal)
            cli.warn(f"Try {number} of {self._args.tur}: the writer is at work.")
            verdict, gave_up = tries.one(self._writer, refusal)
            needs_person = verdict.decision == APPROVE
            is_last = number == self._args.tur or (needs_person and was_asked)
            if gave_up or not verdict.violations or is_last:
                break
            refusal, was_asked = _refusal(verdict), was_asked or needs_person
            for line in text.for_writer(Verdict(verdict.violations)):
                cli.warn(line)
        return verdict

    def _tell_of_a_red_base(self, lane: Lane) -> None:
        census = stored_census.load(lane.job)
        if census is None or lane.job.terms.options.allows_red:
            return
        if red := [*(str(t) for t, due in census.tests.items() if due.was_red), *census.unloaded]:
            cli.warn(f"The base is red, and the writer must make these pass: {listed(red)}")
            cli.warn("If that is not the task, press Ctrl-C, and run this again with --kirmizi.")

    def _broke_off(self, slot: Slot, error: BaseException) -> None:
        state = registry.FAILED if isinstance(error, Exception) else registry.INTERRUPTED
        tampered = any(isinstance(e, Tampered) for e in (error, error.__context__))
        cli.warn(_whereabouts(slot))
        slot.write(self._record._replace(durum=state, kurcalandi=tampered))


def _refusal(verdict: Verdict) -> str:
    lines = text.for_writer(verdict) if verdict.violations else []
    return "\n".join([*lines, *[UNDO_OR_EXPLAIN] * (verdict.decision == APPROVE)])


def _whereabouts(slot: Slot) -> str:
    return (
        f"The work stays in {slot.worktree}. Run the same command to go on, "
        f"or `sistem-kapi kapat {slot.name}` to close the lane."
    )


def _parser() -> cli.Parser:
    options = parser(
        "kos",
        "Give a task to a writer in a worktree of its own, and judge the work. Each refusal goes\n"
        "back to the writer. Accepted work is committed on the branch avlu/NAME.\n"
        "The writer is --ajan, or any command after --, which gets its prompt on stdin.\n"
        "An open lane is taken up again and needs no task. With no writer it is only judged.",
        "negatives --gorev 'Reject negative amounts' --ajan claude",
        takes=0,
    )
    add = options.add_argument
    add("name", metavar="NAME", help="the lane's name")
    add("--gorev", metavar="TEXT", help="the task, in your own words")
    add("--ajan", type=str.lower, choices=list(AGENTS), help="the writer, with its hooks on")
    add("--model", metavar="NAME", help="the model for --ajan (default: the agent's own)")
    add("--tur", type=cli.positive_int, default=3, metavar="N", help="tries in all (3)")
    add("--reviewer", metavar="CMD", help="an agent's name or a bash line; it must approve too")
    add("--sure", default="1h", metavar="TIME", help="the time limit of one try or review (1h)")
    plan.add_flags(options, mode=GROWING)
    options.set_defaults(taban=None)
    add("--defter", metavar="F", help="the ledger (default: the repository's own)")
    add("--serit", nargs=2, metavar=("<is>", "<wt>"), help="use these folders, and commit nothing")
    add("--json", action="store_true", help="print one JSON document")
    return options
