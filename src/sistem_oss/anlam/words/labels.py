"""Scoring a note's labels: a title, alias, heading or link text that says what the query says."""

from __future__ import annotations

import math
from collections import Counter

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.text import terms
from sistem_oss.anlam.words import weights
from sistem_oss.anlam.words.query import ParsedQuery, Word

NAMES = frozenset((postings.TITLE, postings.ALIAS))


def field_of(passage: int) -> int:
    return passage >> postings.FIELD_SHIFT - postings.PASSAGE_SHIFT & postings.FIELD_MASK


class Labels:
    def __init__(self, query: ParsedQuery, rival_titles: list[str]) -> None:
        self._query = query
        typed = terms.STOP_WORDS.intersection(query.typed)
        self._stop_words = {
            title: typed.intersection(terms.split(title)) for title in rival_titles if typed
        }
        counts = Counter(word for title in rival_titles for word in self._stop_words.get(title, ()))
        self._rarities = {
            word: math.log((len(rival_titles) + 1) / (count + 0.5))
            for word, count in counts.items()
        }

    def score(self, title: str, found: list[tuple[Word, list[int]]]) -> float:
        # `why` or `who` says nothing in a body, but it tells two titles on one subject apart.
        shared = math.fsum(map(self._rarities.__getitem__, self._stop_words.get(title, ())))
        return weights.TITLE_STOP_WORD * shared + self._best_labels(found)

    def _best_labels(self, found: list[tuple[Word, list[int]]]) -> float:
        """Each kind of label counts once, by the one that is most like the query."""
        labels: dict[int, list[float]] = {}
        for word, places in found:
            for passage in {place >> postings.PASSAGE_SHIFT for place in places}:
                labels.setdefault(passage, []).append(word.rarity)
        whole = {
            postings.TITLE: weights.WHOLE_NAME,
            postings.ALIAS: weights.WHOLE_NAME,
            postings.HEADING: weights.WHOLE_HEADING,
            postings.LINK_TEXT: weights.WHOLE_LINK_TEXT,
        }
        best: dict[int, float] = {}
        for label, rarities in labels.items():
            if (field := field_of(label)) not in whole:
                continue
            shared = sum(rarities)
            of_label = min(len(rarities) / (label % postings.LABEL_WORDS), 1)
            likeness = of_label * shared / self._query.rarity
            score = whole[field] * shared * likeness**weights.LIKENESS
            if field in NAMES:
                field, score = postings.TITLE, score + weights.NAME_OVERLAP * shared * of_label
            best[field] = max(best.get(field, 0), score)
        return sum(best.values())
