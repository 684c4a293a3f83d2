"""The vector side of a search: embedding the queries, and ranking by the stored vectors."""

from __future__ import annotations

from array import array

from sistem_oss.anlam.index import Index
from sistem_oss.anlam.placement import Placement
from sistem_oss.anlam.providers import Provider
from sistem_oss.anlam.store import Store
from sistem_oss.anlam.vector_ranking import VectorRanker
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import parallel, secret_shapes
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Sequence
    from typing import TypeVar

    from sistem_oss.anlam.layout import Ranked

    Found = TypeVar("Found")

# Someone is waiting for one query, while a question set would rather wait than fail.
_PATIENCE_SECONDS = 20
_BATCH_PATIENCE_SECONDS = 180


class Meaning:
    def __init__(self, vault: Vault, provider: Provider, queries: Sequence[str]) -> None:
        """Raises `AvluError`, having sent nothing, if there is no key or there are no vectors."""
        if lack := provider.lacks():
            raise AvluError(lack)
        self._store = Store(vault.cache, provider)
        if not self._store.rows:
            raise AvluError(
                f"the vault has no vectors from {provider.model}; "
                "run sistem-anlam dizin first, or use --sozcuk"
            )
        self._provider = provider
        self._queries = queries
        self._embedded: dict[int, array[float] | str] = {}
        """Each query of the current batch: its vector, or why it has none."""

    def embed_first_while(self, other_work: Callable[[], Found]) -> Found | None:
        """Wait for the first batch while a second process does `other_work`."""
        jobs: list[Callable[[], Found | None]] = [lambda: self._embed_from(0), other_work]
        return parallel.fork_map(lambda job: job(), jobs)[1]

    def place(self, index: Index) -> int:
        """Tie the vectors to the notes, inside `Index.fresh`. Returns how many notes lack some."""
        placement = Placement(index, self._store)
        self._ranker = VectorRanker(self._store, placement)
        self._none_placed = bool(placement.lacking) and not placement.placed
        return len(placement.lacking)

    def rank(self, number: int, count: int, allowed: Container[int] | None) -> list[Ranked]:
        """The ranking for the query with this number. Raises `AvluError` if it has no vector."""
        if self._none_placed:
            raise AvluError("no note has vectors as it is now; run sistem-anlam dizin")
        if not self._queries[number].strip():
            return []
        if number not in self._embedded:
            self._embed_from(number)
        vector = self._embedded[number]
        if isinstance(vector, str):
            raise AvluError(vector)
        return self._ranker.rank(vector, count, allowed)

    def _embed_from(self, first: int) -> None:
        batch = range(len(self._queries))[first : first + self._provider.batch_size]
        self._embedded = {
            number: "the query holds what looks like a secret, so it is not sent; use --sozcuk"
            for number in batch
            if self._holds_secret(self._queries[number])
        }
        self._embed([n for n in batch if n not in self._embedded and self._queries[n].strip()])

    def _embed(self, numbers: list[int]) -> None:
        if not numbers:
            return
        from sistem_oss.anlam.transport import RefusedError

        texts = [self._provider.as_query(self._queries[number]) for number in numbers]
        patience = _PATIENCE_SECONDS if len(self._queries) == 1 else _BATCH_PATIENCE_SECONDS
        try:
            self._embedded |= zip(numbers, self._provider.embed(texts, patience), strict=True)
        except AvluError as error:
            self._embedded |= dict.fromkeys(numbers, str(error))
            if isinstance(error, RefusedError) and len(numbers) > 1:
                # One query that is too long must not cost the others their answers.
                self._embed(numbers[::2])
                self._embed(numbers[1::2])

    def _holds_secret(self, query: str) -> bool:
        return secret_shapes.contains(query) or self._provider.without_key(query) != query
