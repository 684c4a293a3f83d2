"""The fenced code blocks of a Markdown text."""

import re
from collections.abc import Iterator

CODE_SPAN = re.compile(r"`[^`\n]++`")
# Starting at a line break lets the scan jump from line to line.
_FENCE = re.compile(r"\n([ \t\xa0>]*+)(```++|~~~++)([^\n`]*+)(?=\n|\Z)")


def spans(text: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each block with its two fence lines, and whether it is closed."""
    if "```" not in text and "~~~" not in text:
        return
    start, opening, quotes = 0, "", 0
    for fence in _FENCE.finditer("\n" + text):
        if not opening:
            start, opening, quotes = fence.start(), fence[2], fence[1].count(">")
        # A quoted fence inside a block is part of the code.
        elif (
            fence[2].startswith(opening) and not fence[3].strip() and fence[1].count(">") <= quotes
        ):
            yield start, fence.end() - 1, True
            opening = ""
    if opening:
        yield start, len(text), False


def without_code(text: str, *, keep_unclosed: bool = False, filler: str = "") -> str:
    """`text` with `filler` in place of each character of each block."""
    pieces, position = [], 0
    for start, end, is_closed in spans(text):
        if is_closed or not keep_unclosed:
            pieces.append(text[position:start] + filler * (end - start))
            position = end
    return "".join([*pieces, text[position:]])
