"""Where each word occurs, kept in an FTS5 table.

A row of the table is one passage or label of a note, already split into folded words. Its number
holds, from the top, the note, the field and the passage. An occurrence is that number followed by
the word's place in the row. FTS5's own ranking is not used: it would count every note.
"""

from collections.abc import Iterable

from sistem_oss.anlam.index.database import Database

Row = tuple[int, str]

NOTE_SHIFT = 35
FIELD_SHIFT = 31
PASSAGE_SHIFT = 12
FIELD_MASK = (1 << NOTE_SHIFT - FIELD_SHIFT) - 1
PASSAGE_MASK = (1 << FIELD_SHIFT - PASSAGE_SHIFT) - 1
BODY, TITLE, ALIAS, HEADING, LINK_TEXT, TAG, PROPERTY, FOLDER, FILTER, SECRET = range(10)
"""`SECRET` has what a model may not know of a note: masked words, and the tags in its asides."""

OFFSET_STEP = 32
"""A passage of the body is numbered by its offset in these steps. The opening one is number 0."""
LABEL_WORDS = 64
"""In the other fields, a passage's number modulo this is how many words it has."""

TAGGED, PROJECT, HAS = "tp="
"""The first part of each kind of `filter_word`: a tag, a project, a property."""

ROW_FIELD = FIELD_SHIFT - PASSAGE_SHIFT
ROW_NOTE = NOTE_SHIFT - PASSAGE_SHIFT
_LONGEST_FILTER = 500


def first_row(note: int, field: int) -> int:
    return note << ROW_NOTE | field << ROW_FIELD


def filter_word(*parts: str) -> str:
    """A word that only filters look up. No word of a text begins with `#`."""
    # JSON and command lines can hold half a surrogate pair.
    return "#" + "\n".join(parts)[:_LONGEST_FILTER].encode(errors="replace").hex()


def add(database: Database, rows: Iterable[Row]) -> None:
    """FTS5 is fastest if the rows ascend."""
    database.run_many("INSERT INTO words (rowid, text) VALUES (?, ?)", rows)


def remove(database: Database, notes: Iterable[int], first: int = BODY, last: int = SECRET) -> None:
    """Take these fields of these notes out."""
    spans = ((first_row(note, first), first_row(note, last + 1)) for note in sorted(notes))
    database.run_many("DELETE FROM words WHERE rowid >= ? AND rowid < ?", spans)
