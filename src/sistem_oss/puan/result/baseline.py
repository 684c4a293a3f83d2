"""Holds today's definitions and rows against an earlier result."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sistem_oss.puan.result.schema import Metric, Result, Row


class Regression(NamedTuple):
    gate_closed: bool
    fallen: list[tuple[Row, Row]]
    """Each row as it was, and as it is."""
    lost: list[Row]
    """Rows that earned points and are no longer measured."""

    @property
    def found(self) -> bool:
        return bool(self.gate_closed or self.fallen or self.lost)


def loosened(before: Sequence[Metric], now: Sequence[Metric]) -> Iterator[str]:
    """Each change of definition that could raise the score with nothing improved."""
    current = {metric["id"]: metric for metric in now}
    for old in before:
        new = current.get(old["id"])
        if new is None:
            yield f"{old['id']} was dropped"
            continue
        if new["agirlik"] != old["agirlik"]:
            yield f"{old['id']}: agirlik changed from {old['agirlik']} to {new['agirlik']}"
        better = _direction(old)
        if _direction(new) != better:
            yield f"{old['id']}: taban and hedef changed direction"
            continue
        for key in ("taban", "hedef"):
            if new[key] * better < old[key] * better:
                yield f"{old['id']}: {key} was loosened from {old[key]} to {new[key]}"


def narrowed(before: Result, excluded: Sequence[str]) -> Iterator[str]:
    """Each metric that counted in the profile of `before`, and is now left out."""
    for row in before["olcutler"]:
        if row["id"] in excluded and row["id"] not in before["disinda"]:
            yield row["id"]


def _direction(metric: Metric) -> int:
    return 1 if metric["hedef"] > metric["taban"] else -1


def regression(before: Result, now: Result) -> Regression:
    measured = {row["id"]: row for row in now["olcutler"] if row["deger"] is not None}
    fallen, lost = [], []
    for old in before["olcutler"]:
        new = measured.get(old["id"])
        if new is None and old["puan"] > 0:
            lost.append(old)
        elif new and new["puan"] < old["puan"]:
            fallen.append((old, new))
    return Regression(not now["kapi"]["acik"], fallen, lost)
