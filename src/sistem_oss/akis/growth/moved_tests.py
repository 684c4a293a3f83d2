"""Tests that stand in another place or under another title, and keep their statements."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.growth.alterations import compare
from sistem_oss.akis.growth.prose import untitled
from sistem_oss.akis.syntax.source.definitions import defined_name
from sistem_oss.akis.syntax.source.nodes import Item, leaves, spell, walk
from sistem_oss.akis.syntax.source.syntax import Syntax

#: How many new tests are tried as the grown form of one that is gone.
_CANDIDATES = 8
#: A class or a suite that only gathers tests, and does nothing to them.
_PLAIN_SUITE = re.compile(r"(?:class|mod) _|(?:describe|suite|context)\(")


class File(NamedTuple):
    """One version of a file that holds tests."""

    path: str
    """The old version of a file that moved has its new path."""
    text: str
    items: Sequence[Item]
    syntax: Syntax
    origin: str = ""
    """The path that an old version has in the base."""


class Statement(NamedTuple):
    """A test, or what stands beside tests: a helper, a constant, a hook."""

    file: File
    suites: tuple[Item, ...]
    item: Item
    is_test: bool
    titles: tuple[str, ...]
    """Those of its suites, then its own."""

    @property
    def place(self) -> tuple[str, ...]:
        return self.file.path, *self.titles


def statements(file: File, suites: tuple[Item, ...] = ()) -> Iterator[Statement]:
    syntax = file.syntax
    titles = tuple(suite.label(syntax) for suite in suites)
    for item in _body(suites[-1]) if suites else file.items:
        is_test = item.starts_like(syntax.test)
        if _is_suite(item, syntax):
            yield from statements(file, (*suites, item))
        elif item.parts[0].text == "for" and re.search(syntax.test, item.head):
            # A loop with no braces, whose test has no statement of its own.
            yield Statement(file, suites, item, True, (*titles, ""))
        else:
            label = item.label(syntax) or defined_name(item, syntax, is_member=syntax.type_first)
            yield Statement(file, suites, item, is_test, (*titles, label or item.head))


def _body(suite: Item) -> list[Item]:
    return [item for block in suite.blocks() for item in block.items]


def _is_suite(item: Item, syntax: Syntax) -> bool:
    """A class, a `describe`, or a loop around tests. A function that makes tests is a helper."""
    if item.starts_like(syntax.test) or (defined_name(item, syntax) and not item.holds_definitions):
        return False
    return any(inner.starts_like(syntax.test) for inner in walk(_body(item)))


class Moves:
    """`tests` pairs old and new statements. `left` has each old path's items that moved."""

    def __init__(
        self,
        old_files: Sequence[File],
        new_files: Sequence[File],
        may_go: Callable[[str, str], bool],
    ) -> None:
        """`may_go` says whether a test may go from one path to another."""
        self._may_go = may_go
        old = [each for file in old_files for each in statements(file)]
        new = [each for file in new_files for each in statements(file)]
        self._old, self._new = _by_file_and_name(old), _by_file_and_name(new)
        lost = _beyond(old, new)
        self.tests = list(self._pair([s for s in lost if s.is_test], _beyond(new, old)))
        moved = {before.item for before, _ in self.tests}
        #: The paths and lines at which helpers arrived.
        self.arrivals: set[tuple[str, int]] = set()
        moved.update(self._companions(lost, old, new))
        self.left = {f.origin: list(_emptied(f.items, moved, f.syntax)) for f in old_files}

    def _pair(
        self, lost: list[Statement], arrived: list[Statement]
    ) -> Iterator[tuple[Statement, Statement]]:
        free: dict[object, list[Statement]] = defaultdict(list)
        for new in arrived if lost else ():
            for clue in _clues(new) if new.is_test else ():
                free[clue].append(new)
        taken: set[Item] = set()
        waiting = [(old, _clues(old)) for old in lost]
        # The surest clue goes first for every test, so that none takes another's place.
        for rank in range(len(waiting[0][1]) if waiting else 0):
            for old, clues in waiting:
                others = free[clues[rank]]
                while others and others[0].item in taken:
                    del others[0]
                for new in others[:_CANDIDATES] if old.item not in taken else ():
                    if new.item not in taken and self._is_same_test(old, new):
                        taken.update((old.item, new.item))
                        yield old, new
                        break

    def _is_same_test(self, old: Statement, new: Statement) -> bool:
        if not self._may_go(old.file.path, new.file.path):
            return False
        if not _keeps(old, new) or _settings(old) != _settings(new):
            return False
        # What it names must mean the same in the new place.
        for name in {token.text for token in leaves(old.item.parts)} - {old.titles[-1]}:
            for there in self._new[new.file.path, name] if old.file.path != new.file.path else ():
                here = self._old[old.file.path, name]
                if _encloses(there, new) and not any(_keeps(each, there) for each in here):
                    return False
        return True

    def _companions(
        self, lost: list[Statement], old: list[Statement], new: list[Statement]
    ) -> Iterator[Item]:
        """A helper may go anywhere. A hook, which nothing names, must go where its tests went."""
        by_title = defaultdict(list)
        for each in new:
            by_title[each.titles[-1]].append(each)
        went = {before.item: after for before, after in self.tests}
        for each in (statement for statement in lost if not statement.is_test):
            name = each.titles[-1]
            copies = [other for other in by_title[name] if _keeps(each, other)]
            if not copies:
                continue
            uses = re.findall(rf"(?<!\(\)\.)\b{re.escape(name)}\b", each.file.text)
            is_helper = name.isidentifier() and len(uses) > len(self._old[each.file.path, name])
            if is_helper:
                self.arrivals.update((copy.file.path, copy.item.line) for copy in copies)
                yield each.item
                continue
            served = [t for t in old if t.is_test and t.file is each.file and _encloses(each, t)]
            places = [went.get(test.item) for test in served]
            if places and all(at and any(_encloses(copy, at) for copy in copies) for at in places):
                yield each.item


def _by_file_and_name(found: list[Statement]) -> dict[tuple[str, str], list[Statement]]:
    index = defaultdict(list)
    for each in found:
        if not each.is_test:
            index[each.file.path, each.titles[-1]].append(each)
    return index


def _beyond(these: list[Statement], those: list[Statement]) -> list[Statement]:
    """Those of `these` whose place none of `those` has. Of namesakes, the unchanged ones stay."""
    places = Counter(each.place for each in those)
    unchanged = {(each.place, each.item.key) for each in those}
    found = []
    for each in sorted(these, key=lambda each: (each.place, each.item.key) not in unchanged):
        places[each.place] -= 1
        found += [each] * (places[each.place] < 0)
    return found


def _clues(test: Statement) -> list[object]:
    key = untitled(test.item, test.file.syntax).key
    firsts = [item.key for item in _body(test.item)[:1]]
    return [test.item.key, key, test.titles[-1], (test.file.path, *firsts), test.file.path]


def _keeps(old: Statement, new: Statement) -> bool:
    syntax = old.file.syntax
    if new.file.syntax is not syntax:
        return False
    before, after = untitled(old.item, syntax), untitled(new.item, syntax)
    return before.key == after.key or not compare(
        [before], [after], old.file.text, new.file.text, syntax
    )


def _encloses(helper: Statement, test: Statement) -> bool:
    return helper.place[:-1] == test.place[: len(helper.place) - 1]


def _settings(test: Statement) -> set[str]:
    """What its suites do to it: their marks, their base classes, their tables."""
    syntax, found = test.file.syntax, set()
    for suite in test.suites:
        head = spell(untitled(suite, syntax).parts, blocks=False, strings=True)
        if not _PLAIN_SUITE.match(head) or head.startswith("class _("):
            found.add(head)
        marks = (mark for mark in suite.marks if not mark.starts_like(syntax.inline_test))
        found.update(spell(mark.parts, strings=True) for mark in marks)
    return found


def _emptied(items: Sequence[Item], moved: set[Item], syntax: Syntax) -> Iterator[Item]:
    """The moved items. A suite stands for its items if they all moved."""
    for item in items:
        if item in moved:
            yield item
        elif moved and _is_suite(item, syntax):
            body = _body(item)
            inner = list(_emptied(body, moved, syntax))
            yield from [item] if inner == body else inner
