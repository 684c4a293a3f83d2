"""Search results as people and programs see them, each checked against the note on disk."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from sistem_oss.anlam import masking
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.search import LIST, MEANING, Answer, Hit, Query, Searcher
from sistem_oss.anlam.text import terms
from sistem_oss.anlam.text.page import Page
from sistem_oss.anlam.text.snippets import Snippet, Snippets
from sistem_oss.kasa import states
from sistem_oss.kasa.kinds import registry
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
    pages = _pages(searcher.index, texts)
    parts = [
        snippets.of(page, offset, _masked(hit, hit.title), most)
        for hit, (page, offset) in zip(answer.hits, pages, strict=True)
    ]
    found = Found(searcher, answer, parts)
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


def _pages(index: Index, texts: dict[Hit, str]) -> Iterator[tuple[Page, int]]:
    """Each hit's note as it is shown, and the offset of its best part there."""
    # The index's offsets are those of the masked text.
    masked = {hit: _masked(hit, text) for hit, text in texts.items()}
    referring = {hit: text for hit, text in masked.items() if registry.refers_to_blocks(text)}
    filled = index.fresh(lambda: _with_blocks(index, referring)) if referring else {}
    for hit, text in masked.items():
        shown = filled.get(hit, text)
        offset, body_start = (_same_line(text, shown, at) for at in (hit.offset, hit.body_start))
        yield Page(shown, body_start), offset


def _with_blocks(index: Index, texts: dict[Hit, str]) -> dict[Hit, str]:
    from sistem_oss.anlam import shown
    from sistem_oss.anlam.index import links

    table = index.table
    bare = {hit: shown.without_asides(text) for hit, text in texts.items()}
    return {
        hit: links.with_blocks(index.database, table, index.text, hit.note, text)
        for hit, text in bare.items()
        # The note may have been edited since it was found.
        if table.paths[hit.note : hit.note + 1] == [hit.source]
    }


def _same_line(before: str, after: str, offset: int) -> int:
    """Filling in blocks moves offsets, but not lines."""
    if before == after:
        return offset
    return len(after) - len(after.split("\n", before.count("\n", 0, offset))[-1])


def _masked(hit: Hit, text: str) -> str:
    """The index knows which notes hold a secret, but it may have been made without these keys."""
    if hit.has_secret:
        from sistem_oss.anlam import shown

        return shown.for_model(text)
    return masking.mask(text) if masking.provider_keys() else text


def _record(hit: Hit, snippets: list[Snippet]) -> dict[str, Any]:
    parts = [
        {"satir": one.line, "bolum": " > ".join(one.headings), "kesit": one.text}
        for one in snippets
    ]
    return {
        "source": hit.source,
        "score": round(hit.score, 6),
        "baslik": _masked(hit, hit.title),
        "tarih": date.fromordinal(hit.day).isoformat(),
        **parts[0],
        "parcalar": parts,
    }
