"""Search results as people and programs see them, each checked against the note on disk."""

from __future__ import annotations

from sistem_oss.anlam import masking
from sistem_oss.anlam.search import Answer, Hit, Query, Searcher
from sistem_oss.anlam.text import terms
from sistem_oss.anlam.text.snippets import Snippets
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def search(
    searcher: Searcher, query: Query, mode: str, k: int, fusion: str | None = None
) -> tuple[dict[str, Any], list[str]]:
    """The document that `ara --json` prints, and the lines for stderr."""
    answer, records = _attempt(searcher, query, mode, k, fusion)
    if len(records) < len(answer.hits):
        # A note changed behind its stamp, or in the last instant. The index now knows.
        answer, records = _attempt(searcher, query, mode, k, fusion)
    document = {"records": records, "yontem": mode}
    if not answer.degraded:
        return document, searcher.problems
    return {**document, "degraded": True}, [*searcher.problems, f"degraded: {answer.degraded}"]


def _attempt(
    searcher: Searcher, query: Query, mode: str, k: int, fusion: str | None
) -> tuple[Answer, list[dict[str, Any]]]:
    (answer,) = searcher.search([query], mode, k, fusion)
    if answer.error:
        raise AvluError(answer.error)
    words = terms.split(query.text)
    snippets = Snippets(answer.words or dict.fromkeys(set(words) - terms.STOP_WORDS or words, 1))
    texts = ((hit, searcher.index.text(hit.note)) for hit in answer.hits)
    return answer, [_record(hit, text, snippets) for hit, text in texts if text is not None]


def _record(hit: Hit, text: str, snippets: Snippets) -> dict[str, Any]:
    masked = masking.mask(text)
    title = masking.mask(hit.title)
    snippet = snippets.best(masked, _same_place(text, masked, hit.offset), title)
    return {
        "source": hit.source,
        "score": round(hit.score, 6),
        "baslik": title,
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
