"""Runs the done command, and judges its evidence."""

from typing import NamedTuple

from sistem_oss.akis import bitti
from sistem_oss.akis.census import checking
from sistem_oss.akis.execution.shell import Shell, exit_code
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane

_PATHS_SHOWN = 5


class DoneRun(NamedTuple):
    failure: str | None
    output: str
    timed_out: bool
    after: Inspection


def run(lane: Lane, bash: Shell, before: Inspection, *, full: bool = True) -> DoneRun:
    """Run the command on the tree that `before` saw, and write `bitti.log`."""
    job = lane.job
    command, census, census_hash = job.required_done(), lane.census, _census_hash(lane)
    suite = bash.run(command)
    after = Inspection(lane, full=full)
    code = exit_code(suite.result)
    if suite.result.timed_out:
        fault = f"The done command was ended after {bash.seconds:g} s. Find what hangs or is slow."
    elif code:
        fault = None
    else:
        fault = moved(before, after) or checking.fault(suite, lane, before, census)
    evidence = bitti.Evidence(
        bitti.command_hash(command), before.digest, code, census_hash, fault or ""
    )
    output = bash.output(suite.result)
    bitti.write(job, evidence, output)
    return DoneRun(bitti.failure(evidence), output, suite.result.timed_out, after)


def moved(before: Inspection, after: Inspection) -> str | None:
    """The fault of a run that changed the tree, since it then tested something else."""
    if before.digest == after.digest:
        return None
    paths = ", ".join(after.paths_unlike(before)[:_PATHS_SHOWN]) or "a frozen file"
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


def census_line(lane: Lane) -> str:
    take = f"{lane.command('taban')} {(lane.job.base or 'REV')[:12]}"
    return checking.describe(lane.census, take)


def _census_hash(lane: Lane) -> str:
    return "" if lane.census is None else bitti.census_hash(lane.job)
