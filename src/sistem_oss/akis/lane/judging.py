"""Judges a lane by its stored terms, and keeps the evidence in its job directory."""

from collections.abc import Mapping

from sistem_oss.akis import bitti
from sistem_oss.akis.changes import advice
from sistem_oss.akis.changes.changes import Changes, Work, scan
from sistem_oss.akis.check import check
from sistem_oss.akis.documents import item_log, report
from sistem_oss.akis.documents.contract import command_hash
from sistem_oss.akis.lane import stored_census
from sistem_oss.akis.lane.job import CONTRACT, EVIDENCE, HIDDEN_LOG, ITEM_LOG
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.model.terms import Options
from sistem_oss.akis.model.verdict import RunRecord, Verdict, Violation
from sistem_oss.akis.runs import results, writers_run
from sistem_oss.akis.runs.base_run import BaseRun
from sistem_oss.akis.runs.shell import shells
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError


def judge(
    lane: Lane,
    reports: Mapping[str, str] = {},
    *,
    options: Options = Options(),  # noqa: B008
    seconds: float | None = None,
    run: bool = True,
    at_a_stop: bool = False,
) -> Verdict:
    """`reports` gives the path of each role's report. The rest adds to the lane's terms."""
    job = lane.job
    if run:
        job.required_done()
        stored_census.ensure(lane)
    seal = job.seal(census=run)
    terms = job.terms._replace(
        options=job.terms.options.plus(options),
        needs_work=job.has(CONTRACT) and not at_a_stop,
        runs_tests=run,
        at_a_stop=at_a_stop,
        seconds=seconds,
    )
    # Read before the writer's code runs, which could otherwise rewrite the reviewer's answer.
    told = {role: (path, report.parse(report.read_text(path))) for role, path in reports.items()}
    base = BaseRun(stored_census.load(job))
    verdict = check(Work(lane.root, lane.manifest(), terms), lambda _: base, told)
    if job.seal(census=run) != seal:
        raise AvluError(f"{job.folder} changed while the commands ran; do not trust this lane")
    _keep_evidence(lane, verdict, at_a_stop)
    return _with_commands(verdict, lane)


def _keep_evidence(lane: Lane, verdict: Verdict, at_a_stop: bool) -> None:
    job = lane.job
    # The hook's own hurry is no evidence against the work.
    if verdict.evidence is not None and not (at_a_stop and verdict.runs[0].timed_out):
        _write_evidence(lane, verdict.digest, verdict.runs[0], verdict.evidence)
    if verdict.items is not None:
        files.write_atomic(job.path(ITEM_LOG), item_log.render(verdict.items))
    if verdict.hidden_log:
        files.write_atomic(job.path(HIDDEN_LOG), verdict.hidden_log)


def _with_commands(verdict: Verdict, lane: Lane) -> Verdict:
    terms = lane.job.terms
    if verdict.violations and not terms.on_disk_only and lane.job.base:
        violations = advice.after_rebase(verdict.violations, lane.root, lane.job.base, terms)
        verdict = verdict._replace(violations=violations)
    if verdict.approvable:
        verdict = verdict._replace(approval=lane.approval(verdict.approvable))
    if verdict.only_old_failures and verdict.failing_tests:
        verdict = verdict._replace(with_red=f"{lane.command('hukum')} --kirmizi")
    return verdict


def run_done(lane: Lane) -> Verdict:
    """What `bitti-kos` does: the done command alone."""
    lane.job.required_done()
    stored_census.ensure(lane)
    changes, census = changes_in(lane, full=True), stored_census.load(lane.job)
    bash = shells.in_lane(changes)
    run = writers_run.run(bash, changes, census)
    moved = writers_run.moved(changes, scan(changes.work, full=True))
    fault = run.fault(changes, census)
    fault = fault if fault and run.record.exit_code else moved or fault
    _write_evidence(lane, changes.digest, run.record, bash.mask(str(fault or "")))
    return Verdict(
        [writers_run.violation(fault, bash)] if fault else [],
        notices=run.notices,
        census=results.census_size(changes, census),
        runs=[run.record._replace(is_at_fault=bool(fault))],
    )


def by_stored_evidence(lane: Lane, changes: Changes) -> Verdict:
    """What `bitti` says: whether `bitti.log` is current and green."""
    command, evidence = lane.job.required_done(), bitti.read(lane.job.path(EVIDENCE))
    size = results.census_size(changes, stored_census.load(lane.job))
    stale = "The done command has not been run."
    if evidence:
        stale = bitti.staleness(evidence, command, changes.digest, _census_hash(lane)) or ""
    problem = stale or (evidence and bitti.failure(evidence))
    again = f"Run: {lane.command('bitti-kos')}" if stale else ""
    violations = [Violation("bitti", "", problem, advice=again)] if problem else []
    return Verdict(violations, notes=[size.note])


def _write_evidence(lane: Lane, digest: str, run: RunRecord, fault: str) -> None:
    command = command_hash(lane.job.required_done())
    # A run that fails only where `--kirmizi` lets it counts as green.
    code = run.exit_code if fault else 0
    evidence = bitti.Evidence(command, digest, code, _census_hash(lane), fault)
    bitti.write(lane.job.path(EVIDENCE), evidence, run.output)


def _census_hash(lane: Lane) -> str:
    job = lane.job
    if stored_census.load(job) is None:
        return ""
    return bitti.census_hash(job.census_path(job.base or ""), job.terms.exempt.lines)
