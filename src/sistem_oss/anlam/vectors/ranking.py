"""Ranking notes by the cosine between a query and their best chunk."""

from __future__ import annotations

import heapq
import math
from itertools import islice

from sistem_oss.anlam.vectors.bit_index import BitIndex
from sistem_oss.anlam.vectors.file import VectorFile
from sistem_oss.anlam.vectors.placement import Placement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence

    from sistem_oss.anlam.index.note_table import Ranked

_ROUND = 24
# Rows are scored exactly, in the bit index's order, until the latest ones lie this many standard
# deviations below the weakest result. So an easy query reads few rows, and a hard one many.
_MARGIN = 3.75
_RECENT = 48
# Up to this many values in all, scoring every row is about as quick.
_SMALL_STORE = 200_000
_MOST_VALUES = 20_000_000


class VectorRanker:
    def __init__(self, store: VectorFile, placement: Placement) -> None:
        self._store = store
        self._placement = placement
        self._bit_index = BitIndex(store)

    def rank(
        self, query: Sequence[float], count: int, allowed: Container[int] | None
    ) -> list[Ranked]:
        store = self._store
        store.check(query)
        query = tuple(query)
        rows = self._bit_index.best_first(query, self._placement.rows(allowed))
        best: dict[int, tuple[float, int]] = {}
        leaders: list[int] = []
        cosines: list[float] = []
        with store.open() as file:
            while batch := list(islice(rows, _ROUND)):
                contenders = set(leaders)
                for row in batch:
                    cosine = 1 - math.dist(query, store.vector(file, row)) ** 2 / 2
                    cosines.append(cosine)
                    for note, offset in self._placement.places(row):
                        is_better = note not in best or cosine > best[note][0]
                        if is_better and (allowed is None or note in allowed):
                            best[note] = cosine, offset
                            contenders.add(note)
                leaders = heapq.nlargest(count, sorted(contenders), key=lambda note: best[note][0])
                if len(leaders) == count and self._is_settled(cosines, best[leaders[-1]][0]):
                    break
        return [(note, *best[note]) for note in leaders]

    def _is_settled(self, cosines: list[float], weakest: float) -> bool:
        width = self._store.dimensions
        if self._placement.placed * width <= _SMALL_STORE or len(cosines) <= _RECENT:
            return False
        recent = cosines[-max(_RECENT, len(cosines) // 4) :]
        mean = sum(recent) / len(recent)
        deviation = math.dist(recent, [mean] * len(recent)) / math.sqrt(len(recent))
        return mean + _MARGIN * deviation <= weakest + 1e-6 or len(cosines) * width > _MOST_VALUES
