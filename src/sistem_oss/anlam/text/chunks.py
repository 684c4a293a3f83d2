"""Cutting a note at its headings and paragraphs."""

import re
from collections.abc import Iterator

from sistem_oss.ortak.formats import fences

# Starting at a line break lets the scan jump from line to line.
_HEADING = re.compile(r"\n#{1,6}+[ \t]++([^\n]++)")
ANY_HEADING = re.compile(r"\n(?:[ \t]*+- )?+#{1,6}+[ \t]++([^\n]++)")
"""Also one that opens a list item, as in outliners. Vectors that were bought are cut without."""
_CUTS = ("\n\n", "\n", ". ", "。", " ")
_LONGEST_HEADING = 200


Span = tuple[int, int, str]
"""A start, an end, and the heading that lies over them."""


def sections(text: str, start: int, headings: re.Pattern[str] = _HEADING) -> list[Span]:
    """`text[start:]`, cut before each heading. A `#` inside a code block is no heading."""
    found = []
    heading = ""
    body, top = "\n" + text[start:], start
    position = 0
    for code_start, code_end, _ in [*fences.spans(body), (len(body), len(body), True)]:
        for match in headings.finditer(body, position, code_start):
            if (at := top + match.start()) > start:
                found.append((start, at, heading))
            start, heading = at, match[1][:_LONGEST_HEADING].strip()
        position = code_end
    return [*found, (start, len(text), heading)]


def pieces(text: str, parts: list[Span], size: int) -> Iterator[Span]:
    """The sections `parts` as spans of at most `size` characters, none of them blank."""
    for start, end, heading in _joined(parts, size):
        while start < end:
            cut = end if end - start <= size else _cut(text, start, end, size)
            if not text[start:cut].isspace():
                yield start, cut, heading
            start = cut


def _joined(parts: list[Span], size: int) -> Iterator[Span]:
    """A section too short to mean much alone joins the next one."""
    start = parts[0][0]
    for number, (_, end, heading) in enumerate(parts, 1):
        if end - start >= size // 6 or number == len(parts):
            yield start, end, heading
            start = end


def _cut(text: str, start: int, end: int, size: int) -> int:
    # Stopping short of the end leaves the last piece a fair share.
    latest = min(start + size, end - size // 5)
    for mark in _CUTS:
        if (found := text.rfind(mark, start + size // 3, latest)) >= 0:
            return found + len(mark)
    return latest
