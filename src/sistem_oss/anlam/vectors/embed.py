"""Buying the vectors that a vault lacks, a few batches at a time, and saving each as it comes."""

import math
import os
import queue
import threading
from collections import deque
from typing import NamedTuple

from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.providers.base import Provider
from sistem_oss.anlam.providers.errors import CrashError, RefusedError
from sistem_oss.anlam.vectors import excerpts
from sistem_oss.anlam.vectors.contexts import Contexts
from sistem_oss.anlam.vectors.excerpts import Excerpt
from sistem_oss.anlam.vectors.file import VectorFile
from sistem_oss.anlam.vectors.placement import Placement
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.terminal import Progress

PARALLEL_REQUESTS = 3
_PATIENCE_SECONDS = 300
# This many refused chunks in a row mean that the fault is not in the chunks.
_MOST_REFUSALS = 8
_NAMED_NOTES = 10
_HARMLESS_TEXT = "This sentence tests whether the server works."


class Item(NamedTuple):
    note: int
    excerpt: Excerpt


class Estimate(NamedTuple):
    chunks: int
    characters: int
    calls: int


class Embedder:
    def __init__(
        self, index: Index, provider: Provider, store: VectorFile, placement: Placement
    ) -> None:
        self._index, self._provider, self._store = index, provider, store
        self._contexts = Contexts(os.path.dirname(store.path)) if provider.writes_context else None
        self._items = self._missing(placement)
        self._saving = threading.Lock()
        self._refusals_in_a_row = 0
        self._failure: Exception | None = None
        self.bought = 0
        self._refused: dict[str, AvluError] = {}
        """The notes of which the server refused a chunk, with its reason."""

    def estimate(self) -> Estimate:
        texts = (self._provider.as_document(e.title, e.text) for _, e in self._items)
        characters = sum(map(len, texts))
        calls = math.ceil(len(self._items) / self._provider.batch_size)
        for _, excerpt in self._items:
            if self._contexts and not self._contexts.has(excerpt):
                calls += 1
                characters += len(excerpt.text) + len(excerpt.opening)
        return Estimate(len(self._items), characters, calls)

    def run(self) -> None:
        """Only for the holder of the provider's lock. What was saved before an error stays."""
        size = self._provider.batch_size
        batches = deque(self._items[at : at + size] for at in range(0, len(self._items), size))
        done: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        with Progress("embedding", len(self._items)) as progress:
            if batches:
                # A wrong key or a full disk should cost one batch, not several.
                progress.advance(self._try(batches.popleft()))
            for _ in range(PARALLEL_REQUESTS):
                # Daemons, so that Ctrl-C does not wait for a slow server.
                threading.Thread(target=self._work, args=(batches, done), daemon=True).start()
            for _ in range(PARALLEL_REQUESTS):
                while (count := done.get()) is not None:
                    progress.advance(count)
        if self._contexts:
            self._contexts.save()
        if self._failure:
            raise self._failure
        if self._refused:
            raise self._refusal()

    def _missing(self, placement: Placement) -> list[Item]:
        table = self._index.table
        keys = set(self._store.rows_by_key())
        items = []
        for note in placement.lacking:
            if (text := self._index.text(note)) is None:
                continue
            for excerpt in excerpts.of(table.paths[note], text, self._store.chunk_size):
                if excerpt.key not in keys:
                    keys.add(excerpt.key)
                    items.append(Item(note, excerpt))
        # Chunks that are too long for the model then come last, and hold up no others.
        return sorted(items, key=lambda item: len(item.excerpt.text))

    def _work(self, batches: deque[list[Item]], done: "queue.SimpleQueue[int | None]") -> None:
        while True:
            with self._saving:
                batch = batches.popleft() if batches and not self._failure else None
            done.put(self._try(batch) if batch else None)
            if not batch:
                return

    def _try(self, batch: list[Item]) -> int:
        try:
            self._buy(batch)
        except Exception as error:
            self._failure = self._failure or error
        return len(batch)

    def _buy(self, batch: list[Item]) -> None:
        try:
            documents = self._documents(batch)
            if not documents or self._failure:
                return
            vectors = self._provider.embed(list(documents.values()), _PATIENCE_SECONDS)
        except (RefusedError, CrashError) as error:
            self._narrow(batch, error)
            return
        with self._saving:
            self._store.append(list(documents), vectors)
            self.bought += len(vectors)
            self._refusals_in_a_row = 0

    def _narrow(self, batch: list[Item], error: AvluError) -> None:
        """Find the chunks that the server refuses, and buy the rest."""
        is_crash = isinstance(error, CrashError)
        if is_crash and not self._server_works():
            raise AvluError(f"{error}; try again later")
        if len(batch) > 1:
            self._buy(batch[: len(batch) // 2])
            self._buy(batch[len(batch) // 2 :])
            return
        self._refused[self._index.table.paths[batch[0].note]] = error
        self._refusals_in_a_row += not is_crash
        if self._refusals_in_a_row >= _MOST_REFUSALS:
            raise self._refusal()

    def _server_works(self) -> bool:
        try:
            self._provider.embed([_HARMLESS_TEXT], _PATIENCE_SECONDS)
        except AvluError:
            return False
        return True

    def _refusal(self) -> AvluError:
        paths = sorted(self._refused)
        error = self._refused[paths[0]]
        named = ", ".join(paths[:_NAMED_NOTES])
        more = f" and {len(paths) - _NAMED_NOTES} more" if len(paths) > _NAMED_NOTES else ""
        advice = (
            "edit the note, or mark it remote_allowed: false"
            if isinstance(error, CrashError)
            else "if it is too long for the model, lower BEYIN_ANLAM_PARCA"
        )
        return AvluError(f"a chunk of {named}{more} was refused ({error}); {advice}")

    def _documents(self, batch: list[Item]) -> dict[bytes, str]:
        """What is sent for each key. Nothing of a note that has changed: it may be private now."""
        notes = {item.note for item in batch}
        unchanged = {note for note in notes if self._index.text(note) is not None}
        documents = {}
        for note, excerpt in batch:
            if note in unchanged and not self._failure:
                text = excerpt.text
                if self._contexts:
                    text = self._contexts.added(excerpt, self._provider, _PATIENCE_SECONDS)
                documents[excerpt.key] = self._provider.as_document(excerpt.title, text)
        return documents
