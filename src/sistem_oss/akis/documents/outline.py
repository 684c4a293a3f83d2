"""The little Markdown that contracts and reports share: sections, numbered entries and fences."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sistem_oss.ortak.formats import fences
from sistem_oss.ortak.text import fold

LIMIT = 1 << 20

_SECTIONS = ("maddeler", "bulgular")
# Also as a heading, a ticked box, a table's row, or with the word `Madde` in front.
_NUMBERED = re.compile(
    r"(\s*+)(?:[-*+•|]\s++|#++\s*+)?(?:\[.\]\s++)?[*_]*+(?:madde\s++)?(\d{1,9})[*_]*+"
    r"(?:[.):](?!\d)|\s++[-–—|]\s)[*_]*+\s*+(.*)",
    re.I,
)
_MARKS_IN_FRONT = re.compile(r"^\W++")
_DECORATION = " \t\u00a0>#-*+•_`"


class Line(NamedTuple):
    """A line of prose or, if `language` is not None, a whole fenced block."""

    number: int
    section: str
    text: str
    language: str | None = None
    closed: bool = True


class Entry(NamedTuple):
    """A numbered line, and the lines below it."""

    number: int
    line: int
    text: str
    below: list[Line]


def read(text: str) -> list[Line]:
    lines = []
    section, depth, numbered_headings = "", 0, False
    for found in _lines_and_blocks(text):
        if found.language is not None:
            lines.append(found._replace(section=section))
            continue
        number, line = found.number, found.text
        level = len(line.lstrip()) - len(line.lstrip().lstrip("#"))
        title = keywords(line).partition(" (")[0].rstrip(": #")
        is_numbered = bool(_NUMBERED.fullmatch(line))
        name = title.lstrip("0123456789.) ").partition(" ")[0].rstrip(":") if level else title
        if name in _SECTIONS:
            section, depth, numbered_headings = name, level or 6, is_numbered
        elif 0 < level <= depth and (numbered_headings or not is_numbered):
            section, depth = "", 0
        lines.append(Line(number, section, line))
    return lines


def _lines_and_blocks(text: str) -> Iterator[Line]:
    """A block inside a quotation is prose here: it is cited, not meant."""
    number, position = 1, 0
    for start, end, closed in fences.spans(text):
        opening, *body = text[start:end].split("\n")
        if opening.lstrip().startswith(">"):
            continue
        for line in text[position:start].split("\n")[:-1]:
            yield Line(number, "", line)
            number += 1
        indent = len(opening) - len(opening.lstrip())
        code = (line[:indent].lstrip() + line[indent:] for line in body[: len(body) - closed])
        yield Line(number, "", "\n".join(code), fold(opening.strip().lstrip("`~").strip()), closed)
        number, position = number + len(body) + 1, end + 1
    if position <= len(text):
        yield from (Line(n, "", line) for n, line in enumerate(text[position:].split("\n"), number))


def entries(lines: Iterable[Line], section: str) -> list[Entry]:
    """The numbered entries of a section. An indented list that starts again at 1 is prose."""
    found: list[Entry] = []
    indent = nested = 0
    for line in lines:
        if line.section != section:
            continue
        match = _NUMBERED.fullmatch(line.text) if line.language is None else None
        if match:
            depth, number = len(match[1].expandtabs(4)), int(match[2])
            if not found or depth < indent + 2 or number not in (1, nested + 1):
                found.append(Entry(number, line.number, match[3].strip(), []))
                indent, nested = depth, 0
                continue
            nested = number
        if found:
            found[-1].below.append(line)
    return found


def undecorated(text: str) -> str:
    """`text` without the bullet, heading or bold marks in front of it."""
    return text.lstrip(_DECORATION)


def keywords(text: str) -> str:
    """`text` as keywords are compared: folded, with no marks and single spaces."""
    return " ".join(_MARKS_IN_FRONT.sub("", re.sub(r"[*_`]", "", fold(text))).split())
