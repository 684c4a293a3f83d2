"""Ranking notes by a query's words.

Search has two stages: a fast score over the whole vault picks candidates, and `rerank` orders them.
"""

from __future__ import annotations

from sistem_oss.anlam.index.reader import Reader
from sistem_oss.anlam.words import weights
from sistem_oss.anlam.words.lookup import WordLookup
from sistem_oss.anlam.words.matches import Audience, Frequencies
from sistem_oss.anlam.words.phrasing import Phrasing
from sistem_oss.anlam.words.query import ParsedQuery
from sistem_oss.anlam.words.rerank import Reranker
from sistem_oss.kasa.scope import copies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from sistem_oss.anlam.index.note_table import Ranked
    from sistem_oss.anlam.words.query import Word

_CANDIDATES = 30
# A note with less than this share of the best fast score is not going to come first.
_CONTENDING = 0.33
# New candidates are sought only while the remaining words could earn this share of the best.
_WORTH_SEEKING = 0.5
_MOST_SOUGHT_OCCURRENCES = 15_000
# Work is kept for later queries up to this many occurrences, or as many as the vault has.
_KEPT_OCCURRENCES = 3_000_000


class WordRanker:
    """Ranks by one version of the index. Queries share the work on the words that they share."""

    def __init__(self, reader: Reader) -> None:
        """Only what the `reader` knows is found, or bears on any score."""
        self._reader = reader
        self._table = reader.index.table
        self._audience = Audience(self._table, reader.members)
        self._lookup = WordLookup(reader, self._audience)

    def parsed(self, query: str) -> ParsedQuery:
        if self._lookup.size > max(_KEPT_OCCURRENCES, self._audience.body_words):
            self._lookup = WordLookup(self._reader, self._audience)
        return ParsedQuery(query, self._lookup)

    def reranker(self, query: ParsedQuery, rivals: list[int]) -> Reranker:
        phrasing = Phrasing(self._lookup, query.typed, rivals)
        return Reranker(query, Frequencies(self._table, self._audience), phrasing)

    def rank(
        self,
        parsed: ParsedQuery,
        count: int,
        allowed: Container[int] | None,
        *,
        locate: bool = False,
    ) -> list[Ranked]:
        """The best `count` of the `allowed` notes, or of all. Offsets need `locate`."""
        rough = self._candidates(parsed.words, max(count, _CANDIDATES), allowed)
        if not rough:
            return []
        paths = self._table.paths
        least = rough[0][1] * _CONTENDING
        contenders = [note for note, score in rough[:_CANDIDATES] if score >= least]
        rest = rough[len(contenders) :]
        scorer = self.reranker(parsed, contenders)
        ranked = sorted(map(scorer.score, contenders), key=lambda r: (-r[1], paths[r[0]]))
        scale = ranked[-1][1] / rough[len(contenders) - 1][1]
        for note, score in rest:
            is_shown = locate and len(ranked) < count
            ranked.append((note, score * scale, scorer.score(note)[2] if is_shown else 0))
        return _with_copies_behind(ranked, paths)[:count]

    def _candidates(
        self, words: list[Word], count: int, allowed: Container[int] | None
    ) -> list[tuple[int, float]]:
        """The best notes by BM25F. Rare words seek candidates, and common ones add to those."""
        frequencies = Frequencies(self._table, self._audience)
        matches = sorted(
            (pair for word in words for pair in word.matches.items()), key=lambda p: p[0].size
        )
        remaining = sum(weight for _, weight in matches)
        scores: dict[int, float] = {}
        known = scores.get
        presence, saturation = weights.CANDIDATE_PRESENCE, weights.CANDIDATE_SATURATION
        sought = 0
        while matches:
            match, weight = matches[0]
            sought += match.size
            if len(scores) >= count and (
                sought > _MOST_SOUGHT_OCCURRENCES
                or remaining < _WORTH_SEEKING * max(scores.values())
            ):
                break
            for note, f in frequencies.of_all(match).items():
                if allowed is None or note in allowed:
                    scores[note] = known(note, 0) + weight * (f + presence) / (f + saturation)
            remaining -= matches.pop(0)[1]
        candidates = self._best(scores, count * 2)
        for match, weight in matches:
            for note, f in frequencies.of_some(match, candidates).items():
                scores[note] += weight * (f + presence) / (f + saturation)
        best = self._best({note: scores[note] for note in candidates}, count)
        return [(note, scores[note]) for note in best]

    def _best(self, scores: dict[int, float], count: int) -> list[int]:
        """Ties go by path, since note numbers depend on the order of past edits."""
        least = sorted(scores.values())[-count:][:1]
        paths = self._table.paths
        leaders = [note for note, score in scores.items() if score >= least[0]]
        return sorted(leaders, key=lambda note: (-scores[note], paths[note]))[:count]


def _with_copies_behind(ranked: list[Ranked], paths: list[str]) -> list[Ranked]:
    """A conflict copy holds a stale version, so it scores no more than its note and follows it."""
    scores = {paths[note]: score for note, score, _ in ranked}
    originals = {note: copies.original(paths[note]) for note, _, _ in ranked}
    capped = [(n, min(score, scores.get(originals[n], score)), at) for n, score, at in ranked]
    return sorted(capped, key=lambda found: (-found[1], bool(originals[found[0]])))
