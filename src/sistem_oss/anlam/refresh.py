"""Bringing the index up to date with the notes that changed."""

from __future__ import annotations

import marshal
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from sistem_oss.anlam import stamps as stamping
from sistem_oss.anlam.index import Index, checksum
from sistem_oss.anlam.layout import Layout
from sistem_oss.anlam.segment import Segment
from sistem_oss.kasa import contents, links, note
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.terminal import Progress
from sistem_oss.ortak.text import fold

if TYPE_CHECKING:
    from sistem_oss.anlam.stamps import Stamp

# Each update adds a row to the stems that it touches. Past this many, all is written anew.
_MOST_SEGMENTS = 300
_SEGMENT_WORDS = 4_000_000
_MOST_LINK_TEXTS = 100


class _Card(NamedTuple):
    """What must be known of a note to judge the others, so that it need not be read again."""

    checksum: int
    facts: tuple[Any, ...]
    """The `Note` without its text."""
    links: list[tuple[str, str]]


class _Catalogue:
    def __init__(self, stored: bytes | None) -> None:
        self.stamps: dict[str, Stamp] = {}
        self.cards: dict[str, _Card] = {}
        self.skipped: dict[str, str] = {}
        self.indexed: dict[str, tuple[int, list[str]]] = {}
        """For each note in the index, its number and the link texts that it was indexed with."""
        if stored:
            self.stamps, cards, self.skipped, self.indexed = marshal.loads(stored)
            self.cards = {path: _Card(*card) for path, card in cards.items()}

    def dump(self) -> bytes:
        cards = {path: tuple(card) for path, card in self.cards.items()}
        return marshal.dumps((self.stamps, cards, self.skipped, self.indexed))


def run(index: Index, stamps: stamping.Stamps, distrusted: set[str]) -> Layout:
    """Update the index, inside its caller's transaction."""
    catalogue = _Catalogue(index.database.load("catalogue"))
    book = Layout(index.database.load("layout"))
    before = dict(catalogue.cards), dict(catalogue.skipped)
    current = stamps.by_path()
    for path in catalogue.stamps.keys() - current:
        catalogue.cards.pop(path, None)
        catalogue.skipped.pop(path, None)
    known, catalogue.stamps = catalogue.stamps, current
    changed = [p for p, s in current.items() if not s or s != known.get(p) or p in distrusted]
    read = {path: found for path in changed if (found := _read(index, catalogue, path))}
    if (catalogue.cards, catalogue.skipped) != before or not book.version:
        book = _reindex(index, catalogue, book, read)
        book.version = os.urandom(8)
        index.database.save("layout", book.dump())
        index.database.save("version", book.version)
    index.database.save("catalogue", catalogue.dump())
    index.database.save(
        "stamps", stamps.summary() if all(catalogue.stamps.values()) else b"unsettled"
    )
    return book


def _read(index: Index, catalogue: _Catalogue, path: str) -> Note | None:
    catalogue.cards.pop(path, None)
    catalogue.skipped.pop(path, None)
    try:
        found = note.parse(path, index.vault.read(path))
    except (OSError, AvluError) as error:
        catalogue.skipped[path] = contents.skipped(error)
        if isinstance(error, OSError):
            # The cause may pass without the file changing.
            catalogue.stamps[path] = stamping.UNKNOWN
        return None
    facts = found._replace(text="", fields={}, heading="")
    shown = {(link.target, link.text) for link in links.find(found.text)} if found.live else set()
    catalogue.cards[path] = _Card(checksum(found.text), tuple(facts), sorted(shown))
    return found


def _reindex(index: Index, catalogue: _Catalogue, book: Layout, read: dict[str, Note]) -> Layout:
    judged = contents.Contents(Note(*card.facts) for card in catalogue.cards.values())
    live = {path: found for path, found in judged.notes.items() if found.live}
    link_texts = _link_texts(catalogue, live, judged.resolver)
    for path, (number, indexed_with) in list(catalogue.indexed.items()):
        is_same = path in live and book.checksums[number] == catalogue.cards[path].checksum
        if not is_same or indexed_with != link_texts.get(path, []):
            book.remove(number)
            del catalogue.indexed[path]
    if book.segments > _MOST_SEGMENTS or book.dead_passages * 2 > len(book.owner):
        index.database.clear_postings()
        book, catalogue.indexed = Layout(), {}
    missing = sorted(live.keys() - catalogue.indexed.keys())
    segment = Segment(book)
    for found in _texts(index, catalogue, missing, read):
        texts = link_texts.get(found.path, [])
        catalogue.indexed[found.path] = segment.add(found, checksum(found.text), texts), texts
        if segment.words > _SEGMENT_WORDS:
            index.database.add_postings(segment.rows())
            segment = Segment(book)
    index.database.add_postings(segment.rows())
    book.segments += 1
    book.problems = [catalogue.skipped[path] for path in sorted(catalogue.skipped)]
    book.all_notes = len(judged.notes)
    book.held_back = dict(
        Counter(code for found in judged.notes.values() for code in found.reasons)
    )
    book.projects = {}
    for path, (number, _) in catalogue.indexed.items():
        for project in live[path].projects:
            book.projects.setdefault(fold(project), []).append(number)
    return book


def _texts(
    index: Index, catalogue: _Catalogue, wanted: list[str], read: dict[str, Note]
) -> Iterator[Note]:
    """The wanted notes in full, but for any that has died since it was judged."""
    with Progress("indexing", len(wanted)) as progress:
        for path in wanted:
            progress.advance()
            found = read.pop(path, None) or _read_again(index, catalogue, path)
            if found and found.live and not found.generated:
                yield found


def _read_again(index: Index, catalogue: _Catalogue, path: str) -> Note | None:
    judged = catalogue.cards[path]
    found = _read(index, catalogue, path)
    if catalogue.cards.get(path) != judged:
        # It changed just now, so the next search must judge the vault again.
        catalogue.cards[path] = judged._replace(checksum=-1)
        catalogue.stamps[path] = stamping.UNKNOWN
    return found


def _link_texts(
    catalogue: _Catalogue, live: dict[str, Note], resolver: links.Resolver
) -> dict[str, list[str]]:
    """For each note, the words in which other notes link to it, the most used first.

    A note that may not be sent lends none, since a model could probe for them through `mcp`.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for source, found in live.items():
        for name, shown in catalogue.cards[source].links if found.sendable else ():
            if shown and (target := resolver.resolve(name, source)):
                counts[target][shown] += 1
    return {
        target: sorted(used, key=lambda text: (-used[text], text))[:_MOST_LINK_TEXTS]
        for target, used in counts.items()
    }
