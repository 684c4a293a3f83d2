"""The methods that run in this process: the modes of `sistem-anlam ara`."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence

from sistem_oss.anlam import search
from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import garbage, parallel
from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results.outcome import Answer

# A search call ranks all its queries before it returns, and the progress bar waits for it.
_BATCH = 500
_SHARED_BATCH = 2000
_QUERIES_A_WORKER = 200
# In a larger vault most time and memory go to counting words, which each worker would repeat.
_MOST_SHARED_WORDS = 1_000_000


@contextlib.contextmanager
def opened(
    vault: Vault, mode: str, depth: int, fusion: str | None, *, is_quiet: bool = False
) -> Iterator[Callable[[Sequence[Question]], Iterator[Answer]]]:
    def ask(asked: Sequence[Question]) -> Iterator[Answer]:
        queries = [Query(question.text, question.project) for question in asked]
        if mode == search.WORDS and _is_worth_sharing(searcher, len(queries)):
            for batch in _batches(queries, _SHARED_BATCH):
                yield from _on_all_cores(vault, batch, depth)
        else:
            for batch in _batches(queries, _BATCH):
                yield from map(_answer, searcher.search(batch, mode, depth, fusion))

    with Searcher(vault) as searcher, garbage.not_collected():
        try:
            yield ask
        except AvluError as error:
            raise AvluError(_advised(str(error), mode)) from None
        finally:
            for line in () if is_quiet else dict.fromkeys(searcher.problems):
                cli.warn(line)


def _batches(queries: list[Query], size: int) -> Iterator[list[Query]]:
    return (queries[start : start + size] for start in range(0, len(queries), size))


def _is_worth_sharing(searcher: Searcher, queries: int) -> bool:
    if not hasattr(os, "fork") or len(parallel.shares_of(queries, _QUERIES_A_WORKER)) == 1:
        return False
    # This brings the index up to date once, for all the workers.
    searcher.search([], search.WORDS, 1)
    index = searcher.index
    if index.unsaved or sum(index.table.body_words) > _MOST_SHARED_WORDS:
        return False
    # An open SQLite connection must not cross a fork.
    index.close()
    return True


def _on_all_cores(vault: Vault, queries: list[Query], depth: int) -> Iterator[Answer]:
    def sources(share: range) -> list[list[str]]:
        with Searcher(vault) as searcher:
            answers = searcher.search(queries[share.start : share.stop], search.WORDS, depth)
            return [[hit.source for hit in answer.hits] for answer in answers]

    for found in parallel.fork_map(sources, parallel.shares_of(len(queries), _QUERIES_A_WORKER)):
        yield from map(Answer, found)


def _answer(found: search.Answer) -> Answer:
    if found.error or found.degraded:
        cause = found.error or f"the answer is degraded: {found.degraded}"
        return Answer(error=_advised(cause, found.mode))
    return Answer([hit.source for hit in found.hits], found.candidates)


def _advised(cause: str, mode: str) -> str:
    return cause if mode == search.WORDS else f"{cause}; or use --yontem sozcuk"
