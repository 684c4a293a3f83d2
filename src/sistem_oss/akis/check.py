"""The whole verdict on a lane."""

import os
import re
import shlex
from collections.abc import Mapping

from sistem_oss.akis.census import check
from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.documents import item_log, report
from sistem_oss.akis.lane.job import CONTRACT, EVIDENCE, ITEM_LOG
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.languages.registry import BY_SHARED_FILE, has_test_name
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.output.deliver import Verdict
from sistem_oss.akis.rules import added_lines, claims
from sistem_oss.akis.runs import base_run, items, proof_run, second_run, summary, writers_run
from sistem_oss.akis.runs.mixed_trees import MixedTrees
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes

NOT_COMMITTED = "HEAD lacks"
_APPROVABLE = ("test", "kosucu", "ezber", "susturma")
_RED_ALREADY = "What fails here fails on the base too."
_NO_WORK = "Nothing has changed, so the contract is not done. Do the work, or say why you cannot."


def judge(
    lane: Lane,
    reports: Mapping[str, str] | None = None,
    *,
    seconds: float | None = None,
    run: bool = True,
    at_a_stop: bool = False,
    proof: bool = False,
) -> Verdict:
    """`reports` gives the path of each role's report. `seconds` limits each test run.

    Without `run`, only the rules are applied. `at_a_stop` is for an agent's hook: it hashes only
    touched files, and leaves out the items and the check that there is any work.
    """
    job = lane.job
    if run:
        job.required_done()
        base_run.ensure(lane)
    seal = job.seal(census=run)
    # Read before the writer's code runs, which could otherwise rewrite the reviewer's answer.
    parsed = {role: report.parse(report.read_text(path)) for role, path in (reports or {}).items()}
    judging = _Judging(lane, Inspection(lane, full=not at_a_stop), seconds, at_a_stop)
    verdict = judging.verdict
    if run and judging.apply_runs(proof or job.needs_proof):
        numbers = [item.number for item in job.items]
        for role, told in parsed.items():
            problems = claims.problems(told, role, numbers, judging.green_items, judging.is_green)
            for problem in problems + claims.objections(told, role, verdict.digest):
                path = (reports or {})[role]
                verdict.violations.append(Violation("rapor", path, secret_shapes.mask(problem)))
    if job.seal(census=run) != seal:
        raise AvluError(f"{job.folder} changed while the commands ran; do not trust this lane")
    judging.conclude()
    return verdict


class _Judging:
    def __init__(
        self, lane: Lane, tree: Inspection, seconds: float | None, at_a_stop: bool
    ) -> None:
        self._lane, self._tree, self._seconds, self._at_a_stop = lane, tree, seconds, at_a_stop
        self._mixed = MixedTrees(lane, tree)
        self._old_tests_failed = False
        self._failed_with_exit_0 = False
        self._old_failure: Violation | None = None
        self.is_green = False
        self.green_items: set[int] = set()
        self.verdict = summary.begin(lane, tree)
        added_lines.apply(self.verdict, lane, tree)

    def apply_runs(self, needs_proof: bool) -> bool:
        """Returns whether the done command ran."""
        verdict, job, broken = self.verdict, self._lane.job, {v.rule for v in self._tree.violations}
        if broken:
            if job.mode == GROWING and "test" in broken and broken <= {"test", "kosucu"}:
                # Whoever approves a changed test should know which old tests it lets fail.
                self._run_old_tests()
            else:
                verdict.notes.append("The done command was not run, since the rules are broken.")
            return False
        suite = self._run_writers()
        if self.is_green and second_run.is_needed(self._lane, self._tree, self._mixed):
            self._run_old_tests()
        if self.is_green and needs_proof:
            self._run_proof(suite)
        if not verdict.violations and not self._at_a_stop and self._lacks_work():
            verdict.violations.append(Violation("bitti", "", _NO_WORK))
        return True

    def _run_writers(self) -> SuiteRun:
        lane, first, verdict = self._lane, self._tree, self.verdict
        has_items = bool(lane.job.items) and not self._at_a_stop
        bash = shells.in_lane(lane, first, self._seconds)
        # The last look hashes every file, so one before it may rely on the stat cache.
        run = writers_run.run(lane, bash, first, full=not (has_items or self._at_a_stop))
        rows, failed_items = items.run(lane, bash, first) if has_items else ([], [])
        last = Inspection(lane, full=True) if has_items else run.after
        if not self._at_a_stop:
            files.write_atomic(lane.job.path(ITEM_LOG), item_log.render(rows))
        elif run.suite.result.timed_out:
            # The hook's own hurry is no evidence against the work.
            os.unlink(lane.job.path(EVIDENCE))
        command = " ".join(lane.job.required_done().split())
        summary.add_run(self.verdict, "bitti", f"Ran `{bash.mask(command)[:200]}`", run.suite)
        summary.add_progress(verdict, lane, run.suite)
        if failure := run.failure or writers_run.moved(first, last):
            verdict.violations.append(Violation("bitti", "", failure))
            verdict.add_output("The done command printed", run.output)
            self._failed_with_exit_0 = run.suite.result.ok and not run.suite.unfinished
            verdict.facts["cikti"] = run.output[-8000:]
            if self._was_red_already(run.suite):
                self._old_failure = verdict.violations[-1]
                verdict.summary.append(_RED_ALREADY)
        verdict.violations += failed_items + last.violations
        for row in rows:
            if row.exit_code and not failure:
                verdict.add_output(f"Item {row.number} printed", row.output)
        self.is_green, self.green_items = not failure, item_log.green(lane.job.items, rows)
        return run.suite

    def _run_old_tests(self) -> None:
        run = second_run.run(self._lane, self._tree, self._mixed, self._seconds)
        summary.add_run(self.verdict, "eski", "The base's tests on this source", run.suite)
        if self._lane.job.hidden:
            self.verdict.facts["gizli_kalan"] = run.hidden_failures
        if run.failure:
            self._old_tests_failed = bool(run.shown) or not self._lane.job.hidden
            self.verdict.violations.append(Violation("eski", "", run.failure))
            self.verdict.add_output("With the base's tests, the done command printed", run.output)
            summary.add_tests(self.verdict, "kalan_testler", [found.test for found in run.shown])

    def _run_proof(self, writers: SuiteRun) -> None:
        proof = proof_run.run(self._lane, self._tree, self._mixed, writers, self._seconds)
        if proof.suite:
            summary.add_run(self.verdict, "kanit", "Your tests on the base's source", proof.suite)
        summary.add_tests(self.verdict, "kanit", proof.proving)
        if proof.failure:
            self.verdict.violations.append(Violation("kanit", "", proof.failure))

    def _was_red_already(self, suite: SuiteRun) -> bool:
        census, failed = self._lane.census, check.failures(suite.cases)
        if census is None or suite.result.timed_out:
            return False
        if not failed:
            return census.stopped_early and not suite.cases
        red = {test for test, due in census.tests.items() if due.was_red}
        return all(f.test in red or f.test.group in census.unloaded for f in failed)

    def _lacks_work(self) -> bool:
        """Acceptance tests that the orchestrator put there are not the writer's work."""
        job, tracked = self._lane.job, self._lane.manifest().tracked
        given = {path for path in job.terms.frozen if not tracked.get(encode(path))}
        return job.has(CONTRACT) and given.issuperset(self._tree.differing)

    def conclude(self) -> None:
        verdict = self.verdict
        verdict.only_old_failures = verdict.violations == [self._old_failure]
        summary.add_uncommitted(verdict, self._tree)
        verdict.approvable = sorted(self._approvable())
        if verdict.approvable:
            typed = [f"./{path}" if path.startswith("-") else path for path in verdict.approvable]
            verdict.approval = f"{self._lane.command('kabul')} {shlex.join(typed)}"

    def _approvable(self) -> set[str]:
        """All that must be approved for one `kabul` to be enough."""
        violations, tree = self.verdict.violations, self._tree
        paths = {v.path for v in violations if v.rule in _APPROVABLE}
        tests = self._mixed.protected_tests
        if self._failed_with_exit_0:
            paths |= {
                change.path
                for change in map(tree.context.changes.__getitem__, tree.changed)
                if (ecosystem := BY_SHARED_FILE.get(change.name))
                and not change.is_approved
                and ecosystem.may_switch_tests(change, tree.context)
            }
        if violations and (moves := tree.context.moved_inline_tests):
            # The census may not know them by their new names.
            paths |= {*moves, *moves.values()}
        # A changed test may need a new helper or fixture, and a moved one has a new place.
        if any(v.rule == "test" for v in violations):
            return paths.union(tests)
        # So may a runner's settings, if they name it.
        settings = "".join(
            tree.text_on_disk(v.path) or "" for v in violations if v.rule == "kosucu"
        )
        named = set(re.findall(r"[\w-]+", settings))
        paths.update(p for p in tests if p.rpartition("/")[2].partition(".")[0] in named)
        # New test files alone cannot mend what the old tests found.
        may_mend = paths or any(tree.base.has(path) or not has_test_name(path) for path in tests)
        return paths.union(tests) if self._old_tests_failed and may_mend else paths
