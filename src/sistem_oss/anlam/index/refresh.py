"""Bringing the index up to date. The work grows with what changed, not with the vault."""

import os
from bisect import bisect_right

from sistem_oss.anlam.index import links, postings, reading
from sistem_oss.anlam.index.catalogue import (
    ALWAYS_JUDGED,
    ANSWERS_TO,
    Card,
    Catalogue,
    from_plain,
    key_of,
)
from sistem_oss.anlam.index.database import Database
from sistem_oss.anlam.index.note_table import NoteTable
from sistem_oss.anlam.index.segment import Segment
from sistem_oss.anlam.index.stamps import UNKNOWN, Changes, Stamps
from sistem_oss.anlam.text import terms
from sistem_oss.kasa import contents, states, supersession
from sistem_oss.kasa.scope.policy import Policy
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.system import garbage
from sistem_oss.ortak.terminal import Progress

# Each update adds a small segment. Past this many, they are merged.
_MOST_SMALL_SEGMENTS = 16
_SMALL_SEGMENT_WORDS = 100_000
# When unused note numbers exceed the used ones by this many, everything is indexed anew.
_SPARE_NUMBERS = 2000


@garbage.not_collected()
def run(vault: Vault, database: Database, stamps: Stamps, distrusted: set[str]) -> NoteTable:
    """Update the index inside the caller's transaction. The `distrusted` notes are read again."""
    table = NoteTable(database.load("notes"))
    if 2 * table.paths.count("") > len(table.paths) + _SPARE_NUMBERS:
        database.clear()
        database.ask_for_sweep()
        table = NoteTable()
    changes = stamps.changes(database, distrusted)
    _keep_locked_notes(table, changes, stamps.policy)
    update = _Update(database, table)
    update.read(vault, changes)
    if update.has_changes or changes.has_new_policy:
        update.judge(stamps.policy, everything=changes.has_new_policy)
        update.relink()
        update.tidy()
        table.version = os.urandom(8)
        database.save("notes", table.dump())
        database.save("version", table.version)
    stamps.save(database, changes, update.unopened)
    return table


def _keep_locked_notes(table: NoteTable, changes: Changes, policy: bytes) -> None:
    """A note in a folder that cannot be listed is not gone, and what it supersedes stays hidden."""
    locked = tuple(Policy(policy).unopened_folders)
    kept = [path for path in table.paths if path and path.startswith(locked)] if locked else []
    changes.changed |= dict.fromkeys(kept, UNKNOWN)
    # No stamp remembers such a note, so it could otherwise never be found to be gone.
    changes.gone = (changes.gone | {*table.unopened}) - changes.changed.keys()


class _Update:
    """One update. Its steps run in the order in which they stand here."""

    def __init__(self, database: Database, table: NoteTable) -> None:
        self._database = database
        self._table = table
        self._catalogue = Catalogue(database)
        self._old: dict[str, tuple[int, Card, bool]] = {}
        """For each note that changed or is gone: its number, its card, and whether it was open."""
        self._new: dict[str, int] = {}
        self._relinked: set[int] = set()
        """The keys of the names whose links may have changed."""
        self.has_changes = False
        self.unopened: set[str] = set()
        """These may become readable without their stamps changing."""

    def read(self, vault: Vault, changes: Changes) -> None:
        """Index the notes whose text changed, each under a new number."""
        table, catalogue = self._table, self._catalogue
        wanted = changes.changed.keys() | changes.gone
        numbers = {path: note for note, path in enumerate(table.paths) if path in wanted}
        requests = [self._request(p, s, numbers.get(p)) for p, s in sorted(changes.changed.items())]
        cards = {}
        with Progress("indexing", len(requests)) as progress:
            for batch in reading.read(vault, requests, len(table.paths)):
                progress.advance(len(batch.readings))
                if batch.rows:
                    postings.add(self._database, batch.segment, batch.rows)
                    table.segments[batch.segment] = batch.words
                for found in batch.readings:
                    if note := found.number:
                        table.add(
                            note,
                            found.path,
                            found.title,
                            found.checksum,
                            found.body_start,
                            found.body_words,
                        )
                        self._new[found.path], cards[note] = note, from_plain(found.card)
                    note = note or numbers[found.path]
                    self.has_changes |= table.days[note] != found.day
                    table.days[note] = found.day
                    if states.UNOPENED in (cards.get(note) or catalogue[note]).note.reasons:
                        self.unopened.add(found.path)
        for path in numbers.keys() & (changes.gone | self._new.keys()):
            self._old[path] = numbers[path], catalogue[numbers[path]], table.is_open(numbers[path])
            table.remove(numbers[path])
        catalogue.remove([note for note, _, _ in self._old.values()])
        catalogue.add(cards)
        self.has_changes |= bool(self._old or self._new)

    def judge(self, policy: bytes, *, everything: bool) -> None:
        """Give its state to each note that changed, and to each that another may supersede."""
        table, catalogue = self._table, self._catalogue
        if everything:
            notes = {note for note, path in enumerate(table.paths) if path}
        else:
            notes = {*self._new.values(), *catalogue.filed_under(ALWAYS_JUDGED, [0])}
            cards = [*map(catalogue.__getitem__, notes), *(c for _, c, _ in self._old.values())]
            named = {key_of(n) for card in cards for n in supersession.possible_names(card.note)}
            notes |= catalogue.filed_under(ANSWERS_TO, named)
        judged = contents.Contents((catalogue[note].note for note in notes), policy)
        for note in notes:
            path, was_open = table.paths[note], table.is_open(note)
            table.set_codes(note, (judged.notes.get(path) or judged.skipped[path]).reasons)
            if path not in self._new and table.is_open(note) != was_open:
                self._relinked.update(key for key, _, _ in catalogue[note].links)
        table.problems, table.unopened = judged.problems, judged.unopened
        table.never_read = judged.never_read

    def relink(self) -> None:
        """Index the texts of the links to each note, where they may have changed."""
        table, catalogue = self._table, self._catalogue
        texts = {}
        for path in self._old.keys() | self._new.keys():
            self._relinked |= self._changed_names(path)
            if path in self._old and path in self._new:
                texts[self._new[path]] = self._old[path][1].link_texts
        targets = catalogue.filed_under(ANSWERS_TO, self._relinked)
        texts |= links.texts(catalogue, table, targets)
        before = {note: card.link_texts for note, card, _ in self._old.values()}
        segment = Segment()
        for note in sorted(texts):
            if texts[note] != catalogue[note].link_texts:
                before[note] = catalogue[note].link_texts
                catalogue.set_link_texts(note, texts[note])
                segment.add_labels(note, postings.LINK_TEXT, texts[note])
        old_words = terms.split("\n".join(text for used in before.values() for text in used))
        new_words = {word: found for word, found in segment.words.items() if found}
        postings.replace_link_texts(self._database, set(before), old_words, new_words)
        catalogue.save()

    def tidy(self) -> None:
        """Erase every version of the notes that are gone or hidden, and merge small segments."""
        table = self._table
        erased = {
            path
            for path, (_, card, _) in self._old.items()
            if path not in self._new
            or (
                states.is_indexed(card.note.reasons)
                and not states.is_indexed(table.codes(self._new[path]))
            )
        }
        if erased:
            self._database.ask_for_sweep()
            starts = [0, *table.segments]
            old_numbers = [note for note, path in table.outdated.items() if path in erased]
            for start in {starts[bisect_right(starts, note) - 1] for note in old_numbers} - {0}:
                self._merge([start])
            table.outdated = {n: path for n, path in table.outdated.items() if path not in erased}
        small: list[int] = []
        for start, words in table.segments.items():
            small = [*small, start] if words < _SMALL_SEGMENT_WORDS else []
        if len(small) > _MOST_SMALL_SEGMENTS:
            self._merge(small)

    def _request(self, path: str, stamp: tuple[int, ...], note: int | None) -> reading.Request:
        modified, _, size = stamp or (0, 0, 0)
        if note is None:
            return reading.Request(path, size, modified, None, None)
        before = self._catalogue[note].note
        supersedes = before.supersedes if before.was_read else None
        return reading.Request(path, size, modified, self._table.checksums[note], supersedes)

    def _changed_names(self, path: str) -> set[int]:
        """The keys of the names whose links this note's change bears on."""
        _, old, was_open = self._old.get(path, (0, None, False))
        note = self._new.get(path, 0)
        new = self._catalogue[note] if note else None
        lent_before = set(old.links if old and was_open else ())
        lent_now = set(new.links if new and self._table.is_open(note) else ())
        keys = {key for key, _, _ in lent_before ^ lent_now}
        if not old or not new or old.note != new.note:
            keys.update(key for card in (old, new) if card for key in card.names)
        return keys

    def _merge(self, run: list[int]) -> None:
        """Join neighbouring segments, without the words of outdated notes."""
        table = self._table
        end = min((start for start in table.segments if start > run[-1]), default=len(table.paths))
        dropped = [note for note in table.outdated if run[0] <= note < end]
        postings.merge(self._database, run, dropped)
        table.segments[run[0]] += sum(map(table.segments.pop, run[1:]))
        for note in dropped:
            del table.outdated[note]
