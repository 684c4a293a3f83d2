"""Which stored vector stands for which part of which note."""

from __future__ import annotations

import binascii
import marshal
import os
from array import array
from bisect import bisect_left, bisect_right

from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.vectors.file import VectorFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable
    from typing import Any

    from sistem_oss.anlam.vectors.excerpts import Known


class Placement:
    """Only live notes that may be sent have a place, whatever else the store still holds."""

    def __init__(self, index: Index, store: VectorFile) -> None:
        """Call inside `Index.fresh`."""
        state = (index.table.version, store.identity, store.rows, store.chunk_size)
        saved = index.database.load("placement")
        fields = marshal.loads(saved) if saved else None
        if not fields or fields[0] != state:
            can_save = index.database.try_writing()
            saved = marshal.dumps((state, *_place(index, store, can_save)))
            fields = marshal.loads(saved)
            if can_save:
                index.database.save("placement", saved)
        self._rows, self._notes, self._offsets, lacking = (array("I", f) for f in fields[1:5])
        self.lacking = lacking
        """The notes of which some chunk has no vector."""
        self.placed = len(self._rows)
        self.chunks: int = fields[5]
        self._all_rows: int = fields[6]

    def rows(self, allowed: Container[int] | None) -> int:
        """The rows of the `allowed` notes, or of all, as the bits of an integer."""
        if allowed is None:
            return self._all_rows
        return _bits(
            [row for row, note in zip(self._rows, self._notes, strict=True) if note in allowed]
        )

    def used_keys(self, store: VectorFile) -> set[bytes]:
        """The keys of the rows that some note uses."""
        used = set(self._rows)
        return {key for row, key in enumerate(store.keys()) if row in used}

    def places(self, row: int) -> Iterable[tuple[int, int]]:
        """The notes that hold this row's text, and where."""
        span = slice(bisect_left(self._rows, row), bisect_right(self._rows, row))
        return zip(self._notes[span], self._offsets[span], strict=True)


def _place(index: Index, store: VectorFile, can_save: bool) -> tuple[Any, ...]:
    from sistem_oss.anlam.vectors import excerpts

    table = index.table
    saved = index.database.load("chunks")
    size, cut = marshal.loads(saved) if saved else (0, None)
    before: dict[tuple[int, int], Known] = cut if cut and size == store.chunk_size else {}
    known: dict[tuple[int, int], Known] = {}
    row_of = store.rows_by_key()
    places, lacking, chunks = [], [], 0
    for note in filter(table.sendable.__getitem__, range(len(table.paths))):
        # Not the path itself, which must leave the cache when its note turns private.
        path = table.paths[note]
        name = binascii.crc32(os.fsencode(path)), table.checksums[note]
        if name in before:
            known[name] = before[name]
        elif (text := index.text(note)) is not None:
            known[name] = [(e.key, e.offset) for e in excerpts.of(path, text, store.chunk_size)]
        found = [(row_of[key], note, at) for key, at in known.get(name, ()) if key in row_of]
        places += found
        chunks += len(known.get(name, ()))
        if name not in known or len(found) < len(known[name]):
            lacking.append(note)
    if can_save and known != before:
        index.database.save("chunks", marshal.dumps((store.chunk_size, known)))
    places.sort()
    rows, notes, offsets = (array("I", [place[at] for place in places]) for at in range(3))
    return rows, notes, offsets, array("I", lacking), chunks, _bits(rows.tolist())


def _bits(ascending: list[int]) -> int:
    digits = bytearray(b"0" * (ascending[-1] + 1 if ascending else 1))
    for position in ascending:
        digits[~position] = ord("1")
    return int(digits, 2)
