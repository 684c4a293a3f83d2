"""The links between notes. Only open notes count as their sources."""

from collections import Counter
from collections.abc import Collection, Iterator

from sistem_oss.anlam.index.catalogue import ANSWERS_TO, LINKS_TO, Catalogue, key_of
from sistem_oss.anlam.index.database import Database
from sistem_oss.anlam.index.note_table import NoteTable
from sistem_oss.kasa import links, states

_MOST_LINK_TEXTS = 100


def resolve(database: Database, table: NoteTable, name: str, source: str = "") -> int | None:
    """The open note that a path, name, alias or `[[link]]` means in the note `source`."""
    catalogue = Catalogue(database)
    keys = {key_of(name), *(key_of(link.target) for link in links.find(name))}
    notes = {
        table.paths[n]: n for n in catalogue.filed_under(ANSWERS_TO, keys) if table.sendable[n]
    }
    path = links.Resolver(catalogue[note].note for note in notes.values()).resolve(name, source)
    return notes[path] if path else None


def sources(database: Database, table: NoteTable, note: int) -> list[int]:
    """The open notes that link to this one, by path."""
    found = {source for source, _, _ in _inbound(Catalogue(database), table, {note})}
    return sorted(found, key=table.paths.__getitem__)


def texts(catalogue: Catalogue, table: NoteTable, notes: Collection[int]) -> dict[int, list[str]]:
    """For each of these notes, the texts that links to it use most."""
    counts: dict[int, Counter[str]] = {note: Counter() for note in notes}
    for _, target, text in _inbound(catalogue, table, notes):
        if text and states.is_indexed(catalogue[target].note.reasons):
            counts[target][text] += 1
    return {
        note: sorted(used, key=lambda text: (-used[text], text))[:_MOST_LINK_TEXTS]
        for note, used in counts.items()
    }


def _inbound(
    catalogue: Catalogue, table: NoteTable, notes: Collection[int]
) -> Iterator[tuple[int, int, str]]:
    """The source, target and text of each link to one of these notes."""
    keys = {key for note in notes for key in catalogue[note].names}
    namesakes = {table.paths[note]: note for note in catalogue.filed_under(ANSWERS_TO, keys)}
    resolver = links.Resolver(catalogue[note].note for note in namesakes.values())
    for source in catalogue.filed_under(LINKS_TO, keys):
        for key, name, text in catalogue[source].links if table.is_open(source) else ():
            path = resolver.resolve(name, table.paths[source]) if key in keys else None
            if path and namesakes[path] in notes:
                yield source, namesakes[path], text
