"""The fenced code blocks of a Markdown text."""

import re
from collections.abc import Iterator

CODE_SPAN = re.compile(r"`[^`\n]++`")
# Starting at a line break lets the scan jump from line to line.
_FENCE = re.compile(
    r"\n(?P<indent>[ \t\xa0>]*+)(?P<item>(?:[-*+]|\d{1,9}[.)]) ++)?+"
    r"(?P<marks>```++|~~~++)(?P<rest>[^\n`]*+)(?=\n|\Z)"
)
# A comment that holds a block often ends on the block's last line.
_COMMENT_ENDS = ("-->", "%%")


def spans(text: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each block with its two fence lines, and whether it is closed."""
    if "```" not in text and "~~~" not in text:
        return
    opening = None
    for fence in _FENCE.finditer("\n" + text):
        if not opening:
            opening = None if fence["rest"].strip() in _COMMENT_ENDS else fence
        elif _closes(fence, opening):
            end = fence.end("marks") if fence["rest"].strip() else fence.end()
            yield opening.start(), end - 1, True
            opening = None
    # A block that opens a list item ends with the item, so it cannot take in the rest.
    if opening and not opening["item"]:
        yield opening.start(), len(text), False


def _closes(fence: re.Match[str], opening: re.Match[str]) -> bool:
    return (
        fence["marks"].startswith(opening["marks"])
        and not fence["item"]
        and fence["rest"].strip() in ("", *_COMMENT_ENDS)
        # A quoted fence inside a block is part of the code.
        and fence["indent"].count(">") <= opening["indent"].count(">")
    )


def without_code(text: str, *, keep_unclosed: bool = False, filler: str = "") -> str:
    """`text` with `filler` in place of each character of each block."""
    pieces, position = [], 0
    for start, end, is_closed in spans(text):
        if is_closed or not keep_unclosed:
            pieces.append(text[position:start] + filler * (end - start))
            position = end
    return "".join([*pieces, text[position:]])
