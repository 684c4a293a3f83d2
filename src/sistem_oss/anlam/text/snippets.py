"""The few readable words of a note that show best why it was found."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import accumulate

from sistem_oss.anlam.text import inflection, terms
from sistem_oss.anlam.text.page import Fragment, Page, shown
from sistem_oss.ortak.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

_PIECE = re.compile(r"[^\s!-/:-@\[-`{-~‘-‟]++(?:\.\d++|\+\+|#\B)*+")
_ASCII = bytes(range(128))
_READABILITY = 0.3
"""What being prose is worth, where holding every word of the query is worth 1."""
_TITLE_WORD = 0.15
"""The title is shown anyway, so its words count this much."""
_ADDRESS = 0.1
_PROPERTY = 0.2
_SAME_STEM = 0.4
_START_LENGTH = 5
_LEADING_WORDS = 10
_NAMING = 0.75
"""A heading that has this share of the query, and no other words, is what the query asks for."""
_FURTHER = 0.6
"""A further snippet has at least this much of what the best one has of the query."""


class Snippet:
    def __init__(
        self, line: int, headings: list[str], text: str, marks: list[tuple[int, int]]
    ) -> None:
        self.line = line
        self.headings = headings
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
        self._starts = {word: _starts(word) for word in words}
        self._credits: dict[bytes, dict[str, float]] = {}

    def of(self, page: Page, offset: int, title: str, most: int = 1) -> list[Snippet]:
        """The best part of the page from about `offset` on, then other lines that answer too.

        Secrets must be masked already.
        """
        in_title = self._found(title)
        best = self._in_named_section(page, title) or self._near(page, offset, title)
        found = {best[0]: best[1]}
        further = sorted(self._further(page, in_title, 3 * (most - 1)), key=lambda f: -f[0])
        least = _FURTHER * max([self._share(best[1], in_title), *(f[0] for f in further)])
        for share, (at, text, _) in further:
            if share and share >= least and len(found) < most:
                found.setdefault(at, text)
        return [
            Snippet(
                page.text.count("\n", 0, at) + 1, page.headings_above(at), text, self.marks(text)
            )
            for at, text in found.items()
        ]

    def _in_named_section(self, page: Page, title: str) -> Fragment | None:
        for start, end, heading in page.sections:
            if self._share(heading, {}) >= _NAMING and shown(heading) != title:
                telling = set(terms.split(heading)) - terms.STOP_WORDS
                if all(1 in self._credit([word]).values() for word in telling if word.isalpha()):
                    # Under its heading, a line need not repeat the query to answer it.
                    return max(page.below(start, end), key=lambda f: f[2] > 0.5, default=None)
        return None

    def _near(self, page: Page, offset: int, title: str) -> Fragment:
        """Where that passage shows little, the opening and the front matter are tried too."""
        in_title, body_start = self._found(title), page.body_start
        best, found = -1.0, (offset, "", 0.0)
        places = [
            (offset, len(page.text), 1),
            (body_start, offset, 0.9),
            (0, body_start, _PROPERTY),
        ]
        for start, end, worth in places:
            for line, fragment, readability in page.fragments(start, end):
                score = _READABILITY * readability * worth - _ADDRESS * ("://" in fragment)
                score += self._share(fragment, in_title, readability)
                says_little = start < body_start and score < _READABILITY * _PROPERTY
                if score > best and fragment != title and not says_little:
                    best, found = score, (line, fragment, readability)
            if best > _READABILITY:
                break
        return found

    def _further(
        self, page: Page, in_title: Mapping[str, float], count: int
    ) -> Iterator[tuple[float, Fragment]]:
        """For each of the most promising lines of the whole note, its best fragment and share."""
        headed = {start: (end, heading) for start, end, heading in page.sections if heading}
        for start, line_end in self._promising_lines(page, count) if count else ():
            end, heading = headed.get(start, (line_end, ""))
            fragments = (page.below if heading else page.fragments)(start, end)
            if scored := [(self._share(f"{heading} {f[1]}", in_title), f) for f in fragments]:
                yield max(scored, key=lambda pair: pair[0])

    def _promising_lines(self, page: Page, count: int) -> list[tuple[int, int]]:
        """Judged by the starts of the query's words, since splitting a long note takes long."""
        first = page.body_start
        body = page.seen[first:]
        lines = _roughly_folded(body).split("\n")
        shares: dict[int, float] = defaultdict(float)
        for word, share in sorted(self._shares.items(), key=lambda pair: -pair[1])[:_LEADING_WORDS]:
            starts = self._starts[word]
            for number in {n for start in starts for n, line in enumerate(lines) if start in line}:
                shares[number] += share
        lengths = [0, *accumulate(map(len, body.split("\n")))]
        best = sorted(shares, key=lambda number: (-shares[number], number))[:count]
        return [(first + lengths[n] + n, first + lengths[n + 1] + n) for n in best]

    def _share(self, text: str, in_title: Mapping[str, float], readability: float = 1) -> float:
        """How much of the query `text` has."""
        return sum(
            self._shares[word] * credit * (_TITLE_WORD * readability if word in in_title else 1)
            for word, credit in self._found(text).items()
        )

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


def _starts(word: str) -> list[str]:
    """Every form of the word begins with one of these."""
    stems = set(map(terms.stem, inflection.forms(word)))
    return [stem for stem in stems if stems.isdisjoint(stem[:n] for n in range(len(stem)))]


def _roughly_folded(text: str) -> str:
    """As `fold` for the alphabets with accents, and many times as fast on a long text."""
    text = text.lower()
    for letter in set(text.encode().translate(None, _ASCII).decode()):
        if letter < "\u0800" and (folded := fold(letter)) != letter:
            text = text.replace(letter, folded)
    return text
