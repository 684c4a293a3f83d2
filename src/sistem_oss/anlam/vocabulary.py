"""What the index holds for one query word."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections import Counter
from itertools import repeat
from operator import rshift

from sistem_oss.anlam import inflection, layout, terms
from sistem_oss.anlam.index import Index
from sistem_oss.anlam.layout import FIELD_BITS, FIELD_MASK, PLACE_BITS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# A word matches as itself, by its first six letters and by its stem, each with this weight.
_EXACT = 0.22
_BY_BEGINNING = ((6, 0.42), (terms.STEM_LENGTH, 0.17))
# A word that recurs within the notes that use it is a topic, and counts for more.
_RECURRENCE_POWER = 0.45
_FIELD_WEIGHTS = {
    layout.TITLE: 7.0,
    layout.ALIAS: 10.0,
    layout.HEADING: 0.3,
    layout.LINK_TEXT: 8.0,
    layout.TAG: 5.0,
    layout.PROPERTY: 4.0,
    layout.FOLDER: 6.0,
}
_LENGTH_EFFECT = 0.9


class Match:
    """Some forms of a word, counted as one."""

    def __init__(self, book: layout.Layout, occurrences: Sequence[int], share: float) -> None:
        self._book = book
        self._occurrences = occurrences
        self._counts = self._by_owner(occurrences)
        self.size = len(occurrences) - self._counts.pop(0, 0)
        notes = len(set(map(rshift, self._counts, repeat(FIELD_BITS))))
        self.rarity = _rarity(notes, book.live_notes)
        self.passage_rarity = math.log(2 + book.live_body_passages / (self.size + 0.5))
        self.weight = share * self.rarity * (1 + self.size / max(notes, 1)) ** _RECURRENCE_POWER
        self._frequencies: dict[int, float] = {}

    def frequencies(self) -> dict[int, float]:
        """For each note, how often it has the word, weighed by field and by length as in BM25F."""
        self._frequencies = self._frequencies or self._weighed(self._counts)
        return self._frequencies

    def frequency(self, note: int) -> float:
        """One note's entry of `frequencies`, without the cost of the others."""
        known = self._frequencies or self._weighed(self._by_owner(self.within(note)))
        return known.get(note, 0)

    def within(self, note: int) -> Sequence[int]:
        bounds, occurrences = self._book.first_passage, self._occurrences
        start = bisect_left(occurrences, bounds[note] << PLACE_BITS)
        return occurrences[start : bisect_left(occurrences, bounds[note + 1] << PLACE_BITS, start)]

    def _by_owner(self, occurrences: Sequence[int]) -> Counter[int]:
        passages = map(rshift, occurrences, repeat(PLACE_BITS))
        return Counter(map(self._book.owner.__getitem__, passages))

    def _weighed(self, counts: Counter[int]) -> dict[int, float]:
        book = self._book
        words, scale = (
            book.body_words,
            _LENGTH_EFFECT * book.live_notes / (book.live_body_words + 1),
        )
        found: dict[int, float] = {}
        for owner, count in counts.items():
            note, field = owner >> FIELD_BITS, owner & FIELD_MASK
            worth = (
                _FIELD_WEIGHTS[field] if field else 1 / (1 - _LENGTH_EFFECT + scale * words[note])
            )
            found[note] = found.get(note, 0) + count * worth
        return found


def _rarity(having: float, total: int) -> float:
    """BM25's inverse frequency, in the form that stays above zero in a vault of two notes."""
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


class Vocabulary:
    """Looks words up in one version of the index, each only once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._rows: dict[str, dict[str, bytes]] = {}

    def telling_words(self, query: str) -> list[str]:
        """The query's words, once each and without stop words, unless it has no others."""
        typed = list(dict.fromkeys(terms.split(query)))
        dropped = terms.STOP_WORDS
        if not terms.ALSO_TURKISH.isdisjoint(typed) and self._is_turkish(query):
            dropped -= terms.ALSO_TURKISH
        return [word for word in typed if word not in dropped] or typed

    def matches(self, word: str) -> list[Match]:
        """From the word itself to all its kin. Empty if the vault has none of them."""
        kin = {form for form in inflection.forms(word) if form in self._row(form)}
        shares = {frozenset(kin & {word}): _EXACT}
        for length, share in _BY_BEGINNING:
            beginning = word[:length]
            alike = {f for f in self._row(word) if f[:length] == beginning or _is_lone(word)}
            forms = frozenset(kin | alike - terms.STOP_WORDS)
            shares[forms] = shares.get(forms, 0) + share
        book = self._index.layout
        found = (
            Match(book, self._merged(forms), share) for forms, share in shares.items() if forms
        )
        return [match for match in found if match.size]

    def _is_turkish(self, query: str) -> bool:
        turkish, english = (len(self._row(word).get(word, b"")) for word in ("ve", "and"))
        return turkish > english or not set("çğıöşüÇĞİÖŞÜ").isdisjoint(query)

    def _merged(self, forms: frozenset[str]) -> Sequence[int]:
        joined = array("I", b"".join(self._row(form)[form] for form in forms))
        return sorted(joined) if len(forms) > 1 else joined

    def _row(self, word: str) -> dict[str, bytes]:
        stem = terms.stem(word)
        if stem not in self._rows:
            self._rows[stem] = self._index.occurrences(stem, stem + "\U0010ffff" * _is_lone(word))
        return self._rows[stem]


def _is_lone(word: str) -> bool:
    """One CJK character, which the index holds as the first half of pairs."""
    return len(word) == 1 and word >= "\u0e00"
