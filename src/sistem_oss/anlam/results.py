"""Search results as people and programs see them, each checked against the note on disk."""

from __future__ import annotations

import re

from sistem_oss.anlam import masking
from sistem_oss.anlam.search import Answer, Hit, Query, Searcher
from sistem_oss.anlam.text import terms
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REACH = 1300
# Sentences of a line, up to a snippet's length; else words; else whatever fits.
_FRAGMENT = re.compile(
    r"\S(?:.{0,199}$|.{40,199}[.!?。](?=\s)|.{0,199}(?=\s)|.{0,199})", re.MULTILINE
)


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
    wanted = {fold(word) for word in set(words) - terms.STOP_WORDS or words}
    texts = ((hit, searcher.index.text(hit.note)) for hit in answer.hits)
    return answer, [_record(hit, text, wanted) for hit, text in texts if text is not None]


def _record(hit: Hit, text: str, wanted: set[str]) -> dict[str, Any]:
    masked = masking.mask(text)
    line, snippet = snippet_of(masked, _same_place(text, masked, hit.offset), wanted)
    return {
        "source": hit.source,
        "score": round(hit.score, 6),
        "baslik": masking.mask(hit.title),
        "satir": line,
        "kesit": snippet,
    }


def _same_place(text: str, masked: str, offset: int) -> int:
    """Masking moves offsets, but not lines."""
    if len(masked) == len(text):
        return offset
    rest = masked.split("\n", text.count("\n", 0, offset))[-1]
    column = offset - text.rfind("\n", 0, offset) - 1
    return len(masked) - len(rest) + min(max(column - _REACH // 4, 0), len(rest.partition("\n")[0]))


def snippet_of(text: str, offset: int, wanted: set[str]) -> tuple[int, str]:
    """The line number and text of the fragment after `offset` that has most of the words."""
    best, found = -1.0, (offset, "")
    for match in _FRAGMENT.finditer(text, offset, offset + _REACH):
        folded = fold(match[0])
        score: float = sum((word in folded) + (terms.stem(word) in folded) for word in wanted)
        # Of equals, prose says more than a heading or a rule.
        score += 0.5 * (match[0][0] not in "#-`|" or match[0][:2] == "- ")
        if score > best:
            best, found = score, (match.start(), match[0].strip())
    return text.count("\n", 0, found[0]) + 1, found[1]
