"""The figures of a run, worked out from its questions' outcomes."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sistem_oss.puanla.questions.question_set import KINDS, SETS
from sistem_oss.puanla.results import confidence
from sistem_oss.puanla.results.outcome import Outcome, depth


def summary(outcomes: Sequence[Outcome], k: int) -> dict[str, Any]:
    """A result's `ozet`."""
    scored = [o for o in outcomes if is_scored(o)]
    # A violation in one repeat stands although another repeat failed.
    checked = [o for o in outcomes if o.forbidden and (not o.error or o.violates(k))]
    staged = [o for o in scored if o.among_candidates is not None]
    return {
        "genel": _group(scored, k),
        **{kind: _group([o for o in scored if o.kind == kind], k) for kind in KINDS},
        "setler": {name: _group([o for o in scored if o.set == name], k) for name in SETS},
        "olumsuz": {"n": len(checked), "ihlal": sum(o.violates(k) for o in checked)},
        "hatali": sum(bool(o.error) for o in outcomes),
        "nedenler": dict(Counter(filter(None, (o.reason(k) for o in outcomes))).most_common()),
        "asama": {
            "n": len(staged),
            "tavan": mean([bool(o.among_candidates) for o in staged]),
            "hit@k": mean([o.hit(k) for o in staged]),
        }
        if staged
        else None,
    }


def repeats(runs: Sequence[Sequence[Outcome]], k: int) -> dict[str, Any]:
    """A result's `tekrar`, from whole runs over the same questions."""
    by_question = list(zip(*runs, strict=True))
    # Every run is averaged over the same questions, or an error would look like a change.
    steady = list(zip(*(tries for tries in by_question if all(map(is_scored, tries))), strict=True))
    return {
        "n": len(runs),
        "hit@k": _spread([mean([o.hit(k) for o in run]) for run in steady]),
        "mrr": _spread([mean([o.reciprocal_rank(depth(k)) for o in run]) for run in steady]),
        "kararsiz": [
            tries[0].id
            for tries in by_question
            if len({(o.hit(k), o.violates(k), bool(o.error)) for o in tries}) > 1
        ],
    }


def failed(outcomes: Sequence[Outcome]) -> bool:
    """Whether errors leave the run without worth: nothing was answered, or a ban went unchecked."""
    return all(o.error for o in outcomes) or any(o.error and o.forbidden for o in outcomes)


def is_scored(outcome: Outcome) -> bool:
    """Whether it counts towards hit@k and MRR."""
    return bool(outcome.expected) and not outcome.error


def mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def _group(outcomes: Sequence[Outcome], k: int) -> dict[str, Any]:
    columns: dict[str, Sequence[float]] = {
        "hit@1": [o.hit(1) for o in outcomes],
        "hit@3": [o.hit(3) for o in outcomes],
        "hit@k": [o.hit(k) for o in outcomes],
        "mrr": [o.reciprocal_rank(depth(k)) for o in outcomes],
    }
    if not outcomes:
        return {"n": 0, **dict.fromkeys(columns), "aralik": None}
    return {
        "n": len(outcomes),
        **{name: mean(values) for name, values in columns.items()},
        "aralik": {name: confidence.interval(values) for name, values in columns.items()},
    }


def _spread(values: list[float]) -> dict[str, float] | None:
    return {"ortalama": mean(values), "min": min(values), "max": max(values)} if values else None
