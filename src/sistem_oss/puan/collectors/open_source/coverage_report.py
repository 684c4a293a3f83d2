"""Reads line coverage from coverage.py's JSON, Cobertura XML, lcov or Go's profile."""

import json
import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

Skip = Callable[[str], bool]

SIZE_LIMIT = 512 * files.MB
# Only the root's attributes are needed, so a large report is not parsed.
_COBERTURA_ROOT = re.compile(r"<coverage\s([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*=\s*["']([^"']*)["']""")
_LCOV_COUNT = re.compile(r"^[ \t]*+L([HF]):[ \t]*+(\d+)", re.MULTILINE)
_LCOV_FILE = re.compile(r"^[ \t]*+SF:(.*)", re.MULTILINE)
_LCOV_HITS = re.compile(r"^[ \t]*+DA:\d++,(\d+)", re.MULTILINE)


class Lines(NamedTuple):
    covered: int
    total: int


class Empty(AvluError):
    """No line was measured."""


def read(path: str, skip: Skip | None = None) -> Lines:
    """Lines alone, since a report's own percentage may blend branches in.

    `skip` picks files to leave out of a JSON or lcov report.
    """
    text = files.read_text(path, SIZE_LIMIT).strip()
    try:
        if text.startswith("<"):
            lines = _from_cobertura(text)
        elif text.startswith("mode:"):
            lines = _from_go(text)
        else:
            lines = _from_json(text, skip) if text.startswith("{") else _from_lcov(text, skip)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        formats = "coverage.py JSON, Cobertura, lcov or Go"
        raise AvluError(f"{os.path.basename(path)} is not a whole {formats} report") from None
    if not lines.total:
        raise Empty("the report has no line of code outside the tests")
    if not 0 <= lines.covered <= lines.total:
        raise AvluError(f"the report counts {lines.covered} of {lines.total} lines")
    return lines


def _sum(parts: Iterable[Lines]) -> Lines:
    return Lines(*map(sum, zip((0, 0), *parts, strict=True)))


def _from_json(text: str, skip: Skip | None) -> Lines:
    report = json.loads(text)
    parts = [report["totals"]]
    if skip and "files" in report:
        parts = [file["summary"] for path, file in report["files"].items() if not skip(path)]
    return _sum(Lines(int(part["covered_lines"]), int(part["num_statements"])) for part in parts)


def _from_go(text: str) -> Lines:
    """Go counts statements, which `gofmt` puts one to a line."""
    blocks: dict[str, Lines] = {}
    for line in text.splitlines()[1:]:
        if line.strip() and not line.startswith("mode:"):
            place, statements, runs = line.rsplit(None, 2)
            # With `-coverpkg`, each package's tests list the same block.
            if int(runs) or place not in blocks:
                blocks[place] = Lines(int(statements) * bool(int(runs)), int(statements))
    return _sum(blocks.values())


def _from_cobertura(text: str) -> Lines:
    root = _COBERTURA_ROOT.search(text)
    if not root or not (text.endswith("</coverage>") or root[1].endswith("/")):
        raise ValueError
    attributes = dict(_ATTRIBUTE.findall(root[1]))
    if "lines-valid" in attributes:
        return Lines(int(attributes["lines-covered"]), int(attributes["lines-valid"]))
    total = text.count("<line ")
    return Lines(round(float(attributes["line-rate"]) * total), total)


def _from_lcov(text: str, skip: Skip | None) -> Lines:
    if not text.endswith("end_of_record"):
        raise ValueError
    records = text.split("end_of_record")
    if skip:
        records = [r for r in records if not any(map(skip, _LCOV_FILE.findall(r)))]
    return _sum(map(_lcov_record, records))


def _lcov_record(text: str) -> Lines:
    counts = _LCOV_COUNT.findall(text)
    if not counts:
        # The sums are optional.
        hits = _LCOV_HITS.findall(text)
        return Lines(sum(int(count) > 0 for count in hits), len(hits))
    return Lines(*(sum(int(n) for letter, n in counts if letter == wanted) for wanted in "HF"))
