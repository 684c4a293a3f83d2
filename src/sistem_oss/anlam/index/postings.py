"""Where each word occurs.

An occurrence is one 64-bit number. From the top it holds the note, the field, the passage, and the
word's place in the passage. A segment holds the words of a run of notes, in one row for each stem.
"""

from __future__ import annotations

import marshal
import sys
from array import array
from bisect import bisect_left
from itertools import groupby
from operator import itemgetter

from sistem_oss.anlam.index.database import Database, sealed, unsealed
from sistem_oss.anlam.text import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping, Sequence

    Words = dict[str, bytes]
    """The occurrences of each word that has one stem."""

NOTE_SHIFT = 32
FIELD_SHIFT = 29
PASSAGE_SHIFT = 10
FIELD_MASK = 7
PASSAGE_MASK = (1 << FIELD_SHIFT - PASSAGE_SHIFT) - 1
BODY, TITLE, ALIAS, HEADING, LINK_TEXT, TAG, PROPERTY, FOLDER = range(FIELD_MASK + 1)

OFFSET_STEP = 32
"""A passage of the body is numbered by its offset in these steps. The opening one is number 0."""
LABEL_WORDS = 64
"""In the other fields, a passage's number modulo this is how many words it has."""

LINK_SEGMENT = 0
"""Holds the texts of links, which change while the notes that they point to stay the same."""
TAG_MARK, PROJECT_MARK = "#", "@"
"""These begin the words that only filters look up. No word of a query begins with one."""

_INSERT = "INSERT INTO postings VALUES (?, ?, ?)"


def read(
    database: Database, segments: Iterable[int], first_stem: str, last_stem: str
) -> dict[str, list[bytes]]:
    """For each word whose stem lies in the range, its occurrences in runs that each ascend."""
    query = (
        f"SELECT segment, words FROM postings WHERE {_within(segments)} AND stem BETWEEN ? AND ?"
    )
    rows = sorted(database.run(query, first_stem, last_stem), key=itemgetter(0))
    found: dict[str, list[bytes]] = {}
    for _, run in groupby(rows, lambda row: row[0] == LINK_SEGMENT):
        for word, occurrences in _joined(words for _, words in run).items():
            found.setdefault(word, []).append(occurrences)
    return found


def stems_among(database: Database, segments: Iterable[int], stems: Collection[str]) -> set[str]:
    """Those of the `stems` that have a row."""
    marks = ", ".join("?" * len(stems))
    query = f"SELECT stem FROM postings WHERE {_within(segments)} AND stem IN ({marks})"
    return {stem for (stem,) in database.run(query, *stems)}


def filter_word(mark: str, name: str) -> str:
    """JSON and command lines can hold half a surrogate pair, which SQLite refuses."""
    return mark + name.encode(errors="replace").decode()


def numbers(occurrences: bytes) -> Sequence[int]:
    return memoryview(occurrences).cast("Q")


def notes_of(occurrences: bytes) -> Sequence[int]:
    """The note of each occurrence, which is its upper half."""
    return memoryview(occurrences).cast("I")[sys.byteorder == "little" :: 2]


def encode(words: Mapping[str, Sequence[int]]) -> list[tuple[str, bytes]]:
    """The rows for these words."""
    by_stem: dict[str, dict[str, array[int]]] = {}
    for word, occurrences in words.items():
        if occurrences:
            by_stem.setdefault(terms.stem(word), {})[word] = array("Q", occurrences)
    return [(stem, sealed(marshal.dumps(by_stem[stem]))) for stem in sorted(by_stem)]


def add(database: Database, segment: int, rows: Iterable[tuple[str, bytes]]) -> None:
    database.run_many(_INSERT, ((segment, stem, words) for stem, words in rows))


def merge(database: Database, segments: Sequence[int], without: Collection[int]) -> None:
    """Join these segments into the first, and drop the occurrences of the notes `without`."""
    query = f"SELECT words FROM postings WHERE {_within(segments)} ORDER BY segment"
    words = _joined(row for (row,) in database.run(query))
    database.run(f"DELETE FROM postings WHERE {_within(segments)}")
    add(database, segments[0], encode(_dropped(words, set(without))))


def replace_link_texts(
    database: Database, notes: set[int], old: Iterable[str], new: dict[str, list[int]]
) -> None:
    """Take the `old` words of these `notes` out of the link segment, and put the `new` ones in."""
    keys = [(LINK_SEGMENT, stem) for stem in {*map(terms.stem, old), *map(terms.stem, new)}]
    where = "FROM postings WHERE segment = ? AND stem = ?"
    rows = (row for key in keys for (row,) in database.run(f"SELECT words {where}", *key))
    words = _dropped(_joined(rows), notes)
    for word, added in new.items():
        words[word] = array("Q", sorted([*words.get(word, ()), *added]))
    database.run_many(f"DELETE {where}", keys)
    add(database, LINK_SEGMENT, encode(words))


def _within(segments: Iterable[int]) -> str:
    return f"segment IN ({', '.join(map(str, segments))})"


def _joined(rows: Iterable[object]) -> Words:
    parts: dict[str, list[bytes]] = {}
    for row in rows:
        for word, occurrences in marshal.loads(unsealed(row)).items():
            parts.setdefault(word, []).append(occurrences)
    return {word: b"".join(found) for word, found in parts.items()}


def _dropped(words: Words, notes: set[int]) -> dict[str, array[int]]:
    """The occurrences, which must ascend, without those of `notes`."""
    kept = {}
    for word, stored in words.items():
        kept[word] = occurrences = array("Q", stored)
        for note in notes.intersection(notes_of(stored)):
            start = bisect_left(occurrences, note << NOTE_SHIFT)
            del occurrences[start : bisect_left(occurrences, note + 1 << NOTE_SHIFT, start)]
    return kept
