"""What the index holds for one query word, as far as an audience may know it."""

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
from sistem_oss.anlam.text import inflection, spelling, terms
from sistem_oss.anlam.words import weights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

_START_LENGTH = 6


class Forms:
    """The occurrences of some forms of a word."""

    def __init__(self, stored: bytes, audience: Audience) -> None:
        self.counts = Counter(postings.notes_of(stored))
        """How often each note has them."""
        self.size = len(stored) // 8
        self.size -= sum(map(self.counts.pop, self.counts.keys() & audience.others))
        self._occurrences = sorted(memoryview(stored).cast("Q"))

    def within(self, note: int) -> list[int]:
        start = bisect_left(self._occurrences, note << NOTE_SHIFT)
        return self._occurrences[start : start + self.counts[note]]

    def by_field(self) -> Counter[int]:
        """How many occurrences each field of each note has, also outside the audience."""
        return Counter(map(rshift, self._occurrences, repeat(FIELD_SHIFT)))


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
            2 + (audience.notes + audience.body_words / 250) / (self.size + 0.5)
        )
        self.frequencies: dict[int, float] | None = None


class Frequencies:
    """How often a note has a word, weighed by field and by the note's length as in BM25F."""

    def __init__(self, index: Index, audience: Audience) -> None:
        self._body_words = index.table.body_words
        self._floor = 1 - weights.LENGTH_EFFECT
        self._scale = weights.LENGTH_EFFECT * audience.notes / (audience.body_words + 1)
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
        frequency = in_body / (self._floor + self._scale * self._body_words[note])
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
            known, words = match.added.counts, self._body_words
            for key, count in match.added.by_field().items():
                if (note := key >> NOTE_SHIFT - FIELD_SHIFT) in known:
                    field = key & FIELD_MASK
                    each = (
                        self._fields[field]
                        if field
                        else 1 / (self._floor + self._scale * words[note])
                    )
                    found[note] = found.get(note, 0) + count * each
            match.frequencies = found
        return match.frequencies


class WordLookup:
    """Looks words up in one version of the index, each only once."""

    def __init__(self, index: Index, audience: Audience) -> None:
        self._index = index
        self._audience = audience
        self._segments = [postings.LINK_SEGMENT, *index.table.segments]
        self._rows: dict[str, dict[str, bytes]] = {}
        self._meant: dict[str, list[str]] = {}
        self._matches: dict[tuple[str, ...], list[Match | None]] = {}
        self._shared: dict[tuple[Match | None, frozenset[str]], Match | None] = {}
        self.size = 0
        """How many occurrences it has taken in."""

    def count(self, word: str) -> int:
        """How often the audience has this very word."""
        notes = postings.notes_of(self._row(word).get(word, b""))
        return sum(map(self._audience.members.__getitem__, notes))

    def has(self, word: str) -> bool:
        notes = postings.notes_of(self._row(word).get(word, b""))
        return any(map(self._audience.members.__getitem__, notes))

    def meant(self, word: str) -> list[str]:
        """The word, if the audience has it in some form. Else its neighbours in spelling."""
        if word not in self._meant:
            if self.has(word) or any(map(self.has, inflection.forms(word))):
                self._meant[word] = [word]
            else:
                near = spelling.neighbours(word)
                self._load({terms.stem(neighbour) for neighbour in near})
                found = sorted(n for n in near if n in self._rows[terms.stem(n)] and self.has(n))
                self._meant[word] = found if terms.STOP_WORDS.isdisjoint(found) else []
        return self._meant[word]

    def matches(self, *words: str) -> list[Match | None]:
        """The words alone, then with their inflections, the same start, and the same stem."""
        if words not in self._matches:
            inflected = {f for word in words for f in inflection.forms(word) if f in self._row(f)}
            kin = {form for word in words for form in self._row(word)} - terms.STOP_WORDS
            starts = {word[:_START_LENGTH] for word in words}
            alike = kin if _is_lone(words[0]) else {f for f in kin if f[:_START_LENGTH] in starts}
            found: list[Match | None] = []
            taken: set[str] = set()
            for forms in (inflected.intersection(words), inflected, alike, kin):
                found.append(
                    self._widened(found[-1] if found else None, frozenset(forms - taken), words[0])
                )
                taken |= forms
            self._matches[words] = found
        return self._matches[words]

    def _widened(self, closer: Match | None, forms: frozenset[str], word: str) -> Match | None:
        if not forms:
            return closer
        if (closer, forms) not in self._shared:
            row = self._row(word)
            stored = b"".join(row.get(form) or self._row(form)[form] for form in forms)
            added = Forms(stored, self._audience)
            self.size += len(stored) // 8
            wider = Match(closer, added, self._audience) if added.size else closer
            self._shared[closer, forms] = wider
        return self._shared[closer, forms]

    def _row(self, word: str) -> dict[str, bytes]:
        stem = terms.stem(word)
        if stem not in self._rows:
            last = stem + "\U0010ffff" * _is_lone(word)
            self._rows[stem] = postings.read(self._index.database, self._segments, stem, last)
        return self._rows[stem]

    def _load(self, stems: set[str]) -> None:
        """Read many rows at once. Most of them do not exist."""
        missing = stems - self._rows.keys()
        present = postings.stems_among(self._index.database, self._segments, missing)
        self._rows |= {stem: {} for stem in missing - present}
        for stem in present:
            self._row(stem)


def _is_lone(word: str) -> bool:
    """One CJK character, which the index holds as the first half of pairs."""
    return len(word) == 1 and word >= "\u0e00"
