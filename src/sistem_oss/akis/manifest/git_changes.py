"""Compares the index and HEAD with a manifest. What is restored on disk may live on there."""

from __future__ import annotations

from collections.abc import Iterator

from sistem_oss.akis.manifest.gitignore import is_report
from sistem_oss.akis.manifest.manifest import ABSENT, Manifest
from sistem_oss.akis.manifest.path_table import Table
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git.entry import Entry
from sistem_oss.ortak.git.store import Store


def changes(store: Store, manifest: Manifest) -> dict[bytes, set[Entry]]:
    """Each path that the index or HEAD has otherwise than the base, with its entries there."""
    found: dict[bytes, set[Entry]] = {}
    in_index = manifest.tracked.differences(Table(store.index()))
    for path, entry in (*in_index, *in_head(store, manifest)):
        if (entry or ABSENT) != (manifest.tracked.get(path) or ABSENT) and not is_report(path):
            found.setdefault(path, set()).add(entry or ABSENT)
    return found


def in_head(store: Store, manifest: Manifest) -> Iterator[tuple[bytes, Entry | None]]:
    """Reads only the trees whose id differs, and none of the base's, which may be overwritten."""
    head = store.commit("HEAD")
    if head is None:
        raise AvluError("the worktree's HEAD names no commit; check one out")
    trees = store.walk(head[1], lambda folder, entry: manifest.folders.get(folder) != entry)
    for folder, files, subfolders in trees:
        yield from files.items()
        for path in manifest.tracked.children(folder):
            if path.endswith(b"/") and path not in subfolders:
                yield from ((lost, None) for lost in manifest.tracked.below(path))
            elif not path.endswith(b"/") and path not in files:
                yield path, None
