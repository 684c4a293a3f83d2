"""Telling which notes changed without reading them."""

from __future__ import annotations

import marshal
import os
import time
from operator import attrgetter

from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.system import parallel

TYPE_CHECKING = False
if TYPE_CHECKING:
    Stamp = tuple[int, ...]

UNKNOWN: Stamp = ()
_STAMP = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")
_BATCH = 500
# A second process pays for itself from about this many notes each.
_NOTES_A_WORKER = 2000
_SECOND = 10**9
# Format 2 of marshal writes equal values as equal bytes.
COMPARABLE = 2


def take(vault: Vault) -> tuple[int, list[bytes], list[str], bytes]:
    """List the vault and stamp its notes: the arguments of `Stamps`, fit to cross a pipe."""
    taken_at = time.time_ns()
    listing = vault.listing()
    batches = [
        (folder, names[at : at + _BATCH])
        for folder, names in listing.names.items()
        for at in range(0, len(names), _BATCH)
    ]
    workers = len(parallel.shares_of(sum(map(len, listing.names.values())), _NOTES_A_WORKER))
    shares = parallel.fork_map(
        lambda first: [_stamp_batch(vault.root, *batch) for batch in batches[first::workers]],
        range(workers),
    )
    stamped = sorted(batch for share in shares for batch in share)
    return taken_at, stamped, listing.problems, listing.policy


class Stamps:
    """The stamps of a vault's notes at one moment."""

    def __init__(
        self, taken_at: int, batches: list[bytes], problems: list[str], policy: bytes
    ) -> None:
        self.policy = policy
        self._taken_at = taken_at
        self._batches = batches
        self.problems = problems

    def summary(self) -> bytes:
        """Equal at two moments only if no note was added, removed or changed in between."""
        return b"".join([self.policy, *self._batches])

    def by_path(self) -> dict[str, Stamp]:
        """`UNKNOWN` for a note so new that it could change again within one tick of its clock."""
        return {
            folder + name: UNKNOWN if self._is_racy(stamp) else stamp
            for folder, names, stamps in map(marshal.loads, self._batches)
            for name, stamp in zip(names, stamps, strict=True)
        }

    def _is_racy(self, stamp: Stamp) -> bool:
        if not stamp:
            return True
        modified, changed, _ = stamp
        # FAT keeps times to two seconds, and exFAT to ten milliseconds.
        tick = _SECOND // 30 if modified % _SECOND or changed % _SECOND else 2 * _SECOND
        earliest, latest = self._taken_at - tick, self._taken_at + 60 * _SECOND
        return earliest <= modified <= latest or earliest <= changed <= latest


def _stamp_batch(root: str, folder: str, names: list[str]) -> bytes:
    place = os.path.join(root, folder)
    try:
        stamps = _stamps_by_descriptor(place, names)
    except (OSError, NotImplementedError):
        # A note vanished after the listing, or this is Windows, where no folder can be opened.
        stamps = [_stamp(place + name) for name in names]
    return marshal.dumps((folder, names, stamps), COMPARABLE)


def _stamps_by_descriptor(place: str, names: list[str]) -> list[Stamp]:
    """Spares the kernel a walk down the whole path for each note."""
    descriptor = os.open(place, os.O_RDONLY)
    try:
        return [_STAMP(os.stat(name, dir_fd=descriptor)) for name in names]
    finally:
        os.close(descriptor)


def _stamp(path: str) -> Stamp:
    try:
        return _STAMP(os.stat(path))
    except OSError:
        return UNKNOWN
