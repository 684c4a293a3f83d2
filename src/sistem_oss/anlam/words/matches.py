"""What the index holds for one query word."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections import Counter
from itertools import repeat
from operator import rshift

from sistem_oss.anlam.index import note_table
from sistem_oss.anlam.index.note_table import FIELD_BITS, FIELD_MASK, PLACE_BITS
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.text import inflection, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# A word matches as itself, by its first six letters and by its stem, each with this share.
_EXACT = 0.22
_BY_BEGINNING = ((6, 0.42), (terms.STEM_LENGTH, 0.17))
# A word that recurs within the notes that use it is a topic, and counts for more.
_RECURRENCE_POWER = 0.45
_FIELD_WEIGHTS = {
    note_table.TITLE: 7.0,
    note_table.ALIAS: 10.0,
    note_table.HEADING: 0.3,
    note_table.LINK_TEXT: 8.0,
    note_table.TAG: 5.0,
    note_table.PROPERTY: 4.0,
    note_table.FOLDER: 6.0,
}
_LENGTH_EFFECT = 0.9


class Match:
    """Some forms of a word, counted as one."""

    def __init__(self, table: note_table.NoteTable, occurrences: Sequence[int]) -> None:
        self._table = table
        self._occurrences = occurrences
        passages = map(rshift, occurrences, repeat(PLACE_BITS))
        self._counts = Counter(map(table.owner.__getitem__, passages))
        self.size = len(occurrences) - self._counts.pop(0, 0)
        notes = len(set(map(rshift, self._counts, repeat(FIELD_BITS))))
        # BM25's inverse frequency, in the form that stays above zero in a vault of two notes.
        self.rarity = math.log(1 + (table.live_notes - notes + 0.5) / (notes + 0.5))
        self.passage_rarity = math.log(2 + table.live_body_passages / (self.size + 0.5))
        self.weight = self.rarity * (1 + self.size / max(notes, 1)) ** _RECURRENCE_POWER
        self._frequencies: dict[int, float] = {}
        self._asked = 0

    def frequencies(self, notes: Sequence[int] | None = None) -> dict[int, float]:
        """How often each note has the word, weighed by field and by length as in BM25F.

        For a common word it pays to name the few `notes` that are wanted; more may come back.
        """
        counts = self._counts
        if not counts:
            return self._frequencies
        self._asked += 1
        # Once many queries have wanted a few notes each, weighing all of them is cheaper.
        if notes is not None and len(notes) * max(self._asked, 1 << FIELD_BITS) < len(counts):
            owners = (range(note << FIELD_BITS, note + 1 << FIELD_BITS) for note in notes)
            return self._weighed({o: counts[o] for span in owners for o in span if o in counts})
        self._frequencies, self._counts = self._weighed(counts), Counter()
        return self._frequencies

    def within(self, note: int) -> Sequence[int]:
        bounds, occurrences = self._table.first_passage, self._occurrences
        start = bisect_left(occurrences, bounds[note] << PLACE_BITS)
        return occurrences[start : bisect_left(occurrences, bounds[note + 1] << PLACE_BITS, start)]

    def _weighed(self, counts: dict[int, int]) -> dict[int, float]:
        words = self._table.body_words
        floor = 1 - _LENGTH_EFFECT
        scale = _LENGTH_EFFECT * self._table.live_notes / (self._table.live_body_words + 1)
        found: dict[int, float] = {}
        for owner, count in counts.items():
            note = owner >> FIELD_BITS
            field = owner & FIELD_MASK
            worth = (
                count * _FIELD_WEIGHTS[field] if field else count / (floor + scale * words[note])
            )
            found[note] = found[note] + worth if note in found else worth
        return found


class WordLookup:
    """Looks words up in one version of the index, each only once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._rows: dict[str, dict[str, bytes]] = {}
        self._forms: dict[str, dict[frozenset[str], float]] = {}
        self._costs: dict[str, int] = {}
        self._matches: dict[frozenset[str], Match] = {}
        self.size = 0
        """How many occurrences it has taken in."""

    def telling_words(self, query: str) -> list[str]:
        """The query's words, once each and without stop words, unless it has no others."""
        typed = list(dict.fromkeys(terms.split(query)))
        dropped = terms.STOP_WORDS
        if not terms.ALSO_TURKISH.isdisjoint(typed) and self._is_turkish(query):
            dropped -= terms.ALSO_TURKISH
        return [word for word in typed if word not in dropped] or typed

    def commonness(self, word: str) -> int:
        """How many occurrences `matches` would have to count. Knowing that costs little."""
        if word not in self._costs:
            sizes = (len(self._row(form)[form]) for forms in self._shares(word) for form in forms)
            self._costs[word] = sum(sizes) // 4
        return self._costs[word]

    def matches(self, word: str) -> list[tuple[Match, float]]:
        """From the word itself to all its kin, with weights. Empty if the vault has none."""
        found = (
            (self._match(forms), share) for forms, share in self._shares(word).items() if forms
        )
        return [(match, match.weight * share) for match, share in found if match.size]

    def _shares(self, word: str) -> dict[frozenset[str], float]:
        if word not in self._forms:
            kin = {form for form in inflection.forms(word) if form in self._row(form)}
            self._forms[word] = shares = {frozenset(kin & {word}): _EXACT}
            row = self._row(word).keys() - terms.STOP_WORDS
            for length, share in _BY_BEGINNING:
                beginning = word[:length]
                alike = row if _is_lone(word) else {f for f in row if f[:length] == beginning}
                forms = frozenset(kin | alike)
                shares[forms] = shares.get(forms, 0) + share
        return self._forms[word]

    def _match(self, forms: frozenset[str]) -> Match:
        if forms not in self._matches:
            joined = array("I", b"".join(self._row(form)[form] for form in forms))
            in_order = array("I", sorted(joined)) if len(forms) > 1 else joined
            self._matches[forms] = Match(self._index.table, in_order)
            self.size += len(joined)
        return self._matches[forms]

    def _is_turkish(self, query: str) -> bool:
        turkish, english = (len(self._row(word).get(word, b"")) for word in ("ve", "and"))
        return turkish > english or not set("çğıöşüÇĞİÖŞÜ").isdisjoint(query)

    def _row(self, word: str) -> dict[str, bytes]:
        stem = terms.stem(word)
        if stem not in self._rows:
            self._rows[stem] = self._index.database.occurrences(
                stem, stem + "\U0010ffff" * _is_lone(word)
            )
        return self._rows[stem]


def _is_lone(word: str) -> bool:
    """One CJK character, which the index holds as the first half of pairs."""
    return len(word) == 1 and word >= "\u0e00"
