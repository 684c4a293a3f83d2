"""Ranking notes by a query's words.

A rough score over the whole vault picks candidates, and those near the top are scored closely.
The weights of both were fitted together, on question sets and documentation in two languages.
"""

from __future__ import annotations

from itertools import accumulate

from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.words.matches import WordLookup
from sistem_oss.anlam.words.rerank import Reranker, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from sistem_oss.anlam.index.note_table import Ranked

_CANDIDATES = 24
_SATURATION = 1.5
# One passage of a very long note may be the answer, so even a faint frequency counts.
_PRESENCE = 0.25
# A note with less than this share of the best rough score is not going to come first.
_CONTENDING = 0.45
# New candidates are sought only while the remaining words could earn this share of the best.
_WORTH_SEEKING = 0.5
_MOST_SOUGHT_OCCURRENCES = 15_000
_ALWAYS_KEPT_WORDS = 8
_QUERY_OCCURRENCES = 20_000
# Work is kept for later queries up to this many occurrences, or as many as the vault has.
_KEPT_OCCURRENCES = 3_000_000


class WordRanker:
    """Ranks by one version of the index. Queries share the work on the words that they share."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lookup = WordLookup(index)
        self._words: dict[str, Word | None] = {}

    def rank(
        self, query: str, count: int, allowed: Container[int] | None, *, locate: bool = False
    ) -> list[Ranked]:
        """The best `count` of the `allowed` notes, or of all. Offsets need `locate`."""
        words = self._known(query)
        rough = _rough(words, max(count, _CANDIDATES), allowed)
        if not rough:
            return []
        table = self._index.table
        least = rough[0][1] * _CONTENDING
        contenders = [note for note, score in rough[:_CANDIDATES] if score >= least]
        rest = rough[len(contenders) : count]
        scorer = Reranker(table, words, contenders + [note for note, _ in rest if locate])
        ranked = sorted(map(scorer.score, contenders), key=lambda r: (-r[1], table.paths[r[0]]))
        scale = ranked[-1][1] / rough[len(contenders) - 1][1]
        ranked += ((n, score * scale, scorer.score(n)[2] if locate else 0) for n, score in rest)
        return ranked[:count]

    def _known(self, query: str) -> list[Word]:
        if self._lookup.size > max(_KEPT_OCCURRENCES, self._index.table.live_body_words):
            self._lookup, self._words = WordLookup(self._index), {}
        typed = self._lookup.telling_words(query)
        if len(typed) > _ALWAYS_KEPT_WORDS:
            typed = self._affordable(typed)
        for word in typed:
            if word not in self._words:
                matches = self._lookup.matches(word)
                self._words[word] = Word(matches) if matches else None
        return [known for word in typed if (known := self._words[word])]

    def _affordable(self, typed: list[str]) -> list[str]:
        """A long query is carried by its rarer words, and its commonest take most of the time."""
        costs = {word: cost for word in typed if (cost := self._lookup.commonness(word))}
        rarest = sorted(costs, key=costs.__getitem__)
        within = sum(
            spent <= _QUERY_OCCURRENCES for spent in accumulate(map(costs.__getitem__, rarest))
        )
        kept = set(rarest[: max(within, _ALWAYS_KEPT_WORDS)])
        return [word for word in typed if word in kept]


def _rough(
    words: list[Word], count: int, allowed: Container[int] | None
) -> list[tuple[int, float]]:
    """The best notes by BM25F. Rare words seek candidates, and common ones only add to those."""
    matches = sorted((pair for word in words for pair in word.matches), key=lambda p: p[0].size)
    remaining = sum(weight for _, weight in matches)
    scores: dict[int, float] = {}
    known = scores.get
    sought = 0
    while matches:
        match, weight = matches[0]
        sought += match.size
        if len(scores) >= count and (
            sought > _MOST_SOUGHT_OCCURRENCES or remaining < _WORTH_SEEKING * max(scores.values())
        ):
            break
        for note, f in match.frequencies().items():
            if allowed is None or note in allowed:
                scores[note] = known(note, 0) + weight * (f + _PRESENCE) / (f + _SATURATION)
        remaining -= matches.pop(0)[1]
    candidates = sorted(scores, key=scores.__getitem__, reverse=True)[: count * 2]
    for match, weight in matches:
        frequencies = match.frequencies(candidates)
        for note in frequencies.keys() & candidates:
            f = frequencies[note]
            scores[note] += weight * (f + _PRESENCE) / (f + _SATURATION)
    candidates.sort(key=scores.__getitem__, reverse=True)
    return [(note, scores[note]) for note in candidates[:count]]
