"""Answers the rules' questions about the base, from a manifest."""

from __future__ import annotations

import functools

from sistem_oss.akis.tree.manifest import ABSENT, Manifest
from sistem_oss.akis.tree.names import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sistem_oss.akis.tree.disk import Disk


class ManifestBase:
    def __init__(self, root: str, manifest: Manifest) -> None:
        self._root = root
        self._manifest = manifest
        self._texts: dict[str, str] = {}
        self._children: dict[str, list[str]] = {}

    def has(self, path: str) -> bool:
        return self._manifest.expected(encode(path)) is not None

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self._content(encode(path)).decode("utf-8-sig", "replace")
        return self._texts[path]

    def children(self, folder: str) -> Iterable[str]:
        if folder not in self._children:
            tables = (self._manifest.tracked, self._manifest.recorded)
            self._children[folder] = [decode(p) for t in tables for p in t.children(encode(folder))]
        return self._children[folder]

    def below(self, folder: str) -> Iterable[str]:
        return map(decode, self._manifest.tracked.below(encode(folder)))

    def _content(self, path: bytes) -> bytes:
        """From disk while it is unchanged there, which spares starting git."""
        expected = self._manifest.expected(path) or ABSENT
        committed = self._manifest.tracked.get(path) or ABSENT
        if not (expected.startswith(b"10") or committed.startswith(b"10")):
            return b""
        content = self._disk.content(path)
        if content is not None and self._disk.blob_id(content) == expected[7:]:
            return content
        if not committed.startswith(b"10"):
            return b""
        from sistem_oss.ortak.git.store import Store

        return Store(self._root).read([committed[7:]])[0]

    @functools.cached_property
    def _disk(self) -> Disk:
        from sistem_oss.akis.tree.disk import Disk

        return Disk(self._root, self._manifest.base)
