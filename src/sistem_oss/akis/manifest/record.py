"""Makes the manifest that a lane keeps: when it opens, and when its base moves."""

import os
from collections.abc import Iterable, Iterator

from sistem_oss.akis.manifest import commit, git_changes, gitignore, stat_cache
from sistem_oss.akis.manifest.disk import Disk
from sistem_oss.akis.manifest.manifest import ABSENT, FOLDER, Manifest
from sistem_oss.akis.manifest.scan import Scan
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import checkout, relatives
from sistem_oss.ortak.git.entry import Entry
from sistem_oss.ortak.git.store import Store


def as_it_stands(root: str, base: str) -> Manifest:
    """Record a worktree that no writer has touched yet. Refuses one that differs from `base`."""
    store = Store(root)
    manifest = commit.manifest_of(root, base)
    disk = Disk(root, manifest.base)
    attributes = _attributes(store, manifest)
    manifest.crlf = os.name == "nt" or b"crlf" in attributes or checkout.writes_crlf(store)
    manifest.personal_ignores = checkout.personal_ignores(store, root).decode("latin-1")
    probed = stat_cache.probe(disk.root)
    scan = Scan(disk, manifest, adopting=True).run(full=True)
    tracked = manifest.tracked.parsed()
    converted = {path: entry for path, entry in scan.changed.items() if path in tracked}
    differing = {
        *_really_changed(store, disk, manifest, converted, attributes, is_fresh=True),
        *git_changes.changes(store, manifest),
    }
    if differing:
        names = ", ".join(os.fsdecode(path) for path in sorted(differing)[:5])
        raise AvluError(
            f"{len(differing)} tracked file(s) in {root} differ from the base {base[:12]} "
            f"({names}); commit or restore them, or name the right base with --taban"
        )
    manifest.arrange(
        tracked,
        manifest.recorded.parsed() | scan.changed | {b".git": disk.entry(b".git")},
        manifest.folders.parsed() | dict.fromkeys(scan.new_folders, FOLDER),
    )
    _stamp(disk, manifest, probed, set())
    return manifest


def moved_to(root: str, base: str, old: Manifest) -> Manifest:
    """The manifest of `base`, keeping what `ac` recorded in `old` wherever that still applies."""
    manifest = commit.manifest_of(root, base)
    tracked, recorded = manifest.tracked.parsed(), dict(manifest.recorded.parsed())
    old_tracked = old.tracked.parsed()
    submodules = tuple(
        folder.encode("latin-1") for folder, known in old.submodules.items() if known
    )
    for path, entry in old.recorded.parsed().items():
        unchanged = tracked.get(path) == old_tracked.get(path) and not path.startswith(submodules)
        if unchanged or (entry == ABSENT and path in tracked):
            recorded.setdefault(path, entry)
    sparse = _folders_left_out(old)
    recorded |= {path: ABSENT for path in tracked if sparse and path.startswith(sparse)}
    recorded |= dict.fromkeys(_new_outside_cone(root, old, sparse), ABSENT)
    for folder, text in old.ignores.items():
        if not old_tracked.get(folder.encode("latin-1") + b".gitignore"):
            manifest.ignores.setdefault(folder, text)
    manifest.personal_ignores = old.personal_ignores
    manifest.crlf = b"crlf" in _attributes(Store(root), manifest) or old.crlf
    manifest.arrange(tracked, recorded, manifest.folders.parsed())
    return manifest


def stamp_unchanged(root: str, manifest: Manifest) -> None:
    """Stamp the files that are as `manifest` expects, and no folder that holds anything new."""
    disk = Disk(root, manifest.base)
    probed = stat_cache.probe(disk.root)
    scan = Scan(disk, manifest).run(full=True)
    news = [*scan.changed, *scan.new_folders]
    _stamp(disk, manifest, probed, {*news, *map(_parent, news)})


def _stamp(
    disk: Disk, manifest: Manifest, probed: tuple[int, int] | None, unsure: set[bytes]
) -> None:
    if probed:
        paths = bytes(manifest.layout).split(b"\0")
        manifest.stamps = stat_cache.take(disk.root, paths, probed, unsure)


def _attributes(store: Store, manifest: Manifest) -> bytes:
    tracked = manifest.tracked.parsed()
    lists = (path for path in tracked if path.rpartition(b"/")[2] == b".gitattributes")
    return b"\n".join(store.read([tracked[path].id for path in lists]))


def _really_changed(
    store: Store,
    disk: Disk,
    manifest: Manifest,
    found: dict[bytes, Entry],
    attributes: bytes,
    *,
    is_fresh: bool = False,
) -> list[bytes]:
    """Those of the tracked files in `found` that are not just the way git checked them out."""
    if not found:
        return []
    tracked = manifest.tracked.parsed()
    sparse = checkout.left_out(store)
    has_modes = checkout.is_on(store, "core.fileMode", default=True)
    has_links = checkout.is_on(store, "core.symlinks", default=True)
    left: list[bytes] = []
    converted: list[bytes] = []
    for path, entry in found.items():
        wanted = tracked[path]
        if not (has_links if wanted.is_link else has_modes):
            wanted = Entry.of(entry.mode, wanted.id)
        # A lane's link that left the tree leads to a copy, and git was told to pass over it.
        if path in sparse and (entry == ABSENT or (is_fresh and entry.is_link and wanted.is_link)):
            continue
        if not disk.is_checkout_of(path, entry, wanted, crlf=True):
            (converted if entry.mode == wanted.mode != ABSENT.mode else left).append(path)
    # Only git can undo these conversions. A filter runs only if the base itself asks for one.
    declared = attributes.replace(b"filter=lfs", b"")
    if converted and (b"filter=" in declared or b"working-tree-encoding" in declared):
        ids = checkout.id_after_filters(store, converted)
        converted = [p for p, blob in zip(converted, ids, strict=True) if blob != tracked[p].id]
    return left + converted


def _new_outside_cone(root: str, old: Manifest, sparse: tuple[bytes, ...]) -> Iterator[bytes]:
    """Files that git leaves out, in new folders beside those that the lane never had.

    The writer can set git's flags, so they are believed nowhere else.
    """
    for path in checkout.left_out(Store(root)) if sparse else ():
        known = folder = _parent(path)
        while known and old.folders.get(known) is None:
            known = _parent(known)
        if known != folder and any(left_out.startswith(known) for left_out in sparse):
            yield path


def _parent(path: bytes) -> bytes:
    return path[: path.rfind(b"/", 0, -1) + 1]


def _folders_left_out(manifest: Manifest) -> tuple[bytes, ...]:
    """The outermost folders of which a sparse checkout wrote no file."""
    absent = manifest.left_out()
    found: list[bytes] = []
    for folder in sorted(manifest.folders.parsed()) if absent else ():
        if folder and not (found and folder.startswith(found[-1])):
            paths = set(manifest.tracked.below(folder))
            if paths and paths <= absent:
                found.append(folder)
    return tuple(found)


def of_work(
    root: str, base: str, since_ns: int | None = None, touched: Iterable[str] = ()
) -> Manifest:
    """The manifest for a checkout that already holds work.

    A path that differs from `base`, but has not been touched since `since_ns`, is no work.
    Times can mislead, as in a folder that was moved, so `touched` names paths that surely are.
    """
    store = Store(root)
    manifest = commit.manifest_of(root, base)
    attributes = _attributes(store, manifest)
    manifest.crlf = os.name == "nt" or b"crlf" in attributes or checkout.writes_crlf(store)
    # Agents keep their worktrees inside the main checkout. Those hold other work.
    inside = (c for c in relatives.checkouts(root) if c != root and files.is_inside(root, c))
    nested = tuple(os.fsencode(c[len(root) + 1 :].replace(os.sep, "/") + "/") for c in inside)
    personal = checkout.personal_ignores(store, root).decode("latin-1")
    manifest.personal_ignores = "".join([personal, *map(gitignore.rule_for, nested)])
    disk, tracked = Disk(root, manifest.base), manifest.tracked.parsed()
    probed = stat_cache.probe(disk.root)
    scan = Scan(disk, manifest).run(full=True)
    differing = {path: entry for path, entry in scan.changed.items() if path in tracked}
    work = {*_really_changed(store, disk, manifest, differing, attributes)}
    work.update(
        path for path in scan.changed if path not in tracked and not path.startswith(nested)
    )
    if since_ns is not None:
        sure = set(map(os.fsencode, touched))
        work = {p for p in work if p in sure or _was_touched(disk.root + p, since_ns)}
    standing = {path: entry for path, entry in scan.changed.items() if path not in work}
    manifest.arrange(tracked, manifest.recorded.parsed() | standing, manifest.folders.parsed())
    news = [*work, *scan.new_folders]
    _stamp(disk, manifest, probed, {*news, *map(_parent, news)})
    return manifest


def _was_touched(place: bytes, since_ns: int) -> bool:
    if not os.path.lexists(place):
        return True
    status = os.lstat(place)
    return max(status.st_ctime_ns, status.st_mtime_ns) >= since_ns
