"""Finding the damaged rows of a vector file.

A row that is seen for the first time is sound if its vector has length 1. From then on its checksum
is kept in a side file, and it is sound for as long as it does not change.
"""

from __future__ import annotations

import binascii
import contextlib
import marshal
import math
import os
import struct
from array import array

from sistem_oss.anlam.providers.base import Provider
from sistem_oss.anlam.vectors.file import DISCARDED, KEY_SIZE, VectorFile
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

_TOLERANCE = 1e-4


def checked(cache: str, provider: Provider, *, thorough: bool = False) -> VectorFile:
    """The provider's vector file, with its damaged rows set aside.

    A file whose size and times are those of the last audit is trusted, unless `thorough`.
    """
    store = VectorFile(cache, provider)
    if not store.rows:
        return store
    path = store.path.removesuffix(".bin") + ".crc"
    saved = stamp, checksums, damaged, discarded = _load(path, store.identity)
    if thorough or stamp != store.stamp:
        found = checksums, damaged, discarded = _audit(store, checksums, {*damaged}, {*discarded})
        if (store.stamp, *found) != saved:
            content = store.identity + marshal.dumps((store.stamp, *found))
            # It can be made again, so a read-only vault goes on without saving it.
            with contextlib.suppress(AvluError):
                files.write_atomic(path, content + binascii.crc32(content).to_bytes(4))
    store.set_aside(damaged, discarded)
    return store


def complaint(store: VectorFile) -> str:
    """The line for stderr, if there is damage."""
    if not store.damaged and not store.lost_its_header:
        return ""
    return f"{store.path} is damaged: {len(store.damaged):,} of {store.rows:,} vectors are lost"


def _load(path: str, identity: bytes) -> tuple[tuple[int, ...], bytes, list[int], list[int]]:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        content = file.read(os.fstat(file.fileno()).st_size)
        if (
            content.startswith(identity)
            and binascii.crc32(content[:-4]).to_bytes(4) == content[-4:]
        ):
            stamp, checksums, damaged, discarded = marshal.loads(content[len(identity) : -4])
            return stamp, checksums, damaged, discarded
    return (), b"", [], []


def _audit(
    store: VectorFile, saved: bytes, was_damaged: set[int], was_discarded: set[int]
) -> tuple[bytes, list[int], list[int]]:
    """Each row's checksum, the damaged rows, and those that `dizin` has already replaced."""
    before, checksums = array("I", saved), array("I")
    damaged, discarded = [], []
    values = struct.Struct(f"<{store.dimensions}f")
    for row, content in enumerate(store.raw_rows()):
        checksums.append(binascii.crc32(content))
        key = content[-KEY_SIZE:]
        is_known = row < len(before) and row not in was_discarded
        if key == DISCARDED:
            discarded.append(row)
            continue
        if is_known and checksums[row] == before[row]:
            is_sound = row not in was_damaged
        elif is_known and row not in was_damaged:
            is_sound = False
        else:
            # It is new, or a backup has been put back.
            is_sound = any(key) and abs(math.hypot(*values.unpack_from(content)) - 1) < _TOLERANCE
        if not is_sound:
            damaged.append(row)
    return checksums.tobytes(), damaged, discarded
