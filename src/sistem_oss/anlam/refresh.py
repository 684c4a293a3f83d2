"""Bringing the index up to date with the notes that changed."""

import os

from sistem_oss.anlam import stamps as stamping
from sistem_oss.anlam.catalogue import Catalogue
from sistem_oss.anlam.index import Index
from sistem_oss.anlam.layout import Layout
from sistem_oss.anlam.segment import Segment
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.system import garbage
from sistem_oss.ortak.terminal import Progress

# Each update adds a row to the stems that it touches. Past this many, all is written anew.
_MOST_SEGMENTS = 300
_SEGMENT_WORDS = 4_000_000


@garbage.not_collected()
def run(index: Index, stamps: stamping.Stamps, distrusted: set[str]) -> Layout:
    """Update the index, inside its caller's transaction."""
    database = index.database
    catalogue, book = Catalogue(database.load("catalogue")), Layout(database.load("layout"))
    cards, contents = dict(catalogue.cards), (dict(catalogue.checksums), dict(catalogue.skipped))
    known, catalogue.stamps = catalogue.stamps, stamps.by_path()
    for path in known.keys() - catalogue.stamps.keys():
        catalogue.forget(path)
    changed = [
        p for p, s in catalogue.stamps.items() if not s or s != known.get(p) or p in distrusted
    ]
    read = {path: found for path in changed if (found := catalogue.read(index.vault, path))}
    if catalogue.cards != cards:
        catalogue.judge()
    if (catalogue.checksums, catalogue.skipped) != contents or not book.version:
        book = _reindex(index, catalogue, book, read)
        _describe(book, catalogue)
        database.save("layout", book.dump())
        database.save("version", book.version)
    database.save("catalogue", catalogue.dump())
    database.save("stamps", stamps.summary() if all(catalogue.stamps.values()) else b"unsettled")
    return book


def _reindex(index: Index, catalogue: Catalogue, book: Layout, read: dict[str, Note]) -> Layout:
    live = catalogue.live
    for path, (number, link_texts) in list(catalogue.indexed.items()):
        is_same = path in live and book.checksums[number] == catalogue.checksums[path]
        if not is_same or link_texts != live[path][0]:
            book.remove(number)
            del catalogue.indexed[path]
    if book.segments > _MOST_SEGMENTS or book.dead_passages * 2 > len(book.owner):
        index.database.clear_postings()
        book, catalogue.indexed = Layout(), {}
    missing = sorted(live.keys() - catalogue.indexed.keys())
    segment = Segment(book)
    with Progress("indexing", len(missing)) as progress:
        for path in missing:
            progress.advance()
            if found := read.pop(path, None) or _read_again(index, catalogue, path):
                link_texts = live[path][0]
                catalogue.indexed[path] = (
                    segment.add(found, catalogue.checksums[path], link_texts),
                    link_texts,
                )
            if segment.words > _SEGMENT_WORDS:
                index.database.add_postings(segment.rows())
                segment = Segment(book)
    index.database.add_postings(segment.rows())
    book.segments += 1
    return book


def _read_again(index: Index, catalogue: Catalogue, path: str) -> Note | None:
    """A note that was judged by an earlier reading, unless it has changed since."""
    judged = catalogue.checksums[path]
    found = catalogue.read(index.vault, path)
    if catalogue.checksums.get(path) == judged:
        return found
    # These values equal no real ones, so the next search reads and judges it again.
    catalogue.checksums[path], catalogue.cards[path] = -1, b""
    catalogue.stamps[path] = stamping.UNKNOWN
    return None


def _describe(book: Layout, catalogue: Catalogue) -> None:
    book.version = os.urandom(8)
    book.problems = [catalogue.skipped[path] for path in sorted(catalogue.skipped)]
    book.problems += catalogue.problems
    book.skipped_notes = len(catalogue.skipped)
    book.all_notes, book.held_back = catalogue.all_notes, catalogue.held_back
    book.projects = {}
    for path, (number, _) in catalogue.indexed.items():
        for project in catalogue.live[path][1]:
            book.projects.setdefault(project, []).append(number)
