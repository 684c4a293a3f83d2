"""`taban`: move the base after a rebase or a merge."""

import contextlib
import os

from sistem_oss.akis.census import stored, taking
from sistem_oss.akis.census.roll import Census
from sistem_oss.akis.commands import parser
from sistem_oss.akis.execution import done
from sistem_oss.akis.lane.job import BASE, EVIDENCE, ITEM_LOG, Job
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.tree import commit, record
from sistem_oss.akis.tree.manifest import Manifest
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "taban",
        "Move the base after a rebase or a merge. Manifest and census come from REV itself.",
        "../job ../lane main",
    )
    options.add_argument(
        "revision", metavar="REV", help="the new base, as the worktree's git names it"
    )
    options.add_argument("--sayimsiz", action="store_true", help="go on without a test census")
    args = options.parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    job, root = lane.job, lane.root
    base, _ = commit.resolve(root, args.revision)
    with job.locked():
        manifest = record.moved_to(root, base, _last_manifest(job))
        record.stamp_unchanged(root, manifest)
        _store(job, manifest, None if args.sayimsiz else _census_of(lane, manifest))
    print(f"The base is now {base[:12]}. Earlier evidence has lapsed.")
    job.base = base
    print(printable(done.census_line(lane)))
    return 0


def _last_manifest(job: Job) -> Manifest:
    """What `ac` recorded, even if taban.sha has been edited since."""
    paths = [path for path in job.per_base_files() if path.endswith(".bin")]
    if not paths:
        return Manifest("")
    manifest = Manifest.load(max(paths, key=os.path.getmtime))
    manifest.verify()
    return manifest


def _census_of(lane: Lane, manifest: Manifest) -> Census | None:
    job, base = lane.job, manifest.base
    if job.done is None:
        return None
    old = None
    # This command is also the way to replace a census that is lost.
    with contextlib.suppress(AvluError):
        old = stored.load(job)
    census = taking.of_commit(lane.root, manifest, job.required_done())
    if old is not None and census is None:
        raise AvluError(
            f"the done command wrote no test report in a copy of {base[:12]}, so the census would "
            "be lost; make it run from a fresh checkout, or go without one by --sayimsiz"
        )
    if census is None or not job.frozen:
        return census
    if old is None:
        return taking.with_frozen(census, lane, list(job.frozen))
    return taking.keeping_frozen(census, old, lane)


def _store(job: Job, manifest: Manifest, census: Census | None) -> None:
    """Until `taban.sha` is written, the lane is as it was."""
    base = manifest.base
    manifest.save(job.manifest_path(base))
    stored.save(job, base, census)
    files.write_atomic(job.path(BASE), base + "\n")
    outdated = {*job.per_base_files(), job.path(EVIDENCE), job.path(ITEM_LOG)}
    for path in outdated - {job.manifest_path(base), job.census_path(base)}:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
