"""The links between notes. Only open notes count as their sources."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice

from sistem_oss.anlam import masking, shown
from sistem_oss.anlam.index.catalogue import ANSWERS_TO, LINKS_TO, Catalogue, key_of
from sistem_oss.anlam.index.database import Database
from sistem_oss.anlam.index.note_table import NoteTable
from sistem_oss.kasa import links, states
from sistem_oss.kasa.kinds import registry

_MOST_LINK_TEXTS = 100


def asked_for(database: Database, table: NoteTable, name: str) -> int | None:
    """The open note that a model means. It knows a path only masked, and may not guess the rest."""
    for note, path in table.masked_paths.items():
        if path == name and table.is_open(note):
            return note
    if masking.mask(name) != name:
        return None
    if name in table.paths and table.is_open(note := table.paths.index(name)):
        return note
    return resolve(database, table, name)


def resolve(database: Database, table: NoteTable, name: str, source: str = "") -> int | None:
    """The open note that a path, name, alias or `[[link]]` means in the note `source`."""
    catalogue = Catalogue(database)
    if not name.lstrip("!").startswith("[["):
        return _named(catalogue, table, name, source)
    # Which side of a bar is the target depends on the kind of vault that the target lies in.
    for kind in registry.BY_NAME:
        for link in islice(links.find(name, kind), 1):
            note = _named(catalogue, table, link.target, source)
            if note and catalogue[note].note.kind == kind:
                return note
    return None


def _named(catalogue: Catalogue, table: NoteTable, name: str, source: str) -> int | None:
    namesakes = catalogue.filed_under(ANSWERS_TO, [key_of(name)])
    notes = {table.paths[note]: note for note in namesakes if table.sendable[note]}
    path = links.Resolver(catalogue[note].note for note in notes.values()).resolve(name, source)
    return notes[path] if path else None


def with_blocks(
    database: Database, table: NoteTable, read: Callable[[int], str | None], note: int, text: str
) -> str:
    """The note's `text`, with each reference to a block of an open note as that block's words."""

    @functools.cache
    def text_of(name: str) -> str | None:
        # A note is never the target of its own links, but it may refer to its own blocks.
        target = resolve(database, table, name, table.paths[note]) or resolve(database, table, name)
        found = read(target) if target else None
        return found and shown.for_model(found)

    return links.with_blocks(text, Catalogue(database)[note].note.kind, text_of)


def sources(database: Database, table: NoteTable, note: int) -> list[int]:
    """The open notes that link to this one, by path."""
    found = {source for source, _, _ in _inbound(Catalogue(database), table, {note}, for_oku=True)}
    return sorted(found, key=table.paths.__getitem__)


def texts(catalogue: Catalogue, table: NoteTable, notes: Collection[int]) -> dict[int, list[str]]:
    """For each of these notes, the texts that links to it use most."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for _, target, text in _inbound(catalogue, table, notes, for_oku=False):
        counts[target][text] += 1
    found: dict[int, list[str]] = {note: [] for note in notes}
    for note, used in counts.items():
        if states.is_indexed(catalogue[note].note.reasons):
            found[note] = sorted(used, key=lambda text: (-used[text], text))[:_MOST_LINK_TEXTS]
    return found


def _inbound(
    catalogue: Catalogue, table: NoteTable, notes: Collection[int], *, for_oku: bool
) -> Iterator[tuple[int, int, str]]:
    """The source, target and text of each link to one of these notes.

    `oku` wants the links without a text too.
    """
    keys = {key for note in notes for key in catalogue[note].names}
    found: dict[int, list[tuple[int, str, str]]] = defaultdict(list)
    for source in filter(table.is_open, catalogue.filed_under(LINKS_TO, keys)):
        for key, name, text in catalogue[source].links:
            if key in keys and (text or for_oku):
                found[key].append((source, name, text))
    namesakes = catalogue.filed_under(ANSWERS_TO, found)
    opened = set(filter(table.is_open, namesakes))
    # A note that is not open must not take a link from one that is: a model would notice.
    for rivals, targets in ((opened, opened), (namesakes, namesakes - opened)):
        numbers = {table.paths[note]: note for note in targets if note in notes}
        named = found.keys() & {key for note in numbers.values() for key in catalogue[note].names}
        cards = map(catalogue.__getitem__, rivals)
        resolver = links.Resolver(card.note for card in cards if not named.isdisjoint(card.names))
        for source, name, text in chain.from_iterable(map(found.__getitem__, named)):
            if target := numbers.get(resolver.resolve(name, table.paths[source]) or ""):
                yield source, target, text
