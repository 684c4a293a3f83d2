"""Cuts source text into tokens, spelled so that a formatter's choices do not show."""

import functools
import re
from typing import NamedTuple

from sistem_oss.akis.syntax.source.syntax import Syntax

_NUMBER = r"0[xXbBoO]\w++|(?:\d[\d_]*+(?:\.(?![.A-Za-z_])[\d_]*+)?|(?<![\w.)\]])\.\d++)"
_NUMBER += r"(?:[eE][-+]?\d++)?\w*+"
_OPERATOR = r"[=!]==?|=>|->|::|:=|&&|\|\||\+\+|--|\?[.?]|\.\.[.=]?|[-+*/%|&^<>]=|\S"
_DECIMAL = re.compile(r"([\d.]++(?:e[-+]?\d++)?)(?:[iuf](?:\d++|size)|[lfdn])?")
_QUOTE = re.compile(r"""([A-Za-z]*+)(#*+)("{3}|'{3}|["'`])""")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[\s\S])")
_PLACEHOLDER = re.compile(r"\{[^{}]*+\}")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", '"': '"', "'": "'", "`": "`"}


class Token(NamedTuple):
    kind: str
    """One of name, number, string, operator, directive, comment."""
    text: str
    """A string is its value in double quotes, after the prefix `b` or `f` if it has one."""
    start: int
    end: int
    line: int
    last_line: int


def tokenize(text: str, syntax: Syntax) -> list[Token]:
    tokens = []
    line, position = 1, 0
    for match in _pattern(syntax.directive, syntax.comment, syntax.string).finditer(text):
        kind, spelling = match.lastgroup or "", match[0]
        start, end = match.span()
        first = line = line + text.count("\n", position, start)
        position = end
        if kind == "number":
            spelling = _number(spelling)
        elif kind != "name" and kind != "operator":
            line += spelling.count("\n")
            spelling = spelling.replace("\r\n", "\n")
            spelling = _string(spelling) if kind == "string" else spelling.rstrip()
        tokens.append(Token(kind, spelling, start, end, first, line))
    return tokens


def string_value(text: str) -> str:
    return text.partition('"')[2][:-1]


@functools.cache
def _pattern(directive: str, comment: str, string: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?=[^\s\ufeff])(?:(?P<directive>{directive})|(?P<comment>{comment})|(?P<string>{string})"
        rf"|(?P<number>{_NUMBER})|(?P<name>[\w$]++)|(?P<operator>{_OPERATOR}))"
    )


def _number(spelling: str) -> str:
    """`1_000`, `1000L` and `1000u32` are one number, and so are `.5` and `0.50`."""
    spelling = spelling.lower().replace("_", "")
    decimal = _DECIMAL.fullmatch(spelling)
    if not decimal:
        return spelling
    return decimal[1] if decimal[1].isdigit() else repr(float(decimal[1]))


def _string(spelling: str) -> str:
    opening = _QUOTE.match(spelling)
    if not opening:
        return f'/"{spelling}"'
    prefix = "f" if opening[3] == "`" and "${" in spelling else opening[1].lower()
    value = spelling[opening.end() :].removesuffix(opening[3] + opening[2])
    if "r" not in prefix and "\\" in value:
        value = _ESCAPE.sub(_unescape, value)
    if "f" in prefix:
        value = _PLACEHOLDER.sub(lambda code: "".join(code[0].replace("'", '"').split()), value)
    return "".join(letter for letter in "bf" if letter in prefix) + f'"{value}"'


def _unescape(match: re.Match[str]) -> str:
    if len(match[1]) > 1:
        return chr(int(match[1][1:], 16))
    return _ESCAPED.get(match[1], match[0])
