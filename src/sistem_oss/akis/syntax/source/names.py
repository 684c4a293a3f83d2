"""Which names a statement gives a value, and which it reads. Judged by its form alone."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from sistem_oss.akis.syntax.source.nodes import CONTROL, Group, Item, Part, leaves, spell, walk
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tree import split

_ASSIGNMENTS = {"=", ":=", "+=", "-=", "*=", "/=", "|=", "&="}
DECLARING = {"let", "const", "var", "val", "mut", "del", "delete", "static", "final", "pub"}
#: More rows for a table, and Go's `c := c`.
_KEEPS_VALUE = re.compile(r"(\w+)(?::=\1$|\+=[\[(]|=append\(\1,|=\1\+\[|=\[(?:\*|\.\.\.)\1,)")
_PATH = re.compile(r"[\w$]++(?:\.[\w$]++|\[[^\[\]]{1,80}\])++")


def bound_names(item: Item, syntax: Syntax) -> list[str]:
    """Names, and paths such as `result.code`, that the statement or its branches assign."""
    if item.parts[0].text in CONTROL:
        branches = (child for group in item.groups() if group.is_block for child in group.items)
        # Where braces make scopes, a name declared in a branch ends with it.
        inner = (c for c in branches if syntax.layout == "indent" or not _declares(c, syntax))
        return [name for child in inner for name in bound_names(child, syntax)]
    if name := item.name(syntax):
        is_accessor = any(mark.head.startswith(f"@{name}.") for mark in item.marks)
        return [] if is_accessor or name == "_" else [name]
    end = _assignment(item.parts)
    if _KEEPS_VALUE.match(item.head):
        return []
    if item.parts[0].text in ("del", "delete"):
        end = len(item.parts)
    return [name for name in _targets(item.parts[:end], syntax) if name != "_"]


def _declares(item: Item, syntax: Syntax) -> bool:
    end = _assignment(item.parts) if syntax.type_first else 0
    if end > 1 and item.parts[end - 1].kind == "name" and item.parts[end - 2].text != ".":
        return True
    return item.parts[0].text in DECLARING or any(part.text == ":=" for part in item.parts)


def _assignment(parts: list[Part]) -> int:
    return next((n for n, part in enumerate(parts) if part.text in _ASSIGNMENTS), 0)


def _targets(parts: list[Part], syntax: Syntax) -> Iterator[str]:
    untyped = parts[: next((n for n, part in enumerate(parts) if part.text == ":"), None)]
    targets = split([part for part in untyped if part.text not in DECLARING], {","})
    # There a comma belongs to the type, as in `Map<String, Long> sizes`.
    for target in targets[-1:] if syntax.type_first else targets:
        if isinstance(target[0], Group):
            yield from (name for item in target[0].items for name in _targets(item.parts, syntax))
        elif _PATH.fullmatch(path := spell(target, strings=True)):
            yield path
        elif syntax.type_first:
            yield from (part.text for part in target[-1:] if part.kind == "name")
        elif len(target) <= 2 and target[0].kind == "name":
            yield target[0].text


class Reads:
    """What the old statements of one block need from the statements before them."""

    def __init__(self, items: Mapping[int, Item], syntax: Syntax) -> None:
        self.items, self.syntax = items, syntax

    @cached_property
    def defined(self) -> set[str]:
        """With the members of classes, such as `TestSum.test_empty`."""
        names = set()
        for item in self.items.values():
            own = bound_names(item, self.syntax)
            names.update(own)
            for block in item.blocks() if own and item.holds_definitions else ():
                names.update(f"{own[0]}.{member.name(self.syntax)}" for member in block.items)
        return names

    def after(self, position: int, name: str) -> bool:
        """Whether the next old statement that names `name` reads it, and does not set it."""
        uses = self._uses.get(name, [])
        following = bisect.bisect(uses, (position, True))
        return following < len(uses) and uses[following][1]

    def as_attribute(self, name: str) -> bool:
        return name in self._attributes

    @cached_property
    def _attributes(self) -> set[str]:
        texts = (spell(item.parts) for item in self.items.values())
        return {name for text in texts for name in re.findall(r"\.(\w+)", text)}

    @cached_property
    def _uses(self) -> dict[str, list[tuple[int, bool]]]:
        uses = defaultdict(list)
        for position, item in self.items.items():
            read = self._free_names(item)
            for name in read:
                uses[name].append((position, True))
            for name in set(bound_names(item, self.syntax)) - read:
                uses[name].append((position, False))
        return uses

    def _free_names(self, statement: Item) -> set[str]:
        """Names that a statement reads and does not bind itself, and the paths that it checks."""
        read: set[str] = set()
        local: set[str] = set()
        for item in walk([statement]):
            parts = item.parts
            end = _assignment(parts)
            is_index = parts[end - 1].kind == "group" and not _declares(item, self.syntax)
            if end and (parts[end].text not in ("=", ":=") or is_index):
                end = 0
            binding = _binding_parts(item)
            local.update(token.text for token in leaves(binding))
            for number in range(end, len(parts)):
                is_member = number and parts[number - 1].text in (".", "?.", "::")
                if parts[number].kind == "name" and not is_member:
                    read.update({parts[number].text} - local)
            is_local = parts[0].text in CONTROL or self.syntax.layout == "indent"
            if is_local or _declares(item, self.syntax):
                local.update(token.text for token in leaves(parts[:end]))
            if parts[0].text == "if" or re.search(self.syntax.check, item.outline):
                read.update(_PATH.findall(spell(parts, blocks=False, strings=True)))
        return read


def _binding_parts(item: Item) -> list[Part]:
    """Parameters, loop variables, fields, and names after `as`."""
    parts, texts = item.parts, [part.text for part in item.parts]
    if texts[1:2] == [":"]:
        return parts[:1]
    if not {"def", "fn", "func", "function", "class"}.isdisjoint(texts[:3]):
        return [part for part in parts if not (isinstance(part, Group) and part.is_block)]
    bound: list[Part] = []
    is_binding = False
    for number, text in enumerate(texts):
        is_binding = text in ("for", "lambda") or (
            is_binding and text not in ("in", "of", ":", ":=", "=", "{")
        )
        if is_binding or texts[number + 1 : number + 2] == ["=>"] or texts[number - 1] == "as":
            bound.append(parts[number])
    return bound
