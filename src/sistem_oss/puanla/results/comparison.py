"""A run against an earlier one, question by question."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results import confidence, metrics, outcome
from sistem_oss.puanla.results.outcome import Outcome
from sistem_oss.puanla.results.result_file import Result

BETTER = "iyi"
WORSE = "kotu"
NOISE = "gurultu"


def with_previous(
    earlier: Iterable[Result], questions: Sequence[Question], now: Sequence[Outcome], k: int
) -> dict[str, Any] | None:
    """A result's `karsilastirma`, with the first of `earlier` that has questions in common."""
    for previous in earlier:
        if not previous.interrupted and (pairs := _pairs(previous, questions, now)):
            # Below what the earlier run fetched nothing is known, and all would look like gain.
            limit = min(outcome.depth(k), outcome.depth(previous.k))
            return {
                "dosya": os.path.basename(previous.path),
                "yontem": previous.method,
                **_figures(pairs, min(k, limit), limit),
            }
    return None


def _pairs(
    previous: Result, questions: Sequence[Question], now: Sequence[Outcome]
) -> list[tuple[Outcome, Outcome]]:
    """The two outcomes of each query that both runs answered."""
    before = previous.judged_by(questions)
    pairs = ((before[new.id], new) for new in now if new.id in before)
    return [(old, new) for old, new in pairs if not old.error and not new.error]


def _figures(pairs: list[tuple[Outcome, Outcome]], k: int, limit: int) -> dict[str, Any]:
    scored = [(old, new) for old, new in pairs if new.expected]
    changes = [new.reciprocal_rank(limit) - old.reciprocal_rank(limit) for old, new in scored]
    p_value = confidence.paired_p_value(changes)
    direction = BETTER if sum(changes) > 0 else WORSE
    return {
        "k": k,
        "n": len(pairs),
        "once": _side([old for old, _ in pairs], k, limit),
        "simdi": _side([new for _, new in pairs], k, limit),
        "kazanilan": [new.id for old, new in pairs if old.reason(k) and not new.reason(k)],
        "kaybedilen": [new.id for old, new in pairs if new.reason(k) and not old.reason(k)],
        "p": p_value,
        "karar": direction if p_value < confidence.SIGNIFICANCE else NOISE,
    }


def _side(outcomes: list[Outcome], k: int, limit: int) -> dict[str, Any]:
    scored = [o for o in outcomes if o.expected]
    return {
        "hit@k": metrics.mean([o.hit(k) for o in scored]) if scored else None,
        "mrr": metrics.mean([o.reciprocal_rank(limit) for o in scored]) if scored else None,
        "ihlal": sum(o.violates(k) for o in outcomes),
    }
