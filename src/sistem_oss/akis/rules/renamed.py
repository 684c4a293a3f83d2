"""`ad`: lists what was moved or renamed, and lets the census follow tests to their new names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from sistem_oss.akis.census.model import Census, Test, tallies
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.changes.renames import Place, Renames
from sistem_oss.akis.growth.inline import has_changed_inline_tests
from sistem_oss.akis.growth.moved_files import words
from sistem_oss.akis.model.paths import folder_of
from sistem_oss.akis.model.verdict import Notice, Violation
from sistem_oss.akis.rules.changed_tests import violations
from sistem_oss.ortak.formats.outcomes import Case

_FILES_SHOWN = 3
#: The part of a title that a table fills in, with the letters that it joins.
_PLACEHOLDER = re.compile(r"(?:\b\w++)?(?:%[\w#]|\$\{[^}]*\}|\$[\w.]+)\w*")


def listed(changes: Changes, census: Census | None) -> Iterator[Notice]:
    yield from _names(changes.context)
    yield from _files(changes.context.renames)
    yield from _tests(changes.context.renames)


def _names(context: RuleContext) -> Iterator[Notice]:
    renames, versions = context.renames, context.versions
    in_tests = (
        used
        for path, used in renames.names.items()
        if not any(violations(context.changes[path], context))
        if path in versions.tests
        or has_changed_inline_tests(path, versions.old(path), renames.given(path), doctests=True)
    )
    for old, new, path, line, *_ in sorted({each for used in in_tests for each in used}):
        what = f"`{old}`" if line else f"The module `{old}`"
        where = "" if path in versions.tests else ", in the tests too"
        yield Notice("ad", path, f"{what} is now `{new}`{where}.", line)


def _files(renames: Renames) -> Iterator[Notice]:
    by_folders = defaultdict(list)
    for old, new in renames.test_files.items():
        by_folders[folder_of(old), folder_of(new)].append((old, new))
    for (folder, _), moves in by_folders.items():
        if len(moves) > _FILES_SHOWN:
            text = f"This file and {len(moves) - 1} more beside it came from {folder or 'the top'}."
            yield Notice("ad", moves[0][1], text)
        else:
            yield from (
                Notice("ad", new, f"This file moved here from {old}.") for old, new in moves
            )


def _tests(renames: Renames) -> Iterator[Notice]:
    by_files = defaultdict(list)
    for before, after in renames.tests:
        by_files[before.path, after.path].append((before, after))
    for (old, new), moves in by_files.items():
        before, after = moves[0]
        what = f"moved here from {old}" if renames.home(old) != new else "retitled or regrouped"
        text = f"{len(moves)} tests were {what}." if moves[1:] else f"This test was {what}."
        titles = [" > ".join(filter(None, place.titles)) for place in (before, after)]
        was, now = titles if titles[0] != titles[1] else ("", "")
        yield Notice("ad", new, text, after.line, old=was, new=now)


def uncounted(changes: Changes, census: Census | None) -> Iterator[Violation]:
    """Only a census shows that a test still runs under its new name."""
    context = changes.context
    if census and (census.tests or census.unloaded):
        return
    moved = {*context.renames.test_files, *(before.path for before, _ in context.renames.tests)}
    for change in (change for change in context.guarded if change.path in moved):
        problem = "Tests of this file moved or were retitled, and no census shows that they run."
        yield Violation("test", change.path, problem, advice=change.undo)


def followed(census: Census, cases: list[Case], context: RuleContext) -> Census:
    """The census, with each moved or retitled test under the name that this run gave it."""
    ran = tallies(cases)
    missing = [test for test in census.tests if test not in ran]
    if not (missing or census.unloaded):
        return census
    renames = context.renames
    heirs = dict(_heirs(missing, [test for test in ran if test not in census.tests], renames))
    return census._replace(
        tests={heirs.get(test, test): due for test, due in census.tests.items()},
        unloaded=[_moved_name(name, cases, renames) for name in census.unloaded],
    )


def _heirs(missing: list[Test], spare: list[Test], renames: Renames) -> Iterator[tuple[Test, Test]]:
    """Each runner has its way to spell a test, but always from the words of its path and titles.

    So an heir's name differs from the old one by just the words that the move changed.
    """
    used = {each for found in renames.names.values() for each in found}
    replaced = {each.old: each.new for each in used if (each.old + each.new).isidentifier()}

    def spelled(texts: Iterable[str]) -> frozenset[str]:
        return frozenset(replaced.get(word, word) for word in words(" ".join(texts)))

    old, new = ({test: spelled(test) for test in tests} for tests in (missing, spare))
    files = renames.source_files | renames.inline_files | renames.test_files
    whole = [(Place(before), Place(after)) for before, after in files.items()]
    for before, after in [*renames.tests, *whole, *[(Place(""), Place(""))] * bool(replaced)]:
        was, now = (spelled([place.path, *place.titles]) for place in (before, after))
        needed, needed_now = (
            spelled(_PLACEHOLDER.sub(" ", title) for title in place.titles[-1:])
            for place in (before, after)
        )
        moving = now | was
        if before.titles and before.path.endswith(".rs") and before.path != after.path:
            # Cargo names the crate for a test in the source, and the file for one in `tests`.
            moving |= spelled({test.group for test in (*old, *new) if "/" not in test.group})
        free = defaultdict(list)
        for test, found in new.items():
            if needed_now <= found and found.isdisjoint(needed - now):
                free[found - moving].append(test)
        for test, found in list(old.items()) if free else ():
            if needed <= found and (heirs := free[found - moving]):
                heir = next((each for each in heirs if each.name == test.name), heirs[0])
                heirs.remove(heir)
                del old[test], new[heir]
                yield test, heir


def _moved_name(name: str, cases: list[Case], renames: Renames) -> str:
    """A file that the base could not load is known by its path, or by its module's name."""
    for old, new in renames.test_files.items():
        for spell in str, lambda path: path.rpartition(".")[0].replace("/", "."):
            if name == spell(old) and not any(name in f"{c.group} {c.file}" for c in cases):
                return spell(new)
    return name
