"""Freezes files, approves versions of them, and hides acceptance tests."""

import contextlib
import glob
import hashlib
import os
from collections.abc import Iterable

from sistem_oss.akis.census import storage
from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Work
from sistem_oss.akis.documents import frozen
from sistem_oss.akis.lane import stored_census
from sistem_oss.akis.lane.job import FROZEN, HIDDEN, Job
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.languages.registry import BY_SUFFIX, has_test_name, is_configuration
from sistem_oss.akis.manifest.disk import Disk
from sistem_oss.akis.manifest.gitignore import Ignores
from sistem_oss.akis.manifest.manifest import ABSENT
from sistem_oss.akis.model.paths import decode, encode, folder_of
from sistem_oss.akis.model.terms import GONE
from sistem_oss.akis.runs import approving
from sistem_oss.akis.runs.shell import copies
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.system import folders


def hashes_of(work: Work, typed_paths: Iterable[str]) -> dict[str, str]:
    """The SHA-256 of each named file, and of those in a named folder. A deleted one has `GONE`."""
    disk, manifest = Disk(work.root, ""), work.manifest
    ignores = Ignores(manifest)
    hashes: dict[str, str] = {}
    for typed in typed_paths:
        path = _relative(work.root, typed)
        below = path + b"/" if path != b"." else b""
        known = [path, *manifest.tracked.below(below)]
        gone = [
            each
            for each in known
            if (manifest.expected(each) not in (None, ABSENT) or decode(each) in work.terms.given)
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
                raise AvluError(f"{decode(each)} is not a regular file in {work.root}")
            hashes[decode(each)] = digest
    return hashes


def freeze(lane: Lane, hashes: dict[str, str]) -> Lane:
    """Where tests may grow, a changed file is approved instead: it becomes the base's version."""
    job = lane.job
    stored_census.ensure(lane)
    changes = changes_in(lane)
    approved = changes.versions_to_approve(path for path in hashes if hashes[path] != GONE)
    with job.locked():
        census = stored_census.load(job)
        if census is not None and job.base:
            census = approving.with_frozen(census, changes, approving.count_again(changes), hashes)
            storage.save(job.census_path(job.base), census)
        for path, content in approved.items():
            job.keep(hashes[path], content)
        files.write_atomic(job.path(FROZEN), frozen.render(job.hashes(FROZEN) | hashes))
    return Lane(Job(job.folder), lane.root)


def hide(lane: Lane, hashes: dict[str, str]) -> Lane:
    """Move files into the job directory. Where the base has such a file, its version comes back."""
    job = lane.job
    job.required_done()
    stored_census.ensure(lane)
    changes = changes_in(lane)
    contents = {path: changes.disk.content(encode(path)) for path in hashes}
    hidden = {path: content for path, content in contents.items() if content is not None}
    store = Store(lane.root)
    listed = store.index()
    in_head = store.files_at("HEAD", [encode(path) for path in hashes])
    for (path, content), committed in zip(contents.items(), in_head, strict=True):
        if content is None:
            raise AvluError(f"{path} is not there, or is too large, so it cannot be hidden")
        if (
            content == committed
            or b"%s 0\t%s\0" % (changes.disk.blob_id(content), encode(path)) in listed
        ):
            raise AvluError(f"git holds {path}, where the writer can read it; take it out first")
        if (
            changes.base.has(path)
            and not changes.context.is_test(path)
            and not is_configuration(path)
        ):
            raise AvluError(f"{path} is source, which the writer needs; hide a test file instead")
        if path in job.frozen:
            raise AvluError(f"{path} is frozen in the lane, so it cannot be hidden too")
    originals = changes.committed_versions(hidden)
    with job.locked():
        census = stored_census.load(job)
        if census is not None and job.base:
            census = approving.with_hidden(census, changes, job.hidden | hidden)
            _require_a_run(census, hidden)
            storage.save(job.census_path(job.base), census)
        digests = {path: hashlib.sha256(content).hexdigest() for path, content in hidden.items()}
        for path, content in hidden.items():
            job.keep(digests[path], content)
        files.write_atomic(job.path(HIDDEN), frozen.render(job.hashes(HIDDEN) | digests))
    for path in hidden:
        _remove_traces(lane.root, path)
        place = os.fsdecode(changes.disk.root + encode(path))
        if original := originals.get(path):
            files.write_atomic(place, original.data)
        else:
            os.unlink(place)
            with contextlib.suppress(OSError):
                os.removedirs(os.path.dirname(place))
    copies.forget(lane.root)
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
                folders.remove(place)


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
    found: list[bytes] = []
    waiting = [folder]
    while waiting:
        folder = waiting.pop()
        for entry in os.scandir(root + folder):
            path = folder + entry.name + (b"/" if entry.is_dir(follow_symlinks=False) else b"")
            if entry.name != b".git" and not ignores.covers(path):
                (waiting if path.endswith(b"/") else found).append(path)
    return found
