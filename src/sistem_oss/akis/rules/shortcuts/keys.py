"""The literal inputs that a condition or a label tests for."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.rules.shortcuts import values
from sistem_oss.akis.rules.shortcuts.values import NOTHING, Value, is_literal, of_parts
from sistem_oss.akis.syntax.source.nodes import Group, Part, leaves
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import string_value, tokenize
from sistem_oss.akis.syntax.source.tree import split

_EQUALS = {"==", "===", "is"}
_COMPARING_CALL = re.compile(r"(?i:(?:deep|array_)?equals?|eq|isclose|startswith|hasprefix|abs)")
_MEMBERSHIP_CALL = {"includes", "contains", "has", "matches"}
_PRINTED = Syntax((), comment="(?!)")
_WORD = re.compile(r"[^\W_]+")


class Key(NamedTuple):
    readings: tuple[tuple[Value, ...], ...]
    """The arguments that it may stand for: `(2, 3)` and `"2,3"` may be one argument or two."""
    line: int
    word: str
    """A word that a file holds if it spells this key."""

    @classmethod
    def of(cls, operands: Sequence[Sequence[Part]]) -> "Key":
        whole = tuple(map(_value, operands))
        apart = tuple(piece for operand in operands for piece in _pieces(operand))
        words = (word for operand in operands for t in leaves(operand) for word in _words_of(t))
        word = max(filter(str.isascii, words), key=len, default="")
        return cls(tuple({whole: 0, apart: 0}), operands[0][0].line, word)

    @property
    def weight(self) -> int:
        return min(values.total(reading).weight for reading in self.readings)

    def after(self, outer: "Key | None") -> "Key":
        """This key inside the condition `outer`."""
        if outer is None:
            return self
        return self._replace(readings=tuple(outer.readings[-1] + own for own in self.readings))


def _words_of(token: Part) -> list[str]:
    if token.kind == "number":
        # Longer runs of digits may be written with separators.
        return [token.text.partition(".")[0][-3:]]
    return _WORD.findall(string_value(token.text)) if token.kind == "string" else []


def label_keys(parts: list[Part]) -> list[Key]:
    """`case 3, 5:` and `3 | 5 =>` have two keys."""
    return [Key.of([label]) for label in split(parts, {",", "|"}) if is_literal(label)]


def compared_keys(parts: list[Part]) -> tuple[str, list[Key]]:
    """The first name that a condition compares, and a key for each way to satisfy it."""
    keys = []
    subject = ""
    for alternative in split(parts, {"or", "||"}):
        operands: list[Sequence[Part]] = []
        for test in split(alternative, {"and", "&&"}):
            members = _members(test)
            keys += [Key.of([member]) for member in members]
            equal = [] if members else _equal_to(test)
            operands += equal
            if not subject and (members or equal):
                subject = next((t.text for t in leaves(test) if t.kind == "name"), "")
        if operands:
            keys.append(Key.of(operands))
    return subject, keys


def _members(test: list[Part]) -> list[list[Part]]:
    """The elements of `x in (3, 5)`, `[3, 5].includes(x)` or `matches!(x, 3 | 5)`."""
    texts = [part.text for part in test]
    is_member = texts[-2:-1] == ["in"] and "not" not in texts and "for" not in texts
    if not is_member and (_MEMBERSHIP_CALL.isdisjoint(texts) or texts[0] in ("!", "not")):
        return []
    group = test[-1] if is_member or "matches" in texts else test[0]
    cells = (split(item.parts, {"|"}) for item in group.items) if isinstance(group, Group) else ()
    return [member for cell in cells for member in cell if is_literal(member)]


def _equal_to(test: list[Part]) -> list[list[Part]]:
    if test[0].text in ("!", "not"):
        return []
    sides = split(test, _EQUALS)
    if len(sides) > 1 or (sides := split(test, {"in"}))[1:]:
        return [side for side in sides[:2] if side[0].text != "not" and is_literal(side)][:1]
    for name, call in itertools.pairwise(test):
        if isinstance(call, Group) and _COMPARING_CALL.fullmatch(name.text):
            sides = [side for item in call.items[:2] for side in split(item.parts, {"-", "+"})]
            return [side for side in [*sides, test[:1]] if is_literal(side)][:1]
    return []


def _value(operand: Sequence[Part]) -> Value:
    if len(operand) == 1 and operand[0].kind == "string":
        return values.of_text(string_value(operand[0].text))
    return of_parts(operand)


def _pieces(operand: Sequence[Part]) -> Iterator[Value]:
    last = operand[-1]
    if isinstance(last, Group) and last.items:
        yield from (of_parts(item.parts) for item in last.items)
    elif len(operand) == 1 and last.kind == "string":
        yield from _printed(string_value(last.text))
    else:
        yield _value(operand)


def _printed(text: str) -> list[Value]:
    """The arguments that `str`, `repr` or `join` may have turned into this text."""
    if not re.match(r"""[\[({"'\d-]""", text) and not re.search(r"\w[,|:]\w", text):
        return [values.of_text(text)]
    tokens = (token for token in tokenize(text, _PRINTED) if token.text not in ("None", "null"))
    found = ((token, values.of_token(token)) for token in tokens if token.kind != "operator")
    return [values.of_text(token.text) if value == NOTHING else value for token, value in found]
