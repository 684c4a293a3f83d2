"""Answers the rules' questions about the base, from a manifest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from sistem_oss.akis.manifest.manifest import ABSENT, Manifest
from sistem_oss.akis.model.paths import decode, encode


class ManifestBase:
    def __init__(
        self, root: str, manifest: Manifest, approved: Mapping[str, bytes] | None = None
    ) -> None:
        """An `approved` version of a file counts as the base's."""
        self._approved = approved or {}
        self._expected: list[str] = []
        self._blobs: dict[bytes, bytes] = {}
        self._root = root
        self._manifest = manifest
        self._texts: dict[str, str] = {}
        self._children: dict[str, list[str]] = {}

    def has(self, path: str) -> bool:
        return path in self._approved or self._manifest.expected(encode(path)) is not None

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self.content(path).decode("utf-8-sig", "replace")
        return self._texts[path]

    def link_target(self, path: str) -> str:
        entry = self._manifest.tracked.get(encode(path))
        if entry is None or not entry.is_link:
            return ""
        from sistem_oss.ortak.git.store import Store

        return decode(Store(self._root).read([entry.id])[0])

    def children(self, folder: str) -> Iterable[str]:
        if folder not in self._children:
            tables = (self._manifest.tracked, self._manifest.recorded)
            self._children[folder] = [decode(p) for t in tables for p in t.children(encode(folder))]
        return self._children[folder]

    def below(self, folder: str) -> Iterable[str]:
        return map(decode, self._manifest.tracked.below(encode(folder)))

    def expect(self, paths: Iterable[str]) -> None:
        """If git must be asked for one content, ask for these too. One call is much quicker."""
        self._expected = list(paths)

    def content(self, name: str) -> bytes:
        """From disk while it is unchanged there, which spares starting git."""
        if name in self._approved:
            return self._approved[name]
        path = encode(name)
        expected = self._manifest.expected(path) or ABSENT
        committed = self._manifest.tracked.get(path) or ABSENT
        if not (expected.is_file or committed.is_file):
            return b""
        # Hashing and the process runner would add a fifth to a hook's time, and few need them.
        from sistem_oss.akis.manifest.disk import Disk

        disk = Disk(self._root, self._manifest.base)
        content = disk.content(path)
        if content is not None and disk.blob_id(content) == expected.id:
            return content
        if not committed.is_file:
            return b""
        from sistem_oss.ortak.git.store import Store

        if committed.id not in self._blobs:
            entries = (self._manifest.tracked.get(encode(other)) for other in self._expected)
            ids = list({committed.id, *(entry.id for entry in entries if entry and entry.is_file)})
            self._blobs |= zip(ids, Store(self._root).read(ids), strict=True)
            self._expected = []
        return self._blobs[committed.id]
