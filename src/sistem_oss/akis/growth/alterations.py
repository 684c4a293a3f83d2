"""Whether a test file only grew: every old statement is still in its place, and still runs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.growth import skips
from sistem_oss.akis.growth.additions import Place, harm_of_additions
from sistem_oss.akis.growth.pairing import Pairing, pair_parts
from sistem_oss.akis.growth.prose import untitled, without_prose
from sistem_oss.akis.growth.respelling import as_respelled
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.syntax.source.nodes import Group, Item, is_callee, leaves, walk
from sistem_oss.akis.syntax.source.python_ast import parse_python
from sistem_oss.akis.syntax.source.syntax import NEVER, Syntax
from sistem_oss.akis.syntax.source.tree import parse, parse_lines

_SHOWN_CHARACTERS = 160
_DATA = Syntax((), definition=NEVER, test=NEVER, check=NEVER, skip=NEVER, focus=NEVER)


class Finding(NamedTuple):
    line: int
    """In the new text, or in the old one if nothing stands in the old line's place."""
    reason: str
    """A clause such as "a new line leaves before an old check"."""
    old: str = ""
    new: str = ""
    test: str = ""
    """The test that the line belongs to."""
    is_added: bool = False
    """Whether every old line is kept, and this new one does the harm."""

    @property
    def is_gone(self) -> bool:
        return not self.new


def alterations(path: str, old: str, new: str) -> list[Finding]:
    """What the change from `old` to `new` does to a test file besides adding to it."""
    if old == new:
        return []
    syntax = syntax_of(path, old, new)
    if (
        syntax
        and (before := parse(old, syntax)).balanced
        and (after := parse(new, syntax)).balanced
    ):
        found = compare(before.items, after.items, old, new, syntax)
    else:
        found = compare(parse_lines(old), parse_lines(new), old, new, _DATA)
    # `ast` has the last word. It takes three times as long, and most changes only add lines.
    if found and syntax and syntax.is_python:
        exact_before, exact_after = parse_python(old, syntax), parse_python(new, syntax)
        if exact_before and exact_after:
            return compare(exact_before.items, exact_after.items, old, new, syntax)
    return found


def compare(
    before: list[Item], after: list[Item], old: str, new: str, syntax: Syntax, in_test: bool = False
) -> list[Finding]:
    """`before` and `after` are items of the texts `old` and `new`."""
    place = Place(in_function=in_test, in_test=in_test)
    # Most changes only add lines, and need no slow search for other spellings.
    found = _Comparison(old, new, syntax, respells=False).items(before, after, place)
    if found and syntax is not _DATA:
        found = _Comparison(old, new, syntax, respells=True).items(before, after, place)
    return one_a_line(found)


def one_a_line(found: list[Finding]) -> list[Finding]:
    """The first finding of each line, in the order of the lines."""
    return sorted({finding.line: finding for finding in reversed(found)}.values())


class _Comparison:
    def __init__(self, old: str, new: str, syntax: Syntax, respells: bool) -> None:
        self.syntax = syntax
        self.respells = respells
        self.old_lines, self.new_lines = old.split("\n"), new.split("\n")
        self.spare_work = 20 * (len(old) + len(new)) + 100_000
        """Characters left for second guesses at a pairing, which keeps the time linear."""

    def items(self, old: Sequence[Item], new: Sequence[Item], place: Place) -> list[Finding]:
        if place.heirs and not place.is_table:
            own = (n for n, item in enumerate(old, 1) if item.key not in place.heirs)
            old = old[: max(own, default=0)]
        old = as_respelled(old, new, self.syntax) if self.respells else old
        pairing = Pairing(old, new, self.syntax)
        found, moved = [], []
        last_check = place.last_check(old, self.syntax)
        for number, item in enumerate(old):
            inner = place.before(number < last_check, number < len(old) - 1)
            position, findings = self._best(item, pairing.candidates(item), new, inner)
            if position is None and (running := skips.without_skip(item, self.syntax)):
                position, findings = self._best(running, pairing.candidates(running), new, inner)
            if position is None:
                if not skips.only_skips(item, place, self.syntax):
                    found += self._replaced(item, pairing.take_successor(item), inner)
                continue
            if findings and not self._is_split(item, pairing, position, inner):
                found += findings
            if not pairing.pair(item, position) and not place.is_table:
                moved.append(self._at(new[position].line, "old lines stand in another order"))
        harm = list(harm_of_additions(new, pairing.old_of, place, self.syntax))
        if harm and any(harm_of_additions(new, pairing.closed_up(), place, self.syntax)):
            added = (self._at(item.line, f"a new line {reason}") for item, reason in harm)
            found += [each._replace(is_added=True) for each in added]
        # One changed line can make its neighbours look moved.
        return found or moved[:1]

    def _is_split(self, test: Item, pairing: Pairing, position: int, place: Place) -> bool:
        """Whether a new test starts in the middle of an old one, and so runs the rest of it."""
        heir = pairing.next_new_test(position) if test.starts_like(self.syntax.test) else None
        if not heir or not self._can_afford(test, heir):
            return False
        heirs = frozenset(item.key for item in walk([heir]))
        return self._item(test, pairing.new[position], place._replace(heirs=heirs)) == []

    def _can_afford(self, old: Item, new: Item) -> bool:
        self.spare_work -= sum(item.parts[-1].end - item.first.start for item in (old, new))
        return self.spare_work > 0

    def _best(
        self, item: Item, candidates: Iterator[int], new: Sequence[Item], place: Place
    ) -> tuple[int | None, list[Finding]]:
        best: tuple[int | None, list[Finding]] = None, []
        for attempt, position in enumerate(candidates):
            other = new[position]
            if other.key == item.key:
                return position, []
            if attempt and not self._can_afford(item, other):
                continue
            findings = self._item(item, other, place)
            if findings == []:
                return position, []
            if findings and (best[0] is None or len(findings) < len(best[1])):
                best = position, findings
        return best

    def _item(self, old: Item, new: Item, place: Place) -> list[Finding] | None:
        """None if `new` is another statement altogether."""
        if _counts_more(old, new, self.syntax):
            return []
        old, new = without_prose(old, self.syntax), without_prose(new, self.syntax)
        place = place.inside(old, self.syntax)
        positions = pair_parts(old, new, not place.in_check, self.syntax)
        if positions is None:
            return None
        found = self.items(old.marks, new.marks, Place(is_table=True, is_marks=True))
        for before, number in zip(old.parts, positions, strict=True):
            after = new.parts[number]
            if isinstance(before, Group) and isinstance(after, Group) and before.key != after.key:
                inner = place.within(old, after if after.items else before, self.syntax)
                if "for" in (part.text for part in new.parts[max(number - 6, 0) : number]):
                    # The rows of `assert all(f(n) for n in [1, 2])` are inputs.
                    inner = inner._replace(in_check=False)
                is_call = after.text == "(" and number > 0 and is_callee(new.parts[number - 1])
                changes = self.items(before.items, after.items, inner._replace(is_call=is_call))
                if changes or not _gains_parameters(old, before, after, self.syntax):
                    found += changes or self._widened(before, after, is_call, inner)
        if old.title() != new.title():
            found = [each for each in found if each.line != new.line] or found
        if found and old.starts_like(self.syntax.test):
            return [each._replace(test=old.label(self.syntax)) for each in found]
        return found

    def _widened(self, old: Group, new: Group, is_call: bool, place: Place) -> list[Finding]:
        """Arguments added to a call, and elements added to an expected value."""
        if new.is_block or len(new.items) == len(old.items) or not (is_call or place.in_check):
            return []
        unmatched = Counter(item.key for item in old.items)
        for item in new.items:
            unmatched[item.key] -= 1
            if unmatched[item.key] >= 0:
                continue
            if is_call and place.in_check:
                old_line = min(old.line + item.line - new.line, old.last_line)
                return [self._beside(old_line, item.line, "a check gained an argument")]
            if is_call and re.search(self.syntax.skip_mark, item.head):
                return [self._at(item.line, "a new argument skips the test")]
            if item.line == new.line and not any(item.blocks()):
                what = "the arguments of a call" if is_call else "an expected value"
                return [self._beside(old.line, item.line, f"{what} changed")]
        return []

    def _replaced(self, item: Item, successor: Item | None, place: Place) -> list[Finding]:
        """A test that was both renamed and changed is told by the lines that changed."""
        if successor and item.name(self.syntax) and self._can_afford(item, successor):
            old, new = untitled(item, self.syntax), untitled(successor, self.syntax)
            if found := self._item(old, new, place):
                is_test = item.starts_like(self.syntax.test)
                return [f._replace(test=item.name(self.syntax)) if is_test else f for f in found]
        return [self._lost(item, successor, place)]

    def _lost(self, item: Item, successor: Item | None, place: Place) -> Finding:
        what = "a row" if place.is_table and not place.is_call else "a line"
        if label := item.label(self.syntax):
            what = f"{'the test ' * item.starts_like(self.syntax.test)}`{label}`"
        elif place.in_check and not successor:
            what = "a part of a check"
        elif place.inside(item, self.syntax).in_check:
            what = "a check"
        if successor is None:
            return Finding(item.line, f"{what} is gone", old=shown(self.old_lines, item.line))
        pairs = enumerate(zip(item.parts, successor.parts, strict=False))
        shared = min(len(item.parts), len(successor.parts))
        differs = next((number for number, (a, b) in pairs if a.text != b.text), shared)
        old, new = (
            parts[differs].line if differs < len(parts) else parts[-1].last_line
            for parts in (item.parts, successor.parts)
        )
        # A string of many lines is shown by the first that differs.
        while (
            old < item.parts[-1].last_line
            and new < successor.parts[-1].last_line
            and shown(self.old_lines, old) == shown(self.new_lines, new)
        ):
            old, new = old + 1, new + 1
        finding = self._beside(old, new, f"{what} changed")
        return finding._replace(
            old=finding.old and _continued(self.old_lines, old, item),
            new=_continued(self.new_lines, new, successor),
        )

    def _beside(self, old_line: int, line: int, reason: str) -> Finding:
        finding, before = self._at(line, reason), shown(self.old_lines, old_line)
        return finding if before == finding.new else finding._replace(old=before)

    def _at(self, line: int, reason: str) -> Finding:
        return Finding(line, reason, new=shown(self.new_lines, line) or "(an empty line)")


def _gains_parameters(definition: Item, old: Group, new: Group, syntax: Syntax) -> bool:
    """Whether a function only takes more, such as a fixture, under names that it did not use."""
    if definition.holds_definitions or not definition.name(syntax):
        return False
    is_appended = [item.key for item in new.items[: len(old.items)]] == [i.key for i in old.items]
    taken = {item.parts[0].text for item in old.items}
    gained = {item.parts[0].text for item in new.items} - taken
    is_in_place = is_appended or definition.starts_like(syntax.test)
    return is_in_place and gained.isdisjoint(token.text for token in leaves(definition.parts))


def _counts_more(old: Item, new: Item, syntax: Syntax) -> bool:
    """A test that gains a check must raise its `t.plan(2)`."""
    before = re.fullmatch(syntax.check_count, old.head)
    after = before and re.fullmatch(syntax.check_count, new.head)
    return bool(before and after and old.outline == new.outline and int(after[1]) > int(before[1]))


def _continued(lines: list[str], line: int, item: Item) -> str:
    """A line such as `assert (` says nothing without the rest of its statement."""
    text = shown(lines, line)
    if text.endswith(("(", "[", "{")):
        rest = lines[line : min(item.parts[-1].last_line, line + _SHOWN_CHARACTERS)]
        return shown([" ".join([text, *map(str.strip, rest)])], 1)
    return text or "(an empty line)"


def shown(lines: list[str], line: int) -> str:
    text = lines[line - 1][: 4 * _SHOWN_CHARACTERS].strip()[:_SHOWN_CHARACTERS]
    return encode(text).decode(errors="replace")
