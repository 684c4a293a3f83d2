"""The names that a file defines for other files: at its top, in its classes and in its exports."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.syntax.source.names import DECLARING
from sistem_oss.akis.syntax.source.nodes import CONTROL, Group, Item, Part, spell
from sistem_oss.akis.syntax.source.syntax import Syntax

_MODIFIERS = DECLARING - {"del", "delete"}
_MODIFIERS |= {"export", "default", "declare", "abstract", "async", "get", "set", "readonly"}
_MODIFIERS |= {"public", "private", "protected", "override", "type", "interface", "enum", "class"}
_EXPORTED = re.compile(
    r"(?:(?:module\.)?exports|[\w$]+\.prototype)\.([\w$]+)="
    r"|module\.exports=(?:async )?(?:function[ *]|class (?!extends))([\w$]+)"
)
#: A statement that only lists names: `module.exports = {a, b}`, `export {a}`, Go's `const (...)`.
_LIST = re.compile(r"(?:module\.exports=|export(?: default| type| const)?)\{|(?:const|var|type)\(")
_ATTRIBUTE = re.compile(r"\b(?:self|this)\.(\w+)(?::[\w\[\]|.,]+)?=(?!=)")


class Definition(NamedTuple):
    name: str
    item: Item
    owners: tuple[Item, ...] = ()
    """The classes, modules and lists around it."""
    is_attribute: bool = False
    """Whether a method of `item` sets it."""

    @property
    def scope(self) -> tuple[str, ...]:
        return tuple(owner.outline for owner in self.owners)

    @property
    def is_member(self) -> bool:
        """Whether code reaches it only through an object or a class."""
        owners = (owner for owner in self.owners[-1:] if not is_list(owner))
        return self.is_attribute or any("mod" not in owner.outline.split() for owner in owners)


def definitions(
    items: Sequence[Item], syntax: Syntax, owners: tuple[Item, ...] = ()
) -> Iterator[Definition]:
    for item in items:
        if item.parts[0].text in CONTROL and not owners:
            for block in item.blocks():
                yield from definitions(block.items, syntax)
            continue
        if not is_list(item) and (name := defined_name(item, syntax, is_member=bool(owners))):
            yield Definition(name, item, owners)
            for attribute in set(_ATTRIBUTE.findall(spell(item.parts))) if owners else ():
                yield Definition(attribute, item, owners, is_attribute=True)
        if is_list(item) or _has_members(item):
            for body in item.groups()[:1] if is_list(item) else item.groups()[-1:]:
                yield from definitions(body.items, syntax, (*owners, item))


def is_list(item: Item) -> bool:
    return bool(_LIST.match(item.head))


def _has_members(item: Item) -> bool:
    is_interface = any(part.text == "interface" for part in item.parts[:3])
    is_function = any(part.text in ("function", "=>") for part in item.parts)
    has_body = item.parts[-1].text == "{" and not is_function
    return (item.holds_definitions or is_interface) and has_body


def defined_name(item: Item, syntax: Syntax, *, is_member: bool = False) -> str:
    """Empty for a statement that defines nothing."""
    if name := item.name(syntax):
        return name
    if exported := _EXPORTED.match(item.head):
        return exported[1] or exported[2]
    texts = [part.text for part in item.parts]
    if syntax.type_first:
        end = next((n for n, text in enumerate(texts) if text in ("(", "=", "{")), len(texts))
        return _name(item.parts[end - 1]) if is_member and end else ""
    if is_member and texts[-2:-1] == ["as"]:
        return texts[-1]
    start = 0
    while start + 1 < len(texts) and _is_modifier(item.parts[start], item.parts[start + 1]):
        start += 1
    following = "".join(texts[start + 1 : start + 2])
    is_definition = following != "." and (start or is_member or following in ("=", ":"))
    return _name(item.parts[start]) if is_definition else ""


def _is_modifier(part: Part, following: Part) -> bool:
    if isinstance(part, Group):
        return spell([part]) in ("(crate)", "(super)")
    return part.text == "pub" or (part.text in _MODIFIERS and following.kind == "name")


def _name(part: Part) -> str:
    """The tree spells the key of `{a: 1}` as a string."""
    name = part.text.strip('"')
    return name if name.replace("$", "_").isidentifier() else ""
