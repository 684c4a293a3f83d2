"""Bringing the index up to date. The work grows with what changed, not with the vault."""

import os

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
from sistem_oss.anlam.index.note_words import NoteWords
from sistem_oss.anlam.index.stamps import UNKNOWN, Changes, Stamps
from sistem_oss.kasa import contents, states
from sistem_oss.kasa.kinds.registry import Kinds
from sistem_oss.kasa.scope.policy import Policy
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.system import garbage
from sistem_oss.ortak.terminal import Progress

# When unused note numbers exceed the used ones by this many, everything is indexed anew.
_SPARE_NUMBERS = 2000


@garbage.not_collected()
def run(vault: Vault, database: Database, stamps: Stamps, distrusted: set[str]) -> NoteTable:
    """Update the index inside the caller's transaction. The `distrusted` notes are read again."""
    table = NoteTable(database.load("notes"))
    policy = Policy(stamps.policy)
    is_spelled_anew = bool(table.version) and table.spelling != policy.kinds.spelling
    if is_spelled_anew or 2 * table.paths.count("") > len(table.paths) + _SPARE_NUMBERS:
        database.clear()
        database.ask_for_sweep()
        table = NoteTable()
    table.spelling = policy.kinds.spelling
    changes = stamps.changes(database, distrusted)
    _keep_locked_notes(table, changes, policy)
    update = _Update(database, table)
    update.read(vault, policy.kinds, changes)
    if update.has_changes or changes.has_new_policy:
        update.judge(stamps.policy, everything=changes.has_new_policy)
        update.relink()
        update.erase()
        table.version = os.urandom(8)
        database.save("notes", table.dump())
        database.save("version", table.version)
    stamps.save(database, changes, update.unopened)
    return table


def _keep_locked_notes(table: NoteTable, changes: Changes, policy: Policy) -> None:
    """A note in a folder that cannot be listed is not gone, and what it supersedes stays hidden."""
    locked = tuple(policy.unopened_folders)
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

    def read(self, vault: Vault, kinds: Kinds, changes: Changes) -> None:
        """Index the notes whose text changed, each under a new number."""
        table, catalogue = self._table, self._catalogue
        wanted = changes.changed.keys() | changes.gone
        numbers = {path: note for note, path in enumerate(table.paths) if path in wanted}
        requests = [self._request(p, s, numbers.get(p)) for p, s in sorted(changes.changed.items())]
        cards = {}
        with Progress("indexing", len(requests)) as progress:
            for batch in reading.read(vault, kinds, requests, len(table.paths)):
                progress.advance(len(batch.readings))
                postings.add(self._database, batch.rows)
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
                        if found.masked_path:
                            table.masked_paths[note] = found.masked_path
                        self._new[found.path], cards[note] = note, from_plain(found.card)
                    note = note or numbers[found.path]
                    self.has_changes |= table.days[note] != found.day
                    table.days[note] = found.day
                    if states.UNOPENED in (cards.get(note) or catalogue[note]).note.reasons:
                        self.unopened.add(found.path)
        for path in numbers.keys() & (changes.gone | self._new.keys()):
            self._old[path] = numbers[path], catalogue[numbers[path]], table.is_open(numbers[path])
            table.remove(numbers[path])
        outdated = [note for note, _, _ in self._old.values()]
        postings.remove(self._database, outdated)
        catalogue.remove(outdated)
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
            named = {key_of(n) for card in cards for n in contents.possible_names(card.note)}
            notes |= catalogue.filed_under(ANSWERS_TO, named)
        judged = contents.Contents((catalogue[note].note for note in notes), policy)
        for note in notes:
            path, was_open = table.paths[note], table.is_open(note)
            table.set_codes(note, (judged.notes.get(path) or judged.skipped[path]).reasons)
            if path not in self._new and table.is_open(note) != was_open:
                self._relinked.update(key for key, _, _ in catalogue[note].links)
                self._relinked.update(catalogue[note].names)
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
        changed = sorted(note for note in texts if texts[note] != catalogue[note].link_texts)
        had_texts = [note for note in changed if catalogue[note].link_texts]
        postings.remove(self._database, had_texts, postings.LINK_TEXT, postings.LINK_TEXT)
        words = NoteWords()
        for note in changed:
            catalogue.set_link_texts(note, texts[note])
            words.add_labels(note, postings.LINK_TEXT, texts[note])
        postings.add(self._database, words.rows.items())
        catalogue.save()

    def erase(self) -> None:
        """Have the file rewritten if a note is gone or has become hidden."""
        for path, (_, card, _) in self._old.items():
            if path not in self._new or (
                states.is_indexed(card.note.reasons)
                and not states.is_indexed(self._table.codes(self._new[path]))
            ):
                self._database.ask_for_sweep()
                return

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
        if not old or not new or old.note != new.note or was_open != self._table.is_open(note):
            keys.update(key for card in (old, new) if card for key in card.names)
        return keys
