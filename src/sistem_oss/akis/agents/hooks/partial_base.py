"""The base of a lane with no manifest: from git for the files in question, else from the disk.

Reading the whole commit before every edit would be too slow, and the stop hook does read it.
"""

import os
from collections.abc import Iterable, Iterator

from sistem_oss.akis.manifest.disk import Disk
from sistem_oss.akis.manifest.manifest import Manifest
from sistem_oss.akis.manifest.path_table import Table
from sistem_oss.akis.model.paths import decode, encode, folders_above
from sistem_oss.ortak.git.entry import FILE, Entry
from sistem_oss.ortak.git.store import Store


class Sketch:
    def __init__(self, root: str, base: str, paths: list[str]) -> None:
        self._disk = Disk(root, base)
        lists = {folder + ".gitignore" for path in paths for folder in folders_above(path)}
        names = [name for name in {*paths, *lists} if "\n" not in name]
        contents = Store(root).files_at(base, list(map(encode, names)))
        self._committed = dict(zip(names, contents, strict=True))
        self.manifest = Manifest(base)
        self.manifest.tracked = Table.of(
            {encode(p): Entry.of(FILE, b"unknown") for p in paths if self.has(p)}
        )
        for name in lists:
            folder = encode(name.removesuffix(".gitignore")).decode("latin-1")
            self.manifest.ignores[folder] = (self._committed.get(name) or b"").decode("latin-1")

    def has(self, path: str) -> bool:
        if path in self._committed:
            return self._committed[path] is not None
        return os.path.isfile(self._disk.root + encode(path))

    def text(self, path: str) -> str:
        return self.content(path).decode("utf-8-sig", "replace")

    def content(self, path: str) -> bytes:
        known = path in self._committed
        content = self._committed[path] if known else self._disk.content(encode(path))
        return content or b""

    def link_target(self, path: str) -> str:
        place = self._disk.root + encode(path)
        return decode(os.readlink(place)) if os.path.islink(place) else ""

    def children(self, folder: str) -> Iterable[str]:
        _, folders, names = next(os.walk(self._disk.root + encode(folder)), (b"", [], []))
        return [folder + decode(name) for name in (*names, *(name + b"/" for name in folders))]

    def below(self, folder: str) -> Iterator[str]:
        for parent, _, names in os.walk(self._disk.root + encode(folder)):
            prefix = os.path.join(parent, b"").removeprefix(self._disk.root)
            yield from (decode(prefix + name).replace(os.sep, "/") for name in names)
