"""What one question got, and how that is judged at any k."""

from collections.abc import Sequence
from typing import NamedTuple

from sistem_oss.kasa import paths
from sistem_oss.puanla.questions.question_set import Question

DEFAULT_K = 5
MOST_K = 1000

ERROR = "hata"
VIOLATION = "yasak_ihlal"
RANKING = "siralama"
NOT_RETRIEVED = "aday_yok"
RANKED_LOW = "sira_dusuk"


def depth(k: int) -> int:
    """How many notes each question fetches."""
    return max(k, 10)


class Answer(NamedTuple):
    sources: Sequence[str] = ()
    candidates: Sequence[str] | None = None
    """What the method's first stage found, if it tells."""
    error: str | None = None


class Outcome(NamedTuple):
    id: str
    set: str | None
    kind: str
    expected: list[str]
    forbidden: list[str]
    sources: list[str]
    rank: int | None
    """Of the first expected note, from 1."""
    forbidden_rank: int | None
    """Of the first forbidden note, in whichever repeat showed one highest."""
    among_candidates: bool | None
    error: str | None
    generated: bool
    fingerprint: str | None
    graduated: bool = False

    def hit(self, k: int) -> bool:
        return not self.error and self.rank is not None and self.rank <= k

    def reciprocal_rank(self, limit: int) -> float:
        return 1 / self.rank if self.rank and self.hit(limit) else 0.0

    def violates(self, k: int) -> bool:
        return self.forbidden_rank is not None and self.forbidden_rank <= k

    def reason(self, k: int) -> str | None:
        """Why the question failed, or `None` if it passed."""
        if self.error:
            return ERROR
        if self.violates(k):
            return VIOLATION
        if not self.expected or self.hit(k):
            return None
        if self.among_candidates is None:
            return RANKED_LOW if self.rank else NOT_RETRIEVED
        return RANKING if self.among_candidates else NOT_RETRIEVED


def judge(question: Question, answer: Answer, k: int) -> Outcome:
    unique: dict[str, str] = {}
    for source in answer.sources:
        unique.setdefault(paths.key(source), source)
    found = list(unique.values())
    sources = found[: depth(k)]
    among_candidates = None
    if answer.candidates is not None and question.expected:
        among_candidates = bool(first_rank(question.expected, [*found, *answer.candidates]))
    return Outcome(
        id=question.id,
        set=question.set,
        kind=question.kind,
        expected=question.expected,
        forbidden=question.forbidden,
        sources=sources,
        rank=first_rank(question.expected, sources),
        forbidden_rank=first_rank(question.forbidden, sources),
        among_candidates=among_candidates,
        error=answer.error,
        generated=question.generated,
        fingerprint=question.fingerprint,
        graduated=question.graduated,
    )


def first_rank(wanted: Sequence[str], sources: Sequence[str]) -> int | None:
    if not wanted:
        return None
    keys = set(map(paths.key, wanted))
    return next((rank for rank, path in enumerate(sources, 1) if paths.key(path) in keys), None)


def merge(repeats: Sequence[Outcome]) -> Outcome:
    """The hit is the first run's. A violation or an error in any run counts."""
    return repeats[0]._replace(
        forbidden_rank=min((o.forbidden_rank for o in repeats if o.forbidden_rank), default=None),
        error=next((o.error for o in repeats if o.error), None),
    )


def relabel(old: Outcome, question: Question) -> Outcome | None:
    """An earlier answer judged by today's labels, or `None` if the query has changed since."""
    if old.fingerprint not in (None, question.fingerprint):
        return None
    same_ban = {*map(paths.key, old.forbidden)} <= {*map(paths.key, question.forbidden)}
    ranks = (first_rank(question.forbidden, old.sources), same_ban and old.forbidden_rank)
    return old._replace(
        expected=question.expected,
        forbidden=question.forbidden,
        rank=first_rank(question.expected, old.sources),
        forbidden_rank=min(filter(None, ranks), default=None),
    )
