"""Bringing the index up to date with the notes that changed."""

import os

from sistem_oss.anlam.index import stamps as stamping
from sistem_oss.anlam.index.catalogue import Catalogue
from sistem_oss.anlam.index.database import Database
from sistem_oss.anlam.index.note_table import NoteTable
from sistem_oss.anlam.index.segment import Segment
from sistem_oss.kasa import states
from sistem_oss.kasa.note import Note
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.system import garbage
from sistem_oss.ortak.terminal import Progress

# Each update adds a row to the stems that it touches. Past this many, all is written anew.
_MOST_SEGMENTS = 300
_SEGMENT_WORDS = 4_000_000


@garbage.not_collected()
def run(
    vault: Vault, database: Database, stamps: stamping.Stamps, distrusted: set[str]
) -> NoteTable:
    """Update the index, inside its caller's transaction."""
    catalogue, table = Catalogue(database.load("catalogue")), NoteTable(database.load("layout"))
    cards, contents = dict(catalogue.cards), dict(catalogue.checksums)
    known, catalogue.stamps = catalogue.stamps, stamps.by_path()
    for path in known.keys() - catalogue.stamps.keys():
        catalogue.forget(path)
    changed = [
        p for p, s in catalogue.stamps.items() if not s or s != known.get(p) or p in distrusted
    ]
    read = {path: found for path in changed if (found := catalogue.read(vault, path))}
    if is_judged_anew := catalogue.cards != cards or catalogue.policy != stamps.policy:
        catalogue.policy = stamps.policy
        catalogue.judge()
    if is_judged_anew or catalogue.checksums != contents or not table.version:
        table = _reindex(vault, database, catalogue, table, read)
        _describe(table, catalogue)
        database.save("layout", table.dump())
        database.save("version", table.version)
    database.save("catalogue", catalogue.dump())
    database.save("stamps", stamps.summary() if all(catalogue.stamps.values()) else b"unsettled")
    return table


def _reindex(
    vault: Vault, database: Database, catalogue: Catalogue, table: NoteTable, read: dict[str, Note]
) -> NoteTable:
    live = catalogue.live
    for path, (number, link_texts) in list(catalogue.indexed.items()):
        is_same = path in live and table.checksums[number] == catalogue.checksums[path]
        if not is_same or link_texts != live[path][0]:
            table.remove(number)
            del catalogue.indexed[path]
    if table.segments > _MOST_SEGMENTS or table.dead_passages * 2 > len(table.owner):
        database.clear_postings()
        table, catalogue.indexed = NoteTable(), {}
    missing = sorted(live.keys() - catalogue.indexed.keys())
    segment = Segment(table)
    with Progress("indexing", len(missing)) as progress:
        for path in missing:
            progress.advance()
            if found := read.pop(path, None) or _read_again(vault, catalogue, path):
                link_texts = live[path][0]
                catalogue.indexed[path] = (
                    segment.add(found, catalogue.checksums[path], link_texts),
                    link_texts,
                )
            if segment.words > _SEGMENT_WORDS:
                database.add_postings(segment.rows())
                segment = Segment(table)
    database.add_postings(segment.rows())
    table.segments += 1
    return table


def _read_again(vault: Vault, catalogue: Catalogue, path: str) -> Note | None:
    """A note that was judged by an earlier reading, unless it has changed since."""
    judged = catalogue.checksums[path]
    found = catalogue.read(vault, path)
    if catalogue.checksums.get(path) == judged:
        return found
    # These values equal no real ones, so the next search reads and judges it again.
    catalogue.checksums[path], catalogue.cards[path] = -1, b""
    catalogue.stamps[path] = stamping.UNKNOWN
    return None


def _describe(table: NoteTable, catalogue: Catalogue) -> None:
    table.version = os.urandom(8)
    table.problems = catalogue.problems
    unread = (states.UNREADABLE, states.UNOPENED)
    table.skipped_notes = sum(catalogue.held_back.get(code, 0) for code in unread)
    table.all_notes, table.held_back = catalogue.all_notes, catalogue.held_back
    table.projects = {}
    may_be_sent = set(catalogue.open)
    for path, (number, _) in catalogue.indexed.items():
        table.sendable[number] = path in may_be_sent
        for project in catalogue.live[path][1]:
            table.projects.setdefault(project, []).append(number)
