"""Scoring one note closely against a query.

The score adds up the note as a whole, its best passage, query words that stand together, and its
best labels: a title, alias, heading or link text that says what the query says.
"""

from __future__ import annotations

from bisect import bisect_left

from sistem_oss.anlam.index import note_table
from sistem_oss.anlam.index.note_table import FIELD_MASK, PLACE_BITS
from sistem_oss.anlam.words.matches import Match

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
_WHOLE_LABEL = {
    note_table.TITLE: 1.6,
    note_table.ALIAS: 1.6,
    note_table.HEADING: 1.7,
    note_table.LINK_TEXT: 1.4,
}
_NAMES = (note_table.TITLE, note_table.ALIAS)


class Word:
    """A query word that the vault has. Its last match is the broadest."""

    def __init__(self, matches: list[tuple[Match, float]]) -> None:
        self.matches = matches
        self.rarity = matches[-1][0].rarity
        self.passage_rarity = matches[-1][0].passage_rarity


class Reranker:
    def __init__(
        self, table: note_table.NoteTable, words: list[Word], notes: Sequence[int]
    ) -> None:
        """Ready to score these `notes`."""
        self._table = table
        self._asked = sum(word.rarity for word in words)
        self._words = [
            (word, [(match, weight, match.frequencies(notes)) for match, weight in word.matches])
            for word in words
        ]

    def score(self, note: int) -> note_table.Ranked:
        owner = self._table.owner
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
        table = self._table
        best, offset = 0.0, table.offset[table.first_passage[note]]
        for passage, score in sorted(passages.items()):
            field = table.owner[passage] & FIELD_MASK
            if field == note_table.BODY and table.owner[passage - 1] != table.owner[passage]:
                score += min(_OPENING_PASSAGE, score / 2)
            if score > best and field in (note_table.BODY, note_table.PROPERTY, note_table.TAG):
                best, offset = score, table.offset[passage]
        return best, offset

    def _best_labels(self, labels: dict[int, list[float]]) -> tuple[float, int | None]:
        """Their score, and the offset of a heading that is the very query."""
        best: dict[int, float] = {}
        heading = None
        for label, rarities in sorted(labels.items(), reverse=True):
            field = self._table.owner[label] & FIELD_MASK
            if field not in _WHOLE_LABEL:
                continue
            shared = sum(rarities)
            of_label = min(len(rarities) / self._table.words[label], 1)
            likeness = of_label * shared / self._asked
            score = _WHOLE_LABEL[field] * shared * likeness**3
            if field in _NAMES:
                field, score = note_table.TITLE, score + _NAME_OVERLAP * shared * of_label
            elif field == note_table.HEADING and likeness > 0.9:
                heading = self._table.offset[label]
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
