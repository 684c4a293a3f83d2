"""From measured values to points: pure functions over plain data."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sistem_oss.puan.result.schema import Area, Metric, Row, Totals

UNMEASURED = "ölçüm yok"
_POINT_DIGITS = 6
_SCORE_DIGITS = 1


def earned(metric: Metric, value: float | None) -> float:
    """Nothing at `taban`, the whole weight at `hedef`, and a straight line between them."""
    if value is None:
        return 0.0
    share = (float(value) - metric["taban"]) / (metric["hedef"] - metric["taban"])
    return round(metric["agirlik"] * max(0.0, min(share, 1.0)), _POINT_DIGITS)


def shortfall(metric: Metric, value: float | None) -> float:
    return earned(metric, metric["hedef"]) - earned(metric, value)


def score(rows: Sequence[Row], gate_open: bool) -> float:
    return _area(rows)["puan"] if gate_open else 0.0


def totals(rows: Sequence[Row], gate_open: bool) -> Totals:
    whole = _area(rows)
    areas: dict[str, list[Row]] = {}
    for row in rows:
        areas.setdefault(row["alan"], []).append(row)
    return {
        "puan": score(rows, gate_open),
        "ham": _points(rows),
        "normalizasyon": whole["agirlik"],
        "olculen_puan": _percent(_points(rows), whole["olculen"]),
        "olcum_yok": [row["id"] for row in rows if row["deger"] is None],
        "profil": {name: _area(members) for name, members in areas.items()},
    }


def _area(rows: Sequence[Row]) -> Area:
    weight = _weight(rows)
    return {
        "agirlik": weight,
        "puan": _percent(_points(rows), weight),
        "olculen": _weight([row for row in rows if row["deger"] is not None]),
    }


def _weight(rows: Sequence[Row]) -> float:
    return round(sum(row["agirlik"] for row in rows), _POINT_DIGITS)


def _points(rows: Sequence[Row]) -> float:
    return round(sum(row["puan"] for row in rows), _POINT_DIGITS)


def _percent(points: float, weight: float) -> float:
    return round(points / weight * 100, _SCORE_DIGITS) if weight else 0.0
