"""The base as the gate knows it, and its file in the job directory."""

from __future__ import annotations

import json
import mmap
import os
import zlib
from collections.abc import Iterable

from sistem_oss.akis.manifest.path_table import Table
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git.entry import TREE, Entry

# Entries that no git object stands behind.
ABSENT = Entry.of(b"000000", b"absent")
FOLDER = Entry.of(TREE, b"folder")
SPECIAL = Entry.of(b"010000", b"special")

_VERSION = 1
_HEADER_LIMIT = 4096


class Manifest:
    """A folder's path ends in a slash, and the root's is empty."""

    def __init__(self, base: str) -> None:
        self.base = base
        #: The base commit's files and submodules.
        self.tracked = Table(b"")
        #: What else is expected on disk: submodules' files, and whatever `ac` found there that is
        #: untracked, left out by a sparse checkout, or converted by the checkout, as to CRLF.
        self.recorded = Table(b"")
        #: Every known folder, with its tree if the commit has one.
        self.folders = Table(b"")
        #: The text of each `.gitignore` by its folder, and the user's own rules, as Latin-1.
        self.ignores: dict[str, str] = {}
        self.personal_ignores = ""
        #: Each submodule's folder, as Latin-1, and whether its files are recorded.
        self.submodules: dict[str, bool] = {}
        #: Whether git writes CRLF for the base's LF here. None if no `ac` has looked.
        self.crlf: bool | None = None
        #: Each folder followed by its files, joined by NUL, and a stamp for each if they are known.
        self.layout: bytes | memoryview = b""
        self.stamps: bytes | memoryview = b""
        self._checksum: tuple[str, memoryview, int] | None = None

    def expected(self, path: bytes) -> Entry | None:
        return self.recorded.get(path) or self.tracked.get(path)

    def left_out(self) -> set[bytes]:
        """The base's files that a sparse checkout did not write."""
        return {path for path, entry in self.recorded.parsed().items() if entry == ABSENT}

    def arrange(
        self, tracked: dict[bytes, Entry], recorded: dict[bytes, Entry], folders: dict[bytes, Entry]
    ) -> None:
        """Set the tables and the layout, and forget the stamps."""
        by_folder: dict[bytes, list[bytes]] = {b"": []} | {folder: [] for folder in folders}
        for path, entry in (tracked | recorded if recorded else tracked).items():
            if not entry.is_submodule:
                by_folder.setdefault(path[: path.rfind(b"/") + 1], []).append(path)
        self.tracked, self.recorded = Table.of(tracked), Table.of(recorded)
        self.folders = Table.of(dict.fromkeys(by_folder, FOLDER) | folders)
        self.layout = b"\0".join([b"\0".join([f, *by_folder[f]]) for f in sorted(by_folder)])
        self.stamps = b""

    def save(self, path: str) -> None:
        """A line of JSON that gives the sizes and checksums, then six sections."""
        facts = {
            "ignores": self.ignores,
            "personal_ignores": self.personal_ignores,
            "submodules": self.submodules,
            "crlf": self.crlf,
        }
        tables = (self.tracked, self.recorded, self.folders, self.layout, self.stamps)
        sections = [json.dumps(facts).encode(), *map(bytes, tables)]
        header = {
            "surum": _VERSION,
            "taban": self.base,
            "boylar": [len(section) for section in sections],
            "crc32": [_crc(sections[:1]), _crc(sections[1:])],
        }
        files.write_atomic(path, b"".join([json.dumps(header).encode(), b"\n", *sections]))

    @classmethod
    def load(cls, path: str, base: str | None = None) -> Manifest:
        """Map the file. Its tables are only read where they are searched, until `verify`."""
        try:
            with open(path, "rb") as file:
                line = file.readline(_HEADER_LIMIT)
                data: bytes | mmap.mmap
                if os.name == "nt":
                    # Windows would not let `taban` replace a file that is mapped.
                    data = line + file.read()
                else:
                    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            header = json.loads(line)
            if header["surum"] != _VERSION:
                raise AvluError(f"{path} has format {header['surum']}; upgrade avlu to read it")
            ends = [len(line)]
            for size in header["boylar"]:
                ends.append(ends[-1] + size)
            view = memoryview(data)
            facts = view[ends[0] : ends[1]]
            whole = ends[6] == len(data) and header["crc32"][0] == _crc([facts])
            if not whole or base not in (None, header["taban"]):
                raise ValueError
            manifest = cls(header["taban"])
            manifest._checksum = (path, view[ends[1] :], header["crc32"][1])
            known = json.loads(bytes(facts))
            manifest.ignores, manifest.personal_ignores = (
                known["ignores"],
                known["personal_ignores"],
            )
            manifest.submodules, manifest.crlf = known["submodules"], known["crlf"]
        except (ValueError, LookupError, TypeError):
            raise _corrupt(path) from None
        tables = (Table(data, ends[n], ends[n + 1]) for n in (1, 2, 3))
        manifest.tracked, manifest.recorded, manifest.folders = tables
        manifest.layout, manifest.stamps = view[ends[4] : ends[5]], view[ends[5] :]
        return manifest

    def verify(self) -> None:
        if self._checksum:
            path, sections, stored = self._checksum
            if _crc([sections]) != stored:
                raise _corrupt(path)
            self._checksum = None


def _crc(sections: Iterable[bytes | memoryview]) -> int:
    value = 0
    for section in sections:
        value = zlib.crc32(section, value)
    return value


def _corrupt(path: str) -> AvluError:
    return AvluError(f"{path} is corrupt; restore it, or delete it and run `sistem-kapi taban`")
