"""Literal values, reduced so that `[1, "a"]`, `(1.0, 'a')` and `vec![1, "a"]` are the same."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sistem_oss.akis.syntax.source.nodes import Group, Part, leaves
from sistem_oss.akis.syntax.source.tokens import string_value

#: The weight from which a value is unlikely to be an honest special case. 0 and "" weigh nothing,
#: 1 weighs one, 2 and a single character weigh two, and any other number or string is telling.
TELLING = 3

_BOOLEANS = {"true", "false", "True", "False"}
_WORDS = _BOOLEANS | {"None", "null", "nil", "undefined", "new", "map", "struct", "interface"}
_ERRORS = re.compile(r"Err|[eE]rror|Exception|panic|[wW]arn")


class Value(NamedTuple):
    fingerprint: int
    """The sum of the hashes of its numbers, strings and booleans. Order and signs are ignored."""
    weight: int


NOTHING = Value(0, 0)
TRUE, FALSE = Value(hash("true"), 0), Value(hash("false"), 0)


def of_text(text: str) -> Value:
    return Value(hash('"' + text), TELLING if len(text) > 1 else 2 * len(text))


def of_token(token: Part) -> Value:
    if token.kind == "number":
        number = token.text.removesuffix(".0")
        return Value(hash(number), int(number) if number in ("0", "1", "2") else TELLING)
    if token.kind == "string" and not is_bare_key(token):
        return of_text(string_value(token.text))
    if token.text in _BOOLEANS:
        return Value(hash(token.text.lower()), 0)
    return NOTHING


def is_bare_key(token: Part) -> bool:
    """The `a` of `{a: 1}`, which the tree spells as a string."""
    return (
        token.kind == "string"
        and token.end - token.start == len(token.text) - 2 > 0
        and (string_value(token.text).isidentifier())
    )


def total(values: Iterable[Value]) -> Value:
    fingerprint = weight = 0
    for value in values:
        fingerprint += value.fingerprint
        weight += value.weight
    return Value(fingerprint, weight)


def of_parts(parts: Sequence[Part]) -> Value:
    return total(map(of_token, leaves(parts)))


def is_literal(parts: Sequence[Part]) -> bool:
    """Whether an expression names no variable. Constructors and conversions may wrap it."""
    for number, part in enumerate(parts):
        if isinstance(part, Group):
            if not all(is_literal(item.parts) for item in part.items):
                return False
        elif part.kind == "string":
            if part.text.startswith("f"):
                return False
        elif part.kind == "name" and part.text not in _WORDS and not _is_wrapper(parts, number):
            return False
    return bool(parts)


def _is_wrapper(parts: Sequence[Part], number: int) -> bool:
    name = parts[number].text
    before = parts[number - 1].text if number else ""
    after = parts[number + 1] if number + 1 < len(parts) else None
    if _ERRORS.search(name):
        return False
    if before in (".", "[") or after is None:
        return before in (".", "[")
    if after.text == "(" and isinstance(after, Group):
        return bool(after.items) or before == "::" or name in ("list", "dict", "set", "tuple")
    is_type = name[0].isupper() and not name.isupper()
    return after.text in ("!", "::", "{", ":", "=") or (is_type and after.text in (".", "["))
