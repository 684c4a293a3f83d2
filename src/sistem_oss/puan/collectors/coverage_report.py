"""Reads line coverage from coverage.py's JSON, Cobertura XML or lcov."""

import json
import re
from typing import NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

SIZE_LIMIT = 512 * files.MB
# Only the root's attributes are needed, so a large report is not parsed.
_COBERTURA_ROOT = re.compile(r"<coverage\s([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*=\s*["']([^"']*)["']""")
_LCOV_COUNT = re.compile(r"^[ \t]*+L([HF]):[ \t]*+(\d+)", re.MULTILINE)
_LCOV_HITS = re.compile(r"^[ \t]*+DA:\d++,(\d+)", re.MULTILINE)


class Lines(NamedTuple):
    covered: int
    total: int


def read(path: str) -> Lines:
    """Lines alone: the reports' own percentages may blend branches in."""
    text = files.read_text(path, SIZE_LIMIT).strip()
    parse = {"{": _from_json, "<": _from_cobertura}.get(text[:1], _from_lcov)
    try:
        lines = parse(text)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise AvluError(f"{path} is not a whole coverage JSON, Cobertura or lcov report") from None
    if not 0 <= lines.covered <= lines.total or not lines.total:
        raise AvluError(f"{path} counts {lines.covered} of {lines.total} lines")
    return lines


def _from_json(text: str) -> Lines:
    totals = json.loads(text)["totals"]
    return Lines(int(totals["covered_lines"]), int(totals["num_statements"]))


def _from_cobertura(text: str) -> Lines:
    root = _COBERTURA_ROOT.search(text)
    if not root or not (text.endswith("</coverage>") or root[1].endswith("/")):
        raise ValueError
    attributes = dict(_ATTRIBUTE.findall(root[1]))
    if "lines-valid" in attributes:
        return Lines(int(attributes["lines-covered"]), int(attributes["lines-valid"]))
    total = text.count("<line ")
    return Lines(round(float(attributes["line-rate"]) * total), total)


def _from_lcov(text: str) -> Lines:
    if not text.endswith("end_of_record"):
        raise ValueError
    counts = _LCOV_COUNT.findall(text)
    if not counts:
        # The sums are optional.
        hits = _LCOV_HITS.findall(text)
        return Lines(sum(int(count) > 0 for count in hits), len(hits))
    return Lines(*(sum(int(n) for letter, n in counts if letter == wanted) for wanted in "HF"))
