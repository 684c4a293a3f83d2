"""Moves a lane's base, after a rebase or a merge."""

import contextlib
import os

from sistem_oss.akis.census import storage
from sistem_oss.akis.lane import opening, stored_census
from sistem_oss.akis.lane.job import Job
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.manifest import commit, record
from sistem_oss.akis.manifest.manifest import Manifest
from sistem_oss.akis.runs import approving, base_run
from sistem_oss.akis.runs.base_run import BaseRun
from sistem_oss.ortak.errors import AvluError


def move_base(lane: Lane, revision: str, *, with_census: bool = True) -> Lane:
    job, root = lane.job, lane.root
    base, _ = commit.resolve(root, revision)
    with job.locked():
        manifest = record.moved_to(root, base, _last_manifest(job))
        record.stamp_unchanged(root, manifest)
        run = BaseRun(None, is_red=False)
        if with_census and job.done is not None:
            run = _census_of(Lane(job, root, manifest), base)
        manifest.personal_ignores += run.written
        # The manifest is the larger file. If it does not fit, the census is still the old one.
        manifest.save(job.manifest_path(base))
        storage.save(job.census_path(base), run.census)
        opening.finish(job, manifest)
    return Lane(Job(job.folder), root)


def _last_manifest(job: Job) -> Manifest:
    """What `ac` recorded, even if taban.sha has been edited since."""
    paths = [path for path in job.per_base_files() if path.endswith(".bin")]
    if not paths:
        return Manifest("")
    manifest = Manifest.load(max(paths, key=os.path.getmtime))
    manifest.verify()
    return manifest


def _census_of(lane: Lane, base: str) -> BaseRun:
    job = lane.job
    old = None
    # This is also the way to replace a census that is lost.
    with contextlib.suppress(AvluError):
        old = stored_census.load(job)
    changes = changes_in(lane)
    run = base_run.in_copy(changes)
    census = run.census
    if old and (census is None or (census.stopped_early and census.size < old.size)):
        problem = "wrote no test report" if census is None else "ended before all tests had run"
        raise AvluError(
            f"the done command {problem} in a copy of {base[:12]}, so the old census is kept; "
            "make it run there, or go without a census by --sayimsiz"
        )
    if census and old:
        census = approving.keeping_frozen(census, old, changes)
    elif census:
        if job.frozen:
            counted = approving.count_again(changes)
            census = approving.with_frozen(census, changes, counted, job.frozen, job.approved)
        if job.hidden:
            census = approving.with_hidden(census, changes, job.hidden)
    return run._replace(census=census)
