"""Turns a commit into a manifest, or into files, with git's objects as the only source."""

from __future__ import annotations

import os

from sistem_oss.akis.tree.manifest import FOLDER, Manifest
from sistem_oss.ortak.git.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_BLOBS_AT_ONCE = 2000


def resolve(root: str, revision: str) -> tuple[str, bytes]:
    """The commit's full id, and its tree's."""
    store = Store(root)
    found = store.commit(revision)
    if found is None:
        raise store.unknown(revision)
    return found


def manifest_of(root: str, revision: str) -> Manifest:
    base, tree = resolve(root, revision)
    manifest = Manifest(base)
    tracked: dict[bytes, bytes] = {}
    recorded: dict[bytes, bytes] = {}
    folders = {b"": b"040000 " + tree}
    for store, prefix, entries in _repositories(root, b"", tree, manifest):
        for path, entry in entries.items():
            if path.endswith(b"/"):
                folders[prefix + path] = entry
            else:
                (recorded if prefix else tracked)[prefix + path] = entry
        lists = [path for path in entries if path.rpartition(b"/")[2] == b".gitignore"]
        lists = [path for path in lists if entries[path].startswith(b"100")]
        for path, text in zip(lists, store.read([entries[p][7:] for p in lists]), strict=True):
            folder = (prefix + path).removesuffix(b".gitignore")
            manifest.ignores[folder.decode("latin-1")] = text.decode("latin-1")
    folders |= {folder.encode("latin-1"): FOLDER for folder in manifest.submodules}
    manifest.arrange(tracked, recorded, folders)
    return manifest


def export(root: str, revision: str, target: str) -> None:
    """Write the commit's files into `target`. No filter or hook runs."""
    base, tree = resolve(root, revision)
    for store, prefix, entries in _repositories(root, b"", tree, Manifest(base)):
        paths = [path for path, entry in entries.items() if entry.startswith((b"10", b"12"))]
        for start in range(0, len(paths), _BLOBS_AT_ONCE):
            batch = paths[start : start + _BLOBS_AT_ONCE]
            for path, data in zip(batch, store.read([entries[p][7:] for p in batch]), strict=True):
                _write(os.path.join(os.fsencode(target), prefix + path), entries[path], data)


def _write(place: bytes, entry: bytes, data: bytes) -> None:
    os.makedirs(os.path.dirname(place), exist_ok=True)
    if entry.startswith(b"12") and os.name != "nt":
        os.symlink(data, place)
        return
    with open(place, "xb") as file:
        file.write(data)
    if entry.startswith(b"100755"):
        os.chmod(place, 0o755)


def _repositories(
    root: str,
    prefix: bytes,
    tree: bytes,
    manifest: Manifest,
) -> Iterator[tuple[Store, bytes, dict[bytes, bytes]]]:
    """The entries of `tree`, then of each submodule that is checked out. Notes the submodules."""
    store = Store(root)
    entries: dict[bytes, bytes] = {}
    for _, found in store.walk(tree, lambda _folder, _entry: True):
        entries |= found
    yield store, prefix, entries
    for path in [path for path, entry in entries.items() if entry.startswith(b"16")]:
        inner = os.path.join(root, os.fsdecode(path))
        commit = None
        if os.path.exists(os.path.join(inner, ".git")):
            commit = Store(inner).commit(entries[path][7:].decode())
        manifest.submodules[(prefix + path + b"/").decode("latin-1")] = commit is not None
        if commit:
            yield from _repositories(inner, prefix + path + b"/", commit[1], manifest)
