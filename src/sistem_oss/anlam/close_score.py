"""Scoring one note closely against a query.

The score adds up the note as a whole, its best passage, query words that stand together, and its
best labels: a title, alias, heading or link text that says what the query says.
"""

from __future__ import annotations

from bisect import bisect_left

from sistem_oss.anlam import layout
from sistem_oss.anlam.layout import FIELD_MASK, PLACE_BITS
from sistem_oss.anlam.vocabulary import Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_NOTE_SATURATION = 8
_PASSAGE = 0.5
_OPENING_PASSAGE = 0.25
_NEXT_TO = 0.46
_NEAR = 0.26
_NEAR_WORDS = 8
_NAME_OVERLAP = 1.0
_WHOLE_LABEL = {layout.TITLE: 1.6, layout.ALIAS: 1.6, layout.HEADING: 1.7, layout.LINK_TEXT: 1.4}
_NAMES = (layout.TITLE, layout.ALIAS)


class Word:
    """A query word that the vault has. Its last match is the broadest."""

    def __init__(self, matches: list[tuple[Match, float]]) -> None:
        self.matches = matches
        self.rarity = matches[-1][0].rarity
        self.passage_rarity = matches[-1][0].passage_rarity


class CloseScorer:
    def __init__(self, book: layout.Layout, words: list[Word], notes: Sequence[int]) -> None:
        """Ready to score these `notes`."""
        self._book = book
        self._asked = sum(word.rarity for word in words)
        self._words = [
            (word, [(match, weight, match.frequencies(notes)) for match, weight in word.matches])
            for word in words
        ]

    def score(self, note: int) -> layout.Ranked:
        owner = self._book.owner
        score = 0.0
        passages: dict[int, float] = {}
        labels: dict[int, list[float]] = {}
        earlier: list[tuple[int, float, Sequence[int]]] = []
        for at, (word, matches) in enumerate(self._words):
            places: Sequence[int] = ()
            for match, weight, frequencies in matches:
                if not (frequency := frequencies.get(note)):
                    continue
                score += weight * frequency / (frequency + _NOTE_SATURATION)
                places = match.within(note)
                found = {place >> PLACE_BITS for place in places}
                # A note's names are its first passages. They are the subject of all the others.
                if owner[places[0] >> PLACE_BITS] & FIELD_MASK in _NAMES:
                    score += _PASSAGE * weight
                    continue
                for passage in found:
                    passages[passage] = passages.get(passage, 0) + _PASSAGE * weight
            if not places:
                continue
            for passage in found:
                if owner[passage] & FIELD_MASK:
                    labels.setdefault(passage, []).append(word.rarity)
            for before, rarity, others in earlier[-3:]:
                if at - before <= 3 and (closeness := _closeness(others, places, at - before == 1)):
                    score += closeness * min(rarity, word.passage_rarity)
            earlier.append((at, word.passage_rarity, places))
        passage_score, offset = self._best_passage(note, passages)
        label_score, heading = self._best_labels(labels)
        return note, score + passage_score + label_score, offset if heading is None else heading

    def _best_passage(self, note: int, passages: dict[int, float]) -> tuple[float, int]:
        """Its score and offset. With none, the offset is that of the body."""
        book = self._book
        best, offset = 0.0, book.offset[book.first_passage[note]]
        for passage, score in sorted(passages.items()):
            field = book.owner[passage] & FIELD_MASK
            if field == layout.BODY and book.owner[passage - 1] != book.owner[passage]:
                score += min(_OPENING_PASSAGE, score / 2)
            if score > best and field in (layout.BODY, layout.PROPERTY, layout.TAG):
                best, offset = score, book.offset[passage]
        return best, offset

    def _best_labels(self, labels: dict[int, list[float]]) -> tuple[float, int | None]:
        """Their score, and the offset of a heading that is the very query."""
        best: dict[int, float] = {}
        heading = None
        for label, rarities in sorted(labels.items(), reverse=True):
            field = self._book.owner[label] & FIELD_MASK
            if field not in _WHOLE_LABEL:
                continue
            shared = sum(rarities)
            of_label = min(len(rarities) / self._book.words[label], 1)
            likeness = of_label * shared / self._asked
            score = _WHOLE_LABEL[field] * shared * likeness**3
            if field in _NAMES:
                field, score = layout.TITLE, score + _NAME_OVERLAP * shared * of_label
            elif field == layout.HEADING and likeness > 0.9:
                heading = self._book.offset[label]
            best[field] = max(best.get(field, 0), score)
        return sum(best.values()), heading


def _closeness(first: Sequence[int], second: Sequence[int], are_neighbours: bool) -> float:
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
                near.add(place >> PLACE_BITS)
                if are_neighbours and other == place + 1:
                    next_to.add(place >> PLACE_BITS)
    return _NEXT_TO * len(next_to) / (len(next_to) + 0.5) + _NEAR * len(near) / (len(near) + 0.5)
