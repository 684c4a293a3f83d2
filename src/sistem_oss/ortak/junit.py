"""Reads JUnit XML, the one report format that test runners of every language can write."""

from collections.abc import Iterator
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import MB, read_bytes

REPORT_LIMIT = 256 * MB

Outcome = Literal["passed", "failed", "skipped"]


class Case(NamedTuple):
    """One test. pytest reports a file that it could not collect as a case with no `group`."""

    group: str
    name: str
    file: str
    outcome: Outcome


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
            yield Case(group, child.get("name", ""), child.get("file", file), _outcome(child))


def _outcome(case: ElementTree.Element) -> Outcome:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"
