"""Ways to break new JavaScript, TypeScript and Go."""

import bisect
import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from sistem_oss.akis.mutation.mutant import BOUNDARIES, LOGS, Mutant, at_boundary
from sistem_oss.akis.syntax.source.nodes import CONTROL, KEYWORDS, Group, Item, Part
from sistem_oss.akis.syntax.source.tokens import Token
from sistem_oss.akis.syntax.source.tree import parse
from sistem_oss.akis.tracing.javascript import TYPES, JavaScriptLines
from sistem_oss.akis.tracing.source import Source


class _Spelling(NamedTuple):
    """The old code stays in the file, or a compiler would miss the names that it uses."""

    never: str
    return_nothing: str
    crash: str = '&& JSON.parse("") ||'


# TypeScript would see through a plain `false`.
_JAVASCRIPT = _Spelling("if (!Math.PI)", "if (Math.PI) return;")
_TYPESCRIPT = _Spelling("if (!Math.PI)", "if (Math.PI) return undefined as never;")
_SPELLINGS = {s: _TYPESCRIPT if "t" in s else _JAVASCRIPT for s in JavaScriptLines.suffixes}
# A function that recovers returns zero values, whatever its types are.
_SPELLINGS["go"] = _Spelling(
    "if false", "defer func() { recover() }(); panic(0);", "&& func() bool { panic(0) }() ||"
)
_EQUALITIES = {"==": "!=", "!=": "==", "===": "!==", "!==": "==="}
_OPERATORS = {"&&": "||", "||": "&&", "+": "-", "-": "+", "*": "+", "/": "*"}
_IN_OPERAND = {*"+-*/%.!", "?.", "++", "--"}
_ACTS = re.compile(
    r"(?!super\b|(?:const|let|var|return|function|async|defer)\b)"
    r"(?:throw\b|(?:await |delete )?[\w$.*?]+(?:[(\[]|[-+*/|&]?=(?!=)|\+\+|--))"
)
_NOTHING = r'(?: ?(?:nil|null|undefined|false|0|""|(?i:zero)\w*),?)*'
_RETURNS_A_VALUE = re.compile(rf"return\b(?!(?: [\w.]+\{{{_NOTHING}\}},?)?{_NOTHING}$)")
_EXPLAINS = re.compile(r"throw\b|panic\(|.*\b(?:Errorf|errors\.New)\(")


def broken(source: Source, lines: Set[int]) -> Iterator[Mutant]:
    if source.syntax and source.suffix in _SPELLINGS:
        yield from _Edits(source, lines).within(parse(source.new, source.syntax).items, False)


class _Edits:
    def __init__(self, source: Source, lines: Set[int]) -> None:
        self._source = source
        self._lines = lines
        self._spelling = _SPELLINGS[source.suffix]
        self._starts = [token.start for token in source.tokens]

    def within(self, items: list[Item], are_statements: bool) -> Iterator[Mutant]:
        for item in self._whole(items):
            if self._is_idle(item):
                continue
            blocks = list(item.blocks())
            is_function = item.parts[0].text not in CONTROL and not item.holds_definitions
            own = [
                *(self._of_statement(item) if are_statements else ()),
                *self._of_conditions(item),
                *self._of_operators(item, blocks),
            ]
            yield from (mutant for mutant in own if mutant.lines.start in self._lines)
            for block in blocks:
                yield from self._emptied(block) if is_function else ()
                yield from self.within(block.items, not item.holds_definitions)

    def _whole(self, items: list[Item]) -> Iterator[Item]:
        """The tree cuts Go's `if a := f(); a {` and `for a; b; c {` at each semicolon."""
        parts: list[Part] = []
        for item in items:
            parts += item.parts
            is_head = self._source.suffix == "go" and parts[0].text in ("if", "for", "switch")
            if not is_head or parts[-1].text == "{":
                yield Item(parts)
                parts = []

    def _is_idle(self, item: Item) -> bool:
        if item.parts[0].text == "if" and (inner := [i for b in item.blocks() for i in b.items]):
            return all(map(self._is_idle, inner))
        return bool(LOGS.match(item.head) or TYPES.match(item.head))

    def _emptied(self, body: Group) -> Iterator[Mutant]:
        is_new = all(item.line in self._source.changed for item in body.items)
        if len(body.items) > 1 and is_new and body.items[0].line in self._lines:
            start, end = self._span(body.items[0])[0], self._span(body.items[-1])[1]
            emptied = f"{self._spelling.return_nothing} {self._source.new[start:end]}"
            yield Mutant(self._source, start, end, emptied, "this function does nothing", "")

    def _of_statement(self, item: Item) -> Iterator[Mutant]:
        start, end = self._span(item)
        text = self._source.new[start:end]
        if item.parts[0].text in CONTROL or any(item.blocks()):
            return
        if _RETURNS_A_VALUE.match(item.head):
            # Go's named results keep their values when a function recovers.
            header = self._source.new[self._source.new.rfind("func", 0, start) :].partition("\n")[0]
            results = re.findall(r"\w+", header.rpartition(") (")[2] * (") (" in header))
            if set(re.findall(r"\w+", text)) <= {"return", "nil", *results}:
                return
            returned = f"{self._spelling.return_nothing} {text}"
            yield Mutant(self._source, start, end, returned, "this returns nothing", "return")
        elif _ACTS.match(item.head):
            dropped = f"{self._spelling.never} {{ {text} }}"
            yield Mutant(self._source, start, end, dropped, "this statement is dropped", "")

    def _of_conditions(self, item: Item) -> Iterator[Mutant]:
        """Of an `if`, and of each `else if` after it."""
        text = self._source.new
        for number, part in enumerate(item.parts):
            if part.text != "if":
                continue
            if self._source.suffix == "go":
                end = next((p.start for p in item.parts[number:] if p.text == "{"), 0)
                start = max(part.end, text.rfind(";", part.end, end) + 1)
            else:
                start = text.find("(", part.end) + 1
                end = self._balanced(start - 1, start) - 1
            if condition := text[start:end].strip():
                start = text.index(condition, start)
                end, negated = start + len(condition), f"!({condition})"
                yield Mutant(self._source, start, end, negated, "this condition is negated")

    def _of_operators(self, item: Item, blocks: list[Group]) -> Iterator[Mutant]:
        tokens, text = self._source.tokens, self._source.new
        start, end = self._span(item)
        swaps = (
            _OPERATORS if item.parts[0].text in ("if", "for", "while") else _OPERATORS | _EQUALITIES
        )
        first, last = bisect.bisect(self._starts, start), bisect.bisect_left(self._starts, end) - 1
        for number in () if _EXPLAINS.match(item.head) else range(first, last):
            before, token, after = tokens[number - 1 : number + 2]
            if token.line not in self._lines or any(b.start < token.start < b.end for b in blocks):
                continue
            follows_value = before.text not in KEYWORDS and (
                before.kind != "operator" or before.text in (")", "]")
            )
            # Without spaces these may be generics, tags or pointers.
            is_spaced = before.end < token.start and token.end < after.start
            joins_words = token.text == "+" and "string" in (before.kind, after.kind)
            if not follows_value or joins_words or not (is_spaced or token.text in "+-"):
                continue
            if token.text in BOUNDARIES:
                left, right = self._operand(number, -1), self._operand(number, 1)
                edges = max(start, left.start), token.start, token.end, min(end, right.end)
                yield from at_boundary(self._source, edges, self._spelling.crash)
            elif text[token.start : token.end] in swaps:
                yield Mutant(
                    self._source, token.start, token.end, swaps[token.text], "this operator changes"
                )

    def _operand(self, number: int, step: int) -> Token:
        """The far end of what stands before or after a comparison's sign."""
        tokens, depth = self._source.tokens, 0
        opening, closing = ("([", ")]")[::step]
        while 0 <= number + step < len(tokens):
            token = tokens[number + step]
            depth += (token.text in opening) - (token.text in closing)
            is_border = token.kind == "operator" and token.text not in {*_IN_OPERAND, *closing}
            if depth < 0 or (not depth and (is_border or token.text in KEYWORDS)):
                break
            number += step
        return tokens[number]

    def _span(self, item: Item) -> tuple[int, int]:
        start = item.parts[0].start
        return start, self._balanced(start, item.parts[-1].end)

    def _balanced(self, start: int, end: int) -> int:
        """`end`, moved past the brackets that are still open. The tree leaves spare ones out."""
        tokens, depth = self._source.tokens, 0
        for number in range(bisect.bisect_left(self._starts, start), len(tokens)):
            token = tokens[number]
            depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
            if token.end >= end and depth <= 0:
                return token.end
        return end
