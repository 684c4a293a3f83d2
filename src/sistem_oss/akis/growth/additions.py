"""Which added statements keep old checks from running, or change what they see."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sistem_oss.akis.syntax.source.names import Reads, bound_names
from sistem_oss.akis.syntax.source.nodes import CONTROL, LABELS, Group, Item, spell
from sistem_oss.akis.syntax.source.syntax import Syntax

_EXPECTED_VALUE = re.compile(r"(?:(?:let|const|var|val) )?(?:expected|want)\b(?!,)")
#: A `break` within one of these leaves only that.
_LOOPS = {"for", "foreach", "while", "loop", "do", "switch", "select"} | LABELS
_HANDLERS = {"except", "rescue", "catch"}


class Place(NamedTuple):
    """Where a list of items stands in the old file."""

    in_function: bool = False
    in_test: bool = False
    in_class: bool = False
    in_check: bool = False
    checks_follow: bool = False
    """Whether the function goes on to old checks after these items."""
    is_table: bool = False
    """Arguments, elements or marks, and not statements."""
    is_marks: bool = False
    is_call: bool = False
    heirs: frozenset[int] = frozenset()
    """The keys of the statements of a new test that directly follows this one."""

    def last_check(self, items: Sequence[Item], syntax: Syntax) -> int:
        if self.is_table or not self.in_function:
            return -1
        backwards = range(len(items) - 1, -1, -1)
        return next((n for n in backwards if has_check(items[n], syntax)), -1)

    def before(self, a_check: bool, anything: bool) -> "Place":
        if self.checks_follow or self.is_table or not (a_check or (anything and self.in_test)):
            return self
        return self._replace(checks_follow=True)

    def inside(self, item: Item, syntax: Syntax) -> "Place":
        outline = item.outline
        is_check = re.search(syntax.check, outline) and item.parts[0].text not in CONTROL
        if self.is_table or item.name(syntax) or re.match(r"[\w ]+:?=(?!=)", outline):
            is_check = None
        return self._replace(
            in_check=bool(self.in_check or is_check or _EXPECTED_VALUE.match(outline))
        )

    def within(self, item: Item, group: Group, syntax: Syntax) -> "Place":
        if not group.is_block:
            in_test = self.in_test or (not self.is_table and item.starts_like(syntax.test))
            return self._replace(is_table=True, is_marks=False, in_test=in_test)
        if item.parts[0].text in CONTROL:
            return self._replace(in_check=False, is_table=False)
        is_class = item.holds_definitions
        is_test = item.starts_like(syntax.test) or (self.in_test and self.is_table)
        return Place(in_function=not is_class, in_test=is_test, in_class=is_class, heirs=self.heirs)


def has_check(item: Item, syntax: Syntax) -> bool:
    return bool(re.search(syntax.check, spell(item.parts)))


def harm_of_additions(
    items: Sequence[Item], old_of: Mapping[int, Item | None], place: Place, syntax: Syntax
) -> Iterator[tuple[Item, str]]:
    """`old_of` gives, by position, the old item that each kept item continues."""
    added = [position for position in range(len(items)) if position not in old_of]
    if place.is_table:
        for position in added if place.is_marks else ():
            if re.search(syntax.skip_mark, items[position].head):
                yield items[position], "skips an old test, or lets it fail"
        return
    if not added:
        return
    kept = {position: item for position, item in sorted(old_of.items()) if item}
    checks = [
        p for p, item in kept.items() if item.starts_like(syntax.test) or has_check(item, syntax)
    ]
    last_needed = max(kept if place.in_test else checks, default=-1)
    reads = Reads(kept, syntax)
    for position in added:
        item = items[position]
        checks_follow = place.checks_follow or position < last_needed
        if culprit := _focus(item, syntax):
            yield culprit, "runs this test alone, which skips the old ones"
        elif (kept or place.in_test) and (culprit := _skip(item, syntax)):
            if checks_follow or place.in_test or not place.in_function:
                yield culprit, "skips or ends old tests"
        elif checks_follow and item.parts[0].text in ("raise", "throw"):
            yield item, "leaves before an old check"
        elif checks_follow and (culprit := _exit(item, syntax, in_loop=False)):
            yield culprit, "leaves before an old check"
        elif item.parts[0].text in _HANDLERS and position - 1 in checks:
            yield item, "catches an old check's failure"
        elif reason := _override(item, position, reads, place, syntax):
            yield item, reason


def _focus(item: Item, syntax: Syntax) -> Item | None:
    if re.search(syntax.focus, item.head):
        return item
    inner = (_focus(child, syntax) for block in item.blocks() for child in block.items)
    return next(filter(None, inner), None)


def _branches(item: Item) -> list[Group]:
    """The blocks that run when the statement does, unlike the body of a new function."""
    return [g for g in item.groups() if g.is_block] if item.parts[0].text in CONTROL else []


def _skip(item: Item, syntax: Syntax) -> Item | None:
    if re.search(syntax.skip, item.head) or re.match(syntax.skip, spell(item.parts)):
        return item
    inner = (_skip(child, syntax) for block in _branches(item) for child in block.items)
    return next(filter(None, inner), None)


def _exit(item: Item, syntax: Syntax, in_loop: bool) -> Item | None:
    """A branch that checks something and then leaves is a new case, and harms no old one."""
    first = item.parts[0].text
    exits = ("return",) if in_loop else ("return", "continue", "break")
    if any(part.text in exits for part in item.parts[: None if first in CONTROL else 1]):
        return item
    for block in _branches(item):
        for child in block.items:
            if culprit := _exit(child, syntax, in_loop or first in _LOOPS):
                return culprit
            if has_check(child, syntax):
                break
    return None


def _override(item: Item, position: int, reads: Reads, place: Place, syntax: Syntax) -> str:
    if place.in_class and syntax.type_first and not item.name(syntax):
        # A new field hides no parameter and no local.
        return ""
    for name in bound_names(item, syntax):
        if syntax.redefines and not place.in_function and name in reads.defined:
            return f"defines `{name}` again"
        if place.in_class and syntax.redefines:
            if re.match(syntax.check, name) and reads.as_attribute(name):
                return f"replaces `{name}`, which old tests use"
        elif reads.after(position if place.in_function else -1, name) and (
            place.in_function or name not in reads.defined
        ):
            return f"replaces `{name}`, which old tests use"
    return ""
