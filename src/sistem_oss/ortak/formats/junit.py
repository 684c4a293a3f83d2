"""Reads JUnit XML, the one report format that test runners of every language can write."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import read_bytes
from sistem_oss.ortak.formats.outcomes import REPORT_LIMIT, Case, Outcome, Report

if TYPE_CHECKING:
    from xml.etree import ElementTree

_PYTEST_COLLECTION = ("collection failure", "collection skipped")
_SKIP_PLACE = re.compile(r"\(['\"](.{1,4096}?\.py)['\"], \d+, |(.{1,4096}?\.py):\d+: ")
# XML forbids these, but runners copy them from a test's coloured output.
_FORBIDDEN = re.compile(
    rb"[\0-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]|&#(?:x1[\da-fA-F]|x?[0-8]|27);"
)
_ENDS_HALF_WAY = ("no element found", "unclosed token", "unclosed CDATA", "partial character")


class CutShort(AvluError):
    """The report ends before its closing tag."""


def read_report(path: str) -> list[Case]:
    """The cases of one report. Its totals are not read: pytest counts some failures twice."""
    # `denetle` loads every runner and reads no report. The parser would be a twentieth of its time.
    from xml.etree import ElementTree

    try:
        root = ElementTree.fromstring(_FORBIDDEN.sub(b"", read_bytes(path, REPORT_LIMIT)))
        if root.tag not in ("testsuites", "testsuite"):
            return []
        cases = list(_cases(root, (), ""))
    except (ElementTree.ParseError, LookupError, ValueError, RecursionError) as error:
        kind = CutShort if str(error).startswith(_ENDS_HALF_WAY) else AvluError
        raise kind(f"{path} is not a whole JUnit report ({error})") from None
    is_pytest = any(suite.get("name") == "pytest" for suite in (root, *root[:1]))
    return _one_row_each(cases) if is_pytest else cases


def as_report(path: str) -> Report:
    """An empty file is that of a runner that never got to its end."""
    try:
        return Report(read_report(path))
    except CutShort:
        return Report([], "cut" if os.path.getsize(path) else "stopped")


def _one_row_each(cases: list[Case]) -> list[Case]:
    """pytest writes a row for each rerun, and another for a failed teardown."""
    rows: dict[tuple[str, str], Case] = {}
    for case in cases:
        earlier = rows.get((case.group, case.name))
        if earlier is None or earlier.outcome != "failed":
            rows[case.group, case.name] = case
    return list(rows.values())


def _cases(suite: ElementTree.Element, titles: tuple[str, ...], file: str) -> Iterator[Case]:
    file = suite.get("file", file)
    for child in suite:
        if child.tag == "testsuite":
            yield from _cases(child, (*titles, child.get("name", "")), file)
        elif child.tag == "testcase":
            group = child.get("classname", " ".join(titles))
            if group == "test":
                # Node's runner gives every case this class, and names only the suites.
                group = " ".join(titles) or group
            case = Case(
                group,
                child.get("name", ""),
                child.get("file", file),
                _outcome(child),
                whole_file=any(note.get("message") in _PYTEST_COLLECTION for note in child),
                skipped_by=_skipped_by(child),
                message=_message(child),
            )
            yield from _failed_subtests(case, child) or [case]


def _failed_subtests(case: Case, row: ElementTree.Element) -> list[Case]:
    """avlu's plugin names them. A failure after theirs is the test's own, or only counts them."""
    told = row.iterfind("properties/property[@name='avlu_failed_subtest']")
    names: list[str] = []
    seen: Counter[str] = Counter()
    for label in (each.get("value", "") for each in told):
        seen[label] += 1
        names.append(f"{case.name}[{label} {seen[label]}]")
    messages = [each.get("message", "") for each in row.iterfind("failure")] if names else []
    return [
        case._replace(name=name, message=message)
        for name, message in zip([*names, case.name], messages, strict=False)
        if not re.fullmatch(r"contains \d+ failed subtests?", message)
    ]


def _message(case: ElementTree.Element) -> str:
    for note in case:
        if note.tag in ("failure", "error"):
            message, text = note.get("message", ""), (note.text or "").strip()
            if message in _PYTEST_COLLECTION:
                return text.rpartition("\n")[2].removeprefix("E ")
            return message or text
    return ""


def _skipped_by(case: ElementTree.Element) -> str:
    if (skipped := case.find("skipped")) is None:
        return ""
    # avlu's plugin sees through the ways in which a frame can hide from pytest's own answer.
    if (told := case.find("properties/property[@name='avlu_skipped_by']")) is not None:
        return told.get("value", "")
    place = _SKIP_PLACE.match(skipped.text or "")
    return place[2] or place[1].replace("\\\\", "\\") if place else ""


def _outcome(case: ElementTree.Element) -> Outcome:
    tags = {child.tag for child in case}
    # Node lets a test that is marked `todo` fail.
    if tags & {"failure", "error"} and case.find("skipped[@type='todo']") is None:
        return "failed"
    # CTest and GoogleTest tell of a test that is switched off by its status alone.
    is_off = case.get("status") in ("disabled", "notrun")
    return "skipped" if is_off or "skipped" in tags else "passed"
