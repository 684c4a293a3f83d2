"""Statements that only read differently: other names for locals, spare braces, type hints."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from sistem_oss.akis.syntax.source.names import DECLARING
from sistem_oss.akis.syntax.source.nodes import CONTROL, KEYWORDS, Group, Item, Part, spell
from sistem_oss.akis.syntax.source.syntax import Syntax

_NAMES = r"((?:[a-z_$][\w$]*+,)*+[a-z_$][\w$]*+)"
_DECLARED = rf"\b(?:let|const|var|val|mut|for|lambda) (?={_NAMES}(?!\(|::))|(?<![\w$,]){_NAMES}:="
_PARAMETERS = r"\b(?:def|fn|func|function)(?: \w+)?\(([^()]*+)\)|\(([^()]*+)\)=>"
_IN_PYTHON = rf"[{{;]{_NAMES}=(?!=)|\bas {_NAMES}"
_IN_JAVASCRIPT = r"(?<![\w$])([a-z_$][\w$]*+)=>"
_BRANCHING = {"if", "else", "for", "foreach", "while"}
_SYNONYMS = {"var": "const", "let": "const", "it": "test"}

#: Where a name is a `key`, as in `f(limit=1)` or `{limit}`, it means something to other code.
_Word = tuple[str, Literal["text", "variable", "key"]]


def as_respelled(old: Sequence[Item], new: Sequence[Item], syntax: Syntax) -> Sequence[Item]:
    """`old`, with each statement that `new` only spells otherwise taken from there."""
    old_keys, new_keys = {item.key for item in old}, {item.key for item in new}
    if old_keys <= new_keys:
        return old
    others = defaultdict(list)
    for item in (item for item in reversed(new) if item.key not in old_keys):
        others[_meaning(item, syntax)].append(item)
    return [
        same.pop()
        if item.key not in new_keys and (same := others[_meaning(item, syntax)])
        else item
        for item in old
    ]


def _meaning(item: Item, syntax: Syntax) -> tuple[str, ...]:
    words = list(_words(item, syntax))
    is_function = item.title() or (item.name(syntax) and not item.holds_definitions)
    own = {"_", *_bound(item, syntax)} if is_function else set()
    own -= {text for text, role in words if role == "key"} | {part.text for part in item.parts}
    own -= KEYWORDS | DECLARING
    uses = Counter(text for text, role in words if role == "variable" and text in own)
    used = (name for name in uses if uses[name] > 1 and name != "_")
    labels = dict.fromkeys(uses, "_") | {name: f"#{n}" for n, name in enumerate(used)}
    return tuple(labels.get(text, text) if role == "variable" else text for text, role in words)


def _bound(function: Item, syntax: Syntax) -> Iterator[str]:
    own_ways = [_IN_PYTHON] * syntax.is_python + [_IN_JAVASCRIPT] * syntax.bare_keys
    for match in re.finditer("|".join([_DECLARED, _PARAMETERS, *own_ways]), spell(function.parts)):
        yield from re.findall(r"(?:^|,)([a-z_$][\w$]*)", match[match.lastindex or 0])


def _words(item: Item, syntax: Syntax) -> Iterator[_Word]:
    parts = item.parts
    yield from ((str(mark.key), "text") for mark in item.marks)
    if (
        syntax.is_python
        and item.name(syntax)
        and item.starts_like(rf"{syntax.test}|@[\w.]*fixture")
    ):
        # The runner fills in these parameters by their names, and reads no type hint.
        for parameter in (each for group in item.groups()[:1] for each in group.items):
            yield from ((word, "key") for word in re.findall(r"^\W*\w*", parameter.head))
            yield spell(parameter.parts, strings=True).partition("=")[2], "text"
        parts = (
            [*parts[: parts.index(item.groups()[0])], *item.blocks()] if item.groups() else parts
        )
    for number, part in enumerate(parts):
        if isinstance(part, Group):
            yield from _inner_words(item, part, syntax)
        elif part.kind == "string" and part.text[0] == "f":
            pieces = enumerate(re.split(r"\b(\w++)(?=[^{}]{0,200}\})", part.text))
            yield from ((text, "variable" if n % 2 else "text") for n, text in pieces)
        elif syntax.bare_keys and not number and part.text in _SYNONYMS and _is_keyword(item):
            yield _SYNONYMS[part.text], "text"
        else:
            is_member = number and parts[number - 1].text in (".", "?.", "::")
            yield part.text, "variable" if part.kind == "name" and not is_member else "text"


def _is_keyword(item: Item) -> bool:
    return item.parts[0].text != "it" or bool(item.title())


def _inner_words(outer: Item, group: Group, syntax: Syntax) -> Iterator[_Word]:
    is_branch = group.is_block and outer.parts[0].text in _BRANCHING and not syntax.is_python
    if is_branch and len(group.items) == 1 and group.items[0].parts[0].text not in CONTROL:
        yield from _words(group.items[0], syntax)
        return
    yield group.text, "text"
    for item in group.items:
        is_key = outer.holds_definitions or _is_key(item.parts, group, syntax)
        for number, (text, role) in enumerate(_words(item, syntax)):
            yield text, "key" if is_key and not number else role
        yield ";", "text"
    yield ")", "text"


def _is_key(parts: list[Part], group: Group, syntax: Syntax) -> bool:
    following = [part.text for part in parts[1:2]]
    is_field = group.text == "{" and not syntax.is_python and following in ([], [":"])
    return is_field or (not group.is_block and following == ["="])
