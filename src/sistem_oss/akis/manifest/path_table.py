"""A map from path to entry that can be searched and compared without being parsed.

Its bytes are the records of `git ls-files --stage -z`, so the index compares with it directly.
"""

from __future__ import annotations

from collections.abc import Iterator
from mmap import mmap

from sistem_oss.ortak.git.entry import Entry

_BLOCK = 2048
# A search costs about as much as parsing this many bytes of records.
_SEARCH_COST = 1500


class Table:
    def __init__(self, data: bytes | mmap, start: int = 0, end: int | None = None) -> None:
        self._data = data
        self._start = start
        self._end = len(data) if end is None else end
        self._searches = 0
        self._parsed: dict[bytes, Entry] | None = None

    @classmethod
    def of(cls, entries: dict[bytes, Entry]) -> Table:
        table = cls(b"".join([b"%s 0\t%s\0" % (entries[path], path) for path in sorted(entries)]))
        table._parsed = entries
        return table

    def __bytes__(self) -> bytes:
        return self._data[self._start : self._end]

    def parsed(self) -> dict[bytes, Entry]:
        if self._parsed is None:
            records = (record.partition(b" 0\t") for record in bytes(self).split(b"\0")[:-1])
            self._parsed = {path: Entry(entry) for entry, _, path in records}
        return self._parsed

    def get(self, path: bytes) -> Entry | None:
        if self._parsed is not None:
            return self._parsed.get(path)
        self._searches += 1
        if self._searches * _SEARCH_COST > self._end - self._start:
            return self.parsed().get(path)
        found, entry, _ = self._record(self._first_from(path))
        return entry if found == path else None

    def between(self, first: bytes, last: bytes) -> dict[bytes, Entry]:
        """The entries from `first` to `last`, and perhaps more."""
        if self._parsed is not None:
            return self._parsed
        return Table(self._data, self._first_from(first), self._first_from(last + b"\0")).parsed()

    def below(self, prefix: bytes) -> Iterator[bytes]:
        """The paths that start with `prefix`, in order."""
        position = self._first_from(prefix)
        while position < self._end:
            path, _, position = self._record(position)
            if not path.startswith(prefix):
                return
            yield path

    def children(self, folder: bytes) -> Iterator[bytes]:
        """The files directly in `folder`, and its subfolders with their closing slash."""
        position = self._first_from(folder)
        while position < self._end:
            path, _, position = self._record(position)
            if not path.startswith(folder):
                return
            if slash := path.find(b"/", len(folder)) + 1:
                path = path[:slash]
                # "0" is the byte after "/", so this is the first path past the subfolder.
                position = self._first_from(path[:-1] + b"0")
            yield path

    def differences(self, other: Table) -> Iterator[tuple[bytes, Entry | None]]:
        """Each path whose record differs, with the entry that `other` has for it."""
        here, there = self._start, other._start
        while here < self._end or there < other._end:
            # Most blocks are equal, and comparing them whole is far quicker than parsing them.
            block = self._data[here : min(here + _BLOCK, self._end)]
            size = block.rfind(b"\0") + 1
            if size and block == other._data[there : there + len(block)]:
                here, there = here + size, there + size
                continue
            block_end = here + _BLOCK
            while here < block_end and (here < self._end or there < other._end):
                path, entry, next_here = self._record(here)
                other_path, other_entry, next_there = other._record(there)
                if there == other._end or (here < self._end and path < other_path):
                    here = next_here
                    yield path, None
                    continue
                there = next_there
                if path == other_path:
                    here = next_here
                if (path, entry) != (other_path, other_entry):
                    yield other_path, other_entry

    def _first_from(self, path: bytes) -> int:
        low, high = self._start, self._end
        while low < high:
            middle = max(self._data.rfind(b"\0", low, (low + high) // 2) + 1, low)
            found, _, following = self._record(middle)
            low, high = (following, high) if found < path else (low, middle)
        return low

    def _record(self, position: int) -> tuple[bytes, Entry | None, int]:
        """The path and entry at `position`, and where the next record starts."""
        end = self._data.find(b"\0", position, self._end)
        if end < 0:
            return b"", None, self._end
        head, _, path = self._data[position:end].partition(b"\t")
        entry, _, _stage = head.rpartition(b" ")
        return path, Entry(entry), end + 1
