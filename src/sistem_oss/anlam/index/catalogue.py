"""A card for each note: what it says that bears on other notes.

Cards are filed under the names that they answer to and the names that they link to. So an update
loads only the cards around the notes that changed, however large the vault is.
"""

import binascii
import functools
import marshal
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sistem_oss.anlam.index.database import Database, Error, sealed, unsealed
from sistem_oss.kasa import contents, links, paths, states
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.formats import markup

ANSWERS_TO, LINKS_TO, ALWAYS_JUDGED = range(3)
"""The roles in which a card is filed."""
# Some builds of SQLite refuse a statement of over a megabyte.
_KEYS_A_QUERY = 20_000


class Card(NamedTuple):
    note: Note
    """Without its text."""
    names: list[int]
    """The keys of its file name, id, aliases and other names."""
    links: list[tuple[int, str, str]]
    """Each link's key, target and text."""
    link_texts: list[str]
    """The texts of the links that point to it, as they are indexed."""

    def plain(self) -> tuple[Any, ...]:
        return tuple(self.note), *self[1:]

    def filed(self) -> list[tuple[int, int]]:
        """Each role and key that it is filed under."""
        places = [(ANSWERS_TO, key) for key in self.names]
        places += {(LINKS_TO, key) for key, _, _ in self.links}
        if contents.is_always_judged(self.note):
            places.append((ALWAYS_JUDGED, 0))
        return places


def from_plain(values: tuple[Any, ...]) -> Card:
    return Card(Note._make(values[0]), *values[1:])


def card_of(note: Note, seen: str) -> Card:
    """`seen` is the note's body as `markup.visible` gives it."""
    facts = note._replace(
        text="", body_start=0, fields={}, heading="", page_name="", projects=[], tags=[], date=""
    )
    if not states.is_indexed(note.reasons):
        facts = facts._replace(aliases=[], other_names=())
    # Only an open note lends link texts: a model could probe for them over MCP.
    found = {
        (link.target, link.text)
        for link in (links.find(note.text, note.kind) if note.sendable else ())
        if link.start < note.body_start
        or seen[link.start - note.body_start : link.end - note.body_start].strip(markup.BLANK)
    }
    return Card(
        facts,
        list(
            {
                key_of(name)
                for name in (note.path, note.id, *facts.aliases, *facts.other_names)
                if name
            }
        ),
        sorted((key_of(target), target, text) for target, text in found),
        [],
    )


@functools.lru_cache(maxsize=1 << 14)
def key_of(name: str) -> int:
    """Equal for all names that `links.Resolver` could take for the same note."""
    last = paths.key(name).rstrip("/").rpartition("/")[2].partition(".")[0]
    return binascii.crc32(last.encode(errors="replace"))


class Catalogue:
    """The cards by note number. Changes wait in memory until `save`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._cards: dict[int, Card] = {}
        self._unsaved: set[int] = set()

    def __getitem__(self, note: int) -> Card:
        if note not in self._cards:
            row = self._database.run("SELECT card FROM cards WHERE note = ?", note).fetchone()
            if not row:
                raise Error("it is damaged")
            self._cards[note] = from_plain(marshal.loads(unsealed(row[0])))
        return self._cards[note]

    def filed_under(self, role: int, keys: Collection[int]) -> set[int]:
        found: set[int] = set()
        listed = list(map(str, keys))
        for at in range(0, len(listed), _KEYS_A_QUERY):
            among = ", ".join(listed[at : at + _KEYS_A_QUERY])
            query = f"SELECT note FROM names WHERE role = ? AND name IN ({among})"
            found.update(note for (note,) in self._database.run(query, role))
        return found

    def add(self, cards: dict[int, Card]) -> None:
        self._cards |= cards
        self._unsaved |= cards.keys()
        self._database.run_many("INSERT INTO names VALUES (?, ?, ?)", sorted(self._rows(cards)))

    def remove(self, notes: Collection[int]) -> None:
        statement = "DELETE FROM names WHERE role = ? AND name = ? AND note = ?"
        self._database.run_many(statement, self._rows(notes))
        self._database.run_many("DELETE FROM cards WHERE note = ?", ((note,) for note in notes))

    def set_link_texts(self, note: int, texts: list[str]) -> None:
        self._cards[note] = self[note]._replace(link_texts=texts)
        self._unsaved.add(note)

    def save(self) -> None:
        rows = ((note, sealed(marshal.dumps(self[note].plain()))) for note in sorted(self._unsaved))
        self._database.run_many("REPLACE INTO cards VALUES (?, ?)", rows)

    def _rows(self, notes: Iterable[int]) -> list[tuple[int, int, int]]:
        return [(role, key, note) for note in notes for role, key in self[note].filed()]
