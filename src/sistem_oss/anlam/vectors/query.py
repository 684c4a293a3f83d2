"""The vector side of a search: embedding the queries, and ranking by the stored vectors."""

from __future__ import annotations

import sys
from array import array

from sistem_oss.anlam import masking
from sistem_oss.anlam.providers.base import Provider
from sistem_oss.anlam.vectors import audit
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import parallel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence

    from sistem_oss.anlam.index.note_table import Ranked
    from sistem_oss.anlam.index.vault_index import Index

    _Embedded = dict[int, bytes | str]
    """For each query of a batch: its vector, or why it has none."""

# Someone is waiting for one query, while a question set would rather wait than fail.
_PATIENCE_SECONDS = 20
_BATCH_PATIENCE_SECONDS = 180


class VectorSearch:
    def __init__(self, vault: Vault, provider: Provider, queries: Sequence[str]) -> None:
        """Raises `AvluError`, having sent nothing, if there is no key or there are no vectors."""
        if lack := provider.lacks():
            raise AvluError(lack)
        self._store = audit.checked(vault.cache, provider)
        self.damage = audit.complaint(self._store)
        if not self._store.rows:
            raise AvluError(f"there are no vectors from {provider.model}; run sistem-anlam dizin")
        self._provider = provider
        self._queries = queries
        self._embedded: _Embedded = {}
        # Loading HTTP alone takes a while, so a second process fetches the first batch. On macOS,
        # a forked process may not look up a host or a proxy.
        self._first = parallel.Background(self._embed_from, 0) if sys.platform == "linux" else None

    def wait(self) -> None:
        """Take the first batch from the second process."""
        first, self._first = self._first, None
        if first:
            self._embedded = first.result()

    def close(self) -> None:
        if self._first:
            self._first.cancel()

    def place(self, index: Index) -> int:
        """Tie the vectors to the notes, inside `Index.fresh`. Returns how many notes lack some."""
        from sistem_oss.anlam.vectors.placement import Placement
        from sistem_oss.anlam.vectors.ranking import VectorRanker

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
            self._embedded = self._embed_from(number)
        vector = self._embedded[number]
        if isinstance(vector, str):
            raise AvluError(vector)
        return self._ranker.rank(array("f", vector), count, allowed)

    def _embed_from(self, first: int) -> _Embedded:
        batch = range(len(self._queries))[first : first + self._provider.batch_size]
        withheld: _Embedded = {
            number: "the query holds what looks like a secret, so it is not sent; take it out"
            for number in batch
            if masking.mask(self._queries[number]) != self._queries[number]
        }
        return withheld | self._embed(
            [n for n in batch if n not in withheld and self._queries[n].strip()]
        )

    def _embed(self, numbers: list[int]) -> _Embedded:
        if not numbers:
            return {}
        from sistem_oss.anlam.providers.errors import RefusedError

        texts = [self._provider.as_query(self._queries[number]) for number in numbers]
        patience = _PATIENCE_SECONDS if len(self._queries) == 1 else _BATCH_PATIENCE_SECONDS
        try:
            vectors = self._provider.embed(texts, patience)
        except AvluError as error:
            if isinstance(error, RefusedError) and len(numbers) > 1:
                # One query that is too long must not cost the others their answers.
                return self._embed(numbers[::2]) | self._embed(numbers[1::2])
            return dict.fromkeys(numbers, str(error))
        return {number: vector.tobytes() for number, vector in zip(numbers, vectors, strict=True)}
