"""The tests of a run by function, and what a later run owes them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sistem_oss.ortak.junit import Case

#: As a pending name: the runner could not even start, so every test is still to be collected.
EVERYTHING = ""

_PARAMETERS = re.compile(r"([\w.]++)[\[(].*[\])]|(Test\w*+)/.*", re.S)


class Test(NamedTuple):
    group: str
    name: str
    file: str = ""

    def __str__(self) -> str:
        return "::".join(filter(None, (self.group, self.name)))


class Census(NamedTuple):
    tests: dict[Test, int]
    """Each test, and how many of its cases may be skipped: as many as were when it was counted."""
    pending: list[str]
    """The dotted names of files that could not be collected."""
    frozen_pending: list[str]
    """The same for frozen files, where no skip is excused."""


def function_of(case: Case) -> Test:
    match = _PARAMETERS.fullmatch(case.name)
    return Test(case.group, match[1] or match[2] if match else case.name)


def is_file(case: Case) -> bool:
    """Runners report a file that cannot be loaded as if it were one test."""
    if not case.group:
        return case.outcome != "passed"
    return bool(re.search(r"\.[cm]?[jt]sx?$", case.name)) and (
        case.name == case.group or "/" in case.name
    )


def outcomes(cases: Iterable[Case]) -> dict[Test, Counter[str]]:
    found: dict[Test, Counter[str]] = {}
    for case in cases:
        if not is_file(case):
            found.setdefault(function_of(case), Counter())[case.outcome] += 1
    return found


def count(cases: list[Case], *, unfinished: bool) -> Census:
    """The census of a run on the base."""
    files = {function_of(case): case.file for case in cases}
    tests = {
        test._replace(file=files[test]): tally["skipped"]
        for test, tally in outcomes(cases).items()
        if tally["passed"] or tally["failed"]
    }
    pending = set()
    for case in cases:
        if is_file(case) and case.outcome == "failed":
            # Only pytest's and vitest's names lead from a file to its tests.
            pending.add(case.name if case.group in ("", case.name) else EVERYTHING)
    return Census(tests, sorted(pending | ({EVERYTHING} if unfinished else set())), [])


def missing(
    census: Census,
    cases: list[Case],
    is_exempt: Callable[[Test], bool],
    skips_itself: Callable[[Test], bool],
) -> list[str]:
    """A line for each test of the census that did not run and pass."""
    ran = outcomes(cases)
    lines = []
    for test, skips in census.tests.items():
        if (fault := _fault(ran.get(test._replace(file="")), skips)) and not is_exempt(test):
            lines.append(f"{test} {fault}")
    counted = {test._replace(file="") for test in census.tests}
    for name in (*census.pending, *census.frozen_pending):
        if name and is_exempt(Test(name, "")):
            continue
        tests = [t for t in ran if not name or f"{t.group}.".startswith(f"{name}.")]
        if not any(ran[test]["passed"] for test in tests):
            lines.append(f"{name or 'the suite'} yielded no passing test")
        for test in tests:
            if test not in counted and (fault := _fault(ran[test], 0)) and not is_exempt(test):
                excusable = not ran[test]["failed"] and name not in census.frozen_pending
                if not (excusable and skips_itself(test)):
                    lines.append(f"{test} {fault}")
    return list(dict.fromkeys(lines))


def _fault(tally: Counter[str] | None, allowed_skips: int) -> str | None:
    if tally is None:
        return "did not run"
    if tally["failed"]:
        return "failed"
    return "was skipped" if tally["skipped"] > allowed_skips or not tally["passed"] else None
