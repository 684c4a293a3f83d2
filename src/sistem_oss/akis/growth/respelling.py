"""Statements that only read differently: other names for locals, spare braces, type hints."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from sistem_oss.akis.syntax.source.nodes import CONTROL, Group, Item, Part, spell, walk
from sistem_oss.akis.syntax.source.syntax import Syntax

_NAMES = r"([a-z_$][\w$]*+(?:,[a-z_$][\w$]*+)*+)"
_DECLARES = rf"(?:let(?: mut)?|const|var|val) {_NAMES}(?:[=:](?!:)| of\b| in\b)|{_NAMES}:="
_ASSIGNS = rf"{_NAMES}=(?!=)|with\b.*\bas {_NAMES}:"
_LOOPS = rf"for (?:let |const )?{_NAMES}(?: in\b| of\b|:=)"
#: A runner or a caller may go by the name of any other parameter.
_BY_POSITION = rf"(?:\w+=)?lambda {_NAMES}:|func \w+\((\w+)"
_ARROW = rf"(?:async ?)?\(?{_NAMES}\)?=>"
_REACHES_NAMES = {"eval", "exec", "locals", "vars", "global", "nonlocal"}
_BRANCHING = {"if", "else", "for", "foreach", "while"}
_SYNONYMS = {"let": "const", "it": "test"}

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
    own = _locals(item, words, syntax) if is_function else set()
    uses = Counter(text for text, role in words if role == "variable" and text in own)
    used = (name for name in uses if uses[name] > 1 and name != "_")
    labels = dict.fromkeys(uses, "#") | {name: f"#{n}" for n, name in enumerate(used)}
    return tuple(labels.get(text, text) if role == "variable" else text for text, role in words)


def _locals(function: Item, words: list[_Word], syntax: Syntax) -> set[str]:
    """The names that mean nothing outside it, wherever it uses them."""
    own = {name for item in walk([function]) for name in _bound(item, syntax)}
    own -= set(_free(function, set(), syntax))
    for text, role in words:
        # A string such as Rust's "{total}" reads a variable too.
        own -= {text} if role == "key" else set(re.findall(r"[{$@](\w+)", text))
    return own if _REACHES_NAMES.isdisjoint(text for text, _ in words) else set()


def _parameters(syntax: Syntax) -> str:
    return _ARROW if syntax.bare_keys else _BY_POSITION


def _bound(item: Item, syntax: Syntax) -> set[str]:
    ways = [_DECLARES, _LOOPS, _parameters(syntax), *[_ASSIGNS] * syntax.is_python]
    match = re.match("|".join(ways), item.head)
    return set(match[match.lastindex or 0].split(",")) if match else set()


def _free(item: Item, known: set[str], syntax: Syntax) -> Iterator[str]:
    """The variables that `item` takes from outside, as `rows` in `for rows in rows`."""
    bound = _bound(item, syntax)
    if bound and not re.match(_parameters(syntax), item.head):
        head = Item(item.parts[:-1]) if item.parts[0].text in CONTROL else item
        uses = Counter(text for text, role in _words(head, syntax) if role == "variable")
        yield from (name for name in bound - known - {"_"} if uses[name] > 1)
    known = known | bound
    plain = _words(Item([part for part in item.parts if not isinstance(part, Group)]), syntax)
    yield from (text for text, role in plain if role == "variable" and text not in known)
    for group in item.groups():
        inner = known
        for each in group.items:
            yield from _free(each, inner, syntax)
            inner = inner | _declared(each, syntax) if group.is_block else inner


def _declared(item: Item, syntax: Syntax) -> set[str]:
    """What a statement binds for those after it. In Python a branch is no scope."""
    if item.parts[0].text not in CONTROL:
        return set() if re.match(_parameters(syntax), item.head) else _bound(item, syntax)
    if not syntax.is_python:
        return set()
    branches = (each for group in item.groups() if group.is_block for each in group.items)
    return _bound(item, syntax).union(*(_declared(each, syntax) for each in branches))


def _words(item: Item, syntax: Syntax) -> Iterator[_Word]:
    parts = item.parts
    yield from ((str(mark.key), "text") for mark in item.marks)
    if syntax.is_python and _has_idle_hints(item, syntax):
        # The runner fills in these parameters by their names, and reads no type hint.
        for parameter in (each for group in item.groups()[:1] for each in group.items):
            yield from ((word, "key") for word in re.findall(r"^\W*\w*", parameter.head))
            yield spell(parameter.parts, strings=True).partition("=")[2], "text"
        parts = [*parts[: parts.index(item.groups()[0])], *item.blocks()]
    for number, part in enumerate(parts):
        if isinstance(part, Group):
            yield from _inner_words(item, part, syntax)
        elif part.kind == "string" and part.text[0] == "f":
            pieces = enumerate(re.split(r"\b(\w++)(?=[^{}]{0,200}\})", part.text))
            yield from ((text, "variable" if n % 2 else "text") for n, text in pieces)
        elif syntax.bare_keys and not number and part.text in _SYNONYMS and _is_keyword(item):
            yield _SYNONYMS[part.text], "text"
        else:
            before = parts[number - 1].text if number else ""
            # Rust drops the value of `let _` at once.
            is_fixed = before in (".", "?.", "::") or (before, part.text) == ("let", "_")
            yield part.text, "variable" if part.kind == "name" and not is_fixed else "text"


def _has_idle_hints(item: Item, syntax: Syntax) -> bool:
    """Hints can run code, and a decorator such as Hypothesis's makes inputs from them."""
    return bool(
        item.starts_like(rf"{syntax.test}|@[\w.]*fixture")
        and re.fullmatch(r"(?:async )?def \w+\([^()]*+\)[^()=]*+", item.head)
        and all(re.match(r"@(?:pytest\.|(?:mock\.)?patch\b)", mark.head) for mark in item.marks)
    )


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
