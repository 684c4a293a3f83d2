"""The index's SQLite file: its tables, its transactions, and the checksums on its values."""

from __future__ import annotations

import binascii
import os
import sqlite3
import sys

from sistem_oss import __version__
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

# The index holds verdicts on privacy, so each release judges the notes again by its own rules.
VERSION = binascii.crc32(f"13 {__version__} {sys.byteorder}".encode()) >> 1

_SCHEMA = (
    "CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB)",
    "CREATE TABLE cards (note INTEGER PRIMARY KEY, card BLOB)",
    "CREATE TABLE names (role INT, name INT, note INT, PRIMARY KEY (role, name, note))"
    " WITHOUT ROWID",
    # The words come split and folded, so FTS5 need only cut at the spaces.
    """CREATE VIRTUAL TABLE words
        USING fts5(text, columnsize=0, tokenize="ascii tokenchars '.+#'")""",
    # With its usual 1 MB of memory, a first index comes in many parts, and every search reads each.
    "INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row)",
    "CREATE VIRTUAL TABLE occurrences USING fts5vocab(words, instance)",
    f"PRAGMA user_version = {VERSION}",
)
_LOCK_WAIT_SECONDS = 600
_DAMAGE = (
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_CONSTRAINT,
)
_UNSWEPT = "unswept"

Error = sqlite3.DatabaseError


def is_damage(error: Exception) -> bool:
    """Whether a new file would help. Other errors come from the disk or from permissions."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    return isinstance(error, Error) and code & 0xFF in _DAMAGE


class Database:
    """`with database:` is one transaction, in which no other process changes the file."""

    def __init__(self, file: str | None) -> None:
        if file and not os.path.exists(file):
            # SQLite would let everyone read it. Its journal takes the permissions of the file.
            os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        self._connection = sqlite3.connect(
            file or ":memory:", timeout=_LOCK_WAIT_SECONDS, isolation_level=None
        )

    def __enter__(self) -> Database:
        self.run("BEGIN")
        return self

    def __exit__(self, *error: Any) -> None:
        self._connection.__exit__(*error)

    def close(self) -> None:
        self._connection.close()

    def is_ready(self) -> bool:
        return bool(self.run("PRAGMA user_version").fetchone()[0] == VERSION)

    def begin_writing(self) -> None:
        """Start the transaction again as the only writer, waiting for any other."""
        self._connection.rollback()
        self.run("BEGIN IMMEDIATE")
        if not self.is_ready():
            if self.run("SELECT 1 FROM sqlite_master").fetchone():
                raise Error("it is of another version")
            for statement in _SCHEMA:
                self.run(statement)

    def try_writing(self) -> bool:
        """Become the writer within this transaction. False if that is not possible now."""
        try:
            self.run("DELETE FROM state WHERE 0")
        except sqlite3.OperationalError:
            return False
        return True

    def load(self, name: str) -> bytes | None:
        row = self.run("SELECT value FROM state WHERE name = ?", name).fetchone()
        return unsealed(row[0]) if row else None

    def save(self, name: str, value: bytes) -> None:
        self.run("REPLACE INTO state VALUES (?, ?)", name, sealed(value))

    def delete(self, name: str) -> None:
        self.run("DELETE FROM state WHERE name = ?", name)

    def clear(self) -> None:
        for table in ("state", "cards", "names", "words"):
            self.run(f"DELETE FROM {table}")

    def ask_for_sweep(self) -> None:
        self.save(_UNSWEPT, b"yes")

    def sweep(self) -> None:
        """If asked to, rewrite the file: deleted words stay in it until then.

        FTS5 keeps them until it merges its parts, and SQLite keeps them in its free space. Call
        outside a transaction.
        """
        if self.load(_UNSWEPT):
            self.run("INSERT INTO words (words) VALUES ('optimize')")
            self.run("VACUUM")
            self.delete(_UNSWEPT)

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._connection.execute(statement, values)
        except UnicodeDecodeError:
            # SQLite's message quotes the damaged part of the schema.
            raise Error("it is damaged") from None
        except sqlite3.OperationalError as error:
            if str(error) == "no such module: fts5":
                raise AvluError("this Python's SQLite lacks FTS5; install another Python") from None
            raise

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(statement, rows)


def sealed(value: bytes) -> bytes:
    return value + binascii.crc32(value).to_bytes(4)


def unsealed(stored: object) -> bytes:
    """SQLite does not notice damage inside a value, and a flipped bit could unhide a note."""
    if (
        isinstance(stored, bytes)
        and binascii.crc32(value := stored[:-4]).to_bytes(4) == stored[-4:]
    ):
        return value
    raise Error("it is damaged")
