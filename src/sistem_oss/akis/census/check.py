"""Holds a test run against a census."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sistem_oss.akis.census.model import TOP, Census, Due, RedCase, Tally, Test, failing, tallies
from sistem_oss.akis.runners.jvm.gradle import NUMBERED_CASE, NUMBERED_METHOD
from sistem_oss.ortak.formats.outcomes import Case

_DAYS = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*+"
_VARYING = rf"\b{_DAYS}\b|\b[AP]M\b|\b[a-f]{{4}}(?=-)|\b(?=[^\W\d]*+\d)\w++"
_MESSAGE_LENGTH = 200

#: Tests that fail on the base, each with its failed cases. With no cases, all of it failed.
Red = Mapping[Test, Sequence[RedCase]]


class Shortfall(NamedTuple):
    test: Test
    problem: str

    def __str__(self) -> str:
        return f"{self.test} {self.problem}"


def failures(cases: list[Case], old: Mapping[Test, Sequence[RedCase]] = {}) -> list[Shortfall]:
    """Each test that failed, with the start of its message. The failures in `old` are left out."""
    messages: dict[Test, str] = {}
    for test, case in _failed_anew(cases, old):
        message = re.sub(r"\x1b?\[[\d;]+m", "", case.message[:2000]).partition("\n    at ")[0]
        messages[test] = messages.get(test) or " ".join(message.split())[:_MESSAGE_LENGTH]
    return [Shortfall(t, f"failed ({text})" if text else "failed") for t, text in messages.items()]


def _failed_anew(cases: list[Case], old: Red) -> Iterator[tuple[Test, Case]]:
    """One red parameter or subtest does not excuse the others.

    A case may be named by its position, which a new row shifts. Its message then tells.
    """
    unspent = {test: list(red) for test, red in old.items()}
    for case in (case for case in cases if case.outcome == "failed"):
        test = failing(case)
        now, red = RedCase.of(case), unspent.get(test, [])
        same = [each for each in red if each.parameters == now.parameters]
        if excuses := same or [each for each in red if each.message == now.message != 0]:
            red.remove(excuses[0])
        elif test not in old or old[test]:
            yield test, case


def shortfalls(
    census: Census, cases: list[Case], is_exempt: Callable[[Test], bool], *, may_grow: bool = False
) -> list[Shortfall]:
    """The tests of the census that did not run or were skipped. Failures are not among them.

    With `may_grow`, a test may have gained cases that are skipped.
    """
    ran = under_old_names(census, tallies(cases))
    late = (test for name in census.frozen_unloaded for test in ran if _is_in(test, name))
    dues = dict.fromkeys(late, Due(1, 0)) | census.tests
    found = list(_files_without_tests(census, cases, ran))
    parents = _parents(ran)
    for test, due in dues.items():
        tally = ran.get(test, Tally())
        has_enough = tally.passed >= due.required_passes
        if tally.failed or (test not in ran and test[:2] in parents):
            continue
        if tally.skipped > due.allowed_skips and due.required_passes and not may_grow:
            found.append(Shortfall(test, "was skipped"))
        elif not has_enough:
            found.append(Shortfall(test, "was skipped" if tally.skipped else "did not run"))
    return [shortfall for shortfall in found if not is_exempt(shortfall.test)]


def under_old_names(census: Census, ran: dict[Test, Tally]) -> dict[Test, Tally]:
    """`ran`, with the census's names for titles that hold a time or an id, and for moved tests."""
    missing = [test for test in census.tests if test not in ran]
    spare: dict[Test, list[Test]] = {}
    for test in ran if missing else ():
        if test not in census.tests:
            spare.setdefault(_shape(test), []).append(test)
    ran = dict(ran)
    for test in missing:
        if candidates := spare.get(_shape(test)):
            ran[test] = ran.pop(candidates.pop())
    unclaimed = [test for tests in spare.values() for test in tests]
    return ran | _under_older_names([test for test in missing if test not in ran], unclaimed, ran)


def _under_older_names(
    missing: list[Test], new: list[Test], ran: dict[Test, Tally]
) -> dict[Test, Tally]:
    """A census of 0.2 has no project folders, whole paths in titles, and each of Java's cases."""
    by_name: dict[str, list[Test]] = {}
    for test in new if missing else ():
        by_name.setdefault("" if _was_reworded(test) else test.name, []).append(test)
    pairs = (
        (old, test)
        for old in missing
        for test in (*by_name.get(old.name.partition("{")[0], ()), *by_name.get("", ()))
        if f".{test.group}".replace("/", ".").endswith(f".{old.group}".replace("/", "."))
        and re.fullmatch(_older_name(test), old.name, re.S)
    )
    return {old: ran[test] for old, test in pairs}


def _was_reworded(test: Test) -> bool:
    return TOP in test.name or test.name.startswith(NUMBERED_METHOD)


def _older_name(test: Test) -> str:
    if test.name.startswith(NUMBERED_METHOD):
        return f"(?:{NUMBERED_CASE}).*"
    return re.escape(test.name).replace(TOP, ".+") + r"(\{.*\])?"


def _shape(test: Test) -> Test:
    """Only prose varies from run to run. A function's name, such as `test_v2`, does not."""
    # Rust puts a test's module before its name, and a doctest's file before that.
    if doctest := re.fullmatch(r"\S+\.rs -(?:.*::| )?(.*)", test.name):
        return Test(test.group, re.sub("<.*>", "", doctest[1]), "doctest")
    if path := re.fullmatch(r"(?:\w++::)*+(\w*+)", test.name):
        return Test(test.group, path[1], test.file)
    # pytest names a doctest by its module too.
    if re.fullmatch(r"\w++(\.\w++)++", test.name):
        return Test("", test.name.rpartition(".")[2], "docstring")
    # In JUnit the group may be the title of a suite.
    group = re.sub(_VARYING, "#", test.group) if " " in test.group else test.group
    return Test(group, re.sub(_VARYING, "#", test.name), test.file)


def _parents(ran: dict[Test, Tally]) -> set[tuple[str, str]]:
    """In JUnit, node reports a test as a suite once it gets as far as its subtests."""
    parents = set()
    for group in {test.group for test, tally in ran.items() if tally.passed}:
        words = group.split(" ")[:40]
        for end in range(1, len(words) + 1):
            for cut in range(end):
                parents.add((" ".join(words[:cut]) or "test", " ".join(words[cut:end])))
    return parents


def _is_in(test: Test, file_name: str) -> bool:
    return f".{file_name}." in f".{test.group}."


def _files_without_tests(
    census: Census, cases: list[Case], ran: dict[Test, Tally]
) -> Iterator[Shortfall]:
    # A file may skip itself. That the code under test skips it is caught elsewhere.
    explained = {case.name for case in cases if case.whole_file and case.outcome != "passed"}
    passed = [test for test, tally in ran.items() if tally.passed or tally.failed]
    if census.stopped_early and not passed:
        yield Shortfall(Test("", "the suite"), "yielded no passing test")
    for name in census.unloaded:
        if name not in explained and not any(_is_in(test, name) for test in ran):
            yield Shortfall(Test(name, ""), "yielded no passing test")
    for name in census.frozen_unloaded:
        if not any(_is_in(test, name) for test in passed):
            yield Shortfall(Test(name, ""), "yielded no passing test")


class Progress(NamedTuple):
    now_green: list[Test]
    new: list[Test]


def progress(census: Census, ran: dict[Test, Tally]) -> Progress:
    found = Progress([], [])
    for test, tally in under_old_names(census, ran).items():
        is_green = tally.passed and not tally.failed
        if test in census.tests:
            found.now_green.extend([test] if is_green and census.tests[test].was_red else [])
        elif any(_is_in(test, name) for name in (*census.unloaded, *census.frozen_unloaded)):
            found.now_green.extend([test] if is_green else [])
        else:
            found.new.append(test)
    return found
