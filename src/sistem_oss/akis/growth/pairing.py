"""Finds the statements of an old list in a new one, and the parts of an old statement."""

import bisect
import functools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from sistem_oss.akis.syntax.source.nodes import Group, Item, Part
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import string_value

#: How many similar new statements are tried as the grown form of an old one.
_CANDIDATES = 8


class Pairing:
    """Finds each old item among the new ones, from first to last."""

    def __init__(self, old: Sequence[Item], new: Sequence[Item], syntax: Syntax) -> None:
        self.new, self.syntax = new, syntax
        self._old = old
        self.old_of: dict[int, Item | None] = {}
        """By position among the new items. None where one replaces an old item."""
        self.cursor = 0
        self.old_keys = {item.key for item in old}
        self.positions: dict[Hashable, list[int]] = defaultdict(list)
        for position, item in enumerate(new):
            for clue in [item.key] if item.key in self.old_keys else _clues(item):
                self.positions[clue].append(position)
        self.earliest: dict[Hashable, int] = defaultdict(int)

    def candidates(self, item: Item) -> Iterator[int]:
        """The nearest come first, since that leaves the most room for the items that follow."""
        exact = self._next(item.key, 1)
        if exact != [self.cursor]:
            end = exact[0] if exact else len(self.new)
            similar = (p for clue in _clues(item) for p in self._next(clue, _CANDIDATES))
            yield from dict.fromkeys(position for position in similar if position < end)
        yield from exact
        yield from self._first_free(item.key) or self._first_free(_clues(item)[0])

    def pair(self, item: Item, position: int) -> bool:
        """False if the item has moved, and its place matters."""
        self.old_of[position] = item
        in_order = position >= self.cursor
        if position == self.cursor or not (item.name(self.syntax) or item.title()):
            self.cursor = max(self.cursor, position + 1)
            while self.cursor in self.old_of:
                self.cursor += 1
            return in_order
        return True

    def closed_up(self) -> dict[int, Item | None]:
        """`old_of`, with each old item at its copy directly before the next one, if it has that.

        A new case often starts with the same lines as the old case after it. Those lines were
        then taken for the old ones, which makes the new case seem to stand within the old.
        """
        closed: dict[int, Item | None] = {}
        before_next = -1
        for position in sorted(self.old_of, reverse=True):
            is_copy = before_next > position and self.new[before_next].key == self.new[position].key
            place = before_next if is_copy else position
            closed[place], before_next = self.old_of[position], place - 1
        return closed

    def take_successor(self, item: Item) -> Item | None:
        """The new item that stands where a lost one stood."""
        position = self.cursor
        if position >= len(self.new) or self.new[position].key in self.old_keys:
            return None
        successor = self.new[position]
        if name := item.name(self.syntax):
            other = successor.name(self.syntax)
            is_another = other != name and other in self._old_names
            if is_another or item.parts[0].text != successor.parts[0].text:
                return None
        self.old_of[position] = None
        while self.cursor in self.old_of:
            self.cursor += 1
        return successor

    @functools.cached_property
    def _old_names(self) -> set[str]:
        return {name for item in self._old if (name := item.name(self.syntax))}

    def next_new_test(self, position: int) -> Item | None:
        for item in self.new[position + 1 : position + 1 + _CANDIDATES]:
            if item.key in self.old_keys:
                break
            if item.starts_like(self.syntax.test):
                return item
        return None

    def _next(self, clue: Hashable, count: int) -> list[int]:
        positions = self.positions.get(clue, [])
        start = bisect.bisect_left(positions, self.cursor)
        return [p for p in positions[start : start + _CANDIDATES] if p not in self.old_of][:count]

    def _first_free(self, clue: Hashable) -> list[int]:
        positions = self.positions.get(clue, [])
        while (
            self.earliest[clue] < len(positions) and positions[self.earliest[clue]] in self.old_of
        ):
            self.earliest[clue] += 1
        return positions[self.earliest[clue] : self.earliest[clue] + 1]


def _clues(item: Item) -> list[tuple[str, ...]]:
    """What an item keeps when it grows, from the most telling to the least."""
    outline = tuple(part.text for part in item.parts)
    firsts = (group.items[0].parts[0].text for group in item.groups()[:1] if group.items)
    return [(*outline, *firsts), outline, tuple(text.partition("\n")[0] for text in outline[:2])]


def pair_parts(old: Item, new: Item, may_gain_lines: bool, syntax: Syntax) -> list[int] | None:
    """Where each part of `old` stands in `new`. None if `new` is another statement.

    A statement may gain whole lines, such as one more chained call, and an `else`.
    """
    positions: list[int] = []
    for line in _lines(new.parts):
        parts = new.parts[line.start : line.stop]
        wanted = old.parts[len(positions) : len(positions) + len(parts)]
        is_spare = len(new.parts) - line.stop >= len(old.parts) - len(positions)
        if is_spare and line.start and not _all_same(wanted, parts, arguments=True):
            skips = (p.kind == "name" and re.search(syntax.skip_mark, p.text) for p in parts)
            if not may_gain_lines or any(skips):
                return None
        elif _all_same(wanted, parts, arguments=False):
            positions += line
        else:
            return None
    return positions if len(positions) == len(old.parts) else None


def _lines(parts: list[Part]) -> Iterator[range]:
    start = 0
    for end in range(1, len(parts)):
        if parts[end].line > parts[end - 1].last_line or parts[end].text == "else":
            yield range(start, end)
            start = end
    yield range(start, len(parts))


def _all_same(old: list[Part], new: list[Part], *, arguments: bool) -> bool:
    if len(old) != len(new) or not all(map(_same, old, new)):
        return False
    return not arguments or _first_arguments(old) == _first_arguments(new)


def _first_arguments(parts: list[Part]) -> list[str]:
    calls = (part for part in parts if isinstance(part, Group) and not part.is_block)
    return [item.parts[0].text for call in calls for item in call.items[:1]]


def _same(old: Part, new: Part) -> bool:
    if old.text == new.text:
        return old.kind == new.kind
    if old.kind != new.kind or old.line == old.last_line:
        return False
    # A string of several lines is a table too, and so is the output that an example expects.
    before, after = (string_value(p.text) if p.kind == "string" else p.text for p in (old, new))
    lines = iter(after.split("\n"))
    return all(line in lines for line in before.split("\n"))
