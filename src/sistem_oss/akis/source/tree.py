"""Builds the tree of a text from brackets, line ends and indentation alone. Any text has one."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from sistem_oss.akis.source.nodes import CONTROL, Group, Item, Part, is_callee, spell
from sistem_oss.akis.source.syntax import Syntax
from sistem_oss.akis.source.tokens import Token, string_value, tokenize

#: Brackets and blocks nested deeper than this are read as plain tokens.
MAX_DEPTH = 40

_OPENERS = {")": "(", "]": "[", "}": "{"}
_MAY_END_A_LINE = {"++", "--", ">", "!", "?"}
_MAY_START_A_LINE = {"@", "#", "!", "*", "++", "--", "<", "..."}
_CLAUSES = {"else", "catch", "finally", "as", "instanceof", "extends", "implements"}
_STATEMENT_WORDS = {"=", ":=", "return", "case", "for", "if", "var", "let", "fn", "throw"}
_BLOCK_WORDS = CONTROL | {"def", "class", "async"}
_IMPORT_WORDS = re.compile(r"import|from|use|using|require\w*|extern|pub|const|let|var")


class Tree(NamedTuple):
    items: list[Item]
    """Without import lines, docstrings and `pass`."""
    tokens: list[Token]
    """All of them, with the comments."""
    balanced: bool


@functools.lru_cache(maxsize=8)
def parse(text: str, syntax: Syntax) -> Tree:
    tokens = tokenize(text, syntax)
    reader = _Reader(text, syntax)
    open_groups: list[tuple[Token, list[Part]]] = []
    parts: list[Part] = []
    balanced = True
    for token in tokens:
        if token.kind == "comment":
            continue
        if token.text in ("(", "[", "{") and len(open_groups) < MAX_DEPTH:
            open_groups.append((token, parts))
            parts = []
        elif open_groups and _OPENERS.get(token.text) == open_groups[-1][0].text:
            opener, outer = open_groups.pop()
            outer.append(reader.group(outer[-1].text if outer else "", opener, parts, token))
            parts = outer
        else:
            balanced = balanced and token.text not in _OPENERS
            parts.append(token)
    for opener, outer in reversed(open_groups):
        parts = [*outer, opener, *parts]
    items = reader.indented(parts) if syntax.layout == "indent" else reader.statements(parts)
    return Tree(items, tokens, balanced and not open_groups)


def parse_lines(text: str) -> list[Item]:
    """For data: each line is one token. A comma at its end comes and goes with the next row."""
    lines = (line.rstrip().removesuffix(",") for line in text.lstrip("\ufeff").split("\n"))
    return [Item([Token("line", line, 0, 0, n, n)]) for n, line in enumerate(lines, 1) if line]


class _Reader:
    def __init__(self, text: str, syntax: Syntax) -> None:
        self.text = text
        self.syntax = syntax
        self.tuples: set[int] = set()
        """Where the parentheses start that hold a comma."""

    def group(self, before: str, opener: Token, parts: list[Part], closer: Token) -> Group:
        may_be_block = opener.text == "{" and self.syntax.layout != "indent"
        has_lines = may_be_block or before in ("var", "const", "type", "for", "try")
        lines = list(self._lines(parts)) if has_lines else [parts]
        if may_be_block and _are_statements(lines):
            return Group(opener, closer, self._marked(lines), True)
        cells = [cell for line in lines for cell in split(line, {","})]
        if len(cells) > 1 or (parts and parts[-1].text == "," and self.syntax.layout != "newline"):
            self.tuples.add(opener.start)
        if self.syntax.bare_keys and opener.text == "{":
            cells = [_with_quoted_key(cell) for cell in cells]
        return Group(opener, closer, [Item(self._plain(cell)) for cell in cells], False)

    def statements(self, parts: list[Part]) -> list[Item]:
        return self._marked(list(self._lines(parts)))

    def indented(self, parts: list[Part]) -> list[Item]:
        levels: list[tuple[int, list[list[Part]]]] = [(0, [])]
        for line in _logical_lines(parts):
            start = line[0].start
            indent = start - self.text.rfind("\n", 0, start) - 1
            while indent < levels[-1][0]:
                self._close(levels)
            if indent > levels[-1][0] and levels[-1][1] and len(levels) < MAX_DEPTH:
                levels.append((indent, []))
            levels[-1][1].extend(self._with_inline_block(line))
        while len(levels) > 1:
            self._close(levels)
        return self._marked(levels[0][1])

    def _close(self, levels: list[tuple[int, list[list[Part]]]]) -> None:
        lines = levels.pop()[1]
        if lines:
            header = levels[-1][1][-1]
            header.append(self._block(header[-1], lines))

    def _block(self, after: Part, lines: list[list[Part]]) -> Group:
        opener = Token("operator", "{", after.end, after.end, after.last_line, after.last_line)
        return Group(opener, lines[-1][-1], self._marked(lines), True)

    def _with_inline_block(self, line: list[Part]) -> list[list[Part]]:
        """`if x: return` is read like its two-line form."""
        if line[0].text in _BLOCK_WORDS:
            colon = next((n for n, part in enumerate(line[:-1]) if part.text == ":"), 0)
            if colon and (body := split(line[colon + 1 :], {";"})):
                return [[*line[: colon + 1], self._block(line[colon], body)]]
        return split(line, {";"})

    def _lines(self, parts: list[Part]) -> Iterator[list[Part]]:
        line: list[Part] = []
        for part in parts:
            if line and (part.text == ";" or self._ends(line, part)):
                yield line
                line = []
            if part.text != ";":
                line.append(part)
        if line:
            yield line

    def _ends(self, line: list[Part], following: Part) -> bool:
        last = line[-1]
        if "directive" in (last.kind, following.kind):
            return True
        if following.text in _CLAUSES or following.text == "{":
            return False
        if following.kind == "operator" and following.text not in _MAY_START_A_LINE:
            return False
        if last.text == "{" and following.kind == "name":
            return line[0].text not in ("import", "export") or following.line > last.last_line
        if self.syntax.layout == "semicolon":
            is_inner_attribute = len(line) == 3 and line[0].text + line[1].text == "#!"
            return is_inner_attribute or (last.text == "{" and following.line > last.last_line)
        awaits_body = last.text in _CLAUSES or (
            last.text == "(" and len(line) > 1 and line[-2].text in ("if", "for", "while")
        )
        is_open = awaits_body or (last.kind == "operator" and last.text not in _MAY_END_A_LINE)
        return following.line > last.last_line and not is_open

    def _marked(self, lines: list[list[Part]]) -> list[Item]:
        items = []
        marks: list[Item] = []
        for line in lines:
            start = 0
            while (end := self._end_of_mark(line, start)) > start:
                marks.append(Item(line[start:end]))
                start = end
            if rest := self._plain(line[start:]):
                if not self._says_nothing(rest):
                    items.append(Item(rest, marks))
                marks = []
        return items + marks

    def _end_of_mark(self, line: list[Part], start: int) -> int:
        """Past `@a.b(c)`, `#[a]` or `[a]`, if one starts at `start`."""
        texts = [part.text for part in line[start : start + 24]]
        if texts[:1] != [self.syntax.mark] or texts[1:2] == ["!"]:
            return start
        if texts[0] == "[":
            return start + 1
        end = 2
        while texts[end : end + 1] == ["."]:
            end += 2
        return start + min(end + (texts[end : end + 1] == ["("]), len(texts))

    def _says_nothing(self, line: list[Part]) -> bool:
        if len(line) == 1 and self.syntax.layout == "indent":
            return line[0].kind == "string" or line[0].text in ("pass", "...")
        return bool(
            _IMPORT_WORDS.fullmatch(line[0].text)
            and re.match(self.syntax.imports, spell(line, blocks=False))
        )

    def _plain(self, parts: list[Part]) -> list[Part]:
        """Without what formatters add and remove: spare parentheses, and breaks in a string."""
        plain: list[Part] = []
        for number, part in enumerate(parts):
            if isinstance(part, Group) and part.text == "(" and self._is_spare(parts, number):
                for position, item in enumerate(part.items):
                    at = item.parts[0]
                    comma = Token("operator", ",", at.start, at.start, at.line, at.line)
                    plain += [comma, *item.parts] if position else item.parts
            elif part.kind == "string" and plain and plain[-1].kind == "string":
                plain[-1] = _joined(plain[-1], part)
            else:
                plain.append(part)
        return plain or parts

    def _is_spare(self, parts: list[Part], number: int) -> bool:
        group, before = parts[number], parts[number - 1] if number else None
        if not isinstance(group, Group) or not group.items:
            return number == 2 and parts[0].text == "class"
        if before and is_callee(before):
            return False
        if group.start not in self.tuples:
            return True
        # A tuple that is unpacked, or that holds what is unpacked, needs no parentheses.
        return self.syntax.layout == "indent" and (
            (number == 0 and len(parts) > 1 and parts[1].text == "=")
            or (before is not None and before.text in ("for", "with", "del"))
            or (before is not None and before.text == "=" and _unpacks(parts[: min(number, 8)]))
        )


def _unpacks(targets: list[Part]) -> bool:
    return targets[0].text == "(" or any(part.text == "," for part in targets)


def split(parts: list[Part], separators: set[str]) -> list[list[Part]]:
    """The runs between separators, without the empty ones."""
    runs: list[list[Part]] = [[]]
    for part in parts:
        if part.text in separators:
            runs.append([])
        else:
            runs[-1].append(part)
    return [run for run in runs if run]


def _logical_lines(parts: list[Part]) -> Iterator[list[Part]]:
    line: list[Part] = []
    for part in parts:
        if line and line[-1].text == "\\":
            line.pop()
        elif line and part.line > line[-1].last_line:
            yield line
            line = []
        line.append(part)
    if line:
        yield line


def _are_statements(lines: list[list[Part]]) -> bool:
    """Whether a pair of braces is a block. Otherwise it is an object, a struct or an array."""
    if len(lines) != 1:
        return True
    texts = [part.text for part in lines[0]]
    if texts[0] in _STATEMENT_WORDS:
        return texts[1:2] != [":"]
    if texts[1:2] == [":"] or texts[-1] == ",":
        return False
    if "," in texts:
        return not _STATEMENT_WORDS.isdisjoint(texts)
    return lines[0][0].kind in ("name", "directive") or (texts[0] in "#@[" and len(texts) > 1)


def _with_quoted_key(cell: list[Part]) -> list[Part]:
    key = cell[0]
    if isinstance(key, Token) and key.kind == "name" and len(cell) > 1 and cell[1].text == ":":
        return [key._replace(kind="string", text=f'"{key.text}"'), *cell[1:]]
    return cell


def _joined(left: Part, right: Part) -> Token:
    prefix = max(left.text.partition('"')[0], right.text.partition('"')[0])
    text = f'{prefix}"{string_value(left.text)}{string_value(right.text)}"'
    return Token("string", text, left.start, right.end, left.line, right.last_line)
