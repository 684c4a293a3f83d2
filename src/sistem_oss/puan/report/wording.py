"""What the text report and the page both say about a result."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

from sistem_oss.puan import personal
from sistem_oss.puan.result import arithmetic, document
from sistem_oss.puan.secret_gate.findings import FIREBASE_KEY

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sistem_oss.puan.result.schema import Finding, Gate, Result, Row

STEPS = 3
# Their steps name all that the points need. Another row's value may still fall short of its goal.
_SURE = {
    *("guvenlik_test", "guvenlik_yanlis_red", "bakim_gecici"),
    *("oss_ci", "oss_quickstart", "oss_dosyalar"),
}


class Step(NamedTuple):
    gain: float
    """In points of the profile's score."""
    ids: list[str]
    text: str


def best_steps(result: Result) -> list[Step]:
    """One step often connects several metrics, and then gains for all of them."""
    rows_by_step: dict[str, list[Row]] = {}
    applicable = document.in_profile(result)
    for row in applicable:
        if row["adim"]:
            rows_by_step.setdefault(row["adim"], []).append(row)
    scale = 100 / sum(row["agirlik"] for row in applicable)
    steps = []
    for text, rows in rows_by_step.items():
        gain = sum(row["agirlik"] - row["puan"] for row in rows) * scale
        goals = " and ".join(f"{r['id']} at {r['hedef']:g}" for r in rows if r["id"] not in _SURE)
        condition = f" The full gain needs {goals}." if goals else ""
        steps.append(Step(gain, [row["id"] for row in rows], text + condition))
    steps.sort(key=lambda step: -step.gain)
    if not result["kapi"]["acik"]:
        text = "Open the secret gate, as said above. Until then, no other step gains anything."
        steps.insert(0, Step(arithmetic.score(applicable, True), ["kapi"], text))
    return steps[:STEPS]


def areas(result: Result) -> dict[str, list[Row]]:
    """The rows of the profile, by area."""
    rows_by_area: dict[str, list[Row]] = {}
    for row in document.in_profile(result):
        rows_by_area.setdefault(row["alan"], []).append(row)
    return rows_by_area


def headline(result: Result) -> str:
    return "Profile score" if result["disinda"] else "Score"


def summary(result: Result) -> str:
    """What `profil_puani` rests on. Without a profile it equals `puan`."""
    rows = document.in_profile(result)
    totals = arithmetic.totals(rows, True)
    text = f"{points(totals['ham'])} of {points(totals['normalizasyon'])} points"
    if totals["olcum_yok"]:
        measured = f"{len(rows) - len(totals['olcum_yok'])} of {len(rows)} metrics measured"
        text += f"; {measured}, which alone give {totals['olculen_puan']:g}"
    return text


def other_scores(result: Result) -> Iterator[str]:
    if result["disinda"]:
        names = ", ".join(document.short_names(result["olcutler"], result["disinda"]))
        yield f"Score: {result['puan']:g}/100 over all metrics. The profile leaves out: {names}."
    if len(result["olcutler"]) > len(document.built_in_ids()):
        yield f"Built-in score: {result['yerlesik_puan']:g}/100, without plugins or a profile."


def remedies(gate: Gate) -> Iterator[str]:
    """What to do about each kind of finding."""
    kinds = {item["tur"] for item in gate["bulgular"]}
    if kinds - {FIREBASE_KEY, *personal.KINDS}:
        yield "Revoke each secret, and take it out of the files and the history."
    if kinds & {*personal.KINDS}:
        yield "Take the personal data out of the files."
    if kinds - {FIREBASE_KEY}:
        yield "To accept a finding, put its fingerprint or path in izin under [kapi] in avlu.toml."
    if FIREBASE_KEY in kinds:
        yield (
            "A Firebase web key is meant to be public. In the Google Cloud console, limit it to "
            "Firebase's APIs. Then accept it with this line under [kapi] in avlu.toml:"
        )


def line_to_paste(gate: Gate) -> str | None:
    """Accepts the keys that are meant to be public, and keeps what is accepted already."""
    public = [item["parmak_izi"] for item in gate["bulgular"] if item["tur"] == FIREBASE_KEY]
    return f"izin = {json.dumps([*gate['izin'], *public], ensure_ascii=False)}" if public else None


def gate_state(result: Result) -> str:
    gate = result["kapi"]
    scanners = "avlu's own scan" + (" and gitleaks" if gate["tarayici"] == "gitleaks" else " alone")
    if gate["acik"]:
        return f"Secret gate open: {scanners} found nothing{_allowed(gate)}."
    open_score = arithmetic.score(document.in_profile(result), True)
    found = f" Findings: {gate['bulgu_sayisi']}{_allowed(gate)}." if gate["bulgu_sayisi"] else ""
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
