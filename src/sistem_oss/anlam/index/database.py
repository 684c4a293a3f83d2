"""The index's SQLite file: named values, and the occurrences of words by stem."""

from __future__ import annotations

import binascii
import marshal
import sqlite3
import sys

from sistem_oss import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# The index holds verdicts on privacy, so each release judges the notes again by its own rules.
VERSION = binascii.crc32(f"5 {__version__} {sys.byteorder}".encode()) >> 1

_SCHEMA = (
    "CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB)",
    "CREATE TABLE postings (stem TEXT, words BLOB)",
    "CREATE INDEX by_stem ON postings (stem)",
    f"PRAGMA user_version = {VERSION}",
)
_LOCK_WAIT_SECONDS = 600
_DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

Error = sqlite3.DatabaseError


def is_damage(error: Exception) -> bool:
    """Whether a new file would help. Other errors tell of the disk or of permissions."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    return isinstance(error, Error) and code & 0xFF in _DAMAGE


class Database:
    """`with database:` is one transaction, in which no other process changes the file."""

    def __init__(self, file: str | None) -> None:
        self._connection = sqlite3.connect(
            file or ":memory:", timeout=_LOCK_WAIT_SECONDS, isolation_level=None
        )

    def __enter__(self) -> Database:
        self._sql("BEGIN")
        return self

    def __exit__(self, *error: Any) -> None:
        self._connection.__exit__(*error)

    def close(self) -> None:
        self._connection.close()

    def is_ready(self) -> bool:
        return bool(self._sql("PRAGMA user_version").fetchone()[0] == VERSION)

    def begin_writing(self) -> None:
        """Start the transaction again as the only writer, waiting for any other."""
        self._connection.rollback()
        self._sql("BEGIN IMMEDIATE")
        if not self.is_ready():
            if self._sql("SELECT 1 FROM sqlite_master").fetchone():
                raise Error("it is of another version")
            for statement in _SCHEMA:
                self._sql(statement)

    def try_writing(self) -> bool:
        """Become the writer within this transaction. False if that is not possible now."""
        try:
            self._sql("DELETE FROM state WHERE 0")
        except sqlite3.OperationalError:
            return False
        return True

    def load(self, name: str) -> bytes | None:
        row = self._sql("SELECT value FROM state WHERE name = ?", name).fetchone()
        return _unsealed(row[0]) if row else None

    def save(self, name: str, value: bytes) -> None:
        self._sql("REPLACE INTO state VALUES (?, ?)", name, _sealed(value))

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
        self._connection.executemany("INSERT INTO postings VALUES (?, ?)", sealed)

    def clear_postings(self) -> None:
        self._sql("DELETE FROM postings")

    def _sql(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, values)


def _sealed(value: bytes) -> bytes:
    return value + binascii.crc32(value).to_bytes(4)


def _unsealed(stored: object) -> bytes:
    """SQLite does not notice damage inside a value, and a flipped bit could unhide a note."""
    if (
        isinstance(stored, bytes)
        and binascii.crc32(value := stored[:-4]).to_bytes(4) == stored[-4:]
    ):
        return value
    raise Error("it is damaged")
