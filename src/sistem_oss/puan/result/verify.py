"""`--dogrula`: whether a stored result and its badge agree with themselves and the definition."""

from __future__ import annotations

import json

from sistem_oss.puan.result import arithmetic, badge, document

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from sistem_oss.puan.result.schema import Metric, Result, Row

    #: What `avlu.toml` defines: its plugins, the ids that it leaves out, and its version.
    Definition = tuple[list[Metric], list[str], int]


def disagreements(stored: Any, stored_badge: object, own: Definition | None) -> list[str]:
    """One line for each field that is wrong. Without `own`, plugins define themselves."""
    if fault := document.shape_fault(stored):
        return [f"{document.FILE_NAME}: {fault}"]
    stored = document.with_layers(stored)
    # A checksum says only that something changed, so it speaks when nothing else does.
    faults = [*_definitions(stored, own), *_figures(stored)] or list(_checksums(stored))
    badge_faults = _differences("", stored_badge, badge.of(stored), "the scores give")
    return [
        *(f"{document.FILE_NAME}: {fault}" for fault in faults),
        *(f"{badge.FILE_NAME}: {fault}" for fault in badge_faults),
    ]


def _definitions(stored: Result, own: Definition | None) -> Iterator[str]:
    rows = {row["id"]: row for row in stored["olcutler"]}
    if len(rows) < len(stored["olcutler"]):
        yield "olcutler has an id twice"
    yield from _take_rows(rows, document.built_in_metrics(), "esikler.json has")
    if own:
        plugins, excluded, version = own
        yield from _take_rows(rows, plugins, "avlu.toml has")
        yield from (f"olcutler has {name}, which avlu.toml does not define" for name in rows)
        if stored["surum"] > 1:
            left_out = sorted(map(str, stored["disinda"]))
            yield from _differences("disinda", left_out, sorted(excluded), "avlu.toml gives")
        yield from _differences("tanim_surumu", stored["tanim_surumu"], version, "avlu.toml has")


def _take_rows(rows: dict[str, Row], metrics: Sequence[Metric], source: str) -> Iterator[str]:
    """Removes each metric's row from `rows`, and yields how the row differs from the metric."""
    for metric in metrics:
        row = rows.pop(metric["id"], None)
        if row is None:
            yield f"olcutler has no row {metric['id']}, but {source} that metric"
            continue
        for key in document.DEFINING_KEYS:
            field = f"olcutler[{row['id']}].{key}"
            yield from _differences(field, row.get(key), metric.get(key), source)


def _figures(stored: Result) -> Iterator[str]:
    rows, gate = stored["olcutler"], stored["kapi"]
    for row in rows:
        points = arithmetic.earned(row, row["deger"])
        yield from _differences(f"olcutler[{row['id']}].puan", row["puan"], points, "deger gives")
    clean = not (gate["bulgular"] or gate.get("bulgu_sayisi") or gate.get("hata"))
    yield from _differences("kapi.acik", gate["acik"], clean, "the findings and hata give")
    layers = document.layers(rows, stored["disinda"], gate["acik"])
    for key, figure in {**arithmetic.totals(rows, gate["acik"]), **layers}.items():
        yield from _differences(key, stored.get(key), figure, "the rows and kapi give")


def _checksums(stored: Result) -> Iterator[str]:
    for row in stored["olcutler"]:
        if row.get("saglama") != document.row_checksum(row):
            yield f"olcutler[{row['id']}].deger or the row's text does not match its saglama"
    if stored.get("saglama") != document.head_checksum(stored):
        yield "kapi, disinda, tanim_surumu or baska_avlu does not match saglama"


def _differences(field: str, found: object, expected: object, source: str) -> Iterator[str]:
    if isinstance(found, dict) and isinstance(expected, dict):
        for key in {**expected, **found}:
            inner = f"{field}.{key}" if field else key
            yield from _differences(inner, found.get(key), expected.get(key), source)
    elif found != expected or isinstance(found, bool) != isinstance(expected, bool):
        yield f"{field or 'the content'} is {_shown(found)}, but {source} {_shown(expected)}"


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:300]
