"""Scoring one note closely against a query."""

from __future__ import annotations

from bisect import bisect_left

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.index.note_table import NoteTable, Ranked
from sistem_oss.anlam.index.postings import FIELD_MASK, FIELD_SHIFT, PASSAGE_MASK, PASSAGE_SHIFT
from sistem_oss.anlam.words import weights
from sistem_oss.anlam.words.matches import Frequencies
from sistem_oss.anlam.words.query import Word

_NEAR_WORDS = 8
_FIELD = FIELD_SHIFT - PASSAGE_SHIFT
_NAMES = (postings.TITLE, postings.ALIAS)
_PROSE = (postings.BODY, postings.PROPERTY, postings.TAG)


class Reranker:
    def __init__(
        self, table: NoteTable, frequencies: Frequencies, words: list[Word], query: str
    ) -> None:
        self._table = table
        self._frequencies = frequencies
        self._words = words
        self._asked = sum(word.rarity for word in words)

    def score(self, note: int) -> Ranked:
        score = 0.0
        passages: dict[int, float] = {}
        labels: dict[int, list[float]] = {}
        earlier: list[tuple[int, float, list[int]]] = []
        for at, word in enumerate(self._words):
            places: list[int] = []
            frequency = 0.0
            for match, weight in word.matches:
                if note in match.added.counts:
                    added = match.added.within(note)
                    frequency += self._frequencies.of(note, added)
                    places = sorted(places + added) if places else added
                    found = {place >> PASSAGE_SHIFT for place in places}
                    is_named = any(p >> _FIELD & FIELD_MASK in _NAMES for p in found)
                if not places:
                    continue
                score += weight * (
                    weights.NOTE * frequency / (frequency + weights.NOTE_SATURATION)
                    + weights.PRESENCE * frequency / (frequency + 1)
                )
                # A note's names are the subject of all its passages.
                if is_named:
                    score += weights.NAME_IN_PASSAGE * weight
                    continue
                for passage in found:
                    passages[passage] = passages.get(passage, 0) + weights.PASSAGE * weight
            if not places:
                continue
            for passage in found:
                if passage >> _FIELD & FIELD_MASK:
                    labels.setdefault(passage, []).append(word.rarity)
            for before, rarity, others in earlier[-3:]:
                if at - before <= 3 and (closeness := _closeness(others, places, at - before == 1)):
                    score += closeness * min(rarity, word.passage_rarity)
            earlier.append((at, word.passage_rarity, places))
        passage_score, offset = _best_passage(passages)
        return note, score + passage_score + self._best_labels(labels), offset

    def _best_labels(self, labels: dict[int, list[float]]) -> float:
        whole = {
            postings.TITLE: weights.WHOLE_NAME,
            postings.ALIAS: weights.WHOLE_NAME,
            postings.HEADING: weights.WHOLE_HEADING,
            postings.LINK_TEXT: weights.WHOLE_LINK_TEXT,
        }
        best: dict[int, float] = {}
        for label, rarities in labels.items():
            field = label >> _FIELD & FIELD_MASK
            if field not in whole:
                continue
            shared = sum(rarities)
            of_label = min(len(rarities) / (label % postings.LABEL_WORDS), 1)
            likeness = of_label * shared / self._asked
            score = whole[field] * shared * likeness**weights.LIKENESS_POWER
            if field in _NAMES:
                field, score = postings.TITLE, score + weights.NAME_OVERLAP * shared * of_label
            best[field] = max(best.get(field, 0), score)
        return sum(best.values())


def _best_passage(passages: dict[int, float]) -> tuple[float, int]:
    """Its score and its offset."""
    best, offset = 0.0, 0
    for passage, score in sorted(passages.items()):
        field = passage >> _FIELD & FIELD_MASK
        start = 0 if field else (passage & PASSAGE_MASK) * postings.OFFSET_STEP
        if field == postings.BODY and not start:
            score += min(weights.OPENING_PASSAGE, score / 2)
        if score > best and field in _PROSE:
            best, offset = score, start
    return best, offset


def _closeness(first: list[int], second: list[int], are_neighbours: bool) -> float:
    """Grows, ever more slowly, with the passages in which two words stand together."""
    if second[0] > first[-1] + _NEAR_WORDS or second[-1] < first[0] - _NEAR_WORDS:
        return 0
    next_to, near = set(), set()
    for place in first:
        at = bisect_left(second, place - _NEAR_WORDS)
        for other in second[at : at + 3]:
            if other > place + _NEAR_WORDS:
                break
            if other != place:
                near.add(place >> PASSAGE_SHIFT)
                if are_neighbours and other == place + 1:
                    next_to.add(place >> PASSAGE_SHIFT)
    return weights.NEXT_TO * len(next_to) / (len(next_to) + 0.5) + weights.NEAR * len(near) / (
        len(near) + 0.5
    )
