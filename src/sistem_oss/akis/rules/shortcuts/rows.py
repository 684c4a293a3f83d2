"""Reads source code as tables: "for this literal input, that literal answer"."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import Literal, NamedTuple

from sistem_oss.akis.rules.shortcuts.keys import Key, compared_keys, label_keys
from sistem_oss.akis.rules.shortcuts.values import NOTHING, TRUE, Value, is_literal, of_parts
from sistem_oss.akis.syntax.source.names import DECLARING
from sistem_oss.akis.syntax.source.nodes import Group, Item, Part, spell
from sistem_oss.akis.syntax.source.tree import split

_LEADS = {"if", "elif", "elsif", "else", "case", "when", "return", "then"}
_LEADS |= {"?", ":", "=>", "->", "=", ":="}
_ARROWS = ("=>", "->")
_LOOK_UP = (
    r"(?:\[(?!\"\"\]|\d+\])|\.(?:get|has|find\w*|items|iter|entries|index\w*|filter|contains\w*)\("
    r"(?!\"\"))"
)
_LOOKED_UP_NAME = re.compile(rf"\b(\w++){_LOOK_UP}|\b(?:in|of|range|zip|dict|Map)[ &(]([\w.,]++)")
_LOOKED_UP_HERE = re.compile(rf"\]{_LOOK_UP}|\b(?:in|of|range)[\[({{]")
_POSITION_IN = re.compile(r"\b(\w++)\.index(?:Of)?\(|\bzip\((\w++),")
#: Follows the name of a list in which the code finds a position, to use it in another list.
_BY_POSITION = ".index"
#: A bracket after a declaring word opens a pattern, as in `const [a, b] = pair`.
_NO_COLLECTIONS = {"self", "this"} | DECLARING
_SETTERS = {"set", "insert", "put"}
_KIND = re.compile(r"(?:(?:frozen)?set|sorted|Counter)\([\w.]+\)==[^=]+$")
_OPTION = re.compile(r'[\w.]+===?"\w+"')
_NUMBER_ALONE = re.compile(r"(?:\{(?:return ?|\w+=))?(-?\d+)\}?")
_SIDES = {"0", "1", "-1"}
_Form = Literal["entry", "branch", "predicate"]


class Row(NamedTuple):
    key: Key
    answers: tuple[Value, ...]
    """What it yields, in each way to read that. Empty if it computes something."""
    line: int
    form: _Form = "entry"
    """An entry stands in a collection. A predicate is the result, as in `return n in (3, 5)`."""


class _Segment(NamedTuple):
    lead: str
    parts: list[Part]


def looked_up_names(items: Sequence[Item]) -> set[str]:
    """The collections that the code searches or indexes by a variable."""
    code = ";".join(spell(item.parts) for item in items)
    found = (match[1] or match[2] for match in _LOOKED_UP_NAME.finditer(code))
    by_position = (match[1] or match[2] for match in _POSITION_IN.finditer(code))
    names = {name for path in found for name in re.split("[.,]", path)}
    return names - _NO_COLLECTIONS | {name + _BY_POSITION for name in by_position}


def tables(items: Sequence[Item], unread: set[int], looked_up: Collection[str]) -> list[list[Row]]:
    """A table is a collection, the arms of one `match`, or the `if`s of a block on one subject."""
    reader = _Reader(unread, looked_up)
    reader.read(items, None, is_searched=False)
    return list(reader.tables.values())


class _Reader:
    def __init__(self, unread: set[int], looked_up: Collection[str]) -> None:
        self.unread = unread
        self.looked_up = looked_up
        self.tables: dict[Hashable, list[Row]] = defaultdict(list)

    def read(self, items: Sequence[Item], outer: Key | None, is_searched: bool) -> None:
        """`outer` is the condition around the items. `is_searched`: they are a lookup's rows."""
        for item, after in itertools.zip_longest(items, items[1:]):
            if item.key in self.unread and any(item.blocks()):
                continue
            segments = _segments(item.parts)
            has_else = after and after.parts[0].text == "else"
            if _is_a_rule(segments + (_segments(after.parts) if has_else else [])):
                segments = []
            guards = self._clauses(id(items), segments, outer, is_searched)
            searched = is_searched or self._is_searched(item)
            self._entries(id(items), item, is_searched)
            for group in item.groups():
                has_rows = searched and not group.is_block and not _is_slice(group)
                rows = _unwrapped(group) if has_rows and not is_searched else group.items
                self.read(rows, guards.get(group.start), has_rows)
            for name, call in itertools.pairwise(item.parts):
                if name.text == "zip" and isinstance(call, Group) and len(call.items) == 2:
                    self._side_by_side(*call.items)
        for first, second in itertools.pairwise(items):
            if any(name + _BY_POSITION in self.looked_up for name in _assigned(first)):
                self._side_by_side(first, second)

    def _is_searched(self, item: Item) -> bool:
        if not item.groups():
            return False
        return any(name in self.looked_up for name in _assigned(item)) or bool(
            _LOOKED_UP_HERE.search("".join(map(_sketch, item.parts)))
        )

    def _clauses(
        self, scope: int, segments: list[_Segment], outer: Key | None, is_searched: bool
    ) -> dict[int, Key]:
        """Notes each condition with its answer. Gives the key that guards each block."""
        guards = {}
        for number, (lead, parts) in enumerate(segments):
            if not parts or lead == "{":
                continue
            following = segments[number + 1].lead if number + 1 < len(segments) else ""
            subject, keys = compared_keys(parts)
            is_label = lead in ("case", "when") or (
                lead == "" and (following in _ARROWS or (following == ":" and is_searched))
            )
            if is_label and not keys:
                subject, keys = "", label_keys(parts)
            if not keys:
                continue
            form: _Form = "entry" if is_searched and is_label else "branch"
            answers: tuple[Value, ...]
            if lead in ("return", "", "=>") and not following:
                form, answers = "predicate", (TRUE,)
            elif lead == "if" and following in ("else", "") and segments[number - 1].parts:
                answers = _answers(segments[number - 1].parts)
            else:
                answers, block = _yielded(segments, number + 1)
                if block and len(keys) == 1:
                    guards[block.start] = keys[0].after(outer)
            rows = (Row(key.after(outer), answers, key.line, form) for key in keys)
            self.tables[scope, subject] += rows
        return guards

    def _entries(self, scope: int, item: Item, is_searched: bool) -> None:
        """Rows without a condition: `(input, answer)`, `t[input] = answer`, and `t.put(...)`."""
        parts, last = item.parts, item.parts[-1]
        is_table = parts[0].text in self.looked_up and len(parts) > 3
        if is_table and isinstance(parts[1], Group) and parts[2].text == "=":
            cells = [*(cell.parts for cell in parts[1].items), parts[3:]]
        elif isinstance(last, Group) and not last.is_block and len(last.items) > 1:
            if not ((is_searched and len(parts) <= 2) or (is_table and parts[-2].text in _SETTERS)):
                return
            cells = [
                split(cell.parts, {":"})[-1] if cell.parts[0].text != ":" else []
                for cell in last.items
            ]
        else:
            return
        if len(cells) > 1 and all(map(is_literal, cells[:-1])):
            key = Key.of(cells[:-1])
            self.tables[scope, parts[0].text if is_table else ""].append(
                Row(key, _answers(cells[-1]), item.line)
            )

    def _side_by_side(self, first: Item, second: Item) -> None:
        """A list of inputs, and a list of their answers."""
        inputs, answers = first.parts[-1], second.parts[-1]
        if isinstance(inputs, Group) and isinstance(answers, Group):
            for given, answer in zip(inputs.items, answers.items, strict=False):
                if is_literal(given.parts):
                    row = Row(Key.of([given.parts]), _answers(answer.parts), answer.line)
                    self.tables[inputs.start].append(row)


def _is_a_rule(segments: list[_Segment]) -> bool:
    """Whether a condition holds for a kind of input, or only picks a side by an option's name.

    Those are `30 if set(dice) == {1, 2, 3} else 0`, and `0 if start == "one" else 1`.
    """
    has_two_ways = any(each.lead in ("else", "?") for each in segments)
    conditions = [each.parts for each in segments if has_two_ways and compared_keys(each.parts)[1]]
    if len(conditions) != 1:
        return False
    condition = spell(conditions[0], strings=True)
    codes = (spell(each.parts) for each in segments)
    results = [match[1] for code in codes if (match := _NUMBER_ALONE.fullmatch(code))]
    if len(results) != 2:
        return False
    return bool(_KIND.match(condition) or (_OPTION.fullmatch(condition) and {*results} <= _SIDES))


def _unwrapped(group: Group) -> list[Item]:
    """The list in `new Set([...])` is the collection itself, and not a row of it."""
    inner = group.items[0].parts if group.text == "(" and len(group.items) == 1 else []
    if len(inner) == 1 and isinstance(inner[0], Group) and not inner[0].is_block:
        return inner[0].items
    return group.items


def _is_slice(group: Group) -> bool:
    return group.text == "[" and any(p.text == ":" for item in group.items for p in item.parts)


def _assigned(item: Item) -> list[str]:
    texts = [part.text for part in item.parts]
    return texts[: next((n for n, text in enumerate(texts) if text in ("=", ":=")), 0)]


def _sketch(part: Part) -> str:
    """A group is cut down to its first token, which tells `t[key]` from `t["name"]`."""
    if not isinstance(part, Group):
        return f" {part.text}" if part.text in ("in", "of", "range") else spell([part])
    first = part.items[0].parts[0] if part.items else None
    inside = "" if first is None else "_" if isinstance(first, Group) else spell([first])
    return part.text + inside + "]"


def _segments(parts: list[Part]) -> list[_Segment]:
    segments = [_Segment("", [])]
    for part in parts:
        if isinstance(part, Group) and _is_body(part, segments[-1]):
            segments += [_Segment("{", [part]), _Segment("}", [])]
        elif part.text in _LEADS:
            segments.append(_Segment(part.text, []))
        else:
            segments[-1].parts.append(part)
    return [segment for segment in segments if segment.lead != "}" or segment.parts]


def _is_body(group: Group, segment: _Segment) -> bool:
    """The `{ 5 }` of `if n == 3 { 5 }` looks like a collection, as in `n == []int{5}`."""
    if group.is_block or group.text != "{" or segment.lead != "if" or len(segment.parts) < 2:
        return group.is_block
    return segment.parts[-1].text not in ("==", "in", "===") and segment.parts[-2].text != "["


def _yielded(segments: list[_Segment], start: int) -> tuple[tuple[Value, ...], Group | None]:
    """What the code from `start` on returns or assigns at once, and the block that it enters."""
    for number in range(start, min(start + 16, len(segments))):
        lead, parts = segments[number]
        is_assigned = number + 1 < len(segments) and segments[number + 1].lead in ("=", ":=")
        if lead in ("if", "elif", "else"):
            break
        if lead == "{" and isinstance(parts[0], Group):
            body = parts[0].items
            is_short = len(body) == 1 or (
                len(body) == 2 and body[1].parts[0].text in ("break", "return")
            )
            returns = [item for item in body[1:4] if item.parts[0].text == "return"]
            results = [*(body[:1] if is_short else ()), *returns[:1]]
            tries = (_yielded(_segments(item.parts), 0)[0] for item in results)
            return next(filter(None, tries), ()), parts[0]
        if parts and lead != "case" and not is_assigned:
            return _answers(parts), None
    return (), None


def _answers(parts: list[Part]) -> tuple[Value, ...]:
    """The whole, and the first of several results, as in `return 5, true`."""
    # `Version.parse` names no variable, and is no value either.
    if not is_literal(parts) or (of_parts(parts) == NOTHING and "." in spell(parts)):
        return ()
    return tuple({of_parts(cell) for cell in [parts, *split(parts, {","})[:1]]})
