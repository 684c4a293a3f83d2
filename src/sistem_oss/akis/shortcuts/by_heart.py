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


def answers_by_heart(work: Work, sources: list[Source]) -> Iterator[Shortcut]:
    if work.given.red is not None and not work.given.red:
        return
    looked_up = {name for source in sources for name in looked_up_names(source.new)}
    # Code that moved from one file to another is not new.
    old = {_content(row) for s in sources for table in tables(s.old, looked_up) for row in table}
    suspects = []
    for source in sources:
        for table in tables(source.new, looked_up):
            new = (row for row in table if row.answers and _content(row) not in old)
            if telling := [row for row in new if row.key.weight >= TELLING]:
                suspects.append((source.path, table, telling))
    if not suspects:
        return
    given = _given_values(work, sources, {row.key.word for *_, rows in suspects for row in rows})
    for path, table, rows in suspects:
        hits = [(row, test) for row in rows if (test := _red_test_answered(row, given))]
        if len(hits) < 1 + all(row.is_predicate for row, _ in hits):
            continue
        if all(row.key.weight < 2 or _is_asked_for(row, given) for row in table):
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


def _is_asked_for(row: Row, given: GivenValues) -> bool:
    return any(True for reading in row.key.readings for _ in given.holding(reading))


def _red_test_answered(row: Row, given: GivenValues) -> str:
    for reading in row.key.readings:
        for test in given.holding(reading):
            path, name, is_red = given.tests[test]
            for answer in row.answers if is_red else ():
                # A test may state these without a literal, as in `assert not f(3)`.
                if answer in (NOTHING, TRUE, FALSE) or given.count(answer, test) > (
                    answer in reading
                ):
                    return f"`{name}` of {path}" if name else f"a test of {path}"
    return ""
