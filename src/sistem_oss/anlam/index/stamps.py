"""Telling which notes changed without reading them.

A stamp is a file's times and size. Stamps are kept in batches, each with a checksum, so that a
search compares a few checksums and an update looks only at the batches that differ.
"""

from __future__ import annotations

import binascii
import marshal
import os
import time
from operator import attrgetter

from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.system import parallel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

    from sistem_oss.anlam.index.database import Database

    Stamp = tuple[int, ...]

UNKNOWN: Stamp = ()
"""Equals no later stamp, so the note is read again."""
_STAMP = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")
_BATCH = 500
# A second process pays for itself from about this many notes each.
_NOTES_A_WORKER = 2000
_SECOND = 10**9
# Format 2 of marshal writes equal values as equal bytes.
_COMPARABLE = 2


def take(vault: Vault) -> tuple[Any, ...]:
    """List the vault and stamp its notes. Returns the arguments of `Stamps`, as plain values."""
    taken_at = time.time_ns()
    listing = vault.listing()
    batches = [
        (folder, at, names[at : at + _BATCH])
        for folder, names in listing.names.items()
        for at in range(0, len(names), _BATCH)
    ]
    workers = len(parallel.shares_of(sum(map(len, listing.names.values())), _NOTES_A_WORKER))
    shares = parallel.fork_map(
        lambda first: [_stamp_batch(vault.root, *batch) for batch in batches[first::workers]],
        range(workers),
    )
    stamped = dict(batch for share in shares for batch in share)
    return taken_at, stamped, listing.policy, listing.problems, listing.passed_over


class Stamps:
    """The stamps of a vault's notes at one moment."""

    def __init__(
        self,
        taken_at: int,
        batches: dict[str, bytes],
        policy: bytes,
        problems: list[str],
        passed_over: list[tuple[str, str]],
    ) -> None:
        self._taken_at = taken_at
        self._batches = batches
        self._checksums = {name: binascii.crc32(batch) for name, batch in batches.items()}
        self.policy = policy
        self.problems = problems
        self.passed_over = passed_over

    def match(self, summary: bytes | None) -> bool:
        """Whether no note and no setting has changed since `save` stored this summary."""
        return bool(summary and marshal.loads(summary) == (self.policy, self._checksums))

    def changes(self, database: Database, also: Collection[str]) -> Changes:
        """What differs from the saved stamps. The paths `also` count as changed."""
        policy, saved = marshal.loads(summary) if (summary := load(database)) else (b"", {})
        names = {name for name, _ in saved.items() ^ self._checksums.items()}
        if also:
            names |= self._batches.keys()
        before = _by_path(database.load(name) for name in names & saved.keys())
        now = _by_path(self._batches.get(name) for name in names)
        changed = {p: s for p, s in now.items() if not s or s != before.get(p) or p in also}
        return Changes(changed, before.keys() - now.keys(), policy != self.policy, names)

    def save(self, database: Database, changes: Changes, unsure: Collection[str]) -> None:
        """Store the stamps. Those of `unsure` paths, and very new ones, are stored as `UNKNOWN`."""
        checksums = dict(self._checksums)
        for name in changes.batches - checksums.keys():
            database.delete(name)
        for name in changes.batches & checksums.keys():
            folder, files, stamps = marshal.loads(self._batches[name])
            trusted = [
                UNKNOWN if self._is_racy(stamp) or folder + file in unsure else stamp
                for file, stamp in zip(files, stamps, strict=True)
            ]
            batch = marshal.dumps((folder, files, trusted), _COMPARABLE)
            database.save(name, batch)
            checksums[name] = binascii.crc32(batch) if all(trusted) else -1
        database.save("stamps", marshal.dumps((self.policy, checksums)))

    def _is_racy(self, stamp: Stamp) -> bool:
        """Whether the note is so new that it could change again within one tick of its clock."""
        if not stamp:
            return True
        modified, changed, _ = stamp
        # FAT keeps times to two seconds, and exFAT to ten milliseconds.
        tick = _SECOND // 30 if modified % _SECOND or changed % _SECOND else 2 * _SECOND
        earliest, latest = self._taken_at - tick, self._taken_at + 60 * _SECOND
        return earliest <= modified <= latest or earliest <= changed <= latest


class Changes:
    def __init__(
        self, changed: dict[str, Stamp], gone: set[str], has_new_policy: bool, batches: set[str]
    ) -> None:
        self.changed = changed
        """The notes that are new or may have changed."""
        self.gone = gone
        self.has_new_policy = has_new_policy
        self.batches = batches


def load(database: Database) -> bytes | None:
    """The summary for `Stamps.match`."""
    return database.load("stamps")


def _by_path(batches: Iterable[bytes | None]) -> dict[str, Stamp]:
    return {
        folder + name: stamp
        for folder, names, stamps in map(marshal.loads, filter(None, batches))
        for name, stamp in zip(names, stamps, strict=True)
    }


def _stamp_batch(root: str, folder: str, number: int, names: list[str]) -> tuple[str, bytes]:
    place = os.path.join(root, folder)
    try:
        stamps = _stamps_by_descriptor(place, names)
    except (OSError, NotImplementedError):
        # A note vanished after the listing, or this is Windows, where no folder can be opened.
        stamps = [_stamp(place + name) for name in names]
    return f"stamps {folder!a} {number}", marshal.dumps((folder, names, stamps), _COMPARABLE)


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
