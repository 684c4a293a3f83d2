"""Gives the writer its tries: write, judge, review, and feed each refusal back."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sistem_oss.akis.agents.kos import held_back, prompts
from sistem_oss.akis.agents.kos.workers import Worker
from sistem_oss.akis.documents import report
from sistem_oss.akis.lane import ledger
from sistem_oss.akis.lane.job import Job
from sistem_oss.akis.lane.judging import judge
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import by_the_rules, changes_in
from sistem_oss.akis.model.verdict import Verdict, Violation
from sistem_oss.akis.rules import claims
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes

_LAST_LINES = 8
_REASON_SHOWN = 600


class Tampered(AvluError):
    """The job directory changed while the writer or the reviewer ran."""


class Result(NamedTuple):
    verdict: Verdict
    gave_up: bool


@contextlib.contextmanager
def recorded(book: str, name: str) -> Iterator[Callable[[Verdict], Verdict]]:
    """Yields a function that adds a verdict to the ledger. An error is added as `hata`."""

    def note(verdict: Verdict) -> Verdict:
        ledger.append(book, name, verdict.outcome)
        return verdict

    try:
        yield note
    except Exception:
        ledger.append(book, name, "hata")
        raise


class Tries:
    def __init__(
        self, lane: Lane, task: prompts.Task, reviewer: Worker | None, book: str, set_up: str | None
    ) -> None:
        """The lane has its census. `set_up` is its set-up command, if its work gets committed."""
        self._lane = lane
        self._set_up = set_up
        self._task = task
        self._reviewer = reviewer
        self._ledger = book
        self._report = os.path.join(lane.root, os.path.normpath(prompts.REPORT))
        self._seal = lane.job.seal()

    def one(self, writer: Worker | None, refusal: str) -> Result:
        """`refusal` is that of the try before. With no writer, the lane is judged as it is."""
        with recorded(self._ledger, os.path.basename(self._lane.job.folder)) as note:
            gave_up = self._write(writer, refusal) if writer else None
            return Result(note(self._judge(gave_up)), gave_up is not None)

    def _write(self, writer: Worker, refusal: str) -> str | None:
        """Returns the writer's reason if it gave up."""
        os.makedirs(os.path.dirname(self._report), exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._report)
        prompt = prompts.for_writer(self._lane, self._task, refusal)
        with self._sealed():
            output, fault = writer.run(self._lane, prompt)
        log = self._lane.job.path("yazici.log")
        files.write_atomic(log, output)
        for line in output.strip().splitlines()[-_LAST_LINES:]:
            cli.warn(f"  | {line.expandtabs()[:300]}")
        text = report.read_text(self._report) if os.path.isfile(self._report) else ""
        status = report.parse(text).status
        # Green tests do not show that a writer which broke off had finished. Its report does.
        if fault and status is None:
            raise AvluError(f"{fault}; its output is in {log}")
        return " ".join(secret_shapes.mask(text).split()) if status == "ENGEL" else None

    def _judge(self, gave_up: str | None) -> Verdict:
        if gave_up is not None:
            found = by_the_rules(self._lane, full=True)
            said = Violation(
                "rapor", prompts.REPORT, f"The writer gave up: {gave_up[:_REASON_SHOWN]}"
            )
            return found.plus([said])
        if self._task.is_contract and not os.path.lexists(self._report):
            # An empty report is refused with reasons, where a missing one could not be checked.
            os.makedirs(os.path.dirname(self._report), exist_ok=True)
            files.write_atomic(self._report, "")
        with self._sealed():
            lane = Lane.open(self._lane.job.folder, self._lane.root)
            reports = {"yazici": self._report} if self._task.is_contract else {}
            started = time.time_ns()
            verdict = judge(lane, reports)
            if self._set_up is not None:
                verdict = _as_a_commit(lane, verdict, self._set_up, started)
            # Work that is refused anyway is not worth a review.
            if self._reviewer and not verdict.violations:
                verdict = verdict.plus(self._review(self._reviewer, lane, verdict))
        return verdict

    def _review(self, reviewer: Worker, lane: Lane, verdict: Verdict) -> list[Violation]:
        cli.warn("The tests pass. The reviewer is at work.")
        digest = verdict.digest
        prompt = prompts.for_reviewer(lane, self._task, list(verdict.changed or ()), digest)
        output, fault = reviewer.run(lane, prompt)
        path = lane.job.path("reviewer.md")
        files.write_atomic(path, output)
        answer = report.parse(output)
        if fault and answer.decision != "RET":
            raise AvluError(f"{fault}; its output is in {path}")
        items = [item.number for item in lane.job.items]
        answer = answer if items else answer._replace(claims=[])
        problems = claims.problems(answer, "reviewer", items, items, evidence_is_valid=True)
        problems += claims.objections(answer, "reviewer", digest)
        if changes_in(lane, full=True).digest != digest:
            problems.append("The files changed during the review, so they must be judged again.")
        return [Violation("rapor", path, problem) for problem in problems]

    @contextlib.contextmanager
    def _sealed(self) -> Iterator[None]:
        try:
            yield
        finally:
            if (job := Job(self._lane.job.folder)).seal() != self._seal:
                raise Tampered(f"{job.folder} changed while the lane ran; do not trust this lane")


def _as_a_commit(lane: Lane, verdict: Verdict, set_up: str, started: int) -> Verdict:
    """Add what speaks against committing the work. `started` is when the tests began."""
    changes = changes_in(lane)
    opened = os.stat(lane.job.manifest_path(changes.manifest.base)).st_mtime_ns
    at_work = range(opened + 1 if set_up else 0, started)
    found = [
        *held_back.new_secrets(changes),
        *held_back.needed_by_the_tests(changes, verdict, set_up, at_work),
    ]
    if not found:
        return verdict
    paths = sorted({*verdict.approvable, *(violation.path for violation in found)})
    return verdict.plus(found)._replace(approvable=paths, approval=lane.approval(paths))
