"""Writers' and reviewers' reports: the template, and reading one as agents really write it."""

import os
import re
from itertools import pairwise
from typing import NamedTuple

from sistem_oss.akis.documents import outline
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

STATUSES = ("BITTI", "KISMI", "ENGEL")
DECISIONS = ("ONAY", "RET")

_ITEMS = """\
## Maddeler
1. GECTI | KALDI: <what shows it, or why not; one such line for each item of the contract>
"""
_TEMPLATES = {
    "yazici": f"Durum: BITTI | KISMI | ENGEL\n\n{_ITEMS}",
    "reviewer": f"""\
Karar: ONAY | RET
Ozet: <the digest of the tree that you reviewed>

{_ITEMS}
## Bulgular
- <path>:<line> <what is wrong; required for RET, and leave this line out if nothing is>
""",
}
_PLACEHOLDER = re.compile(
    r"<(what shows it|the digest of|path>:<line|what is wrong)|^(what shows it|why)$"
)
_FINDING = re.compile(r"(?:[-*+•]|\d{1,9}[.)])\s++(.+)")
_PLACE = re.compile(
    r"(?<![^\s`*(\['\"])([^\s`*():\[\]'\",#]++)[`*]*+"
    r"(?::\s?L?|#L|[,:]?\s\(?(?:line|lines|sat[iı]r)\s)(\d{1,9})",
    re.I,
)
_NO_FINDINGS = re.compile(
    r"((bulgu )?yok|none|nothing|n/a|no (findings|issues|problems))?( found)?\W*+"
)


class Claim(NamedTuple):
    number: int
    result: str | None


class Finding(NamedTuple):
    path: str
    line: int | None
    text: str


class Report(NamedTuple):
    """`status` and `decision` are None where they are missing, unclear or contradict themselves."""

    status: str | None
    decision: str | None
    digests: list[str]
    claims: list[Claim]
    findings: list[Finding]
    unfilled: bool


def template(role: str) -> str:
    return _TEMPLATES[role]


def read_text(path: str) -> str:
    # A writer could leave a FIFO here, and reading it would never end.
    if not os.path.isfile(path):
        raise AvluError(f"the report {path} does not exist, or is not a regular file")
    return files.read_text(path, outline.LIMIT)


def parse(text: str) -> Report:
    lines = outline.read(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if not (_field(lines, "durum") or _field(lines, "karar")):
        # Agents often wrap the whole report in a code block.
        blocks = [outline.read(line.text) for line in lines if line.language is not None]
        lines = [x for b in blocks if _field(b, "durum") or _field(b, "karar") for x in b] or lines
    entries = outline.entries(lines, "maddeler")
    prose = [line.text for line in lines if line.language is None]
    reasons = [entry.text.partition(":")[2].strip() for entry in entries]
    return Report(
        status=_choice(_field(lines, "durum"), STATUSES),
        decision=_choice(_field(lines, "karar"), DECISIONS),
        digests=re.findall(r"\b[0-9a-f]{64}\b", " ".join(_field(lines, "ozet"))),
        claims=_claims(entries),
        findings=_findings(lines),
        unfilled=any(_PLACEHOLDER.search(text) for text in prose + reasons),
    )


def _field(lines: list[outline.Line], name: str) -> list[str]:
    """The value of each `name:` line, or the line below it if it has none."""
    texts = [text for x in lines if x.language is None and (text := outline.keywords(x.text))]
    values = []
    for text, following in pairwise([*texts, ""]):
        key, _, value = text.partition(":")
        if key.strip() == name:
            values.append(value.strip() or following)
    return values


def _choice(values: list[str], choices: tuple[str, ...]) -> str | None:
    """A remark may follow the word after punctuation, but `BITTI degil` is no `BITTI`."""
    chosen = set()
    for value in values:
        match = re.match(r"\W*+(\w++)\s*+(?:$|[^\w\s?|/])", value)
        named = set(re.findall(r"\w+", value.partition("(")[0].upper())).intersection(choices)
        # A line such as `durum: 200 OK` speaks of something else.
        if named:
            chosen.add(match[1].upper() if match and named == {match[1].upper()} else None)
    return chosen.pop() if len(chosen) == 1 else None


def _claims(entries: list[outline.Entry]) -> list[Claim]:
    claims: list[Claim] = []
    is_other_list = False
    for entry in entries:
        result = _result(entry.text)
        # A list that starts again and gives no results is of notes or files.
        is_other_list |= bool(claims) and entry.number == 1 and result is None
        if result or not is_other_list:
            claims.append(Claim(entry.number, result))
    return claims


def _result(text: str) -> str | None:
    match = re.match(
        r"\W*+(gecti|kaldi)\b(?!\s*+(?:[|/]\s*+(?:gecti|kaldi)|\?|degil\b))", outline.keywords(text)
    )
    return match[1].upper() if match else None


def _findings(lines: list[outline.Line]) -> list[Finding]:
    findings: list[Finding] = []
    indent = 0
    for line in lines:
        text = line.text.strip()
        if line.section != "bulgular" or line.language is not None:
            continue
        bullet, place = _FINDING.fullmatch(text), _PLACE.search(text)
        depth = len(line.text) - len(line.text.lstrip())
        if not (bullet or place) or (findings and depth >= indent + 2):
            continue
        text = bullet[1] if bullet else text
        if not _NO_FINDINGS.fullmatch(outline.keywords(text)) and not _PLACEHOLDER.search(text):
            path = place[1].replace("\\", "/").removeprefix("./") if place else ""
            findings.append(Finding(path, int(place[2]) if place else None, text))
            indent = depth
    return findings
