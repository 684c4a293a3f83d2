"""Opens a lane: writes its job directory, records its tree and takes its census."""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sistem_oss.akis.census import storage
from sistem_oss.akis.lane import job as names
from sistem_oss.akis.lane.job import Job
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.lane.plan import Plan
from sistem_oss.akis.manifest import commit, gitignore, record
from sistem_oss.akis.manifest.disk import Disk
from sistem_oss.akis.manifest.manifest import Manifest
from sistem_oss.akis.manifest.scan import Scan
from sistem_oss.akis.model import durations
from sistem_oss.akis.model.terms import Options
from sistem_oss.akis.runners.run import Project
from sistem_oss.akis.runs import base_run
from sistem_oss.akis.runs.shell import own_packages, shells
from sistem_oss.akis.runs.shell.shell import Shell, exit_code
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches, checkout

#: With `later`, the first verdict takes the census, unless `stored_census.ensure` is called before.
When = Literal["now", "later", "never"]


class Opened(NamedTuple):
    lane: Lane
    base_is_red: bool | None
    """None if the done command was not run."""


def open_lane(
    job_folder: str,
    worktree: str,
    revision: str,
    plan: Plan,
    census: When = "now",
    lend_from: str | None = None,
) -> Opened:
    """A missing `worktree` is created. If the lane does not open, nothing new is left behind.

    The worktree gets its own copy of the dependencies of the checkout `lend_from`.
    """
    job = Job(job_folder)
    job.require_outside(os.path.realpath(worktree))
    durations.time_limit()
    with _filling(job, plan), contextlib.ExitStack() as undo:
        if not os.path.lexists(worktree):
            checkout.add_worktree(os.path.abspath(worktree), revision)
            undo.callback(branches.remove_worktree, ".", os.path.abspath(worktree))
            revision = "HEAD"
        root = job.worktree(worktree)
        base, _ = commit.resolve(root, revision)
        if lend_from:
            own_packages.give(lend_from, root, set_up=plan.set_up or "")
        if plan.set_up:
            set_up(root, plan.set_up, plan.options.passed_variables)
        if lend_from and plan.set_up:
            own_packages.point_settings_at(root)
        is_red = _record(job, root, base, census, "set-up" if plan.set_up else None)
        undo.pop_all()
    return Opened(Lane(Job(job_folder), root), is_red)


def open_in_place(job_folder: str, root: str, manifest: Manifest, plan: Plan) -> None:
    """For a checkout that already holds work; `record.of_work` gives its manifest.

    The index and HEAD are not looked at. The census is left for later.
    """
    job = Job(job_folder)
    job.require_outside(root)
    with _filling(job, plan, {names.ON_DISK: ""}):
        storage.save_pending(job.census_path(manifest.base))
        finish(job, manifest)


def _record(job: Job, root: str, base: str, census: When, after: str | None) -> bool | None:
    manifest = _recorded(root, base, after)
    job.base = base
    run = None
    if job.done is not None:
        lane = Lane(job, root, manifest)
        bash = shells.in_lane(changes_in(lane))
        if census == "now":
            run = base_run.of_base(bash, job.required_done())
            if written := Scan(Disk(root, base), manifest).run(full=False).changed:
                # What the done command writes is not the writer's doing, now or later.
                manifest = _recorded(root, base, "done")
                manifest.personal_ignores += "".join(map(gitignore.rule_for, written))
    if job.done is not None and census == "later":
        storage.save_pending(job.census_path(base))
    else:
        storage.save(job.census_path(base), run.census if run else None)
    finish(job, manifest)
    return run.is_red if run else None


def finish(job: Job, manifest: Manifest) -> None:
    """Make the manifest's base the lane's. Until `taban.sha` is written, the lane is as it was."""
    base = manifest.base
    manifest.save(job.manifest_path(base))
    files.write_atomic(job.path(names.BASE), base + "\n")
    current = {job.manifest_path(base), job.census_path(base), job.written_path(base)}
    for path in {
        *job.per_base_files(),
        job.path(names.EVIDENCE),
        job.path(names.ITEM_LOG),
    } - current:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


def _recorded(root: str, base: str, after: str | None) -> Manifest:
    try:
        return record.as_it_stands(root, base)
    except AvluError as error:
        prefix = f"after the {after} command ran, " if after else ""
        raise AvluError(f"{prefix}{error}") from None


def set_up(root: str, command: str, passed: tuple[str, ...]) -> None:
    cli.warn("Running the set-up command.")
    bash = Shell(Project(root, scripts=command), passed=passed)
    result = bash.run(command).result
    if not result.ok:
        last_lines = " | ".join(bash.output(result).strip().split("\n")[-3:])[-600:]
        raise AvluError(f"the set-up command exited {exit_code(result)}: {last_lines}")


def store_options(job: Job, options: Options) -> None:
    for name, text in _option_files(options).items():
        if text:
            files.write_atomic(job.path(name), text + "\n")


def _option_files(options: Options) -> dict[str, str]:
    more = {
        "kirmizi": options.allows_red,
        "siki": options.is_strict,
        "mutasyon": options.mutates,
        "izin": options.passed_variables,
    }
    return {
        names.PROOF: "The writer must bring a test that fails on the base." * options.needs_proof,
        names.OPTIONS: json.dumps({"surum": 1, **more}) if any(more.values()) else "",
    }


def _contents(job: Job, plan: Plan) -> dict[str, str]:
    contents = {
        names.OWNED: "\n".join(plan.owned),
        names.EXEMPT: "\n".join(plan.exempt),
        names.CONTRACT: plan.contract.removesuffix("\n"),
        names.DONE: plan.done,
        names.MODE: plan.mode,
        **_option_files(plan.options),
    }
    if plan.done and not plan.contract and not job.has(names.CONTRACT):
        # A done command alone is a contract with no items.
        fence = "~" * (3 + plan.done.count("~"))
        contents[names.CONTRACT] = f"{fence}bitti\n{contents.pop(names.DONE)}\n{fence}"
    return {name: f"{text}\n" for name, text in contents.items() if text}


@contextlib.contextmanager
def _filling(job: Job, plan: Plan, more: dict[str, str] | None = None) -> Iterator[None]:
    """Write the plan's files, and take back all that is new if the lane does not open."""
    is_new = not os.path.isdir(job.folder)
    os.makedirs(job.folder, mode=0o700, exist_ok=True)
    try:
        with job.locked():
            if job.has(names.BASE):
                raise AvluError(
                    f"a lane is already open in {job.folder}; "
                    "use another folder, or `taban` to rebase it"
                )
            before = set(map(job.path, os.listdir(job.folder)))
            contents = _contents(job, plan) | (more or {})
            try:
                for name, text in contents.items():
                    files.write_atomic(job.path(name), text)
                _ = job.terms, job.items
                yield
            finally:
                ours = {*map(job.path, contents), *job.per_base_files()} - before
                for path in () if job.has(names.BASE) else filter(os.path.lexists, ours):
                    os.unlink(path)
    finally:
        with contextlib.suppress(OSError):
            if is_new and os.listdir(job.folder) == [names.LOCK]:
                os.unlink(job.path(names.LOCK))
                os.rmdir(job.folder)
