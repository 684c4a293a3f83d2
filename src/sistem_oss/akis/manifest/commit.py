"""Turns a commit into a manifest, with git's objects as the only source."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from sistem_oss.akis.manifest.manifest import ABSENT, FOLDER, Manifest
from sistem_oss.ortak.git.entry import TREE, Entry
from sistem_oss.ortak.git.store import Store


def resolve(root: str, revision: str) -> tuple[str, bytes]:
    """The commit's full id, and its tree's."""
    store = Store(root)
    found = store.commit(revision)
    if found is None:
        raise store.unknown(revision)
    return found


class _Repository(NamedTuple):
    """The commit's own tree, or a submodule's. Its paths are relative to `prefix`."""

    store: Store
    prefix: bytes
    files: dict[bytes, Entry]
    folders: dict[bytes, Entry]
    submodules: dict[bytes, bool]


def manifest_of(root: str, revision: str) -> Manifest:
    base, tree = resolve(root, revision)
    manifest = Manifest(base)
    repositories = list(_repositories(root, b"", tree))
    recorded: dict[bytes, Entry] = {}
    known_folders: dict[bytes, Entry] = {}
    for store, prefix, files, folders, submodules in repositories:
        if prefix:
            recorded |= {prefix + path: entry for path, entry in files.items()}
        known_folders |= {prefix + folder: entry for folder, entry in folders.items()}
        for folder, is_read in submodules.items():
            known_folders[prefix + folder] = FOLDER
            manifest.submodules[(prefix + folder).decode("latin-1")] = is_read
        candidates = ((folder, files.get(folder + b".gitignore", ABSENT)) for folder in folders)
        lists = {folder: entry.id for folder, entry in candidates if entry.is_file}
        for folder, text in zip(lists, store.read(list(lists.values())), strict=True):
            manifest.ignores[(prefix + folder).decode("latin-1")] = text.decode("latin-1")
    manifest.arrange(repositories[0].files, recorded, known_folders)
    return manifest


def _repositories(root: str, prefix: bytes, tree: bytes) -> Iterator[_Repository]:
    """`tree`, then the tree of each submodule that is checked out."""
    found = _Repository(Store(root), prefix, {}, {b"": Entry.of(TREE, tree)}, {})
    for _, files, subfolders in found.store.walk(tree, lambda _folder, _entry: True):
        found.files.update(files)
        found.folders.update(subfolders)
    inner: list[_Repository] = []
    for path in [path for path, entry in found.files.items() if entry.is_submodule]:
        place = os.path.join(root, os.fsdecode(path))
        commit = None
        if os.path.exists(os.path.join(place, ".git")):
            commit = Store(place).commit(found.files[path].id.decode())
        found.submodules[path + b"/"] = commit is not None
        if commit:
            inner += _repositories(place, prefix + path + b"/", commit[1])
    yield found
    yield from inner
