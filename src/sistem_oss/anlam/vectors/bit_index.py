"""A rough order of all vectors by their likeness to a query, from one bit a dimension.

The bits are stored by dimension: a plane is one integer that says, for every row at once, whether
the row lies above the mean there. A query reads only the planes in which it stands out, and adds
them up with bitwise operations on whole planes, so no Python code runs for each row.
"""

from __future__ import annotations

import contextlib
import struct
from array import array
from operator import gt, mul, sub

from sistem_oss.anlam.vectors.file import VectorFile
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

_MAGIC = b"avlubit1"
# The store's identity, the rows covered, the key of the last one, and the rows behind the mean.
_HEADER = struct.Struct("<8s16sQ16sQ")
_SAMPLE_ROWS = 256
_BLOCK_ROWS = 4096
_MOST_PLANES = 768
_AS_DIGITS = bytes.maketrans(b"\0\1", b"01")


class BitIndex:
    def __init__(self, store: VectorFile) -> None:
        """Open the store's sketch, first adding the rows that it lacks."""
        import mmap

        self._store = store
        self._path = store.path.removesuffix(".bin") + ".bit"
        self._data: bytes | mmap.mmap = b""
        with contextlib.suppress(OSError, ValueError), open(self._path, "rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._rows, self._sampled = self._coverage()
        if self._rows < store.rows:
            self._data = self._extended()
            self._rows = store.rows
            # It can be made again, so a search in a read-only vault goes on without saving it.
            with contextlib.suppress(AvluError):
                files.write_atomic(self._path, self._data)
        self._mean, self._spread = self._statistics()

    def best_first(self, query: Sequence[float], rows: int) -> Iterator[int]:
        """The rows whose bits are set in `rows`, the most promising first."""
        leads = list(map(mul, map(sub, query, self._mean), self._spread))
        sizes = list(map(abs, leads))
        chosen = sorted(range(len(leads)), key=sizes.__getitem__, reverse=True)[:_MOST_PLANES]
        # A plane counts once, twice or four times, by how far the query stands out in it.
        unit = sizes[chosen[len(chosen) // 40]] / 4
        everyone = (1 << self._rows) - 1
        tally = _Tally()
        for dimension in chosen:
            size = sizes[dimension]
            if size > unit / 2:
                plane = self._plane(dimension)
                agreeing = plane if leads[dimension] > 0 else plane ^ everyone
                tally.add(agreeing, (size > unit * 1.5) + (size > unit * 3))
        return _descending(tally.digits(), rows)

    def _plane(self, dimension: int) -> int:
        size = (self._rows + 7) // 8
        start = _HEADER.size + self._store.dimensions * 8 + dimension * size
        return int.from_bytes(self._data[start : start + size], "little")

    def _statistics(self) -> tuple[list[float], list[float]]:
        count = self._store.dimensions
        values = array("f", self._data[_HEADER.size : _HEADER.size + count * 8]).tolist()
        return values[:count], values[count:]

    def _coverage(self) -> tuple[int, int]:
        """The rows that the saved sketch has right, and the rows that its mean was drawn from."""
        store = self._store
        header = self._data[: _HEADER.size].ljust(_HEADER.size, b"\0")
        magic, identity, rows, last_key, sampled = _HEADER.unpack(header)
        size = _HEADER.size + store.dimensions * (8 + (rows + 7) // 8)
        if (magic, identity, len(self._data)) != (_MAGIC, store.identity, size) or not rows:
            return 0, 0
        # A `dizin` at work may have covered rows that this process has not seen yet.
        is_right = rows > store.rows or next(store.keys(rows - 1)) == last_key
        return (rows, sampled) if is_right else (0, 0)

    def _extended(self) -> bytes:
        store = self._store
        width = store.dimensions
        with store.open() as file:
            if store.rows > 2 * self._sampled:
                usable = [row for row in range(store.rows) if row not in store.unusable] or [0]
                step = max(len(usable) // _SAMPLE_ROWS, 1)
                sample = [array("f", store.vector(file, r)) for r in usable[::step]]
                mean, spread = _mean_and_spread(sample)
                first, sampled, planes = 0, store.rows, [0] * width
            else:
                mean, spread = self._statistics()
                first, sampled, planes = (
                    self._rows,
                    self._sampled,
                    list(map(self._plane, range(width))),
                )
            for start in range(first, store.rows, _BLOCK_ROWS):
                rows = reversed(range(start, min(start + _BLOCK_ROWS, store.rows)))
                above = b"".join(bytes(map(gt, store.vector(file, row), mean)) for row in rows)
                digits = above.translate(_AS_DIGITS)
                for dimension in range(width):
                    planes[dimension] |= int(digits[dimension::width], 2) << start
        last_key = next(store.keys(store.rows - 1))
        header = _HEADER.pack(_MAGIC, store.identity, store.rows, last_key, sampled)
        packed = (plane.to_bytes((store.rows + 7) // 8, "little") for plane in planes)
        return b"".join([header, array("f", [*mean, *spread]).tobytes(), *packed])


def _mean_and_spread(sample: Sequence[Sequence[float]]) -> tuple[list[float], list[float]]:
    import math

    means, spreads = [], []
    for column in zip(*sample, strict=True):
        means.append(mean := sum(column) / len(column))
        spreads.append(math.dist(column, [mean] * len(column)))
    return array("f", means).tolist(), spreads


class _Tally:
    """One counter for each bit position, kept as planes of binary digits (carry-save addition)."""

    def __init__(self) -> None:
        self._waiting: list[list[int]] = [[] for _ in range(16)]

    def add(self, plane: int, digit: int) -> None:
        """Add 2 ** `digit` to the counters whose bits are set in `plane`."""
        while len(waiting := self._waiting[digit]) == 2:
            first, second = waiting
            either = first ^ second
            waiting[:] = [either ^ plane]
            plane, digit = first & second | either & plane, digit + 1
        waiting.append(plane)

    def digits(self) -> list[int]:
        """The planes of the sums, the least significant first."""
        for digit, waiting in enumerate(self._waiting):
            if len(waiting) == 2:
                self.add(0, digit)
        return [waiting[0] for waiting in self._waiting if waiting]


def _descending(digits: list[int], rows: int) -> Iterator[int]:
    pending = [(rows, len(digits))]
    while pending:
        group, left = pending.pop()
        if left and group:
            high = group & digits[left - 1]
            pending += [(group ^ high, left - 1), (high, left - 1)]
        while not left and group:
            row = group.bit_length() - 1
            yield row
            group ^= 1 << row
