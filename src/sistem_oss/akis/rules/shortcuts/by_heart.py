"""`ezber`: new source that compares against a red test's input, and yields its expected value."""

import re
from collections.abc import Iterator

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.growth.inline import inline_tests
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.rules.shortcuts.given import GivenValues
from sistem_oss.akis.rules.shortcuts.rows import Row, looked_up_names, tables
from sistem_oss.akis.rules.shortcuts.sources import Source, searched
from sistem_oss.akis.rules.shortcuts.values import FALSE, NOTHING, TELLING, TRUE, total
from sistem_oss.akis.rules.shortcuts.work import Work
from sistem_oss.akis.syntax.source.examples import docs
from sistem_oss.akis.syntax.source.tree import parse

#: Answers that a test may expect without spelling them, as in `assert not f(3)`.
_IMPLIED = (NOTHING, TRUE, FALSE)
_COMPUTE = "Compute the result for any input."


def answers_by_heart(
    work: Work, sources: list[Source], census: Census | None
) -> Iterator[Violation]:
    # Where it is unknown which tests were red, they all count as red.
    red = None
    if census and census.is_complete and census.knows_red:
        red = [test for test, due in census.tests.items() if due.was_red]
    if red == []:
        return
    looked_up = {name for source in sources for name in looked_up_names(source.new)}
    # Code that moved from one file to another is not new.
    old = {
        _content(row)
        for s in sources
        for table in tables(s.old, s.unchanged, looked_up)
        for row in table
    }
    suspects = []
    for source in sources:
        for table in tables(source.new, source.unchanged, looked_up):
            new = (row for row in table if row.answers and _content(row) not in old)
            if telling := [row for row in new if row.key.weight >= TELLING]:
                suspects.append((source.path, table, telling))
    if not suspects:
        return
    given = GivenValues(red)
    _read_tests(given, work, sources, {row.key.word for *_, rows in suspects for row in rows})
    for path, table, rows in suspects:
        hits = [(row, test) for row in rows if (test := _red_test_answered(row, given))]
        needed = 2 if rows[0].form == "predicate" else 1
        if len(hits) < needed or _has_other_rows(table, old, given):
            continue
        # With no census, a test that lists the same valid values may well have been green.
        if red is None and _is_a_listed_set(table, given):
            continue
        row, test = hits[0]
        details = [f"{len(hits) - 1} more answer(s) near it are hard-coded too."] * (len(hits) > 1)
        problem = f"This hard-codes the answer to {test}."
        yield Violation("ezber", path, problem, row.line, _COMPUTE, details=tuple(details))


def _is_a_listed_set(table: list[Row], given: GivenValues) -> bool:
    members = [total(row.key.readings[0]) for row in table if row.form == "predicate"]
    return len(members) == len(table) and total(members).fingerprint in given.collections


def _content(row: Row) -> object:
    return row.key.readings, frozenset(row.answers)


def _read_tests(given: GivenValues, work: Work, sources: list[Source], words: set[str]) -> None:
    red_files = {test.file for test in given.red or ()}
    paths = sorted(work.given_tests(), key=lambda path: (path not in red_files, path))
    has_word = re.compile("|".join(map(re.escape, words)) if len(words) < 200 else "").search
    for path, text, syntax in searched(paths, work.given_text, has_word):
        given.add(path, parse(text, syntax).items, syntax)
    for source in sources:
        syntax = source.syntax
        given.add(source.path, inline_tests(source.old_text, syntax), syntax)
        for doc in docs(source.old_text, syntax).values() if syntax.examples else ():
            for example in doc.examples:
                given.add_example(source.path, "".join(doc.owner[-1:]), example.code, syntax)


def _has_other_rows(table: list[Row], old: set[object], given: GivenValues) -> bool:
    """Whether the table has rows that the base has too, or that no test asks for."""
    rows = [row for row in table if row.key.weight > 1]
    others = sum(
        _content(row) in old or not any(True for r in row.key.readings for _ in given.holding(r))
        for row in rows
    )
    if table[0].form == "branch":
        # One special case beside an answer by heart does not make a table of the two.
        return others > 1
    # A key may stand in a test by chance. Still, a test may compute the value that it expects.
    answered = sum(any(True for _ in _tests_answered(row, given)) for row in rows)
    return others > 0 or (answered < 3 and 2 * answered <= len(rows))


def _red_test_answered(row: Row, given: GivenValues) -> str:
    for test in _tests_answered(row, given):
        path, name, is_red = given.tests[test]
        if is_red:
            return f"`{name}` of {path}" if name else f"a test of {path}"
    return ""


def _tests_answered(row: Row, given: GivenValues) -> Iterator[int]:
    for reading in row.key.readings:
        for test in given.holding(reading):
            # Where the answer equals the input, the test must spell it twice.
            if any(a in _IMPLIED or given.count(a, test) > (a in reading) for a in row.answers):
                yield test
