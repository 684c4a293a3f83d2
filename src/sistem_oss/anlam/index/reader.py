"""Reading the postings, as far as one search may know them."""

import functools
import json
from collections.abc import Collection
from itertools import compress, islice

from sistem_oss.anlam.index.database import Error
from sistem_oss.anlam.index.postings import (
    BODY,
    FIELD_MASK,
    LINK_TEXT,
    PASSAGE_SHIFT,
    ROW_FIELD,
    ROW_NOTE,
    SECRET,
    first_row,
)
from sistem_oss.anlam.index.vault_index import Index

# SQLite before 3.32 takes no more values.
_WORDS_A_QUERY = 999
_NOTE = f"doc >> {ROW_NOTE}"
_FIELD = f"doc >> {ROW_FIELD} & {FIELD_MASK}"


class Reader:
    """The index as if it had only the notes in `members`. A model is kept from their secrets."""

    def __init__(self, index: Index, members: bytes, *, for_model: bool) -> None:
        self.index = index
        self.members = members
        """By note: 1 or 0."""
        self.for_model = for_model
        self._where = "FROM occurrences WHERE term = ?1"
        self._values: list[bytes] = []
        # Each test costs a third of reading an occurrence, so it is left out if nothing fails it.
        if members != index.table.indexed:
            self._where += f" AND substr(?2, ({_NOTE}) + 1, 1) = x'01'"
            self._values.append(members)
        if for_model and index.table.masked_paths:
            self._where += f" AND {_FIELD} != {SECRET}"

    @functools.cached_property
    def known(self) -> frozenset[int]:
        return frozenset(compress(range(len(self.members)), self.members))

    def vouch_for(self, notes: set[int]) -> None:
        """FTS5 keeps no checksums, and a flipped bit could turn a note into a hidden one."""
        if not notes <= self.known:
            raise Error("it is damaged")

    def occurrences(self, word: str) -> list[int]:
        """They ascend."""
        return self._numbers(f"doc << {PASSAGE_SHIFT} | offset", word)

    def count(self, word: str, most: int = -1) -> int:
        query = f"SELECT count(*) FROM (SELECT 1 {self._where} LIMIT {most})"
        return int(self.index.database.run(query, word, *self._values).fetchone()[0])

    def notes(self, word: str) -> set[int]:
        """The notes that have this very word. The texts of links to a note are not part of it."""
        # A note with no secret may still have a tag in an aside.
        fields = f"{LINK_TEXT}, {SECRET}" if self.for_model else LINK_TEXT
        notes = set(self._numbers(f"CASE WHEN {_FIELD} NOT IN ({fields}) THEN {_NOTE} END", word))
        self.vouch_for(notes)
        return notes

    def opening(self, note: int, passages: int) -> str:
        """The words of the note's first passages, each with a space behind it."""
        query = "SELECT text FROM words WHERE rowid >= ? AND rowid < ? LIMIT ?"
        span = first_row(note, BODY), first_row(note, BODY + 1)
        return "".join(text for (text,) in self.index.database.run(query, *span, passages))

    def starting_with(self, start: str) -> list[str]:
        """The words worth asking for. Some may have no occurrence that this reader knows of."""
        query = "SELECT term FROM vocabulary WHERE term BETWEEN ? AND ?"
        return [word for (word,) in self.index.database.run(query, start, start + "\U0010ffff")]

    def among(self, words: Collection[str]) -> list[str]:
        """Those of `words` that are worth asking for, as with `starting_with`."""
        found: list[str] = []
        pending = iter(words)
        while some := list(islice(pending, _WORDS_A_QUERY)):
            query = f"SELECT term FROM vocabulary WHERE term IN ({', '.join('?' * len(some))})"
            found += (word for (word,) in self.index.database.run(query, *some))
        return found

    def _numbers(self, expression: str, word: str) -> list[int]:
        # As one text they arrive in half the time that a row for each would take.
        query = f"SELECT group_concat({expression}) {self._where}"
        (joined,) = self.index.database.run(query, word, *self._values).fetchone()
        numbers: list[int] = json.loads(f"[{joined or ''}]")
        return numbers
