"""Joining a word ranking and a vector ranking. Each maps notes to scores, best first."""

RRF = "rrf"
SUM = "toplam"
SUM_DEPTH = 50
_RRF_K = 60
_WORD_SHARE = 0.7


def reciprocal_rank(words: dict[int, float], vectors: dict[int, float]) -> dict[int, float]:
    return _added(
        *(
            {note: 1 / (_RRF_K + rank) for rank, note in enumerate(side, 1)}
            for side in (words, vectors)
        )
    )


def weighted_sum(words: dict[int, float], vectors: dict[int, float]) -> dict[int, float]:
    return _added(_scaled(words, _WORD_SHARE), _scaled(vectors, 1 - _WORD_SHARE))


def _scaled(scores: dict[int, float], top: float) -> dict[int, float]:
    low, high = min(scores.values(), default=0), max(scores.values(), default=0)
    return {n: top * (s - low) / (high - low) if high > low else top for n, s in scores.items()}


def _added(first: dict[int, float], second: dict[int, float]) -> dict[int, float]:
    """Best first; on a tie the word side leads."""
    sums = {note: first.get(note, 0) + second.get(note, 0) for note in first | second}
    return dict(sorted(sums.items(), key=lambda item: -item[1]))
