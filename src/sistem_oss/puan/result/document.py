"""Builds a result from the frozen definitions and the measured rows, and reads one back."""

from __future__ import annotations

import functools
import json
import zlib

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.numbers import is_number
from sistem_oss.puan.result import arithmetic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from sistem_oss.puan.result.schema import Gate, Layers, Metric, Result, Row

VERSION = 3
"""Of the format, and of the definition in TANIM.md."""
_READABLE_VERSIONS = (1, 2, 3)
SIZE_LIMIT = 16 * files.MB
FILE_NAME = "PUAN.json"
DEFINING_KEYS = ("alan", "agirlik", "taban", "hedef")

_NUMBER = "a number"
_TEXT = "text"
_LIST = "a list"
_FLAG = "true or false"
_TYPES = {_TEXT: str, _LIST: list, _FLAG: bool}
_RESULT_SHAPE = {"zaman": _TEXT, "puan": _NUMBER, "tanim_surumu": _NUMBER, "olcutler": _LIST}
_LAYERS_SHAPE = {"profil_puani": _NUMBER, "yerlesik_puan": _NUMBER, "disinda": _LIST}
_GATE_SHAPE = {"acik": _FLAG, "bulgular": _LIST}
_ROW_SHAPE = {
    **dict.fromkeys(("id", "ad", "alan"), _TEXT),
    **dict.fromkeys(("agirlik", "taban", "hedef", "puan"), _NUMBER),
}


def built_in_metrics() -> list[Metric]:
    definition = files.read_json(files.package_data("esikler.json"), SIZE_LIMIT)
    return list(definition["olcutler"])


@functools.cache
def built_in_ids() -> frozenset[str]:
    return frozenset(metric["id"] for metric in built_in_metrics())


def in_profile(result: Result) -> list[Row]:
    return [row for row in result["olcutler"] if row["id"] not in result["disinda"]]


def short_names(metrics: Sequence[Metric], ids: Sequence[str]) -> list[str]:
    """`ids`, with an area's name in place of all of its metrics."""
    other_areas = {metric["alan"] for metric in metrics if metric["id"] not in ids}
    named = (m["id"] if m["alan"] in other_areas else m["alan"] for m in metrics if m["id"] in ids)
    return list(dict.fromkeys(named))


def layers(rows: Sequence[Row], excluded: Sequence[str], gate_open: bool) -> Layers:
    applicable = [row for row in rows if row["id"] not in excluded]
    built_in = [row for row in rows if row["id"] in built_in_ids()]
    return {
        "profil_puani": arithmetic.score(applicable, gate_open),
        "yerlesik_puan": arithmetic.score(built_in, gate_open),
    }


def make_row(metric: Metric, value: float | None, note: str, step: str) -> Row:
    """`step` says how to raise the value or, if there is none, how to get one."""
    row: Row = {
        **metric,
        "deger": value,
        "puan": arithmetic.earned(metric, value),
        "aciklama": f"{arithmetic.UNMEASURED}: {note}. {step}" if value is None else note,
        "adim": step if arithmetic.shortfall(metric, value) else None,
        "saglama": "",
    }
    row["saglama"] = row_checksum(row)
    return row


def make_result(
    rows: list[Row],
    gate: Gate,
    *,
    time: str,
    commit: str | None,
    definition_version: int,
    excluded: Sequence[str] = (),
    overrides_root: bool = False,
) -> Result:
    made: Result = {
        "surum": VERSION,
        "zaman": time,
        "commit": commit,
        "tanim_surumu": definition_version,
        "baska_avlu": overrides_root,
        **arithmetic.totals(rows, gate["acik"]),
        **layers(rows, excluded, gate["acik"]),
        "disinda": list(excluded),
        "kapi": gate,
        "olcutler": rows,
        "saglama": "",
    }
    made["saglama"] = head_checksum(made)
    return made


def published(result: Result) -> Result:
    """For a file that is committed. It counts the secrets, but does not say where they are."""
    public: Result = {**result, "kapi": {**result["kapi"], "bulgular": []}}
    public["saglama"] = head_checksum(public)
    return public


def head_checksum(made: Result) -> str:
    profile = [made["disinda"]] if made["surum"] > 1 else []
    return _checksum([made["kapi"], made["tanim_surumu"], made.get("baska_avlu"), *profile])


def row_checksum(row: Row) -> str:
    return _checksum({**row, "saglama": ""})


def _checksum(value: object) -> str:
    """Shows an edit that arithmetic cannot, such as 95 to 99 past a target. It is no signature."""
    # Tools that reformat JSON may write 8.0 as 8.
    plain = json.loads(json.dumps(value), parse_int=float)
    return f"{zlib.crc32(json.dumps(plain, sort_keys=True).encode()):08x}"


def read(path: str) -> Result:
    return usable(files.read_json(path, SIZE_LIMIT), path)


def usable(document: Any, name: str) -> Result:
    """`document` as a result. Raises `AvluError` if it cannot be computed with."""
    require_known_version(document, name)
    if fault := shape_fault(document):
        raise AvluError(f"{name}: {fault}; restore the file from git")
    return with_layers(document)


def with_layers(document: Any) -> Result:
    """Version 1 had no profile, so its rows give the keys that it lacks."""
    result: Result = document
    if result["surum"] > 1:
        return result
    return {**result, **layers(result["olcutler"], (), result["kapi"]["acik"]), "disinda": []}


def require_known_version(document: object, name: str) -> None:
    version = document.get("surum") if isinstance(document, dict) else None
    if not is_number(version) or version not in _READABLE_VERSIONS:
        raise AvluError(
            f"{name} has surum {json.dumps(version)[:20]}, and this avlu reads up to {VERSION}; "
            "upgrade avlu, or restore the file from git"
        )


def shape_fault(document: Mapping[str, Any]) -> str | None:
    """The first field that the arithmetic needs and cannot use."""
    fault = _fault(document, _RESULT_SHAPE, "") or _fault(
        document.get("kapi"), _GATE_SHAPE, "kapi."
    )
    if not fault and document["surum"] > 1:
        fault = _fault(document, _LAYERS_SHAPE, "")
    if fault:
        return fault
    for index, row in enumerate(document["olcutler"]):
        place = f"olcutler[{row.get('id', index) if isinstance(row, dict) else index}]."
        if fault := _fault(row, _ROW_SHAPE, place):
            return fault
        if row.get("deger", "") is not None and not is_number(row.get("deger")):
            return f"{place}deger is neither a number nor null"
        if fault := definition_fault(row):
            return place + fault
    return None


def definition_fault(metric: Metric) -> str | None:
    if not 0.001 <= metric["agirlik"] <= 1_000_000:
        return "agirlik must be a positive number, from 0.001 to 1000000"
    span = float(metric["hedef"]) - metric["taban"]
    if not span or not is_number(span):
        return "taban and hedef must differ, by a finite amount"
    return None


def _fault(table: object, shape: Mapping[str, str], place: str) -> str | None:
    for key, kind in shape.items():
        value = table.get(key) if isinstance(table, dict) else None
        if not (is_number(value) if kind == _NUMBER else isinstance(value, _TYPES[kind])):
            return f"{place}{key} is not {kind}"
    return None
