"""How often, and where, the notes of an audience have the forms of a word."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from itertools import chain, compress, repeat
from operator import rshift

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.index.note_table import NoteTable
from sistem_oss.anlam.index.postings import FIELD_MASK, FIELD_SHIFT, NOTE_SHIFT
from sistem_oss.anlam.words import weights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_PASSAGE_WORDS = 250
# Keeps a word in a note of three words from counting a hundred times.
_LENGTH_FLOOR = 20


class Audience:
    """The size of the notes that a search may know of."""

    def __init__(self, table: NoteTable, members: bytes) -> None:
        self.notes = members.count(1)
        self.body_words = sum(compress(table.body_words, members))
        self.usual_words = self.body_words / max(self.notes, 1)


class Forms:
    """The occurrences of some forms of a word."""

    def __init__(self, runs: list[list[int]]) -> None:
        """The occurrences in each of the `runs` ascend."""
        self._all = runs[0] if len(runs) == 1 else sorted(chain.from_iterable(runs))
        self.size = len(self._all)
        self.notes = set(map(rshift, self._all, repeat(NOTE_SHIFT)))

    def within(self, note: int) -> list[int]:
        first = bisect_left(self._all, note << NOTE_SHIFT)
        return self._all[first : bisect_left(self._all, note + 1 << NOTE_SHIFT, first)]

    def by_field(self) -> Counter[int]:
        """How many occurrences each field of each note has."""
        return Counter(map(rshift, self._all, repeat(FIELD_SHIFT)))


class Match:
    """A word and its forms up to some distance, counted as one."""

    def __init__(self, closer: Match | None, added: Forms, audience: Audience) -> None:
        self.closer = closer
        self.added = added
        """The forms that the closer match lacks."""
        self.notes: set[int] = added.notes | closer.notes if closer else added.notes
        self.size: int = added.size + (closer.size if closer else 0)
        notes = len(self.notes)
        # BM25's inverse frequency, in the form that stays above zero in a vault of two notes.
        self.rarity = math.log(1 + (audience.notes - notes + 0.5) / (notes + 0.5))
        self.recurrence = 1 + self.size / notes
        self.passage_rarity = math.log(
            2 + (audience.notes + audience.body_words / _PASSAGE_WORDS) / (self.size + 0.5)
        )
        self.frequencies: dict[int, float] | None = None


class Frequencies:
    """How often a note has a word, weighed by field and by the note's length as in BM25F."""

    def __init__(self, table: NoteTable, audience: Audience) -> None:
        self._body_words = table.body_words
        self._usual_length = audience.usual_words + _LENGTH_FLOOR
        self._fields = {
            postings.TITLE: weights.TITLE,
            postings.ALIAS: weights.ALIAS,
            postings.HEADING: weights.HEADING,
            postings.LINK_TEXT: weights.LINK_TEXT,
            postings.TAG: weights.TAG,
            postings.PROPERTY: weights.PROPERTY,
            postings.FOLDER: weights.FOLDER,
        }

    def of(self, note: int, occurrences: list[int]) -> float:
        in_body = bisect_left(occurrences, note << NOTE_SHIFT | 1 << FIELD_SHIFT)
        frequency = in_body * self._body_weight(note)
        for occurrence in occurrences[in_body:]:
            frequency += self._fields.get(occurrence >> FIELD_SHIFT & FIELD_MASK, 1)
        return frequency

    def of_some(self, match: Match, notes: Iterable[int]) -> dict[int, float]:
        if match.frequencies is not None:
            return {note: match.frequencies[note] for note in notes if note in match.notes}
        found = self.of_some(match.closer, notes) if match.closer else {}
        for note in filter(match.added.notes.__contains__, notes):
            found[note] = found.get(note, 0) + self.of(note, match.added.within(note))
        return found

    def of_all(self, match: Match) -> dict[int, float]:
        if match.frequencies is None:
            found = dict(self.of_all(match.closer)) if match.closer else {}
            for key, count in match.added.by_field().items():
                note, field = key >> NOTE_SHIFT - FIELD_SHIFT, key & FIELD_MASK
                each = self._fields.get(field, 1) if field else self._body_weight(note)
                found[note] = found.get(note, 0) + count * each
            match.frequencies = found
        return match.frequencies

    def _body_weight(self, note: int) -> float:
        relative = self._usual_length / (self._body_words[note] + _LENGTH_FLOOR)
        return math.pow(relative, weights.LENGTH_EFFECT)
