"""Tests in documentation: `>>>` examples in docstrings, and fenced code in doc comments."""

import bisect
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.syntax.source.nodes import Item
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import Token
from sistem_oss.akis.syntax.source.tree import parse

_FENCE = re.compile(r"\s*(```+|~~~+)\s*(.*)")
_RUN_FENCE_WORDS = re.compile(r"rust|should_panic|no_run|compile_fail|edition\d+|E\d+")
_HIDDEN_LINE = re.compile(r"^\s*#(?: |$)")
_DOCTEST_OPTIONS = re.compile(r"#\s*doctest:(.*)")

Edit = tuple[int, int, str]
"""Put this text in place of the characters from one offset to another."""


class Example(NamedTuple):
    line: int
    code: str
    """As statements, line for line. An expected output becomes an assertion."""
    options: str = ""


class Doc(NamedTuple):
    """A definition, and its documentation if it has any."""

    owner: tuple[str, ...]
    tokens: list[Token]
    start: int
    """Where its documentation starts, or would."""
    examples: list[Example]


def docs(text: str, syntax: Syntax) -> dict[tuple[str, ...], Doc]:
    tree = parse(text, syntax)
    find = _docstrings if syntax.examples == "prompts" else _doc_comments
    found: dict[tuple[str, ...], Doc] = {}
    for doc in find(text, tree.tokens, tree.items, syntax, (), 0):
        if doc.owner not in found or not found[doc.owner].examples:
            found[doc.owner] = doc
    return found


def replacement(
    text: str, doc: Doc, other_text: str, other: Doc | None, syntax: Syntax
) -> list[Edit]:
    """The edits that give `doc` the examples of `other`, and no others."""
    lines = [other_text[t.start : t.end] for t in other.tokens] if other else []
    if syntax.examples == "fences":
        # Some projects refuse to compile an item that has no documentation.
        lines = lines or [token.text[:3] + " Documented." for token in doc.tokens[:1]]
        new = "".join(line + "\n" for line in lines)
    elif doc.tokens:
        new = "".join(lines) or '""'
    else:
        indent = text[text.rfind("\n", 0, doc.start) + 1 : doc.start].lstrip("\ufeff")
        new = "".join(lines) + ("; " if indent.strip() else "\n" + indent)
    return [(doc.start, doc.start, new), *((token.start, token.end, "") for token in doc.tokens)]


def _between(tokens: list[Token], start: int, end: int) -> list[Token]:
    low = bisect.bisect_left(tokens, start, key=lambda token: token.start)
    return tokens[low : bisect.bisect_left(tokens, end, key=lambda token: token.start)]


def _docstrings(
    text: str,
    tokens: list[Token],
    items: Sequence[Item],
    syntax: Syntax,
    owner: tuple[str, ...],
    start: int,
) -> Iterator[Doc]:
    position = bisect.bisect_left(tokens, start, key=lambda token: token.start)
    while position < len(tokens) and tokens[position].kind == "comment":
        position += 1
    for first in tokens[position : position + 1]:
        if first.kind == "string":
            yield Doc(
                owner, [first], first.start, _prompts(text[first.start : first.end], first.line)
            )
        else:
            yield Doc(owner, [], first.start, [])
    pending = list(items)[::-1]
    while pending:
        item = pending.pop()
        name = item.name(syntax)
        for block in item.blocks():
            if name:
                inner = block.items if item.holds_definitions else []
                yield from _docstrings(text, tokens, inner, syntax, (*owner, name), block.start)
            else:
                pending += reversed(block.items)


def _prompts(docstring: str, first_line: int) -> list[Example]:
    if ">>>" not in docstring:
        return []
    lines = docstring.lstrip("rRuU").removesuffix(docstring[-3:]).split("\n")
    code = [""] * len(lines)
    output_at, prompt_at = -1, -1
    for number, line in enumerate(line.strip() for line in lines):
        line = line.lstrip("\"'") if number == 0 else line
        if line.startswith(">>>") or (line.startswith("...") and prompt_at == number - 1 >= 0):
            code[number], prompt_at, output_at = line[4:], number, -1
            if options := _DOCTEST_OPTIONS.search(line):
                code[number] = f"{line[4 : options.start()]} @ {''.join(options[1].split())!r}"
        elif not line:
            output_at = prompt_at = -1
        elif output_at >= 0:
            code[output_at] += f", {line!r}"
        elif prompt_at >= 0:
            code[number], output_at = f"assert {line!r}", number
    return [Example(first_line, "\n".join(code))]


def _doc_comments(
    text: str,
    tokens: list[Token],
    items: Sequence[Item],
    syntax: Syntax,
    owner: tuple[str, ...],
    start: int,
) -> Iterator[Doc]:
    code = (item.first.start for item in items if not item.head.startswith("#!"))
    top = _between(tokens, start, next(code, start if owner else len(text)))
    inner = [token for token in top if token.text.startswith("//!")]
    yield Doc((*owner, "!"), inner, inner[0].start if inner else start, list(_fences(inner)))
    for item in items:
        comments = _between(tokens, start, item.parts[0].start)
        outer = [token for token in comments if token.text.startswith("///")]
        name = (*owner, item.name(syntax) or item.head[:200])
        yield Doc(name, outer, outer[0].start if outer else item.first.start, list(_fences(outer)))
        for body in item.groups()[-1:] if item.holds_definitions else ():
            if body.text == "{":
                yield from _doc_comments(text, tokens, body.items, syntax, name, body.start + 1)
        start = item.parts[-1].end


def _fences(comments: list[Token]) -> Iterator[Example]:
    opening, first_line = None, 0
    code: list[str] = []
    for comment in comments:
        line = comment.text[3:]
        fence = _FENCE.match(line)
        if opening is None:
            opening, first_line, code = fence, comment.line + 1, []
        elif fence and fence[1].startswith(opening[1]):
            words = set(opening[2].replace(",", " ").split())
            if all(map(_RUN_FENCE_WORDS.fullmatch, words)):
                yield Example(first_line, "\n".join(code), " ".join(sorted(words - {"rust"})))
            opening = None
        else:
            code.append(_HIDDEN_LINE.sub("", line))
