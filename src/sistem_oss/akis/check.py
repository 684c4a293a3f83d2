"""The pipeline. Every whole verdict is reached here: terms, changes, rules, runs, verdict."""

from collections.abc import Callable, Mapping

from sistem_oss.akis.census import check as census_check
from sistem_oss.akis.census.model import Census, Test, tallies
from sistem_oss.akis.changes.changes import Changes, Work, scan
from sistem_oss.akis.documents import item_log
from sistem_oss.akis.documents.report import Report
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import Verdict, Violation
from sistem_oss.akis.mutation import trial
from sistem_oss.akis.rules import claims, table
from sistem_oss.akis.rules.renamed import followed
from sistem_oss.akis.runs import (
    approvable,
    approving,
    items,
    proof_run,
    results,
    second_run,
    writers_run,
)
from sistem_oss.akis.runs.base_run import BaseRun
from sistem_oss.akis.runs.mixed_trees import MixedTrees
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.writers_run import WritersRun
from sistem_oss.akis.tracing import changed_files, unrun_lines, unrun_tests
from sistem_oss.akis.tracing.tracer import Trace, Tracer, following
from sistem_oss.ortak.secrets.secret_shapes import mask

_NOT_RUN = "The done command was not run, since the rules are broken."
_NO_WORK = Violation(
    "bitti",
    "",
    "Nothing has changed, so the contract is not done.",
    advice="Do the work, or say why you cannot.",
)


def check(
    work: Work,
    base_run_for: Callable[[Changes], BaseRun],
    reports: Mapping[str, tuple[str, Report]] = {},
) -> Verdict:
    """`base_run_for` gives the census. `reports` gives each role's report, with its path."""
    terms = work.terms
    scanned = scan(work, full=not (terms.at_a_stop or work.is_fresh))
    base = base_run_for(scanned)
    changes = scanned.ignoring(base.written)

    def reach(*, selecting: bool) -> _Judging:
        judging = _Judging(changes, base.census)
        judging.apply_rules()
        if terms.runs_tests and judging.may_run():
            with following(changed_files.sources(changes)) as tracer:
                writers = judging.run_writers_tests(selecting, tracer)
                judging.run_old_tests(tracer)
                trace = tracer.finish(has_results=bool(writers.suite.cases))
            judging.list_what_did_not_run(writers, trace)
            judging.run_proof(writers)
            judging.try_mutants(writers, trace)
            judging.check_work_and_reports(reports)
        return judging

    # An agent that waits is accepted on a part of the writer's run, but refused only on the whole.
    judging = reach(selecting=terms.at_a_stop)
    return (reach(selecting=False) if judging.needs_a_whole_run else judging).conclusion()


class _Judging:
    """Each step adds to `_verdict`."""

    def __init__(self, unapproved: Changes, census: Census | None) -> None:
        self._unapproved = unapproved
        self._just_approved = set(unapproved.terms.approving).intersection(unapproved.changed)
        self._changes = changes = unapproved.approving(self._just_approved)
        self._terms = changes.terms
        self._census = census
        self._broken = table.on_the_tree(changes)
        self._mixed = MixedTrees(changes, {v.path for v in self._broken if v.rule == "kosucu"})
        self._approvable: set[str] = set()
        self._is_green = False
        self._is_selected = False
        self._verdict = Verdict(
            self._broken,
            changes.changed,
            digest=changes.digest,
            mode=self._terms.mode,
            census=results.census_size(changes, census),
        )

    def apply_rules(self) -> None:
        violations, notices = table.on_the_text(self._changes, self._census)
        suppressions = [notice for notice in notices if notice.kind == "susturma"]
        notices = [notice for notice in notices if notice not in suppressions]
        self._verdict = self._verdict.plus(violations, notices)._replace(suppressions=suppressions)
        found = self._verdict.violations
        self._approvable = approvable.for_rules(found, self._changes, self._mixed)

    def may_run(self) -> bool:
        """Work that only lacks an approval is run, so that the person knows what they approve."""
        if all(violation.approvable for violation in self._broken):
            return True
        self._verdict = self._verdict.plus(notes=[_NOT_RUN])
        return False

    def run_writers_tests(self, selecting: bool, tracer: Tracer) -> WritersRun:
        """The done command and the contract's items, in the writer's own tree."""
        changes, terms = self._changes, self._terms
        bash = shells.in_lane(changes)
        asks_more = self._verdict.violations or terms.options.needs_proof or terms.options.mutates
        files = writers_run.enough_to_run(changes, self._census, self._mixed) if selecting else []
        run = writers_run.run(
            bash, changes, self._census, [] if asks_more else files, tracer.prepare
        )
        self._is_selected = run.suite.is_selected
        has_items = not (terms.at_a_stop or self._broken)
        rows, failed_items = items.run(bash, changes, self._census) if has_items else ([], [])
        after = scan(changes.work, full=not terms.at_a_stop)

        asked = self._approvable if self._broken else set()
        self._census, fault = self._once_approved(run, asked)
        is_approvable = False
        if fault and not run.record.exit_code:
            switches = approvable.for_missing_tests(changes) - asked
            self._approvable |= switches
            is_approvable = bool(switches) and not self._once_approved(run, asked | switches)[1]
        if not (fault and run.record.exit_code) and (moved := writers_run.moved(changes, after)):
            fault, is_approvable = moved, False
        found = [writers_run.violation(fault, bash)] if fault else []
        found = [violation._replace(approvable=is_approvable) for violation in found]
        if after.digest != changes.digest or after.in_git != changes.in_git:
            failed_items += [v for v in table.on_the_tree(after) if v not in self._broken]

        self._is_green = not fault
        record = run.record._replace(is_at_fault=bool(fault))
        notes = [] if fault else run.notes
        verdict = self._verdict.plus(found + failed_items, run.notices, [record], notes)
        self._verdict = verdict._replace(
            items=rows if has_items else None,
            evidence=None if self._broken or self._is_selected else bash.mask(str(fault or "")),
        )
        self._add_progress(run)
        return run

    def _once_approved(
        self, run: WritersRun, asked: set[str]
    ) -> tuple[Census | None, results.Fault | None]:
        """The census and the run's fault, as they are if a person also approves `asked`."""
        paths, census = [*self._just_approved, *asked], self._census
        if paths and census:
            census = approving.with_frozen(census, self._unapproved, run.suite, paths)
        changes = self._changes.approving(asked)
        return (self._census if asked else census), run.fault(changes, census)

    def _add_progress(self, run: WritersRun) -> None:
        failing = [failure.test for failure in census_check.failures(run.suite.cases)]
        self._verdict = self._verdict._replace(failing_tests=_names(failing))
        if self._census:
            census = followed(self._census, run.suite.cases, self._changes.context)
            progress = census_check.progress(census, tallies(run.suite.cases))
            self._verdict = self._verdict._replace(
                now_green=_names(progress.now_green),
                new_tests=_names(progress.new),
                only_old_failures=not self._is_green and run.was_red_already(self._changes, census),
            )

    def run_old_tests(self, tracer: Tracer) -> None:
        """The base's tests and the hidden ones, on the writer's source, in a copy."""
        changes, terms, mixed = self._changes, self._terms, self._mixed
        # Whoever approves a changed test should know which old tests it lets fail.
        has_changed = terms.mode == GROWING and any(v.rule == "test" for v in self._broken)
        is_owed = not self._broken or terms.hidden
        is_needed = has_changed or (is_owed and second_run.is_needed(changes, self._census, mixed))
        if not (self._is_green and is_needed):
            return
        # After a part of the writer's run, the base's tests give the rest of the lines.
        prepare = tracer.prepare if self._is_selected else None
        run = second_run.run(changes, self._census, mixed, prepare, may_differ=bool(self._broken))
        found = []
        if run.violation:
            mending = set()
            if run.shown or not terms.hidden:
                mending = approvable.for_old_tests(changes, mixed, self._approvable)
            self._approvable |= mending
            is_approvable = bool(mending or self._broken) and not run.hidden_failures
            # The `test` rule names what it refuses. Files that only grew are named here.
            named = {violation.path for violation in self._broken}
            grown = sorted(path for path in mending - named if changes.base.has(path))
            found = [
                second_run.for_approval(run.violation, grown) if is_approvable else run.violation
            ]
        self._verdict = self._verdict.plus(found, run.notices, [run.record], run.notes)._replace(
            failing_tests=[*self._verdict.failing_tests, *_names([s.test for s in run.shown])],
            hidden_failures=run.hidden_failures if terms.hidden else None,
            hidden_log=run.secret_log,
        )

    def list_what_did_not_run(self, writers: WritersRun, trace: Trace) -> None:
        if not self._is_green:
            return
        counts, note = unrun_lines.coverage(trace)
        notices = unrun_lines.notices(trace) + unrun_tests.notices(
            self._changes, writers.suite.cases
        )
        self._verdict = self._verdict.plus(notices=notices)._replace(
            coverage=counts, coverage_note=note
        )

    def try_mutants(self, writers: WritersRun, trace: Trace) -> None:
        """In a copy, and only for work that the writer need not fix first."""
        is_sound = self._is_green and all(v.approvable for v in self._verdict.violations)
        if self._terms.options.mutates and is_sound:
            counts, notices, notes = trial.run(self._changes, self._census, trace, writers.suite)
            self._verdict = self._verdict.plus(notices=notices, notes=notes)._replace(
                mutation=counts
            )

    def run_proof(self, writers: WritersRun) -> None:
        """The writer's tests on the base's source, in a copy."""
        if not (self._terms.options.needs_proof and self._is_green) or self._broken:
            return
        proof = proof_run.run(self._changes, self._census, self._mixed, writers.suite)
        self._verdict = self._verdict.plus(
            proof.violations, runs=proof.records, notes=proof.notes
        )._replace(proving_tests=_names(proof.proving))

    def check_work_and_reports(self, reports: Mapping[str, tuple[str, Report]]) -> None:
        verdict, terms, tracked = self._verdict, self._terms, self._changes.manifest.tracked
        # Acceptance tests that the orchestrator put there are not the writer's work.
        given = {path for path in terms.frozen if not tracked.get(encode(path))}
        if terms.needs_work and not verdict.violations and given >= set(self._changes.differing):
            verdict = verdict.plus([_NO_WORK])
        green = item_log.green(terms.items, verdict.items or ())
        for role, (path, report) in () if self._broken else reports.items():
            facts = claims.Facts(terms.items, green, self._is_green, verdict.digest)
            verdict = verdict.plus(claims.violations(report, role, path, facts))
        self._verdict = verdict

    @property
    def needs_a_whole_run(self) -> bool:
        verdict = self._verdict
        return self._is_selected and bool(verdict.violations) and not verdict.timed_out

    def conclusion(self) -> Verdict:
        verdict = self._verdict
        notices = list(dict.fromkeys(verdict.notices))
        if self._terms.options.is_strict:
            verdict = verdict.plus(list(table.strictly(notices)))
        return verdict._replace(
            notices=notices,
            only_old_failures=verdict.only_old_failures and len(verdict.violations) == 1,
            uncommitted=self._changes.not_committed(),
            approvable=sorted(self._approvable),
        )


def _names(tests: list[Test]) -> list[str]:
    return [mask(str(test)) for test in tests]
