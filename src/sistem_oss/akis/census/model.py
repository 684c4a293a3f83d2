"""What a census holds: each test of the base, and what a later run owes it."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sistem_oss.akis.runners.registry import RUNNERS
from sistem_oss.ortak.formats.outcomes import Case

#: Stands for the path of the tree in a title.
TOP = "<top>"
SCRIPT = re.compile(r"[^\0]+\.[cm]?[jt]sx?")
_PARAMETERS = re.compile(r"([\w.]++)[\[({].*[\])]|((?:Test|Fuzz)\w*+)/.*", re.S)


class Test(NamedTuple):
    """A test function. Its parameters and its subtests are cases of the one test."""

    group: str
    name: str
    file: str = ""

    def __str__(self) -> str:
        return "::".join(filter(None, (self.group, self.name)))


class RedCase(NamedTuple):
    parameters: str
    """What the case's name has beyond its test's, less addresses, times and random ids."""
    message: int
    """A checksum that leaves out line numbers and addresses. 0 if there is no message."""

    @classmethod
    def of(cls, case: Case) -> "RedCase":
        message = re.sub(r":\d+|0x\w+", "", case.message[:200]).encode(errors="replace")
        parameters = case.name.removeprefix(function_of(case).name)
        return cls(re.sub(r"0x\w+|[\da-f:.-]{12,}", "", parameters), zlib.crc32(message))


class Due(NamedTuple):
    required_passes: int
    """0 for a test that the base skipped. More than 1 where several tests share a name."""
    allowed_skips: int
    was_red: bool | None = False
    """None in a census of format 1, which did not say."""
    red_cases: tuple[RedCase, ...] = ()
    """Those that failed. Its other cases were green."""


class Census(NamedTuple):
    tests: dict[Test, Due]
    unloaded: list[str]
    """Test files that the base could not load. Each must yield tests later."""
    frozen_unloaded: list[str]
    """The same for frozen files, whose tests may not be skipped."""
    stopped_early: bool = False
    """The base's run crashed or did not build, so it has tests that are not listed."""
    hidden: "Census | None" = None
    """The hidden tests, which only the second run owes."""

    @property
    def size(self) -> int:
        return sum(due.required_passes for due in self.tests.values())

    @property
    def knows_red(self) -> bool:
        return all(due.was_red is not None for due in self.tests.values())

    @property
    def is_complete(self) -> bool:
        return not (self.unloaded or self.frozen_unloaded or self.stopped_early)


class Tally(NamedTuple):
    """How the cases of one test ended in one run."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    namesakes: int = 0
    """Cases that passed and have no parameters: each is a test of its own."""


def function_of(case: Case) -> Test:
    # `parse(text) > fails on parse("")` is a title under a heading, and has no parameters.
    is_title = " > " in case.name and (SCRIPT.fullmatch(case.group) or case.group.endswith(".rb"))
    match = None if is_title else _PARAMETERS.fullmatch(case.name)
    return Test(case.group, match[1] or match[2] if match else case.name, case.file)


def failing(case: Case) -> Test:
    """What a failed row stands for: a test, or a whole file."""
    return Test(case.name, "") if case.whole_file else function_of(case)


def tallies(cases: Iterable[Case]) -> dict[Test, Tally]:
    counts: dict[Test, Counter[str]] = {}
    for case in cases:
        if not case.whole_file:
            test = function_of(case)
            count = counts.setdefault(test, Counter())
            count[case.outcome] += 1
            count["namesakes"] += test.name == case.name and case.outcome == "passed"
    return {test: Tally(**count) for test, count in counts.items()}


def count(cases: list[Case], *, stopped_early: bool) -> Census:
    """The census of a run on the base."""
    suites = {(c.group, c.name[: m.start()]) for c in cases for m in re.finditer(" > ", c.name)}
    real = [case for case in cases if not _is_stand_in(case, suites)]
    red: dict[Test, list[RedCase]] = {}
    for case in (case for case in real if case.outcome == "failed"):
        red.setdefault(function_of(case), []).append(RedCase.of(case))
    tests = {
        # A runner may write several rows for one failure, so only passes tell namesakes apart.
        test: Due(
            max(t.namesakes, int(t.passed + t.failed > 0)),
            t.skipped,
            t.failed > 0,
            tuple(sorted(red.get(test, ()))),
        )
        for test, t in tallies(real).items()
    }
    failed = [case for case in cases if case.outcome == "failed"]
    # A failed hook or build owes nothing, and is listed only so that it may stay red.
    others = (failing(case) for case in failed if tests and not unloaded([case]))
    tests = dict.fromkeys(others, Due(0, 0, was_red=True)) | tests
    # In JUnit, node reports a helper as a file that passed. That is no early exit later.
    tests |= {function_of(c): Due(0, 0) for c in cases if c.whole_file and c.outcome == "passed"}
    hides_tests = len(real) < len(cases)
    return Census(tests, sorted(set(unloaded(failed))), [], stopped_early or hides_tests)


def unloaded(cases: Iterable[Case]) -> list[str]:
    """The names of files that stand in for their tests, where such a name leads to those tests."""
    return [case.name for case in cases if case.whole_file and case.group in ("", case.name)]


def _is_stand_in(case: Case, suites: set[tuple[str, str]]) -> bool:
    """A failed hook, `describe` block or build is reported as a test until it is fixed."""
    if case.outcome != "failed" or case.whole_file:
        return False
    return (case.group, case.name) in suites or any(each.is_stand_in(case) for each in RUNNERS)
