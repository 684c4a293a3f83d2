"""The words in a test that are only for people: its title, and the message of a failure."""

import re

from sistem_oss.akis.syntax.source.nodes import Group, Item, Part, spell
from sistem_oss.akis.syntax.source.syntax import Syntax

_GO_REPORT = re.compile(r"[tb]\.(?:Error|Fatal|Log)f?\([^()]*\)")


def untitled(item: Item, syntax: Syntax) -> Item:
    """The item with one fixed name or title in place of its own."""
    title = item.name(syntax) or item.title()
    name = "test_" if item.starts_like(syntax.test) else "_"

    def blank(part: Part) -> Part:
        if not isinstance(part, Group):
            text = '""' if part.kind == "string" else name
            return part._replace(text=text) if part.text == title else part
        if part.is_block or not part.items or part.items[0].parts[0].kind != "string":
            return part
        first, *rest = part.items
        return Group(part, part, [Item(list(map(blank, first.parts))), *rest], False)

    return Item(list(map(blank, item.parts)), item.marks) if title else item


def without_prose(item: Item, syntax: Syntax) -> Item:
    """A message that calls something stays, since the call could end the test."""
    parts = item.parts
    if item.outline == "t.Run":
        return untitled(item, syntax)
    if _GO_REPORT.fullmatch(item.head):
        return Item(parts[:-1])
    has_message = parts[0].text == "assert" and parts[2:] and parts[-2].text == ","
    if has_message and re.fullmatch(
        r'"[\s\S]*|f"(?:[^{]|\{[^(){}]*\})*', spell(parts[-1:], strings=True)
    ):
        return Item(parts[:-2])
    return item
