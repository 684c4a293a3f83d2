"""The index file: everything that can be worked out again from the notes."""

from __future__ import annotations

import binascii
import marshal
import os
import sqlite3
import sys

from sistem_oss import __version__
from sistem_oss.anlam.layout import Layout
from sistem_oss.anlam.stamps import Stamps
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    Found = TypeVar("Found")

FILE = "sozcuk.sqlite"
# The index holds verdicts on privacy, so each release judges the notes again by its own rules.
VERSION = binascii.crc32(f"1 {__version__} {sys.byteorder}".encode()) >> 1

_SCHEMA = (
    "CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB)",
    "CREATE TABLE postings (stem TEXT, words BLOB)",
    "CREATE INDEX by_stem ON postings (stem)",
    f"PRAGMA user_version = {VERSION}",
)
_LOCK_WAIT_SECONDS = 600
_DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class _UnusableError(Exception):
    """The file is damaged, or is of another version."""


class Index:
    def __init__(self, vault: Vault, *, in_memory: bool = False) -> None:
        self.vault = vault
        self.layout = Layout()
        self.problems: list[str] = []
        """Lines for stderr, as of the last `fresh`."""
        self._file = None if in_memory else os.path.join(vault.cache, FILE)
        self.unsaved = ""
        """Why the index lives only in memory, though it should be saved."""
        self._database: sqlite3.Connection | None = None
        self._distrusted: set[str] = set()

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def fresh(self, work: Callable[[], Found]) -> Found:
        """Bring the index up to date, and do `work` while no other process can change it."""
        stamps = Stamps(self.vault)
        try:
            try:
                return self._attempt(work, stamps)
            except _UnusableError:
                self.close()
                if self._file:
                    os.unlink(self._file)
                return self._attempt(work, stamps)
        except (sqlite3.OperationalError, OSError, _UnusableError) as error:
            if not self._file:
                raise
            cause = cli.describe(error) if isinstance(error, OSError) else error
            self.unsaved = f"cannot save {self._file} ({cause}), so every run indexes anew"
            self.close()
            self._file = None
            return self._attempt(work, stamps)

    def text(self, note: int) -> str | None:
        """The note as it is on disk, if that is still the text that was judged and indexed."""
        path = self.layout.paths[note]
        try:
            text = self.vault.read(path)
            if checksum(text) == self.layout.checksums[note]:
                return text
        except (OSError, AvluError):
            pass
        # A stamp can miss an edit: on Windows a tool may restore all that it is made of.
        self._distrusted.add(path)
        return None

    def load(self, name: str) -> bytes | None:
        row = self._sql("SELECT value FROM state WHERE name = ?", name).fetchone()
        return _unsealed(row[0]) if row else None

    def save(self, name: str, value: bytes) -> None:
        self._sql("REPLACE INTO state VALUES (?, ?)", name, _sealed(value))

    def upgrade(self) -> bool:
        """Turn the read that `fresh` began into a write. False if that is not possible now."""
        try:
            self._sql("DELETE FROM state WHERE 0")
        except sqlite3.OperationalError:
            return False
        return True

    def occurrences(self, first_stem: str, last_stem: str) -> dict[str, bytes]:
        """The occurrences, in order, of each word whose stem lies in the range."""
        found: dict[str, bytes] = {}
        query = "SELECT words FROM postings WHERE stem BETWEEN ? AND ? ORDER BY stem, rowid"
        for (row,) in self._sql(query, first_stem, last_stem):
            words = marshal.loads(_unsealed(row))
            found |= words | {word: found[word] + words[word] for word in words.keys() & found}
        return found

    def add_postings(self, rows: Iterable[tuple[str, bytes]]) -> None:
        sealed = ((stem, _sealed(words)) for stem, words in rows)
        self._connect().executemany("INSERT INTO postings VALUES (?, ?)", sealed)

    def clear_postings(self) -> None:
        self._sql("DELETE FROM postings")

    def _attempt(self, work: Callable[[], Found], stamps: Stamps) -> Found:
        database = self._connect()
        try:
            self._sql("BEGIN")
            if self._distrusted or self._version() != VERSION or not self._matches(stamps):
                database.rollback()
                self._update(stamps)
            elif self.load("version") != self.layout.version:
                self.layout = Layout(self.load("layout"))
            self.problems = [*filter(None, [self.unsaved]), *stamps.problems, *self.layout.problems]
            found = work()
            database.commit()
        except sqlite3.DatabaseError as error:
            # Other codes tell of the disk or of permissions, where a new file would fare no better.
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in _DAMAGE:
                raise _UnusableError(error) from None
            raise
        finally:
            database.rollback()
        return found

    def _matches(self, stamps: Stamps) -> bool:
        return self.load("stamps") == stamps.summary()

    def _update(self, stamps: Stamps) -> None:
        from sistem_oss.anlam import refresh

        self._sql("BEGIN IMMEDIATE")
        if self._version() != VERSION:
            if self._sql("SELECT 1 FROM sqlite_master").fetchone():
                raise _UnusableError("it is of another version")
            for statement in _SCHEMA:
                self._sql(statement)
        self.layout = refresh.run(self, stamps, self._distrusted)
        self._distrusted.clear()

    def _version(self) -> int:
        return int(self._sql("PRAGMA user_version").fetchone()[0])

    def _sql(self, statement: str, *values: Any) -> sqlite3.Cursor:
        return self._connect().execute(statement, values)

    def _connect(self) -> sqlite3.Connection:
        if not self._database:
            try:
                if self._file:
                    files.make_ignored_folder(self.vault.cache)
            except AvluError as error:
                raise sqlite3.OperationalError(error) from None
            self._database = sqlite3.connect(
                self._file or ":memory:", timeout=_LOCK_WAIT_SECONDS, isolation_level=None
            )
        return self._database


def checksum(text: str) -> int:
    return binascii.crc32(text.encode())


def _sealed(value: bytes) -> bytes:
    return value + binascii.crc32(value).to_bytes(4)


def _unsealed(stored: bytes) -> bytes:
    """SQLite does not notice damage inside a value, and a flipped bit could unhide a note."""
    value = stored[:-4] if isinstance(stored, bytes) else None
    if value is None or binascii.crc32(value).to_bytes(4) != stored[-4:]:
        raise _UnusableError("it is damaged")
    return value
