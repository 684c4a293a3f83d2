"""Takes the census: in a worktree that has just opened, or in a copy of its base."""

import os
from typing import NamedTuple

from sistem_oss.akis.census import model
from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Changes, Work, scan
from sistem_oss.akis.manifest import gitignore
from sistem_oss.akis.manifest.manifest import Manifest
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.shell.copies import Copy, Overlay
from sistem_oss.akis.runs.shell.shell import Shell
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak import cli, progress
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import folders


class BaseRun(NamedTuple):
    census: Census | None
    """None if no runner reported."""
    is_red: bool = False
    written: str = ""
    """Ignore rules for the files that the done command wrote."""


def run_all(bash: Shell, done: str) -> SuiteRun:
    """Run the done command past every failure. Raises `AvluError` if the result cannot be known."""
    with progress.step("Counting the tests"):
        run = bash.run(done, keep_going=True)
    if run.result.timed_out:
        raise AvluError(
            f"the done command was still running after {bash.seconds:g} s, so there is no "
            "census; raise AKIS_BITTI_SURE (or --sure, in a hook)"
        )
    return run


def of_base(bash: Shell, done: str) -> BaseRun:
    """`bash` runs in a tree that holds the base."""
    cli.warn("Taking the test census: running the tests as they were before the change.")
    run = run_all(bash, done)
    if any(report.ending == "cut" for report in run.reports):
        raise AvluError(
            "the done command wrote a test report that ends half-way, so there is no census; "
            "find what cuts it off"
        )
    code, cases = run.result.code, run.cases
    stopped_early = run.unfinished or run.is_cut_short
    if stopped_early:
        last_line = bash.output(run.result).strip().rpartition("\n")[2][-300:]
        cli.warn(f"On the base it did not get through all tests. Its last line: {last_line}")
    census = model.count(cases, stopped_early=stopped_early) if run.reports else None
    is_red = bool(code) or stopped_early or any(case.outcome == "failed" for case in cases)
    return BaseRun(census, is_red)


def in_copy(changes: Changes) -> BaseRun:
    with shells.in_copy(changes, lambda: as_the_base(changes.work)) as (bash, copy):
        run = of_base(bash, changes.terms.done)
        return run._replace(written=_written(changes.manifest, copy))


def as_the_base(work: Work) -> Overlay:
    """Scans after the files are copied, so whatever a writer changes meanwhile is put back too."""
    changes = scan(work)
    return changes.committed_versions([*changes.differing, *changes.ignored_tests])


def _written(manifest: Manifest, copy: Copy) -> str:
    ignores = gitignore.Ignores(manifest)
    rules = []
    for parent, inner, names in folders.walk(copy.root):
        folder = os.path.join(parent, "")[len(copy.root) + 1 :].replace(os.sep, "/")
        own = gitignore.tools_own(os.fsencode(folder), [os.fsencode(n) for n in names + inner])
        unread = {".git", *map(os.fsdecode, own)}
        inner[:] = [
            name
            for name in set(inner) - unread
            if not ignores.covers(os.fsencode(f"{folder}{name}/"))
        ]
        added = (
            os.fsencode(folder + n) for n in set(names) - unread if folder + n not in copy.paths
        )
        rules += [gitignore.rule_for(path) for path in added if not ignores.covers(path)]
    return "".join(sorted(rules))
