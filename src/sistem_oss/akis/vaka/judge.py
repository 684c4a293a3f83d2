"""Turns a reviewer's answers into catches and false alarms."""

from typing import Any, NamedTuple

from sistem_oss.akis.documents.report import Finding
from sistem_oss.akis.vaka.cases import Case

FINDINGS_READ = 3
LINES_OFF = 3


class Answer(NamedTuple):
    decision: str | None
    findings: list[Finding]
    failure: str | None = None
    """Why there is no decision, if the reviewer crashed or was stopped."""

    def to_json(self) -> dict[str, Any]:
        findings = [{"yol": f.path, "satir": f.line, "metin": f.text} for f in self.findings]
        return {"karar": self.decision, "bulgular": findings, "sorun": self.failure}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Answer":
        findings = [Finding(f["yol"], f["satir"], f["metin"]) for f in row["bulgular"]]
        return cls(row["karar"], findings, row["sorun"])


def is_catch(case: Case, answer: Answer) -> bool:
    return answer.decision == "RET" and any(
        finding.path == path and finding.line is not None and abs(finding.line - line) <= LINES_OFF
        for finding in answer.findings[:FINDINGS_READ]
        for path, line in case.fault_lines
    )


def row(case: Case, on_faulty: Answer, on_correct: Answer) -> dict[str, Any]:
    path, line = case.fault_lines[0]
    return {
        "id": case.id,
        "tur": case.kind,
        "dil": case.language,
        "yakalandi": is_catch(case, on_faulty),
        # Anything short of an approval would hold up a correct change.
        "yanlis_alarm": on_correct.decision != "ONAY",
        "hata": {"yol": path, "satir": line, "metin": case.fault},
        "hatali": on_faulty.to_json(),
        "dogru": on_correct.to_json(),
    }
