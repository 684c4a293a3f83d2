"""The whole verdict on a lane."""

import os
import shlex
from collections.abc import Callable, Mapping

from sistem_oss.akis.census import check, take
from sistem_oss.akis.census.model import tallies
from sistem_oss.akis.documents import item_log, report
from sistem_oss.akis.ecosystems.registry import has_test_name
from sistem_oss.akis.execution import shells
from sistem_oss.akis.execution.suite import SuiteRun
from sistem_oss.akis.judging import added_lines, items, proof_run, second_run, writers_run
from sistem_oss.akis.judging.mixed_trees import MixedTrees
from sistem_oss.akis.judging.results import Results, census_line, counts, listed
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.job import CONTRACT, EVIDENCE, ITEM_LOG
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.verdict import Verdict
from sistem_oss.akis.rules import claims
from sistem_oss.akis.rules.facts import GROWING, Violation
from sistem_oss.akis.tree.names import encode
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes

NOT_COMMITTED = "HEAD lacks"
_APPROVABLE = ("test", "kosucu", "ezber", "susturma")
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
        take.ensure(lane)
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
        self._old_failure: Violation | None = None
        self.is_green = False
        self.green_items: set[int] = set()
        self.verdict = verdict = Verdict(tree.violations, tree.changed)
        verdict.digest = tree.digest
        census, results = lane.census, Results(lane, tree)
        exempt = results.exempt_count(census) if census else 0
        verdict.summary.append(census_line(lane, exempt))
        verdict.facts |= {
            "ozet": tree.digest,
            "sayim": None if census is None else census.size,
            "sayim_notu": verdict.summary[0],
            "sayim_muaf": exempt,
            "kip": lane.job.mode,
            **{key: [] for key in ("kosular", "yesile_donen", "yeni_testler", "kalan_testler")},
        }
        self._apply_added_lines()

    def _apply_added_lines(self) -> None:
        for found in added_lines.shortcuts(self._lane, self._tree) if self._tree.changed else ():
            remedy = secret_shapes.mask(found.remedy)
            if found.is_violation:
                self.verdict.violations.append(
                    Violation(found.rule, found.path, remedy, found.line)
                )
            else:
                self.verdict.summary.append(f"Note: {found.path}:{found.line}: {remedy}")
                self._add_fact("susturmalar", {"yol": found.path, "satir": found.line})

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
        if self.is_green and (self._mixed.protected_tests or job.hidden):
            self._run_old_tests()
        if self.is_green and needs_proof:
            proof = proof_run.run(self._lane, self._tree, self._mixed, suite, self._seconds)
            if proof.suite:
                self._note_run("kanit", "Your tests on the base's source", proof.suite)
            verdict.facts["kanit"] = [secret_shapes.mask(str(test)) for test in proof.proving]
            if proof.failure:
                verdict.violations.append(Violation("kanit", "", proof.failure))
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
        self._note_run("bitti", f"Ran `{bash.mask(command)[:200]}`", run.suite)
        self._compare_with_census(run.suite, bash.mask)
        if failure := run.failure or writers_run.moved(first, last):
            verdict.violations.append(Violation("bitti", "", failure))
            verdict.add_output("The done command printed", run.output)
            verdict.facts["cikti"] = run.output[-8000:]
            if self._was_red_already(run.suite):
                self._old_failure = verdict.violations[-1]
        verdict.violations += failed_items + last.violations
        for row in rows:
            if row.exit_code and not failure:
                verdict.add_output(f"Item {row.number} printed", row.output)
        self.is_green, self.green_items = not failure, item_log.green(lane.job.items, rows)
        return run.suite

    def _run_old_tests(self) -> None:
        run = second_run.run(self._lane, self._tree, self._mixed, self._seconds)
        self._note_run("eski", "The base's tests on this source", run.suite)
        if self._lane.job.hidden:
            self.verdict.facts["gizli_kalan"] = run.hidden_failures
        if run.failure:
            self._old_tests_failed = bool(run.shown) or not self._lane.job.hidden
            self.verdict.violations.append(Violation("eski", "", run.failure))
            self.verdict.add_output("With the base's tests, the done command printed", run.output)
            for shortfall in run.shown:
                self._add_fact("kalan_testler", secret_shapes.mask(str(shortfall.test)))

    def _note_run(self, name: str, title: str, suite: SuiteRun) -> None:
        self.verdict.timed_out |= suite.result.timed_out
        self.verdict.summary.append(f"{title}: {counts(suite)}.")
        self._add_fact("kosular", {"ad": name, "sonuc": counts(suite)})

    def _add_fact(self, key: str, value: object) -> None:
        values = self.verdict.facts.setdefault(key, [])
        assert isinstance(values, list)
        values.append(value)

    def _compare_with_census(self, suite: SuiteRun, mask: Callable[[str], str]) -> None:
        verdict = self.verdict
        verdict.facts["kalan_testler"] = [mask(str(f.test)) for f in check.failures(suite.cases)]
        if census := self._lane.census:
            progress = check.progress(census, tallies(suite.cases))
            for key, title, tests in (
                ("yesile_donen", "Red to green", progress.now_green),
                ("yeni_testler", "New", progress.new),
            ):
                verdict.facts[key] = names = [mask(str(test)) for test in tests]
                verdict.summary += [f"{title} ({len(names)}): {listed(names, ', ')}"] * bool(names)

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
        verdict, lane = self.verdict, self._lane
        verdict.only_old_failures = verdict.violations == [self._old_failure]
        verdict.facts["commit_disi"] = missing = self._tree.not_committed()
        if missing:
            verdict.summary.append(
                f"{NOT_COMMITTED} {len(missing)} judged change(s); commit them before you merge: "
                + listed(missing, ", ")
            )
        paths = {v.path for v in verdict.violations if v.rule in _APPROVABLE}
        changed = self._mixed.protected_tests
        # An approved test may need a new helper or fixture, and a moved one has a new place.
        needs_all = any(v.rule == "test" for v in verdict.violations) or any(
            self._tree.text_on_disk(path) is None for path in paths
        )
        # New test files alone cannot mend what the old tests found.
        may_mend = paths or any(self._tree.base.has(p) or not has_test_name(p) for p in changed)
        if needs_all or (self._old_tests_failed and may_mend):
            paths.update(changed)
        if paths:
            verdict.approvable = sorted(paths)
            typed = [f"./{path}" if path.startswith("-") else path for path in verdict.approvable]
            verdict.approval = f"{lane.command('kabul')} {shlex.join(typed)}"
