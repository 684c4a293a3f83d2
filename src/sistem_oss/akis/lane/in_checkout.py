"""Judges the work that a checkout already holds, with no lane to open by hand."""

import contextlib
import os
from collections.abc import Callable

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Changes, Work
from sistem_oss.akis.check import check
from sistem_oss.akis.lane import approval, plan
from sistem_oss.akis.lane.plan import Plan
from sistem_oss.akis.manifest import commit, record
from sistem_oss.akis.manifest.base import ManifestBase
from sistem_oss.akis.model.verdict import FIX, Choice, Verdict
from sistem_oss.akis.runs import census_cache, not_installed
from sistem_oss.akis.runs.base_run import BaseRun
from sistem_oss.akis.runs.shell import cache
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import relatives
from sistem_oss.ortak.git.store import Store


class NoWork(AvluError):
    """The checkout is as its base."""


def find_base(root: str, revision: str | None) -> tuple[str, str]:
    """The base commit, and in words how it was chosen."""
    if (head := Store(root).commit("HEAD")) is None:
        raise AvluError(f"{root} has no commit yet; commit the project's starting point first")
    if revision:
        named = commit.resolve(root, revision)[0]
        # A branch may have moved on since the work began. That is not part of the work.
        return relatives.merge_base(root, named) or named, f"--taban {revision}"
    branches = relatives.default_branches(root)
    name = branches[0].removeprefix("refs/heads/").removeprefix("refs/remotes/") if branches else ""
    if relatives.current_branch(root) in branches:
        return head[0], f"HEAD, since this is {name}"
    if base := relatives.merge_base(root, *branches):
        return base, f"where this work left {name}"
    cause = f"shares no commit with {name}; fetch more history" if name else "has no default branch"
    raise AvluError(f"this checkout {cause}, or name the base with --taban REV")


def verdict(root: str, revision: str | None, asked: Plan, approved: list[str]) -> Verdict:
    base, reason = find_base(root, revision)
    manifest = record.of_work(root, base)
    base_files = ManifestBase(root, manifest)
    chosen = plan.completed_from(asked, root, base_files, holds_work=True)
    work = Work(root, manifest, chosen.terms(), is_fresh=True)
    terms = work.terms._replace(approving=set(approval.hashes_of(work, approved)))

    judged: list[tuple[Census | None, Changes]] = []

    def judge(recall: Callable[[Changes], BaseRun]) -> Verdict:
        def base_run_for(changes: Changes) -> BaseRun:
            if not changes.changed:
                raise NoWork(
                    f"nothing has changed since {base[:12]} ({reason}); "
                    "to judge commits, name an older base: --taban HEAD~1"
                )
            cli.warn(f"Judging the work since {base[:12]} with: {chosen.done}")
            run = recall(changes)
            judged.append((run.census, changes))
            return run

        return check(work._replace(terms=terms), base_run_for)

    found = census_cache.judged(judge)
    if missing := not_installed.cause(found, *judged[-1]):
        raise AvluError(
            f"`{chosen.done}` cannot start ({missing}); "
            "install the project's dependencies, or name the command with --bitti"
        )
    found = found._replace(base=Choice(base, reason), done=Choice(chosen.done, chosen.done_source))
    return _with_log(found, root)


def _with_log(found: Verdict, root: str) -> Verdict:
    """The text quotes only the failing assertions. The rest of the output goes to a file."""
    outputs = [f"{run.title}:\n{run.output}" for run in found.runs if run.is_at_fault]
    if outputs and found.decision == FIX:
        with contextlib.suppress(AvluError, OSError):
            path = os.path.join(cache.of_checkout(root), "sina.log")
            files.write_atomic(path, "\n".join(outputs))
            return found.plus(notes=[f"The whole output is in {path}"])
    return found
