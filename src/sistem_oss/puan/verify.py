"""`--dogrula`: whether a stored result and its badge agree with themselves and the definition."""

from __future__ import annotations

import json

from sistem_oss.puan import arithmetic, badge, result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from sistem_oss.puan.config import Config
    from sistem_oss.puan.schema import Metric, Result, Row


def disagreements(stored: Any, stored_badge: object, config: Config | None) -> list[str]:
    """One line for each field that is wrong. Without `config`, plugins define themselves."""
    if fault := result.shape_fault(stored):
        return [f"{result.FILE_NAME}: {fault}"]
    # A checksum says only that something changed, so it speaks when nothing else does.
    faults = [*_definitions(stored, config), *_figures(stored)] or list(_checksums(stored))
    badge_faults = _differences("", stored_badge, badge.endpoint(stored["puan"]), "puan gives")
    return [
        *(f"{result.FILE_NAME}: {fault}" for fault in faults),
        *(f"{badge.FILE_NAME}: {fault}" for fault in badge_faults),
    ]


def _definitions(stored: Result, config: Config | None) -> Iterator[str]:
    built_in = result.built_in_metrics()
    rows = stored["olcutler"]
    yield from _rows_against(rows[: len(built_in)], built_in, "esikler.json has")
    if config:
        plugins, version = config.definition
        yield from _rows_against(rows[len(built_in) :], plugins, "avlu.toml has")
        yield from _differences("tanim_surumu", stored["tanim_surumu"], version, "avlu.toml has")
    if len({row["id"] for row in rows}) < len(rows):
        yield "olcutler has an id twice"


def _rows_against(rows: Sequence[Row], metrics: Sequence[Metric], source: str) -> Iterator[str]:
    ids, expected_ids = [row["id"] for row in rows], [metric["id"] for metric in metrics]
    if ids != expected_ids:
        wrong = next(
            pair
            for pair in zip([*ids, None], [*expected_ids, None], strict=False)
            if pair[0] != pair[1]
        )
        yield f"olcutler has {wrong[0] or 'no row'} where {source} {wrong[1] or 'none'}"
        return
    for row, metric in zip(rows, metrics, strict=True):
        for key in result.DEFINING_KEYS:
            field = f"olcutler[{row['id']}].{key}"
            yield from _differences(field, row.get(key), metric.get(key), source)


def _figures(stored: Result) -> Iterator[str]:
    rows, gate = stored["olcutler"], stored["kapi"]
    for row in rows:
        points = arithmetic.earned(row, row["deger"])
        yield from _differences(f"olcutler[{row['id']}].puan", row["puan"], points, "deger gives")
    clean = not gate["bulgular"] and not gate.get("hata")
    yield from _differences("kapi.acik", gate["acik"], clean, "bulgular and hata give")
    for key, figure in arithmetic.totals(rows, gate["acik"]).items():
        yield from _differences(key, stored.get(key), figure, "the rows and kapi give")


def _checksums(stored: Result) -> Iterator[str]:
    for row in stored["olcutler"]:
        if row.get("saglama") != result.row_checksum(row):
            yield f"olcutler[{row['id']}].deger or the row's text does not match its saglama"
    if stored.get("saglama") != result.head_checksum(stored):
        yield "kapi, tanim_surumu or baska_avlu does not match saglama"


def _differences(field: str, found: object, expected: object, source: str) -> Iterator[str]:
    if isinstance(found, dict) and isinstance(expected, dict):
        for key in {**expected, **found}:
            inner = f"{field}.{key}" if field else key
            yield from _differences(inner, found.get(key), expected.get(key), source)
    elif found != expected or isinstance(found, bool) != isinstance(expected, bool):
        yield f"{field or 'the content'} is {_shown(found)}, but {source} {_shown(expected)}"


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:300]
