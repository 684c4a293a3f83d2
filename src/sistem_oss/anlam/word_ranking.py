"""Ranking notes by a query's words.

A rough score over the whole vault picks candidates, and each of those is then scored closely: the
note as a whole, its best passage, query words that stand together, and its best label (a title,
alias, heading or link text that says what the query says). The weights were fitted together, on
question sets and on documentation in Turkish and English.
"""

from __future__ import annotations

import heapq
from bisect import bisect_left

from sistem_oss.anlam import layout
from sistem_oss.anlam.index import Index
from sistem_oss.anlam.layout import FIELD_MASK, PLACE_BITS
from sistem_oss.anlam.vocabulary import Match, Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence

    from sistem_oss.anlam.layout import Ranked

_CANDIDATES = 24
# The rough score takes the rarest words first, and stops at this many occurrences.
_ROUGH_BUDGET = 15000
_ROUGH_SATURATION = 1.2
_NOTE_SATURATION = 8
_PASSAGE = 0.5
_OPENING_PASSAGE = 0.25
_NEXT_TO = 0.46
_NEAR = 0.26
_NEAR_WORDS = 8
_NAME_OVERLAP = 1.0
_WHOLE_LABEL = {layout.TITLE: 1.6, layout.ALIAS: 1.6, layout.HEADING: 1.7, layout.LINK_TEXT: 1.4}
_NAMES = (layout.TITLE, layout.ALIAS)
_MOST_KEPT_WORDS = 5000


class _Presence:
    """How one query word stands in one note."""

    __slots__ = ("labels", "passages", "places", "score")

    def __init__(self, book: layout.Layout, matches: list[Match], note: int) -> None:
        self.score = 0.0
        self.passages: dict[int, float] = {}
        self.places: Sequence[int] = ()
        self.labels: list[int] = []
        owner = book.owner
        for match in matches:
            if not (places := match.within(note)):
                continue
            frequency = match.frequency(note)
            self.score += match.weight * frequency / (frequency + _NOTE_SATURATION)
            found = {place >> PLACE_BITS for place in places}
            self.places, self.labels = places, [p for p in found if owner[p] & FIELD_MASK]
            if any(owner[label] & FIELD_MASK in _NAMES for label in self.labels):
                # What the note is named after is the subject of each of its passages.
                self.score += _PASSAGE * match.weight
                continue
            for passage in found:
                self.passages[passage] = self.passages.get(passage, 0) + _PASSAGE * match.weight


class _Word:
    def __init__(self, book: layout.Layout, matches: list[Match]) -> None:
        self.matches = matches
        self.rarity = matches[-1].rarity
        self.passage_rarity = matches[-1].passage_rarity
        self._book = book
        self._presences: dict[int, _Presence | None] = {}

    def presence(self, note: int) -> _Presence | None:
        if note not in self._presences:
            is_there = self.matches[-1].within(note)
            self._presences[note] = _Presence(self._book, self.matches, note) if is_there else None
        return self._presences[note]


class WordRanker:
    """Ranks by one version of the index. Queries share the work on the words that they share."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._book = index.layout
        self._vocabulary = Vocabulary(index)
        self._words: dict[str, _Word | None] = {}

    def rank(self, query: str, count: int, allowed: Container[int] | None) -> list[Ranked]:
        """The best `count` of the `allowed` notes, or of all."""
        if len(self._words) > _MOST_KEPT_WORDS:
            self._vocabulary, self._words = Vocabulary(self._index), {}
        words = self._known(self._vocabulary.telling_words(query))
        candidates = _candidates(words, max(count, _CANDIDATES), allowed)
        ranked = [self._score(note, words) for note in candidates]
        ranked.sort(key=lambda found: (-found[1], self._book.paths[found[0]]))
        return ranked[:count]

    def _known(self, typed: list[str]) -> list[_Word]:
        for word in typed:
            if word not in self._words:
                matches = self._vocabulary.matches(word)
                self._words[word] = _Word(self._book, matches) if matches else None
        return [known for word in typed if (known := self._words[word])]

    def _score(self, note: int, words: list[_Word]) -> Ranked:
        score = 0.0
        passages: dict[int, float] = {}
        labels: dict[int, list[float]] = {}
        present = [word.presence(note) for word in words]
        for at, (word, presence) in enumerate(zip(words, present, strict=True)):
            if not presence:
                continue
            score += presence.score
            for passage, weight in presence.passages.items():
                passages[passage] = passages.get(passage, 0) + weight
            for label in presence.labels:
                labels.setdefault(label, []).append(word.rarity)
            for gap, other in enumerate(present[at + 1 : at + 4], 1):
                if other:
                    rarity = min(word.passage_rarity, words[at + gap].passage_rarity)
                    score += rarity * _closeness(presence.places, other.places, gap == 1)
        passage_score, offset = self._best_passage(passages)
        if labels:
            label_score, heading = self._best_labels(labels, sum(word.rarity for word in words))
            score += label_score
            offset = offset if heading is None else heading
        return note, score + passage_score, offset

    def _best_passage(self, passages: dict[int, float]) -> tuple[float, int]:
        owner = self._book.owner
        best, offset = 0.0, 0
        for passage, score in passages.items():
            if owner[passage] & FIELD_MASK in (layout.BODY, layout.PROPERTY, layout.TAG):
                if not owner[passage] & FIELD_MASK and owner[passage - 1] != owner[passage]:
                    score += min(_OPENING_PASSAGE, score / 2)
                if (score, offset) > (best, self._book.offset[passage]):
                    best, offset = score, self._book.offset[passage]
        return best, offset

    def _best_labels(
        self, labels: dict[int, list[float]], asked: float
    ) -> tuple[float, int | None]:
        """The labels' score, and the offset of a heading that is the very query."""
        best: dict[int, float] = {}
        heading = None
        for label, rarities in sorted(labels.items(), reverse=True):
            field = self._book.owner[label] & FIELD_MASK
            if field not in _WHOLE_LABEL:
                continue
            shared = sum(rarities)
            of_label = min(len(rarities) / self._book.words[label], 1)
            likeness = of_label * shared / asked
            score = _WHOLE_LABEL[field] * shared * likeness**3
            if field in _NAMES:
                field, score = layout.TITLE, score + _NAME_OVERLAP * shared * of_label
            elif field == layout.HEADING and likeness > 0.9:
                heading = self._book.offset[label]
            best[field] = max(best.get(field, 0), score)
        return sum(best.values()), heading


def _candidates(words: list[_Word], count: int, allowed: Container[int] | None) -> list[int]:
    rough: dict[int, float] = {}
    spent = 0
    for match in sorted((m for word in words for m in word.matches), key=lambda m: m.size):
        spent += match.size
        if spent > _ROUGH_BUDGET and len(rough) >= count:
            break
        weight, known = match.weight, rough.get
        for note, frequency in match.frequencies().items():
            if allowed is None or note in allowed:
                rough[note] = known(note, 0) + weight * frequency / (frequency + _ROUGH_SATURATION)
    return heapq.nlargest(count, rough, key=rough.__getitem__)


def _closeness(first: Sequence[int], second: Sequence[int], are_neighbours: bool) -> float:
    """Grows, ever more slowly, with the passages in which two words stand together."""
    next_to, near = set(), set()
    for place in first:
        at = bisect_left(second, place - _NEAR_WORDS)
        for other in second[at : at + 3]:
            if other > place + _NEAR_WORDS:
                break
            if other != place:
                near.add(place >> PLACE_BITS)
                if are_neighbours and other == place + 1:
                    next_to.add(place >> PLACE_BITS)
    if not near:
        return 0
    return _NEXT_TO * len(next_to) / (len(next_to) + 0.5) + _NEAR * len(near) / (len(near) + 0.5)
