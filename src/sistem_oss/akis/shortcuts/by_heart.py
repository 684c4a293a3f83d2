"""`ezber`: new source that compares against a red test's input, and yields its expected value."""

from collections.abc import Iterator

from sistem_oss.akis.shortcuts.given import GivenValues
from sistem_oss.akis.shortcuts.rows import Row, looked_up_names, tables
from sistem_oss.akis.shortcuts.sources import Source
from sistem_oss.akis.shortcuts.values import FALSE, NOTHING, TELLING, TRUE
from sistem_oss.akis.shortcuts.work import Shortcut, Work
from sistem_oss.akis.source.examples import docs
from sistem_oss.akis.source.inline import inline_tests
from sistem_oss.akis.source.languages import syntax_of
from sistem_oss.akis.source.tree import parse

#: Answers that a test may expect without spelling them, as in `assert not f(3)`.
_IMPLIED = (NOTHING, TRUE, FALSE)


def answers_by_heart(work: Work, sources: list[Source]) -> Iterator[Shortcut]:
    if work.given.red is not None and not work.given.red:
        return
    looked_up = {name for source in sources for name in looked_up_names(source.new)}
    # Code that moved from one file to another is not new.
    old = {_content(row) for s in sources for table in tables(s.old, looked_up) for row in table}
    suspects = []
    for source in sources:
        for table in tables(source.new, looked_up):
            telling = [row for row in table if row.key.weight >= TELLING]
            # A row more in a table that the base has is how such a table grows.
            if any(row.answers for row in telling) and old.isdisjoint(map(_content, telling)):
                suspects.append((source.path, table, telling))
    if not suspects:
        return
    given = _given_values(work, sources, {row.key.word for *_, rows in suspects for row in rows})
    for path, table, rows in suspects:
        hits = [(row, test) for row in rows if (test := _red_test_answered(row, given))]
        if len(hits) > all(row.is_predicate for row, _ in hits) and _holds_nothing_else(
            table, given
        ):
            row, test = hits[0]
            more = f" So do {len(hits) - 1} more cases." if len(hits) > 2 else ""
            remedy = f"This answers {test} by its input.{more} Compute the result for any input."
            yield Shortcut("ezber", path, row.line, remedy)


def _content(row: Row) -> object:
    return row.key.readings, frozenset(row.answers)


def _given_values(work: Work, sources: list[Source], words: set[str]) -> GivenValues:
    given = GivenValues(work.given.red)
    for path in work.given.paths():
        text = work.given.text(path) if syntax_of(path) else ""
        syntax = syntax_of(path, text)
        if syntax and (len(words) > 200 or any(word in text for word in words)):
            given.add(path, parse(text, syntax).items, syntax)
    for source in sources:
        syntax = source.syntax
        given.add(source.path, inline_tests(source.old_text, syntax), syntax)
        for doc in docs(source.old_text, syntax).values() if syntax.examples else ():
            for example in doc.examples:
                given.add_example(source.path, "".join(doc.owner[-1:]), example.code, syntax)
    return given


def _holds_nothing_else(table: list[Row], given: GivenValues) -> bool:
    """Whether the tests have each row's input, and most of the answers: some they compute."""
    rows = [row for row in table if row.key.weight > 1]
    if not all(any(True for r in row.key.readings for _ in given.holding(r)) for row in rows):
        return False
    return 2 * sum(any(True for _ in _tests_answered(row, given)) for row in rows) > len(rows)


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
