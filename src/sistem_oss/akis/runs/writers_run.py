"""The writer's run: the done command in the lane, and the evidence that it leaves."""

from typing import NamedTuple

from sistem_oss.akis import bitti
from sistem_oss.akis.census import check
from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.output.deliver import Verdict
from sistem_oss.akis.runs.results import Results, census_line, listed
from sistem_oss.akis.runs.shell.shell import Shell, exit_code
from sistem_oss.akis.runs.shell.suite import SuiteRun


class WritersRun(NamedTuple):
    failure: str | None
    output: str
    suite: SuiteRun
    after: Inspection


def run(lane: Lane, bash: Shell, before: Inspection, *, full: bool = True) -> WritersRun:
    """Run the command on the tree that `before` saw, and write `bitti.log`."""
    job = lane.job
    command, census, census_hash = job.required_done(), lane.census, _census_hash(lane)
    suite = bash.run(command)
    after = Inspection(lane, full=full)
    code, fault = exit_code(suite.result), None
    if suite.result.timed_out:
        fault = f"The done command was ended after {bash.seconds:g} s. Find what hangs or is slow."
    elif not code:
        # Where tests may grow, the second run holds the old cases to the exact number of skips.
        context = before.context
        has_grown = any(context.is_test_code(context.changes[path]) for path in before.differing)
        may_grow = job.mode == GROWING and has_grown
        fault = moved(before, after) or Results(lane, before).fault(
            suite, census, may_grow=may_grow
        )
    elif failed := check.failures(suite.cases):
        fault = f"The done command exited {code}: {listed(failed)}. Fix the code until it passes."
    evidence = bitti.Evidence(
        bitti.command_hash(command), before.digest, code, census_hash, bash.mask(fault or "")
    )
    output = bash.output(suite.result)
    bitti.write(job, evidence, output)
    return WritersRun(bitti.failure(evidence), output, suite, after)


def moved(before: Inspection, after: Inspection) -> str | None:
    """The fault of a run that changed the tree, since it then tested something else."""
    if before.digest == after.digest:
        return None
    paths = listed(after.paths_unlike(before), ", ") or "a frozen file"
    return (
        f"The tree changed while the command ran ({paths}). Have tests write to a temporary or "
        "git-ignored folder, and run formatters and generators beforehand."
    )


def stored_evidence(lane: Lane, digest: str) -> tuple[str | None, str | None]:
    """Why `bitti.log` is not current and, if it is, why it is not green."""
    command, evidence = lane.job.required_done(), bitti.read(lane.job)
    if evidence is None:
        return "The done command has not been run.", None
    stale = bitti.staleness(evidence, command, digest, _census_hash(lane))
    return stale, None if stale else bitti.failure(evidence)


def _census_hash(lane: Lane) -> str:
    return "" if lane.census is None else bitti.census_hash(lane.job)


def as_verdict(lane: Lane, tree: Inspection, failure: str | None, output: str = "") -> Verdict:
    """The verdict of the commands that judge this run alone."""
    verdict = Verdict([Violation("bitti", "", failure)] if failure else [])
    if failure:
        verdict.add_output("The done command printed", output)
    exempt = Results(lane, tree).exempt_count(lane.census) if lane.census else 0
    verdict.notes.append(census_line(lane, exempt))
    return verdict
