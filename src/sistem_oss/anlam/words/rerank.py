"""The second stage of a word search: scoring each candidate closely.

A note's score adds up how often it has the query's words, its best passage, how closely the words
stand together, their synonyms, its labels, and its stop words.
"""

from __future__ import annotations

import math
from bisect import bisect_left

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.index.note_table import Ranked
from sistem_oss.anlam.index.postings import PASSAGE_MASK, PASSAGE_SHIFT
from sistem_oss.anlam.words import labels, weights
from sistem_oss.anlam.words.labels import NAMES, field_of
from sistem_oss.anlam.words.matches import Frequencies, Match
from sistem_oss.anlam.words.phrasing import Phrasing
from sistem_oss.anlam.words.query import ParsedQuery, Word

Places = list[tuple[Word, list[int]]]
"""The query's words that a note has, each with its occurrences there."""

_NEAR_WORDS = 8
_EARLY_WORDS = 10
_SYNONYM_SATURATION = 2.5
_PROSE = (postings.BODY, postings.PROPERTY, postings.TAG)


class Reranker:
    def __init__(self, query: ParsedQuery, frequencies: Frequencies, phrasing: Phrasing) -> None:
        self._query = query
        self._frequencies = frequencies
        self._phrasing = phrasing

    def score(self, note: int) -> Ranked:
        score = 0.0
        passages: dict[int, float] = {}
        found: Places = []
        for word in self._query.words:
            if note in word.widest.notes:
                word_score, places = self._word(note, word, passages)
                score += word_score
                found.append((word, places))
        passage_score, offset = _best_passage(passages)
        score += passage_score + _together(found) + self._synonyms(note)
        score += labels.score(self._query, found) + self._phrasing.score(note)
        return note, score, offset

    def _word(self, note: int, word: Word, passages: dict[int, float]) -> tuple[float, list[int]]:
        """The word's score in the whole note, and its occurrences. Adds its score to `passages`."""
        score = frequency = 0.0
        places: list[int] = []
        for match, weight in word.matches.items():
            if note not in match.notes:
                continue
            added = match.added.within(note)
            frequency += self._frequencies.of(note, added)
            score += weight * frequency / (frequency + weights.SATURATION)
            places = sorted(places + added)
            if (first := places[0] - (note << postings.NOTE_SHIFT)) < 1 << PASSAGE_SHIFT:
                score += weight * weights.EARLY * _EARLY_WORDS / (_EARLY_WORDS + first)
            holding = {place >> PASSAGE_SHIFT for place in places}
            # A note's names are the subject of all its passages.
            if not NAMES.isdisjoint(map(field_of, holding)):
                score += weight * weights.NAME_IN_PASSAGE
                continue
            for passage in holding:
                passages[passage] = passages.get(passage, 0) + weight * weights.PASSAGE
        return score, places

    def _synonyms(self, note: int) -> float:
        """A synonym adds most where the note lacks the word itself."""

        def frequency(match: Match | None) -> float:
            return self._frequencies.of_some(match, [note]).get(note, 0) if match else 0

        score = 0.0
        for own, others in self._query.synonyms:
            if present := [other for other in others if note in other.notes]:
                before, cap = frequency(own), own.rarity if own else math.inf
                score += max(
                    min(other.rarity, cap)
                    * (_saturated(before + frequency(other)) - _saturated(before))
                    for other in present
                )
        return weights.SYNONYM * score


def _saturated(frequency: float) -> float:
    return frequency / (frequency + _SYNONYM_SATURATION)


def _best_passage(passages: dict[int, float]) -> tuple[float, int]:
    """Its score and its offset."""
    best, offset = 0.0, 0
    for passage, score in sorted(passages.items()):
        field = field_of(passage)
        start = 0 if field else (passage & PASSAGE_MASK) * postings.OFFSET_STEP
        if field == postings.BODY and not start:
            score += min(weights.OPENING_PASSAGE, score / 2)
        if score > best and field in _PROSE:
            best, offset = score, start
    return best, offset


def _together(found: Places) -> float:
    """Each word is compared with the three before it."""
    score = 0.0
    for at, (word, places) in enumerate(found):
        for earlier, others in found[max(at - 3, 0) : at]:
            gap = word.place - earlier.place
            score += _closeness(others, places, gap) * min(
                word.passage_rarity, earlier.passage_rarity
            )
    return score


def _closeness(first: list[int], second: list[int], gap: int) -> float:
    """Grows, ever more slowly, with the passages in which two words stand together.

    In the query, the second word comes `gap` places after the first.
    """
    if second[0] > first[-1] + _NEAR_WORDS or second[-1] < first[0] - _NEAR_WORDS:
        return 0
    near, in_order = set(), set()
    for place in first:
        at = bisect_left(second, place - _NEAR_WORDS)
        for other in second[at : at + 3]:
            if other > place + _NEAR_WORDS:
                break
            if other != place:
                near.add(place >> PASSAGE_SHIFT)
                if other - place in (1, gap):
                    in_order.add(place >> PASSAGE_SHIFT)
    ordered = weights.NEXT_TO if gap == 1 else weights.SAME_GAP
    return sum(
        weight * len(passages) / (len(passages) + 0.5)
        for weight, passages in ((weights.NEAR, near), (ordered, in_order))
    )
