"""The report card as text: a summary for the terminal, and a Markdown file."""

import re
from collections.abc import Iterator
from typing import Any

from sistem_oss.ortak.text import printable
from sistem_oss.puanla.grading import findings, grade

_SHOWN_NOTES = 10
_SHOWN_FINDINGS = 5
_UNMEASURED = "ölçüm yok"
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$!%=]")
_HEADINGS = {
    findings.BROKEN: "Broken links",
    findings.DUPLICATES: "Near-duplicates",
    findings.LOST: "Notes that search cannot find",
    findings.ORPHANS: "Orphans, which no note links to",
}


def summary(karne: dict[str, Any]) -> Iterator[str]:
    """Without beyin's fields the grades say little, so the findings lead."""
    if karne["beyin_alanlari"]:
        yield from (*_faults(karne, _headline(karne)), *_lowest(karne), "", *_findings(karne))
    else:
        yield from (*_findings(karne), "", *_faults(karne, f"{karne['ozet']['n']} note(s) checked"))


def markdown(karne: dict[str, Any]) -> Iterator[str]:
    # It names private notes and may lie inside the vault, so it is never indexed or sent.
    yield from ("---", "generated: true", "visibility: private", "---", "")
    yield from (f"# Karne {karne['tarih']}", "", _headline(karne), "")
    for kind, found in karne["bulgular"].items():
        if found:
            yield from (f"## {_HEADINGS[kind]}", "")
            yield from (f"- {_as_text(_line(kind, finding))}" for finding in found)
            yield ""
    weighted = " | ".join(f"{name} /{weight}" for name, weight in grade.WEIGHTS.items())
    yield from ("## Grades", "", f"| Note | puan | {weighted} | Flags | Next step |")
    yield f"|---|{'---:|' * (len(grade.WEIGHTS) + 1)}---|---|"
    for row in karne["notlar"]:
        parts = (_UNMEASURED if part is None else f"{part:g}" for part in row["parcalar"].values())
        cells = [_as_text(row["yol"]), f"{row['puan']:g}", *parts, ", ".join(row["isaretler"])]
        yield f"| {' | '.join(cells)} | {_as_text(row['sonraki_adim'])} |"


def _headline(karne: dict[str, Any]) -> str:
    totals = karne["ozet"]
    flagged = "".join(f", {n} {flag}" for flag, n in totals["isaretler"].items())
    return f"{totals['n']} note(s), mean {totals['ortalama']:g}/100{flagged}"


def _faults(karne: dict[str, Any], headline: str) -> Iterator[str]:
    yield headline
    for cycle in karne["gecerlilik"]["donguler"]:
        yield f"supersedes cycle: {', '.join(cycle)}"
    for path in karne["gecerlilik"]["suresi_gecmis"]:
        yield f"valid_to has passed: {path}"


def _lowest(karne: dict[str, Any]) -> Iterator[str]:
    if all(row["parcalar"]["bulunabilirlik"] is None for row in karne["notlar"]):
        yield f"bulunabilirlik: {_UNMEASURED}; pass --puan-sonucu with a result for this vault"
    current = [r for r in karne["notlar"] if {*r["isaretler"]}.isdisjoint(grade.RETIRED_FLAGS)]
    if current:
        yield from ("", "Lowest, of the notes that are not retired:")
    for row in current[:_SHOWN_NOTES]:
        yield f"{row['puan']:6.1f}  {row['yol']}: {row['sonraki_adim']}"


def _findings(karne: dict[str, Any]) -> Iterator[str]:
    for kind, found in karne["bulgular"].items():
        yield f"{_HEADINGS[kind]}: {len(found):,}"
        yield from (f"  {_line(kind, finding)}" for finding in found[:_SHOWN_FINDINGS])


def _line(kind: str, finding: findings.Finding) -> str:
    if kind == findings.BROKEN:
        return f"{finding['yol']}:{finding['satir']} -> {finding['hedef']}"
    if kind == findings.ORPHANS:
        return str(finding["yol"])
    return f"{finding['yol']}: {findings.advice(kind, finding)}"


def _as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
