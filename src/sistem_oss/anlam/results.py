"""Search results as people and programs see them, each checked against the note on disk."""

from __future__ import annotations

from sistem_oss.anlam import masking
from sistem_oss.anlam.search import MEANING, Answer, Hit, Query, Searcher
from sistem_oss.anlam.text import terms
from sistem_oss.anlam.text.snippets import Snippet, Snippets
from sistem_oss.kasa import states
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Found:
    def __init__(
        self, document: dict[str, Any], problems: list[str], marks: list[list[tuple[int, int]]]
    ) -> None:
        self.document = document
        """What `ara --json` prints."""
        self.problems = problems
        """Lines for stderr."""
        self.marks = marks
        """For each record, where its snippet has the query's words."""


def search(searcher: Searcher, query: Query, mode: str, k: int, fusion: str | None = None) -> Found:
    answer, shown = _attempt(searcher, query, mode, k, fusion)
    if len(shown) < len(answer.hits):
        # A note changed behind its stamp, or in the last instant. The index now knows.
        answer, shown = _attempt(searcher, query, mode, k, fusion)
    document: dict[str, Any] = {"records": [_record(*one) for one in shown], "yontem": mode}
    problems = list(searcher.problems)
    if answer.degraded:
        document["degraded"] = True
        problems.append(f"degraded: {answer.degraded}")
    if len(shown) < k and (counts := _left_out(searcher, query, mode)):
        document["disarida"] = counts
    return Found(document, problems, [snippet.marks for _, snippet in shown])


def _left_out(searcher: Searcher, query: Query, mode: str) -> dict[str, int]:
    from sistem_oss.anlam import left_out

    def is_searched(code: str) -> bool:
        # Only open notes have vectors, and only they are shown to a model.
        if searcher.for_model or mode == MEANING:
            return False
        wanted = query.wanted
        return states.is_found([code], archive=wanted.archive, outside=bool(wanted.folders))

    return left_out.counts(searcher.index, set(filter(is_searched, states.CODES)))


def _attempt(
    searcher: Searcher, query: Query, mode: str, k: int, fusion: str | None
) -> tuple[Answer, list[tuple[Hit, Snippet]]]:
    (answer,) = searcher.search([query], mode, k, fusion)
    if answer.error:
        raise AvluError(answer.error)
    words = terms.split(query.text)
    snippets = Snippets(answer.words or dict.fromkeys(set(words) - terms.STOP_WORDS or words, 1))
    texts = ((hit, searcher.index.text(hit.note)) for hit in answer.hits)
    return answer, [(hit, _snippet(hit, text, snippets)) for hit, text in texts if text is not None]


def _snippet(hit: Hit, text: str, snippets: Snippets) -> Snippet:
    masked = masking.mask(text)
    offset, body_start = (_same_place(text, masked, at) for at in (hit.offset, hit.body_start))
    return snippets.best(masked, offset, masking.mask(hit.title), body_start)


def _record(hit: Hit, snippet: Snippet) -> dict[str, Any]:
    return {
        "source": hit.source,
        "score": round(hit.score, 6),
        "baslik": masking.mask(hit.title),
        "satir": snippet.line,
        "kesit": snippet.text,
    }


def _same_place(text: str, masked: str, offset: int) -> int:
    """Masking moves offsets, but not lines."""
    if len(masked) == len(text):
        return offset
    rest = masked.split("\n", text.count("\n", 0, offset))[-1]
    column = offset - text.rfind("\n", 0, offset) - 1
    return len(masked) - len(rest) + min(max(column - 300, 0), len(rest.partition("\n")[0]))
