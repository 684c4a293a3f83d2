"""A result as people read it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sistem_oss.ortak.terminal import paint


def render(result: Mapping[str, Any]) -> str:
    rows = result["vakalar"]
    kinds = sorted({row["tur"] for row in rows})
    lines = [paint(f"{'kind of fault':<26}{'caught':>8}{'false alarms':>14}", "bold")]
    lines += [_line(kind, [row for row in rows if row["tur"] == kind]) for kind in kinds]
    lines += [paint(_line("all", rows), "bold"), ""]
    lines.append(f"yakalama {result['yakalama']:.2f}, yanlis_alarm {result['yanlis_alarm']:.2f}")
    if result["okunamayan"]:
        lines.append(
            f"{result['okunamayan']} of {2 * len(rows)} answers were unreadable, "
            "and count as misses or false alarms."
        )
    if not result["tam"]:
        lines.append("This is a sample; sistem-puani counts only runs without --adet.")
    return "\n".join(lines)


def _line(label: str, rows: Sequence[Mapping[str, Any]]) -> str:
    caught, alarms = (
        f"{sum(row[key] for row in rows)}/{len(rows)}" for key in ("yakalandi", "yanlis_alarm")
    )
    return f"{label:<26}{caught:>8}{alarms:>14}"
