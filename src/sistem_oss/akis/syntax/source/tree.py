"""Builds the tree of a text from brackets, line ends and indentation alone. Any text has one."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from sistem_oss.akis.syntax.source.formatting import plain, with_quoted_key
from sistem_oss.akis.syntax.source.nodes import CONTROL, LABELS, Group, Item, Part, spell
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import Token, tokenize

#: Brackets and blocks nested deeper than this are read as plain tokens.
MAX_DEPTH = 40

_OPENERS = {")": "(", "]": "[", "}": "{"}
_MAY_END_A_LINE = {"++", "--", ">", "!", "?"}
_MAY_START_A_LINE = {"@", "#", "!", "*", "++", "--", "<", "..."}
_CLAUSES = {"else", "catch", "finally", "as", "instanceof", "extends", "implements"}
_STATEMENT_WORDS = {"=", ":=", "return", "case", "for", "if", "var", "let", "fn", "throw"}
_BLOCK_WORDS = CONTROL | {"def", "class", "async"}
#: A newer runner rewrites this line whenever it adds a snapshot.
_SNAPSHOT_BANNER = re.compile(r"\A// \w+ Snapshot v\d.*")
_IMPORT_WORDS = re.compile(r"import|from|use|using|require\w*|extern|pub|const|let|var")


class Tree(NamedTuple):
    items: list[Item]
    """Without import lines, docstrings and `pass`."""
    imports: list[Item]
    tokens: list[Token]
    """All of them, with the comments."""
    balanced: bool


@functools.lru_cache(maxsize=64)
def parse(text: str, syntax: Syntax) -> Tree:
    return build(text, tokenize(text, syntax), syntax)


def build(text: str, tokens: list[Token], syntax: Syntax) -> Tree:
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
    return Tree(items, reader.imports, tokens, balanced and not open_groups)


def parse_lines(text: str) -> list[Item]:
    """For data: each line is one token. A comma at its end comes and goes with the next row."""
    data = _SNAPSHOT_BANNER.sub("", text.lstrip("\ufeff"))
    lines = (line.rstrip().removesuffix(",") for line in data.split("\n"))
    return [Item([Token("line", line, 0, 0, n, n)]) for n, line in enumerate(lines, 1) if line]


class _Reader:
    def __init__(self, text: str, syntax: Syntax) -> None:
        self.text = text
        self.syntax = syntax
        self.imports: list[Item] = []
        self.tuples: set[int] = set()
        """Where the parentheses start that hold a comma."""

    def group(self, before: str, opener: Token, parts: list[Part], closer: Token) -> Group:
        may_be_block = opener.text == "{" and self.syntax.layout != "indent"
        if may_be_block and self.syntax.layout == "semicolon" and _are_arms(parts):
            return Group(opener, closer, list(self._arms(parts)), False)
        has_lines = may_be_block or before in ("var", "const", "type", "for", "try")
        lines = list(self._lines(parts)) if has_lines else [parts]
        is_body = before in ("=>", "->") or (
            self.syntax.layout == "semicolon" and any(part.text == ";" for part in parts[-1:])
        )
        if may_be_block and (is_body or _are_statements(lines)):
            return Group(opener, closer, self._marked(list(self._under_labels(lines))), True)
        cells = [cell for line in lines for cell in split(line, {","})]
        if len(cells) > 1 or (parts and parts[-1].text == "," and self.syntax.layout != "newline"):
            self.tuples.add(opener.start)
        if self.syntax.bare_keys and opener.text == "{":
            cells = [with_quoted_key(cell) for cell in cells]
        return Group(opener, closer, [Item(plain(cell, self.tuples)) for cell in cells], False)

    def _arms(self, parts: list[Part]) -> Iterator[Item]:
        """Each arm of a `match` gets a block, since its braces and its comma come and go."""
        for cell in split(parts, {","}):
            start = 0
            for number, part in enumerate(cell[:-1]):
                if part.text == "=>" and number >= start:
                    body, end = cell[number + 1], number + 2
                    if body.text != "{":
                        body, end = self._block(part, [cell[number + 1 :]]), len(cell)
                    yield Item([*plain(cell[start : number + 1], self.tuples), body])
                    start = end
            if cell[start:]:
                yield Item(plain(cell[start:], self.tuples))

    def _under_labels(self, lines: list[list[Part]]) -> Iterator[list[Part]]:
        """What follows `case 1:` is its block, as it is where indentation makes the blocks."""
        starts = [n for n, line in enumerate(lines) if line[0].text in LABELS]
        yield from lines[: min(starts, default=None)]
        for start, end in itertools.pairwise([*starts, len(lines)]):
            first, length = lines[start], _labels_length(lines[start])
            body = [line for line in (first[length:], *lines[start + 1 : end]) if line]
            if length and body:
                yield [*first[:length], self._block(first[length - 1], body)]
            else:
                yield from lines[start:end]

    def statements(self, parts: list[Part]) -> list[Item]:
        return self._marked(list(self._lines(parts)))

    def indented(self, parts: list[Part]) -> list[Item]:
        levels: list[tuple[int, list[list[Part]]]] = [(0, [])]
        for line in _logical_lines(parts, self.text):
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
        for number, part in enumerate(parts, 1):
            if part.text == ";" and [each.text for each in parts[number : number + 1]] == ["else"]:
                continue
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
        if following.text == "{":
            is_bare = last.text == "{" or not self.syntax.brace_below_head
            return is_bare and following.line > last.last_line and last.kind != "operator"
        if following.text in _CLAUSES:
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
            if rest := plain(line[start:], self.tuples):
                if self._is_import(rest):
                    self.imports.append(Item(rest, marks))
                elif not self._says_nothing(rest):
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
        is_filler = line[0].kind == "string" or line[0].text in ("pass", "...")
        return is_filler and len(line) == 1 and self.syntax.layout == "indent"

    def _is_import(self, line: list[Part]) -> bool:
        return bool(
            _IMPORT_WORDS.fullmatch(line[0].text)
            and re.match(self.syntax.imports, spell(line, blocks=False))
        )


def split(parts: list[Part], separators: set[str]) -> list[list[Part]]:
    """The runs between separators, without the empty ones."""
    runs: list[list[Part]] = [[]]
    for part in parts:
        if part.text in separators:
            runs.append([])
        else:
            runs[-1].append(part)
    return [run for run in runs if run]


def _labels_length(line: list[Part]) -> int:
    """How many parts the labels take that a line starts with, as in `case 1: case 2: f()`."""
    length = 0
    for number, part in enumerate(line):
        if part.text == ":" and line[length].text in LABELS:
            length = number + 1
    return length


def _logical_lines(parts: list[Part], text: str) -> Iterator[list[Part]]:
    line: list[Part] = []
    for part in parts:
        if line and line[-1].text == "\\":
            line.pop()
        elif line and "\n" in text[line[-1].end : part.start]:
            yield line
            line = []
        line.append(part)
    if line:
        yield line


def _are_arms(parts: list[Part]) -> bool:
    texts = {part.text for part in parts}
    return "=>" in texts and ";" not in texts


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
