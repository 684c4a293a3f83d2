"""How often, and where, the notes of an audience have the forms of a word."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from itertools import repeat
from operator import rshift

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.index.note_table import Audience
from sistem_oss.anlam.index.postings import FIELD_MASK, FIELD_SHIFT, NOTE_SHIFT
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.words import weights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

_LONG_RUN_BYTES = 16_000
_PASSAGE_WORDS = 250
# Keeps a word in a note of three words from counting a hundred times.
_LENGTH_FLOOR = 20


class Forms:
    """The occurrences of some forms of a word."""

    def __init__(self, runs: list[bytes], audience: Audience) -> None:
        """The occurrences in each of the `runs` ascend."""
        stored = b"".join(runs)
        self.counts = Counter(postings.notes_of(stored))
        """How often each note has them."""
        self._all = postings.numbers(stored)
        self.size = len(self._all) - sum(map(self.counts.pop, self.counts.keys() & audience.others))
        # Sorting a common word's occurrences would take longer than all that is done with them.
        self._long = [postings.numbers(run) for run in runs if len(run) > _LONG_RUN_BYTES]
        short = b"".join(run for run in runs if len(run) <= _LONG_RUN_BYTES)
        self._short = sorted(postings.numbers(short))

    def within(self, note: int) -> list[int]:
        first, end = note << NOTE_SHIFT, note + 1 << NOTE_SHIFT
        found = self._short[bisect_left(self._short, first) : bisect_left(self._short, end)]
        for run in self._long:
            found += run[bisect_left(run, first) : bisect_left(run, end)]
            found.sort()
        return found

    def by_field(self) -> Counter[int]:
        """How many occurrences each field of each note has, also outside the audience."""
        return Counter(map(rshift, self._all, repeat(FIELD_SHIFT)))


class Match:
    """A word and its forms up to some distance, counted as one."""

    def __init__(self, closer: Match | None, added: Forms, audience: Audience) -> None:
        self.closer = closer
        self.added = added
        """The forms that the closer match lacks."""
        self.notes: Collection[int] = added.counts.keys() | closer.notes if closer else added.counts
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

    def __init__(self, index: Index, audience: Audience) -> None:
        self._body_words = index.table.body_words
        self._usual_length = audience.body_words / max(audience.notes, 1) + _LENGTH_FLOOR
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
            frequency += self._fields[occurrence >> FIELD_SHIFT & FIELD_MASK]
        return frequency

    def of_some(self, match: Match, notes: Iterable[int]) -> dict[int, float]:
        if match.frequencies is not None:
            return {note: match.frequencies[note] for note in notes if note in match.notes}
        found = self.of_some(match.closer, notes) if match.closer else {}
        for note in filter(match.added.counts.__contains__, notes):
            found[note] = found.get(note, 0) + self.of(note, match.added.within(note))
        return found

    def of_all(self, match: Match) -> dict[int, float]:
        if match.frequencies is None:
            found = dict(self.of_all(match.closer)) if match.closer else {}
            known = match.added.counts
            for key, count in match.added.by_field().items():
                if (note := key >> NOTE_SHIFT - FIELD_SHIFT) in known:
                    field = key & FIELD_MASK
                    each = self._fields[field] if field else self._body_weight(note)
                    found[note] = found.get(note, 0) + count * each
            match.frequencies = found
        return match.frequencies

    def _body_weight(self, note: int) -> float:
        relative = self._usual_length / (self._body_words[note] + _LENGTH_FLOOR)
        return math.pow(relative, weights.LENGTH_EFFECT)
