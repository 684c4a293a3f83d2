"""What a reader of a Markdown text sees, without comments, link targets, images and drawings."""

import re

from sistem_oss.ortak import patterns
from sistem_oss.ortak.formats import fences

BLANK = "\0"
"""Stands in for each character that a reader does not see, so that offsets stay the same."""

_TARGET = r"\((?:[^()\n]++|\([^()\n]*+\))*+\)"
_NOT_TEXT = (
    "png|jpe?g|gif|svg|webp|avif|bmp|heic|pdf|mp[34]|mov|webm|m4a|wav|base|canvas|excalidraw"
)
_BARE_TAGS = (
    "b|br|center|details|div|em|hr|i|kbd|li|mark|ol|p|small|span|strong|sub|summary|sup|"
    "table|tbody|td|th|thead|tr|u|ul|h[1-6]"
)
# One that opens a line and is never closed runs to the end, as it does in a notes app.
# `%%time` opens a notebook's cell instead.
_ASIDE = (
    r"<!--(?:(?:[^<-]++|<(?!!--)|-(?!->))*+-->"
    r"|(?<![^\n]<!--)(?:[^-]++|-(?!->))*+(?:-->)?"
    r"|(?:[^\n>]{0,300}+(?<!--)>){0,9}+[^\n>]{0,300}+>(?<=-->))"
    r"|%%(?:(?:[^%]++|%(?!%))*+%%|(?<![^\n]%%)(?![a-z]++(?:\n| -))(?s:.*+))"
    r"|#\+(?i:BEGIN_COMMENT(?:[^#]++|#(?!\+(?:BEGIN|END)_COMMENT))*+#\+END_COMMENT)"
    r"|\[(?<![^\n]\[)(?:(?://|comment)\]: *+(?:#|<>) |[^\[\]\n]*+\]: *+(?:#|<>) *+[(\"'])[^\n]*+"
    # CriticMarkup and Liquid.
    r"|\{(?:>>(?:[^<{]++|<(?!<\})|\{(?!>>))*+<<\}"
    r"|%-? ?comment\b(?:[^{]++|\{(?!%-? ?(?:end)?comment))*+\{%-? ?endcomment ?-?%\})"
)
_ASIDE_STARTS = ("%%", "<!--", "#+", "{", "[//]", "[comment]")
_ASIDES = patterns.lazy(_ASIDE)
# Every alternative begins with a fixed character, which lets the scan skip plain prose.
_INLINE_CODE_OR_UNSEEN = patterns.lazy(
    r"(`(?:`[^\n]{1,300}?``|[^`\n]++`)"
    rf"|{_ASIDE}"
    r"|<(?:style|script|svg)\b(?:[^<]++|<(?!/?(?:style|script|svg)\b))*+</\w++>"
    rf"|<(?:/[A-Za-z][\w-]*+|(?:{_BARE_TAGS}) ?/?|[A-Za-z][\w-]*+(?:\s++[\w:-]++)++=[^<>]*+)>"
    rf"|!\[(?:[^\[\]]*+\](?:{_TARGET}|\[[^\[\]\n]*+\])"
    rf"|\[[^\[\]|\n.]*+(?:\.[^\[\]|\n.]*+)*?\.(?i:{_NOT_TEXT})\b[^\[\]\n]*+\]\])"
    r"|\[(?:(?=!\[|[^\[\]]*+\]\()|(?<![^\n]\[)(?!\^)[^\[\]\n]++\]: *+<?(?:\w++:|[./#])\S++)"
    rf"|\]{_TARGET}"
    r"|\^(?<= \^)[A-Za-z0-9-]++(?![^\n])"
    r"|!(?=\[\[)|&nbsp;)"
)
_MARKUP_SIGN = patterns.lazy(r"[<\[%{]")
_WIKI_LINK = patterns.lazy(r"\[\[((?:[^\[\]|\n]++\|)?)([^\[\]\n]++)\]\]")
_ENCODED_FILE = patterns.lazy(r";base64,[A-Za-z0-9+/=]{64,}+")
_DRAWING = patterns.lazy(r'[`~]++(?:compressed-json|json\s++\{\s*+"type": ?"excalidraw")')


class Scan:
    """One reading of a text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._blocks = [(start, end) for start, end, _ in fences.spans(text)]
        # Markup means nothing inside a code block, but a comment may hold a whole block.
        prose = _replaced(text, [(start, " " * (end - start)) for start, end in self._blocks])
        self._parts = _INLINE_CODE_OR_UNSEEN.split(prose)
        """Every second part is inline code or is unseen."""

    def visible(self) -> str:
        """The text with `BLANK` for all that a reader does not see. Code is seen as written."""
        text, parts = self._text, self._parts.copy()
        parts[1::2] = [part if part[0] == "`" else BLANK * len(part) for part in parts[1::2]]
        seen = _WIKI_LINK.sub(_link_text, "".join(parts))
        code = [
            (start, BLANK * (end - start) if _DRAWING.match(text, start) else text[start:end])
            for start, end in self._blocks
            if seen[start] != BLANK
        ]
        return _ENCODED_FILE.sub(lambda found: BLANK * len(found[0]), _replaced(seen, code))

    def asides(self) -> list[tuple[str, str]]:
        """Each comment outside other markup, as the plain text that leads up to it and itself."""
        pairs = zip(self._parts[::2], self._parts[1::2], strict=False)
        return [pair for pair in pairs if pair[1].startswith(_ASIDE_STARTS)]

    def without_asides(self) -> str:
        """The text without its comments, and with every line where it was."""
        text, pieces = self._text, list[str]()
        position = start = 0
        for number, part in enumerate(self._parts):
            # An image's label or a tag may hold a comment too.
            for aside in _ASIDES.finditer(part) if number % 2 and part[0] != "`" else ():
                first, last = start + aside.start(), start + aside.end()
                pieces += text[position:first], "\n" * text.count("\n", first, last)
                position = last
            start += len(part)
        return "".join([*pieces, text[position:]])


def visible(text: str) -> str:
    return Scan(text).visible()


def without_asides(text: str) -> str:
    return Scan(text).without_asides() if _ASIDES.search(text) else text


def closed_up(seen: str) -> str:
    """A part of `visible`'s result without its blanks. Words on both sides of one stay apart."""
    if BLANK not in seen:
        return seen
    return re.sub(r"\0(?<=\w\0)\0*+(?=\w)", " ", seen).replace(BLANK, "")


def plain(line: str) -> str:
    """One line, such as a title, as a reader sees it."""
    return closed_up(visible(line)).strip() if _MARKUP_SIGN.search(line) else line


def _link_text(link: re.Match[str]) -> str:
    return f"{BLANK * (2 + len(link[1]))}{link[2]}{BLANK * 2}"


def _replaced(text: str, replacements: list[tuple[int, str]]) -> str:
    """`text` overwritten at these offsets, which ascend."""
    pieces: list[str] = []
    position = 0
    for start, replacement in replacements:
        pieces += text[position:start], replacement
        position = start + len(replacement)
    return "".join([*pieces, text[position:]])
