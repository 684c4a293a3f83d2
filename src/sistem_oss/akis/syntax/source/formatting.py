"""Undoes what formatters choose freely, so that reformatted code has the same tree."""

from sistem_oss.akis.syntax.source.nodes import Group, Part, is_callee
from sistem_oss.akis.syntax.source.tokens import Token, string_value

#: Joining copies the string, so a bound keeps the time linear.
_LONGEST_JOINED = 10_000


def plain(parts: list[Part], tuples: set[int]) -> list[Part]:
    """Without spare parentheses and breaks in a string. `tuples` are the offsets of tuples."""
    kept: list[Part] = []
    for number, part in enumerate(parts):
        if isinstance(part, Group) and part.text == "(" and _is_spare(parts, number, tuples):
            for position, item in enumerate(part.items):
                at = item.parts[0]
                comma = Token("operator", ",", at.start, at.start, at.line, at.line)
                kept += [comma, *item.parts] if position else item.parts
        elif part.kind == "string" and kept and _may_continue(kept[-1]):
            kept[-1] = _joined(kept[-1], part)
        else:
            kept.append(part)
    return kept or parts


def _is_spare(parts: list[Part], number: int, tuples: set[int]) -> bool:
    group, before = parts[number], parts[number - 1] if number else None
    if not isinstance(group, Group) or not group.items:
        return False
    # After a dot, a keyword is a method's name, as in `Stream.of(row)`.
    if before and (is_callee(before) or (number > 1 and parts[number - 2].text == ".")):
        return False
    return group.start not in tuples


def with_quoted_key(cell: list[Part]) -> list[Part]:
    key = cell[0]
    if isinstance(key, Token) and key.kind == "name" and len(cell) > 1 and cell[1].text == ":":
        return [key._replace(kind="string", text=f'"{key.text}"'), *cell[1:]]
    return cell


def _may_continue(part: Part) -> bool:
    return part.kind == "string" and len(part.text) < _LONGEST_JOINED


def _joined(left: Part, right: Part) -> Token:
    prefix = max(left.text.partition('"')[0], right.text.partition('"')[0])
    text = f'{prefix}"{string_value(left.text)}{string_value(right.text)}"'
    return Token("string", text, left.start, right.end, left.line, right.last_line)
