"""Reads JUnit XML, the one report format that test runners of every language can write."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import MB, read_bytes

REPORT_LIMIT = 256 * MB
_PYTEST_COLLECTION = ("collection failure", "collection skipped")
_SKIP_PLACE = re.compile(r"\(['\"](.{1,4096}?\.py)['\"], \d+, |(.{1,4096}?\.py):\d+: ")

Outcome = Literal["passed", "failed", "skipped"]


class Case(NamedTuple):
    group: str
    name: str
    file: str
    outcome: Outcome
    whole_file: bool = False
    """It stands for a file that could not be collected, or that was skipped as a whole."""
    skipped_by: str = ""
    """The file whose code skipped it, where pytest tells."""


def read_report(path: str) -> list[Case]:
    """The cases of one report. Its totals are not read: pytest counts some failures twice."""
    try:
        root = ElementTree.fromstring(read_bytes(path, REPORT_LIMIT))
        if root.tag not in ("testsuites", "testsuite"):
            return []
        return list(_cases(root, (), ""))
    except (ElementTree.ParseError, LookupError, ValueError, RecursionError) as error:
        raise AvluError(f"{path} is not a whole JUnit report ({error})") from None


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
            whole_file = any(note.get("message") in _PYTEST_COLLECTION for note in child)
            name, place = child.get("name", ""), child.get("file", file)
            yield Case(group, name, place, _outcome(child), whole_file, _skipped_by(child))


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
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"
