"""The few readable words of a note that show best why it was found."""

from __future__ import annotations

import re

from sistem_oss.anlam.text import inflection, terms
from sistem_oss.ortak.formats import fences, markup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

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
_PIECE = re.compile(r"[^\s!-/:-@\[-`{-~‘-‟]++(?:\.\d++|\+\+|#\B)*+")
_HEADING = re.compile(r"#++ ")
_ENOUGH_LETTERS = 30
_READABILITY = 0.3
"""What being prose is worth, where holding every word of the query is worth 1."""
_TITLE_WORD = 0.15
"""The title is shown anyway, so its words count this much."""
_ADDRESS = 0.1
_PROPERTY = 0.2
_SAME_STEM = 0.4
_START_LENGTH = 5


class Snippet:
    def __init__(self, line: int, text: str, marks: list[tuple[int, int]]) -> None:
        self.line = line
        self.text = text
        self.marks = marks
        """The start and end in `text` of each word that matches the query."""


class Snippets:
    """Cuts the snippets for one query."""

    def __init__(self, words: Mapping[str, float]) -> None:
        """`words` are the query's folded words, each with its importance."""
        total = sum(words.values())
        self._shares = {word: weight / total for word, weight in words.items()}
        self._by_form: dict[str, list[str]] = {}
        self._by_stem: dict[str, list[str]] = {}
        for word in words:
            for form in inflection.forms(word):
                self._by_form.setdefault(form, []).append(word)
            if len(word) > 1 or terms.is_unspaced(word):
                self._by_stem.setdefault(terms.stem(word), []).append(word)
        self._credits: dict[bytes, dict[str, float]] = {}

    def best(self, text: str, offset: int, title: str, body_start: int = 0) -> Snippet:
        """The best part of `text` from about `offset` on. Secrets must be masked already.

        Where that passage shows little, the note's opening and its front matter are tried too.
        """
        seen = markup.visible(text)
        in_title = self._found(title)
        best, found = -1.0, (offset, "")
        places = [(offset, len(text), 1.0), (body_start, offset, 0.9), (0, body_start, _PROPERTY)]
        for start, end, worth in places:
            for line, fragment, readability in _fragments(text[:end], seen[:end], start):
                score = _READABILITY * readability * worth + sum(
                    self._shares[word]
                    * credit
                    * (_TITLE_WORD * readability if word in in_title else 1)
                    for word, credit in self._found(fragment).items()
                )
                score -= _ADDRESS * ("://" in fragment)
                says_little = start < body_start and score < _READABILITY * _PROPERTY
                if score > best and fragment != title and not says_little:
                    best, found = score, (line, fragment)
            if best > _READABILITY:
                break
        return Snippet(text.count("\n", 0, found[0]) + 1, found[1], self.marks(found[1]))

    def marks(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each word of `text` that matches the query."""
        spans = set()
        for piece in _PIECE.finditer(text):
            for word, credit in self._found(piece[0]).items():
                if terms.is_unspaced(word) and (at := text.find(word, *piece.span())) >= 0:
                    spans.add((at, at + len(word)))
                elif credit == 1:
                    spans.add(piece.span())
        joined: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if joined and start <= joined[-1][1]:
                start, end = joined[-1][0], max(end, joined.pop()[1])
            joined.append((start, end))
        return joined

    def _found(self, text: str) -> dict[str, float]:
        """The query words in `text`: 1 for a form of the word, and less for a distant one."""
        found: dict[str, float] = {}
        for token in terms.tokens(text):
            if token not in self._credits:
                self._credits[token] = self._credit(terms.of_token(token))
            for word, credit in self._credits[token].items():
                found[word] = max(credit, found.get(word, 0))
        return found

    def _credit(self, parts: list[str]) -> dict[str, float]:
        found = {}
        for part in parts:
            # One character of a script without spaces is the stem of every pair that it begins.
            for word in self._by_stem.get(terms.stem(part)) or self._by_stem.get(part[0], []):
                if part.startswith(word[:_START_LENGTH]):
                    found[word] = 1.0
                else:
                    found.setdefault(word, _SAME_STEM)
            found |= dict.fromkeys(self._by_form.get(part, ()), 1.0)
        return found


def _fragments(text: str, seen: str, offset: int) -> Iterator[tuple[int, str, float]]:
    """Each fragment with the offset of its line, and how much it reads like prose, from 0 to 1."""
    code = [range(start, end) for start, end, _ in fences.spans(text)][::-1]
    line_start = text.rfind("\n", 0, offset) + 1
    if offset - line_start > _LONGEST:
        offset = text.rfind(" ", offset - _LONGEST, offset) + 1 or offset
    else:
        offset = line_start
    left = _REACH
    heading: list[tuple[int, str, float]] = []
    for line in _LINE.finditer(seen, offset):
        written = seen[max(seen.rfind("\n", offset, line.start()) + 1, offset) : line.end()]
        while code and code[-1].stop <= line.start():
            code.pop()
        is_code = bool(code) and line.start() in code[-1]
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


def _readability(line: str) -> float:
    """Headings, table rows, and lines of links or tags say little."""
    letters = sum(map(str.isalpha, _NOT_PROSE.sub("", line)))
    return min(letters / _ENOUGH_LETTERS, 1) * (
        0.1 if line.lstrip("\0").startswith(("#", "|")) else 1
    )
