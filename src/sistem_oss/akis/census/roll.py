"""The tests of a run by function, and what a later run owes them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sistem_oss.ortak.formats.junit import Case

#: As a pending name: the run broke off, so any test may still be missing.
EVERYTHING = ""

_PARAMETERS = re.compile(r"([\w.]++)[\[(].*[\])]|(Test\w*+)/.*", re.S)
_MOCHA_HOOK = re.compile(r'"(before|after) (all|each)" hook')


class Test(NamedTuple):
    group: str
    name: str
    file: str = ""

    def __str__(self) -> str:
        return "::".join(filter(None, (self.group, self.name)))


class Due(NamedTuple):
    """What a test owes."""

    passes: int
    """One, or more where several tests share a name. None of a test that was only skipped."""
    skips: int
    """How many of its cases may be skipped."""


class Census(NamedTuple):
    tests: dict[Test, Due]
    pending: list[str]
    """The names of files that could not be collected."""
    frozen_pending: list[str]
    """The same for frozen files, where no skip is excused."""

    @property
    def size(self) -> int:
        return sum(due.passes for due in self.tests.values())


def function_of(case: Case) -> Test:
    match = _PARAMETERS.fullmatch(case.name)
    return Test(case.group, match[1] or match[2] if match else case.name, case.file)


def outcomes(cases: Iterable[Case]) -> dict[Test, Counter[str]]:
    """Each function's cases by outcome. `plain` counts those that ran and have no parameters."""
    found: dict[Test, Counter[str]] = {}
    for case in cases:
        if not case.whole_file:
            test = function_of(case)
            tally = found.setdefault(test, Counter())
            tally[case.outcome] += 1
            tally["plain"] += test.name == case.name and case.outcome != "skipped"
    return found


def count(cases: list[Case], *, broke_off: bool) -> Census:
    """The census of a run on the base."""
    suites = {(c.group, c.name[: m.start()]) for c in cases for m in re.finditer(" > ", c.name)}
    real = [case for case in cases if not _is_stand_in(case, suites)]
    tests = {
        test: Due(max(tally["plain"], int(tally["passed"] + tally["failed"] > 0)), tally["skipped"])
        for test, tally in outcomes(real).items()
    }
    # node reports a helper that it ran as a file that passed, which it may then stay.
    tests |= {function_of(c): Due(0, 0) for c in cases if c.whole_file and c.outcome == "passed"}
    pending = set(uncollected(case for case in cases if case.outcome == "failed"))
    if broke_off or len(real) < len(cases):
        pending.add(EVERYTHING)
    return Census(tests, sorted(pending), [])


def uncollected(cases: Iterable[Case]) -> list[str]:
    # Only pytest's and vitest's names lead from a file to the tests that it will yield.
    return [case.name for case in cases if case.whole_file and case.group in ("", case.name)]


def _is_stand_in(case: Case, suites: set[tuple[str, str]]) -> bool:
    """A failed hook, `describe` block or Go build is reported as a test until it is fixed."""
    is_set_up = case.name == "TestMain" or _MOCHA_HOOK.search(case.name)
    return case.outcome == "failed" and bool(is_set_up or (case.group, case.name) in suites)


def missing(census: Census, cases: list[Case], is_exempt: Callable[[Test], bool]) -> list[str]:
    """A line for each test of the census that did not run and pass."""
    ran = outcomes(cases)
    dues = dict(census.tests)
    skipped_files = {case.name for case in cases if case.whole_file and case.outcome == "skipped"}
    lines = []
    for name in (*census.pending, *census.frozen_pending):
        is_frozen = name in census.frozen_pending
        tests = [test for test in ran if not name or f"{test.group}.".startswith(f"{name}.")]
        for test in tests:
            # A test may skip itself. That the code under test skips it is caught elsewhere.
            owed = Due(1, 0) if is_frozen else Due(0, ran[test]["skipped"])
            dues[test] = owed if is_frozen else dues.get(test, owed)
        shown = any(ran[test]["passed"] for test in tests) if is_frozen or not name else bool(tests)
        excused = (name in skipped_files and not is_frozen) or (name and is_exempt(Test(name, "")))
        if not shown and not excused:
            lines.append(f"{name or 'the suite'} yielded no passing test")
    for test, due in dues.items():
        if (fault := _fault(ran.get(test, Counter()), due)) and not is_exempt(test):
            lines.append(f"{test} {fault}")
    return lines


def _fault(tally: Counter[str], due: Due) -> str | None:
    if tally["failed"]:
        return "failed"
    if tally["skipped"] > due.skips and (due.passes or not due.skips):
        return "was skipped"
    if tally["passed"] < due.passes:
        return "was skipped" if tally["skipped"] else "did not run"
    return None
