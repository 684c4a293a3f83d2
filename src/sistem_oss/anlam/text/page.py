"""A note's text as a reader sees it: its headings, and its lines cut to a snippet's length."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from sistem_oss.anlam.text import chunks
from sistem_oss.ortak.formats import fences, markup

Fragment = tuple[int, str, float]
"""The offset of its line, its text, and how much it reads like prose, from 0 to 1."""

_LONGEST = 200
# The search for a snippet covers this many readable characters: a passage, and a little more.
_REACH = 1300
_LINE = re.compile(r"[^\s\0][^\n]*+")
# Sentences of a line, up to a snippet's length; else words; else whatever fits.
_FRAGMENT = re.compile(r"\S(?:.{0,199}$|.{40,199}[.!?。](?=\s)|.{0,199}(?=\s)|.{0,199})")
_DECORATION = re.compile(
    r"^(?:[>\s]++|[-*+] ++(?:\[.\] )?|#++ ++|\[!\w++\][+-]?)++|\*\*|\\(?=[!-/:-@[-`{-~])"
)
# The key of a `Key: value` line, a web link's text, code, an address, a template, a tag.
_NOT_PROSE = re.compile(
    r"^[-* ]*+\w[\w ]{0,24}+:[\s*]|(?<!\0)\0[^\0]++\0++|`[^`]*+`|https?://\S++|\{\{.*|<%.*|#\S++"
)
_HEADING = re.compile(r"(?:[ \t]*+- )?#++[ \t]")
_ENOUGH_LETTERS = 30


class Page:
    def __init__(self, text: str, body_start: int) -> None:
        self.text = text
        self.body_start = body_start
        self.seen = markup.visible(text[:body_start]) + markup.visible(text[body_start:])
        self.sections = chunks.sections(self.seen, body_start, chunks.ANY_HEADING)
        self._code = [at for start, end, _ in fences.spans(text) for at in (start, end)]

    def headings_above(self, offset: int) -> list[str]:
        """From the top level down."""
        above: list[tuple[int, str]] = []
        for start, _, heading in self.sections:
            if start > offset:
                break
            if heading and (marks := _HEADING.match(self.seen, start)):
                level = marks[0].count("#")
                above = [*(one for one in above if one[0] < level), (level, heading)]
        return list(filter(None, (shown(heading) for _, heading in above)))

    def below(self, start: int, end: int) -> Iterator[Fragment]:
        """The fragments of a section's text. If it has none, the next one after its heading."""
        start = self.seen.find("\n", start) + 1 or end
        own = list(self.fragments(start, end))
        later = (
            one for one in self.fragments(start, len(self.text)) if not self.is_heading(one[0])
        )
        return iter(own) if own else islice(later, 1)

    def is_heading(self, offset: int) -> bool:
        return bool(_HEADING.match(self.seen, offset))

    def fragments(self, offset: int, end: int) -> Iterator[Fragment]:
        """Those from about `offset` on, as far as a passage reaches."""
        text, seen = self.text, self.seen
        line_start = text.rfind("\n", 0, offset) + 1
        if offset - line_start > _LONGEST:
            offset = text.rfind(" ", offset - _LONGEST, offset) + 1 or offset
        else:
            offset = line_start
        left = _REACH
        heading: list[Fragment] = []
        for line in _LINE.finditer(seen, offset, end):
            written = seen[max(seen.rfind("\n", offset, line.start()) + 1, offset) : line.end()]
            is_code = bool(bisect_right(self._code, line.start()) % 2)
            shown = markup.closed_up(written)[: 2 * _REACH]
            if is_code and shown.lstrip("> \t").startswith(("```", "~~~")):
                continue
            readability = 0 if is_code else _readability(written[: 2 * _REACH].strip())
            # A row of links with hardly a word between them is a menu or a footer.
            if not is_code and readability < 0.5 and text.count("](", *line.span()) > 1:
                continue
            for fragment in _FRAGMENT.findall(shown if is_code else _DECORATION.sub("", shown)):
                if any(map(str.isalnum, fragment)) or not fragment.isascii():
                    yield from heading
                    heading = [(line.start(), fragment.strip(), readability)]
                    # A heading with nothing under it says nothing.
                    if is_code or not _HEADING.match(shown):
                        yield heading.pop()
                if (left := left - len(fragment)) < 0:
                    return


def shown(heading: str) -> str:
    return _DECORATION.sub("", markup.closed_up(heading)).rstrip(" ").removesuffix(" #")


def _readability(line: str) -> float:
    """Headings, table rows, and lines of links or tags say little."""
    letters = sum(map(str.isalpha, _NOT_PROSE.sub("", line)))
    return min(letters / _ENOUGH_LETTERS, 1) * (
        0.1 if line.lstrip("\0").startswith(("#", "|")) else 1
    )
