"""The literal values of the given tests, by test, and which of those tests were red."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sistem_oss.akis.census.model import Test
from sistem_oss.akis.rules.shortcuts import values
from sistem_oss.akis.rules.shortcuts.values import NOTHING, Value
from sistem_oss.akis.syntax.source.nodes import KEYWORDS, Group, Item, Part, leaves
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import string_value
from sistem_oss.akis.syntax.source.tree import parse, split

_BETWEEN_OPERANDS = KEYWORDS | {"==", "===", "!=", "!==", "=", ":=", ":", ",", "<", ">", "<=", ">="}
_BETWEEN_OPERANDS |= {"&&", "||", "=>"}
#: A statement of fewer characters counts as part of each test that names it.
_SMALL = 300
_WORD = re.compile(r"\w+")


class GivenValues:
    def __init__(self, red: Sequence[Test] | None) -> None:
        self.red = red
        self.red_words = {word for test in red or () for word in _WORD.findall(test.name)}
        self.tests: list[tuple[str, str, bool]] = []
        """The path and name of each test, and whether it was red."""
        self.places: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        """By a value's fingerprint: the tests that hold it, and its offsets in each."""
        self.collections: set[int] = set()
        """The fingerprints of the flat lists of values."""

    def add(self, path: str, items: Sequence[Item], syntax: Syntax) -> None:
        """A table or a helper outside the tests counts as a test, red if a red one leads to it."""
        units = list(_units(items, syntax))
        red = self._red_names(path, {name for name, is_test, _ in units if is_test})
        reached = _reached(units, red) if red is not None else range(len(units))
        small = {
            name: item
            for name, is_test, item in units
            if not is_test and item.parts[-1].end - item.first.start < _SMALL
        }
        for number, (name, is_test, item) in enumerate(units):
            self.tests.append((path, name, number in reached))
            # A constant or a fixture that a test names may hold its input.
            named = dict.fromkeys(t.text for t in leaves(item.parts) if is_test and t.text in small)
            for piece in (*item.marks, item, *map(small.__getitem__, list(named)[:4])):
                self._record(piece.parts)

    def add_example(self, path: str, owner: str, code: str, syntax: Syntax) -> None:
        """A doctest counts only if the report names it, since many suites run none."""
        if not owner or owner not in self.red_words:
            return
        self.tests.append((path, owner, True))
        for item in parse(code, syntax).items:
            self._record(item.parts)
            if item.parts[0].text == "assert" and item.parts[-1].kind == "string":
                # An expected output is a printed value.
                output = parse(string_value(item.parts[-1].text), syntax._replace(layout="newline"))
                for printed in output.items:
                    self._record(printed.parts)

    def _red_names(self, path: str, names: set[str]) -> set[str] | None:
        """None if the whole file counts as red: it did not load, or its names are computed."""
        if self.red is None:
            return None
        by_last_word = defaultdict(list)
        for name in names:
            by_last_word["".join(_WORD.findall(name)[-1:])].append(name)
        stem = path.rpartition("/")[2].partition(".")[0]
        red = set()
        for test in self.red:
            if test.file and not (path.endswith(test.file) or test.file.endswith(path)):
                continue
            report = f"{test.group} {test.name}"
            words = {"", *_WORD.findall(report)}
            named = {
                name for word in words for name in by_last_word.get(word, ()) if name in report
            }
            # A Go package's path may end in the file's stem without meaning that file.
            if not named and (test.file or (stem in words and not test.group.endswith("/" + stem))):
                return None
            red |= named
        if self.red:
            red |= {name for name in names if not name or re.search(r"[%$]", name)}
        return red

    def _record(self, parts: list[Part]) -> tuple[Value, int]:
        """Notes every operand and group. Gives the whole's value and first offset."""
        operands = []
        for operand in split(parts, _BETWEEN_OPERANDS):
            pieces = [self._note(self._of_part(part)) for part in operand]
            operands.append(self._note(_joined(pieces)))
        return self._note(_joined(operands))

    def _of_part(self, part: Part) -> tuple[Value, int]:
        if not isinstance(part, Group):
            return values.of_token(part), part.start
        inner = (piece for item in part.items for piece in (*item.marks, item))
        whole = _joined([self._record(piece.parts) for piece in inner])
        if all(len(item.parts) == 1 and not item.groups() for item in part.items):
            self.collections.add(whole[0].fingerprint)
        return whole

    def _note(self, placed: tuple[Value, int]) -> tuple[Value, int]:
        value, offset = placed
        if value != NOTHING:
            self.places[value.fingerprint][len(self.tests) - 1].add(offset)
        return placed

    def holding(self, pieces: Sequence[Value]) -> Iterator[int]:
        """The tests that hold all these values."""
        holders = [self.places.get(piece.fingerprint, {}) for piece in pieces if piece != NOTHING]
        for test in min(holders, key=len) if holders else ():
            if all(test in holder for holder in holders):
                yield test

    def count(self, value: Value, test: int) -> int:
        return len(self.places.get(value.fingerprint, {}).get(test, ()))


def _joined(pieces: list[tuple[Value, int]]) -> tuple[Value, int]:
    if len(pieces) == 1:
        return pieces[0]
    offset = next((offset for value, offset in pieces if value != NOTHING), 0)
    return values.total(value for value, _ in pieces), offset


def _units(items: Sequence[Item], syntax: Syntax) -> Iterator[tuple[str, bool, Item]]:
    """Each test and each other statement, with its name. Classes and suites are opened."""
    for item in items:
        name = item.name(syntax)
        if item.starts_like(syntax.test):
            yield name or string_value(item.title()), True, item
        elif item.holds_definitions or item.title():
            for block in item.blocks():
                yield from _units(block.items, syntax)
        else:
            names = [part.text for part in item.parts[:3] if part.kind == "name"]
            declared = [n for n in names if n not in ("const", "let", "var", "static")]
            yield name or "".join(declared[:1]), False, item


def _reached(units: list[tuple[str, bool, Item]], red: set[str]) -> set[int]:
    """The red tests, the statements that they name, and loops that make tests out of those."""
    by_name = defaultdict(list)
    pending = []
    for number, (name, is_test, _) in enumerate(units):
        if is_test and name in red:
            pending.append(number)
        elif not is_test:
            by_name[name].append(number)
    if pending:
        pending += [
            n for name in ("for", "setUp", "setup_method", "beforeEach") for n in by_name[name]
        ]
    reached = set(pending)
    while pending:
        item = units[pending.pop()][2]
        for token in leaves(part for piece in (*item.marks, item) for part in piece.parts):
            found = by_name.pop(token.text, [])
            reached.update(found)
            pending += found
    return reached
