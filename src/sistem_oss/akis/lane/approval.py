"""Freezes files, approves versions of them, and hides acceptance tests."""

import contextlib
import glob
import hashlib
import os
from collections.abc import Iterable

from sistem_oss.akis.census import storage
from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.lane import frozen
from sistem_oss.akis.lane.job import FROZEN, GONE, HIDDEN, Job
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.languages.registry import BY_SUFFIX, has_test_name, is_configuration
from sistem_oss.akis.manifest.disk import Disk
from sistem_oss.akis.manifest.gitignore import Ignores
from sistem_oss.akis.manifest.manifest import ABSENT
from sistem_oss.akis.model.paths import decode, encode, folder_of
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.runs import approving, base_run
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.system import folders


def hashes_of(lane: Lane, typed_paths: Iterable[str]) -> dict[str, str]:
    """The SHA-256 of each named file, and of those in a named folder. A deleted one has `GONE`."""
    disk, manifest = Disk(lane.root, ""), lane.manifest()
    ignores = Ignores(manifest)
    hashes: dict[str, str] = {}
    for typed in typed_paths:
        path = _relative(lane.root, typed)
        below = path + b"/" if path != b"." else b""
        known = [path, *manifest.tracked.below(below)]
        gone = [
            each
            for each in known
            if (manifest.expected(each) not in (None, ABSENT) or decode(each) in lane.job.frozen)
            and disk.entry(each) == ABSENT
        ]
        hashes |= dict.fromkeys(map(decode, gone), GONE)
        if os.path.isdir(disk.root + path) and not os.path.islink(disk.root + path):
            present = _files_in(disk.root, below, ignores)
        else:
            present = [] if gone else [path]
        if not present and not gone:
            raise AvluError(f"{typed} holds no file to freeze; name ignored files one by one")
        for each in present:
            if (digest := disk.sha256(each)) is None:
                raise AvluError(f"{decode(each)} is not a regular file in {lane.root}")
            hashes[decode(each)] = digest
    return hashes


def freeze(lane: Lane, hashes: dict[str, str]) -> Lane:
    """Where tests may grow, a changed file is approved instead: it becomes the base's version."""
    job = lane.job
    base_run.ensure(lane)
    approved = _changed_versions(lane, hashes) if job.mode == GROWING else {}
    with job.locked():
        census = storage.load(job)
        if census is not None and job.base:
            # Beside an approved change, a new file is the writer's, not an acceptance test.
            is_approval = bool(approved) or (job.mode == GROWING and GONE in hashes.values())
            census = approving.with_frozen(
                census, lane, list(hashes), hashes if is_approval else ()
            )
            storage.save(job, job.base, census)
        for path, content in approved.items():
            job.keep(hashes[path], content)
        files.write_atomic(job.path(FROZEN), frozen.render(job.hashes(FROZEN) | hashes))
    return Lane(Job(job.folder), lane.root)


def _changed_versions(lane: Lane, hashes: dict[str, str]) -> dict[str, bytes]:
    tree = Inspection(lane, full=False)
    changed = (path for path in tree.changed if path in hashes and hashes[path] != GONE)
    kept = (p for p in changed if tree.base.has(p) or not tree.context.is_test(p))
    contents = ((path, tree.disk.content(encode(path))) for path in kept)
    return {path: content for path, content in contents if content is not None}


def hide(lane: Lane, hashes: dict[str, str]) -> Lane:
    """Move files into the job directory. Where the base has such a file, its version comes back."""
    job = lane.job
    job.required_done()
    base_run.ensure(lane)
    tree = Inspection(lane, full=False)
    contents = {path: tree.disk.content(encode(path)) for path in hashes}
    hidden = {path: content for path, content in contents.items() if content is not None}
    store = Store(lane.root)
    listed = store.index()
    in_head = store.files_at("HEAD", [encode(path) for path in hashes])
    for (path, content), committed in zip(contents.items(), in_head, strict=True):
        if content is None:
            raise AvluError(f"{path} is not there, or is too large, so it cannot be hidden")
        if (
            content == committed
            or b"%s 0\t%s\0" % (tree.disk.blob_id(content), encode(path)) in listed
        ):
            raise AvluError(f"git holds {path}, where the writer can read it; take it out first")
        if tree.base.has(path) and not tree.context.is_test(path) and not is_configuration(path):
            raise AvluError(f"{path} is source, which the writer needs; hide a test file instead")
        if path in job.frozen:
            raise AvluError(f"{path} is frozen in the lane, so it cannot be hidden too")
    originals = tree.committed_versions(hidden)
    with job.locked():
        census = storage.load(job)
        if census is not None and job.base:
            census = approving.with_hidden(census, lane, job.hidden | hidden)
            _require_a_run(census, hidden)
            storage.save(job, job.base, census)
        digests = {path: hashlib.sha256(content).hexdigest() for path, content in hidden.items()}
        for path, content in hidden.items():
            job.keep(digests[path], content)
        files.write_atomic(job.path(HIDDEN), frozen.render(job.hashes(HIDDEN) | digests))
    for path in hidden:
        _remove_traces(lane.root, path)
        place = os.fsdecode(tree.disk.root + encode(path))
        if original := originals.get(path):
            files.write_atomic(place, original.data)
        else:
            os.unlink(place)
            with contextlib.suppress(OSError):
                os.removedirs(os.path.dirname(place))
    return Lane(Job(job.folder), lane.root)


def _require_a_run(census: Census, hidden: Iterable[str]) -> None:
    """A hidden test that the done command passes over would pass every verdict."""
    counted = census.hidden
    if counted and counted.is_complete and not counted.tests:
        for path in filter(has_test_name, hidden):
            raise AvluError(
                f"the done command runs no test in {path}, so nothing was hidden; "
                "put the file where the command finds it"
            )


def _remove_traces(root: str, path: str) -> None:
    """Whoever wrote the test has probably run it in the lane."""
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    parts = glob.escape(folder_of(path)), glob.escape(stem)
    for pattern in BY_SUFFIX[suffix].traces(*parts) if suffix in BY_SUFFIX else ():
        for place in glob.glob(os.path.join(glob.escape(root), pattern)):
            if files.is_inside(root, os.path.realpath(place)):
                (folders.remove if os.path.isdir(place) else os.unlink)(place)


def _relative(root: str, typed: str) -> bytes:
    place = os.path.join(root, typed)
    if not os.path.lexists(place):
        place = os.path.join(root, typed.replace("\\", "/"))
    place = os.path.abspath(place)
    place = os.path.join(os.path.realpath(os.path.dirname(place)), os.path.basename(place))
    if not files.is_inside(root, place):
        raise AvluError(f"{typed} is outside the worktree; give a path relative to {root}")
    return os.fsencode(os.path.relpath(place, root).replace(os.sep, "/"))


def _files_in(root: bytes, folder: bytes, ignores: Ignores) -> list[bytes]:
    """Without caches and ignored files."""
    found = []
    for entry in os.scandir(root + folder):
        path = folder + entry.name + (b"/" if entry.is_dir(follow_symlinks=False) else b"")
        if entry.name != b".git" and not ignores.covers(path):
            found += _files_in(root, path, ignores) if path.endswith(b"/") else [path]
    return found
