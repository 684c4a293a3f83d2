"""The `rapor` rule: a report may claim only what the evidence shows."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sistem_oss.akis.documents.report import Report
from sistem_oss.akis.model.terms import Item
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.ortak.secrets import secret_shapes


class Facts(NamedTuple):
    items: Sequence[Item]
    green: Collection[int]
    """The items whose present command has passed."""
    is_done: bool
    digest: str


def violations(report: Report, role: str, path: str, facts: Facts) -> list[Violation]:
    numbers = [item.number for item in facts.items]
    found = problems(report, role, numbers, facts.green, facts.is_done)
    found += objections(report, role, facts.digest)
    return [Violation("rapor", path, secret_shapes.mask(problem)) for problem in found]


def problems(
    report: Report,
    role: str,
    items: Collection[int],
    green: Collection[int],
    evidence_is_valid: bool,
) -> list[str]:
    """What makes the report invalid. `green` holds the items whose present command has passed."""
    found = []
    if report.unfilled:
        found.append("The template is not filled in; replace each placeholder with what you found.")
    is_writer = role == "yazici"
    verdict = report.status if is_writer else report.decision
    if verdict is None:
        line = (
            "`Durum:` with one of BITTI, KISMI, ENGEL" if is_writer else "`Karar:` with ONAY or RET"
        )
        found.append(f"The report needs exactly one {line}.")
    counts = Counter(claim.number for claim in report.claims)
    found += [f"Item {n} is missing; add it under `## Maddeler`." for n in items if n not in counts]
    found += [
        f"Item {n} is answered more than once; keep one answer." for n in counts if counts[n] > 1
    ]
    found += [f"The contract has no item {n}; remove it." for n in counts if n not in items]
    for number, result in report.claims:
        if result is None:
            found.append(f"Item {number} must start with GECTI or KALDI.")
        elif result == "GECTI" and number in items and number not in green:
            found.append(
                f"Item {number} says GECTI, but madde.log shows no pass of its present command; "
                "make it pass, or write KALDI."
            )
    if verdict in ("BITTI", "ONAY"):
        honest = "KISMI or ENGEL" if is_writer else "RET"
        if not evidence_is_valid:
            found.append(f"{verdict} needs a green done command; make it pass, or write {honest}.")
        if any(claim.result == "KALDI" for claim in report.claims):
            found.append(f"{verdict} does not go with a KALDI item; finish it, or write {honest}.")
    if verdict == "RET" and not report.findings:
        found.append("RET needs a finding under `## Bulgular`, as `- path:line what is wrong`.")
    return found


def objections(report: Report, role: str, digest: str) -> list[str]:
    """Why a report, even a valid one, does not let the work be accepted."""
    if role == "yazici":
        unfinished = report.status in ("KISMI", "ENGEL")
        return (
            [f"The writer reports {report.status}; the work is not finished."] if unfinished else []
        )
    if report.decision == "RET":
        findings = "; ".join(finding.text for finding in report.findings[:3])
        return [f"The reviewer says RET; resolve the findings and ask again: {findings[:500]}"]
    if set(report.digests) != {digest}:
        return [
            f"The approval is not of this tree; review it as it is now, and write `Ozet: {digest}`."
        ]
    return []
