"""Reads Python through `ast`, so that two texts with one AST have one tree, however written."""

import ast
import warnings
from collections.abc import Iterator

from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import Token, tokenize
from sistem_oss.akis.syntax.source.tree import Tree, build

#: These stand on the line of the token before them. Other operators go with what follows.
_TRAILING = {"(", "[", ",", ":", "=", ")", "]", "}"}
_OPENS = ("async ", "def ", "class ")
_PLACED = (ast.stmt, ast.expr, ast.arg, ast.keyword, ast.excepthandler, ast.pattern)

_Place = tuple[int, int]
"""A line, and a column in bytes."""


def parse_python(text: str, syntax: Syntax) -> Tree | None:
    """The tree of the text as `ast` writes it out, with the lines that the text itself has.

    None if this interpreter cannot read it.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            # As bytes, which a `coding` line may declare to be Latin-1.
            source = text.replace("\r\n", "\n").replace("\r", " ")
            module = ast.parse(source.encode(errors="surrogateescape"))
            written = ast.unparse(module)
            starts, ends = _lines(ast.parse(written), module)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return build(written, list(_placed(tokenize(written, syntax), written, starts, ends)), syntax)


def _lines(written: ast.AST, original: ast.AST) -> tuple[dict[_Place, int], dict[_Place, int]]:
    """The original line of each place at which a written node starts, and at which one ends."""
    starts, ends = {}, {}
    pending = [(written, original)]
    while pending:
        node, twin = pending.pop()
        if isinstance(node, _PLACED) and isinstance(twin, _PLACED):
            starts[node.lineno, node.col_offset] = twin.lineno
            ends[node.end_lineno or 0, node.end_col_offset or 0] = twin.end_lineno or twin.lineno
        if not isinstance(node, ast.JoinedStr):
            pending += zip(ast.iter_child_nodes(node), ast.iter_child_nodes(twin), strict=False)
    return starts, ends


def _placed(
    tokens: list[Token], written: str, starts: dict[_Place, int], ends: dict[_Place, int]
) -> Iterator[Token]:
    waiting: list[Token] = []
    line, position, column = 1, 0, 0
    for token in tokens:
        start = _column_after(written[position : token.start], column)
        position, column = token.end, _column_after(written[token.start : token.end], start)
        last = ends.get((token.last_line, column))
        first = starts.get((token.line, start)) or last
        is_trailing = token.text in _TRAILING or written.endswith(_OPENS, 0, token.start)
        if not first and (waiting or not is_trailing):
            waiting.append(token)
            continue
        first = first or line
        yield from (each._replace(line=first, last_line=first) for each in waiting)
        waiting.clear()
        line = last if last and token.kind == "string" else first
        yield token._replace(line=first, last_line=line)
    yield from (each._replace(line=line, last_line=line) for each in waiting)


def _column_after(text: str, column: int) -> int:
    _, line_end, rest = text.rpartition("\n")
    return (0 if line_end else column) + len(rest.encode())
