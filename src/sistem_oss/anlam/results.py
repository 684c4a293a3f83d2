"""Search results as people and programs see them, each checked against the note on disk."""

from __future__ import annotations

from datetime import date

from sistem_oss.anlam import masking
from sistem_oss.anlam.search import LIST, MEANING, Answer, Hit, Query, Searcher
from sistem_oss.anlam.text import terms
from sistem_oss.anlam.text.page import Page
from sistem_oss.anlam.text.snippets import Snippet, Snippets
from sistem_oss.kasa import states
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PARTS = 3
_PARTS_OF_ONE_NOTE = 20


class Found:
    def __init__(self, searcher: Searcher, answer: Answer, snippets: list[list[Snippet]]) -> None:
        records = [_record(hit, parts) for hit, parts in zip(answer.hits, snippets, strict=True)]
        self.document: dict[str, Any] = {"records": records, "yontem": answer.mode}
        """What `ara --json` prints."""
        self.problems = list(searcher.problems)
        """Lines for stderr."""
        self.snippets = snippets
        """For each record, its parts."""
        self.lacking = searcher.lacking
        """How many open notes the search by meaning could not find, for lack of vectors."""
        self.archived = answer.archived
        """How many archived notes match as well as the best record."""
        self.is_of_one_note = answer.eligible == 1
        """Whether the conditions leave one note, which then has more parts."""
        if answer.mode == LIST:
            self.document["toplam"] = answer.eligible
        if answer.degraded:
            self.document["degraded"] = True
            self.problems.append(f"degraded: {answer.degraded}")


def search(searcher: Searcher, query: Query, mode: str, k: int, fusion: str | None = None) -> Found:
    """Conditions without words list the newest notes, in any mode. A model needs no conditions."""
    if not query.text.strip() and (query.has_conditions or searcher.for_model):
        mode = LIST
    answer, texts = _attempt(searcher, query, mode, k, fusion)
    if len(texts) < len(answer.hits):
        # A note changed behind its stamp, or in the last instant. The index now knows.
        answer, texts = _attempt(searcher, query, mode, k, fusion)
    answer.hits = list(texts)
    words = terms.split(query.text)
    snippets = Snippets(answer.words or dict.fromkeys(_telling(words), 1))
    most = _PARTS_OF_ONE_NOTE if answer.eligible == 1 else _PARTS
    found = Found(searcher, answer, [_parts(*one, snippets, most) for one in texts.items()])
    counts = _left_out(searcher, query, mode) if len(texts) < k else {}
    # A model cannot be told whether an archived note matches, so it always hears that some exist.
    if searcher.for_model or answer.archived:
        held_back = searcher.index.table.held_back
        counts |= {code: n for code, n in held_back.items() if code in states.ARCHIVE_CODES}
    if counts:
        found.document["disarida"] = counts
    return found


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in terms.STOP_WORDS] or words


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
) -> tuple[Answer, dict[Hit, str]]:
    """The answer, and the text of each hit that is still as it was indexed."""
    if mode == LIST:
        answer = searcher.listed(query, k)
    else:
        (answer,) = searcher.search([query], mode, k, fusion)
    if answer.error:
        raise AvluError(answer.error)
    texts = ((hit, searcher.index.text(hit.note)) for hit in answer.hits)
    return answer, {hit: text for hit, text in texts if text is not None}


def _parts(hit: Hit, text: str, snippets: Snippets, most: int) -> list[Snippet]:
    """The index's offsets are those of the masked text."""
    page = Page(masking.mask(text), hit.body_start)
    return snippets.of(page, hit.offset, masking.mask(hit.title), most)


def _record(hit: Hit, snippets: list[Snippet]) -> dict[str, Any]:
    parts = [
        {"satir": one.line, "bolum": " > ".join(one.headings), "kesit": one.text}
        for one in snippets
    ]
    return {
        "source": hit.source,
        "score": round(hit.score, 6),
        "baslik": masking.mask(hit.title),
        "tarih": date.fromordinal(hit.day).isoformat(),
        **parts[0],
        "parcalar": parts,
    }
