"""The vectors that were bought. Rows are only ever added, so a crash can tear only the last one.

Each model has a file of its own: a header, then rows of little-endian float32 values, each
followed by the key of the text that it stands for.
"""

from __future__ import annotations

import binascii
import os
import struct

from sistem_oss.anlam.providers.base import Provider
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import BinaryIO

VERSION = 1
KEY_SIZE = 16
CHUNK_SIZE = 1200
DISCARDED = b"\xff" * KEY_SIZE
"""The key of a damaged row, once `dizin` has dealt with it."""
_CHUNK_SIZES = range(100, 20001)
_MAGIC = b"avluvec\n"
_HEADER = struct.Struct("<8sII16s")


class VectorFile:
    def __init__(self, cache: str, provider: Provider) -> None:
        self._model = provider.model
        self._description = os.path.join(cache, provider.header_file)
        readable = "".join(c if c.isascii() and c.isalnum() else "-" for c in self._model[-40:])
        tag = f"{readable}-{binascii.crc32(self._model.encode(errors='replace')):08x}"
        self.path = f"{self._description.removesuffix('.json')}.{tag}.bin"
        self.dimensions = self.rows = 0
        self.identity = b""
        """Differs whenever a row's number comes to mean another vector."""
        self.stamp: tuple[int, ...] = ()
        self.lost_its_header = False
        self.damaged: list[int] = []
        self.unusable: frozenset[int] = frozenset()
        self._described = self._read_description()
        self.chunk_size = self._chunk_size()
        if os.path.exists(self.path) and os.path.getsize(self.path):
            self._read_header()

    def open(self) -> BinaryIO:
        return open(self.path, "rb", buffering=0)

    def vector(self, file: BinaryIO, row: int) -> tuple[float, ...]:
        file.seek(_HEADER.size + row * self._row_size)
        return struct.unpack(f"<{self.dimensions}f", file.read(self._row_size - KEY_SIZE))

    def keys(self, first_row: int = 0) -> Iterator[bytes]:
        if self.rows:
            with self.open() as file:
                for row in range(first_row, self.rows):
                    file.seek(self._key_offset(row))
                    yield file.read(KEY_SIZE)

    def rows_by_key(self) -> dict[bytes, int]:
        return {key: row for row, key in enumerate(self.keys()) if row not in self.unusable}

    def raw_rows(self) -> Iterator[bytes]:
        with open(self.path, "rb") as file:
            file.seek(_HEADER.size)
            for _ in range(self.rows):
                yield file.read(self._row_size)

    def set_aside(self, damaged: list[int], discarded: list[int]) -> None:
        """Take what an audit found."""
        self.damaged, self.unusable = damaged, frozenset(damaged + discarded)
        if self.unusable:
            mark = binascii.crc32(repr(sorted(self.unusable)).encode())
            self.identity = (int.from_bytes(self.identity) ^ mark).to_bytes(len(self.identity))

    def repair(self) -> None:
        """Discard the damaged rows. Only for the holder of the provider's lock."""
        writes = {self._key_offset(row): DISCARDED for row in self.damaged}
        if self.lost_its_header:
            writes[0] = _HEADER.pack(_MAGIC, VERSION, self.dimensions, os.urandom(16))
        self._write(writes)

    def check(self, vector: Sequence[float]) -> None:
        if self.rows and len(vector) != self.dimensions:
            raise AvluError(
                f"{self._model} now gives {len(vector)} dimensions, but its saved vectors have "
                f"{self.dimensions}; if the model has changed, move {self.path} away and run dizin"
            )

    def append(self, keys: Sequence[bytes], vectors: Sequence[Sequence[float]]) -> None:
        """Only for the holder of the provider's lock."""
        self.check(vectors[0])
        if not self.rows:
            self.dimensions, self.identity = len(vectors[0]), os.urandom(16)
            header = _HEADER.pack(_MAGIC, VERSION, self.dimensions, self.identity)
            files.write_atomic(self.path, header)
        self.describe()
        rows = (struct.pack(f"<{len(v)}f", *v) + key for key, v in zip(keys, vectors, strict=True))
        # This writes over a torn last row.
        self._write({_HEADER.size + self.rows * self._row_size: b"".join(rows)})
        self.rows += len(keys)

    def describe(self) -> None:
        """Record the model in use, and its chunk size for the searches to come."""
        sizes = self._described.get("parca")
        description = {
            "surum": VERSION,
            "model": self._model,
            "boyut": self.dimensions,
            "dosya": os.path.basename(self.path),
            "parca": {**(sizes if isinstance(sizes, dict) else {}), self._model: self.chunk_size},
        }
        if self.dimensions and description != self._described:
            files.write_json(self._description, description)
            self._described = description

    @property
    def _row_size(self) -> int:
        return self.dimensions * 4 + KEY_SIZE

    def _key_offset(self, row: int) -> int:
        return _HEADER.size + (row + 1) * self._row_size - KEY_SIZE

    def _write(self, by_offset: dict[int, bytes]) -> None:
        try:
            with open(self.path, "r+b") as file:
                for offset, content in by_offset.items():
                    file.seek(offset)
                    file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise AvluError(f"cannot write {self.path}: {error.strerror}") from None

    def _read_description(self) -> dict[str, object]:
        if not os.path.exists(self._description):
            return {}
        described = files.read_json(self._description, files.MB)
        if not isinstance(described, dict) or described.get("surum") != VERSION:
            raise _unknown(self._description)
        return described

    def _chunk_size(self) -> int:
        sizes = self._described.get("parca")
        remembered = sizes.get(self._model) if isinstance(sizes, dict) else None
        size = os.environ.get("BEYIN_ANLAM_PARCA", "").strip() or str(remembered or CHUNK_SIZE)
        if not size.isdecimal() or len(size) > 9 or int(size) not in _CHUNK_SIZES:
            raise AvluError("BEYIN_ANLAM_PARCA must be a number of characters from 100 to 20000")
        return int(size)

    def _read_header(self) -> None:
        with self.open() as file:
            header = file.read(_HEADER.size).ljust(_HEADER.size, b"\0")
            status = os.fstat(file.fileno())
        size = status.st_size
        self.stamp = size, status.st_mtime_ns, status.st_ctime_ns
        magic, version, self.dimensions, self.identity = _HEADER.unpack(header)
        # Every format begins with the magic, so without it the start of the file is damaged.
        dimensions = self._described.get("boyut")
        is_described = self._described.get("dosya") == os.path.basename(self.path)
        if magic != _MAGIC and is_described and isinstance(dimensions, int) and size > _HEADER.size:
            self.dimensions, self.lost_its_header = max(dimensions, 1), True
        elif (magic, version) != (_MAGIC, VERSION) or not self.dimensions:
            raise _unknown(self.path)
        self.rows = max(size - _HEADER.size, 0) // self._row_size


def any_in(cache: str) -> bool:
    """Whether vectors of any model were bought for this vault."""
    return os.path.isdir(cache) and any(name.endswith(".bin") for name in os.listdir(cache))


def _unknown(path: str) -> AvluError:
    return AvluError(f"{path} has an unknown format (surum); update avlu, or move the file away")
