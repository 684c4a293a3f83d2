"""What the text report and the page both say about a result."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from sistem_oss.puan.result import arithmetic

if TYPE_CHECKING:
    from sistem_oss.puan.result.schema import Finding, Gate, Result, Row

STEPS = 3
REMEDY = (
    "Revoke each secret, and take it out of the files and the history. To accept a finding, "
    "put its fingerprint or path in izin under [kapi] in avlu.toml."
)


class Step(NamedTuple):
    gain: float
    """In points of the score."""
    ids: list[str]
    text: str


def best_steps(result: Result) -> list[Step]:
    """One step often connects several metrics, and then gains for all of them."""
    rows_by_step: dict[str, list[Row]] = {}
    for row in result["olcutler"]:
        if row["adim"]:
            rows_by_step.setdefault(row["adim"], []).append(row)
    scale = 100 / result["normalizasyon"]
    steps = [
        Step(sum(r["agirlik"] - r["puan"] for r in rows) * scale, [r["id"] for r in rows], text)
        for text, rows in rows_by_step.items()
    ]
    return sorted(steps, key=lambda step: -step.gain)[:STEPS]


def rows_of(result: Result, area: str) -> list[Row]:
    return [row for row in result["olcutler"] if row["alan"] == area]


def summary(result: Result) -> str:
    total = len(result["olcutler"])
    text = f"{points(result['ham'])} of {points(result['normalizasyon'])} points"
    if result["olcum_yok"]:
        measured = total - len(result["olcum_yok"])
        text += (
            f"; {measured} of {total} metrics measured, which alone give {result['olculen_puan']:g}"
        )
    return text


def gate_state(result: Result) -> str:
    gate = result["kapi"]
    scanners = "avlu's own scan" + (" and gitleaks" if gate["tarayici"] == "gitleaks" else " alone")
    if gate["acik"]:
        return f"Secret gate open: {scanners} found nothing{_allowed(gate)}."
    open_score = arithmetic.totals(result["olcutler"], True)["puan"]
    found = f" Findings: {gate['bulgu_sayisi']}{_allowed(gate)}." if gate["bulgular"] else ""
    failed = f" {gate['hata']}." if gate["hata"] else ""
    return f"Secret gate closed, so the score is 0 in place of {open_score:g}.{found}{failed}"


def _allowed(gate: Gate) -> str:
    listed = ", ".join(gate["izin"])
    return f", apart from {gate['izinli_sayisi']} that izin accepts ({listed})" if listed else ""


def finding(item: Finding) -> str:
    commit = f" in commit {item['commit'][:8]}" if item["commit"] else ""
    return f"{item['dosya']}:{item['satir']}{commit}: {item['tur']} [{item['parmak_izi']}]"


def points(number: float) -> str:
    return f"{round(number, 2):.10g}"


def value(row: Row) -> str:
    measured = row["deger"]
    return arithmetic.UNMEASURED if measured is None else f"{round(measured, 3) or measured:.7g}"
