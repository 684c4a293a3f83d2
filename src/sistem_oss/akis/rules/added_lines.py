"""Hands the changes to the rules on added lines: `ezber` and `susturma`."""

import functools
from collections.abc import Iterator

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.registry import BY_SUFFIX
from sistem_oss.akis.model.verdict import Notice, Violation
from sistem_oss.akis.rules.shortcuts.findings import findings
from sistem_oss.akis.rules.shortcuts.work import ChangedFile, GivenTests, RedTest, Shortcut, Work
from sistem_oss.ortak.secrets.secret_shapes import mask


def by_heart(changes: Changes, census: Census | None) -> Iterator[Violation]:
    for found in _cached(changes, census):
        if found.rule == "ezber":
            yield Violation("ezber", found.path, mask(found.remedy), found.line)


def silenced(changes: Changes, census: Census | None) -> Iterator[Violation | Notice]:
    for found in _cached(changes, census):
        if found.rule == "susturma" and found.path not in changes.terms.exempt:
            if found.is_violation:
                yield Violation("susturma", found.path, mask(found.remedy), found.line)
            else:
                yield Notice("susturma", found.path, mask(found.remedy), found.line)


def _cached(changes: Changes, census: Census | None) -> list[Shortcut]:
    red = None
    if census and census.is_complete and census.knows_red:
        tests = (test for test, due in census.tests.items() if due.was_red)
        red = tuple(RedTest(test.file, test.group, test.name) for test in tests)
    return _shortcuts(changes, red)


@functools.lru_cache(maxsize=1)
def _shortcuts(changes: Changes, red: tuple[RedTest, ...] | None) -> list[Shortcut]:
    terms, base, context = changes.terms, changes.base, changes.context
    changed = []
    for change in context.writers:
        new = changes.text_on_disk(change.path)
        if "\0" not in (new or ""):
            old = base.text(change.path) if change.existed else None
            changed.append(ChangedFile(change.path, old, new, context.is_test_code(change)))

    def test_paths() -> list[str]:
        paths = {*base.below(""), *terms.given}
        return sorted(p for p in paths if p.rpartition(".")[2] in BY_SUFFIX and context.is_test(p))

    def text(path: str) -> str:
        return (changes.text_on_disk(path) or "") if path in terms.frozen else base.text(path)

    measures = "--cov" in context.scripts
    tools = {*context.commands.tools, *(["coverage"] if measures else [])}
    return findings(Work(changed, GivenTests(test_paths, text, red), tools, base))
