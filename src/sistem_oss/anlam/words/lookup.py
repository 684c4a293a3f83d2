"""Finding a word's forms in the index, as far as an audience may know them."""

from __future__ import annotations

from itertools import chain

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.index.note_table import Audience
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.text import inflection, spelling, terms
from sistem_oss.anlam.words.matches import Forms, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_START_LENGTH = 6


class WordLookup:
    """Looks words up in one version of the index, each only once."""

    def __init__(self, index: Index, audience: Audience) -> None:
        self._index = index
        self._audience = audience
        self._segments = [postings.LINK_SEGMENT, *index.table.segments]
        self._rows: dict[str, dict[str, list[bytes]]] = {}
        self._stored: dict[str, list[bytes]] = {}
        self._neighbours: dict[str, list[str]] = {}
        self._inflected: dict[str, Match | None] = {}
        self._matches: dict[tuple[str, ...], list[Match | None]] = {}
        self._shared: dict[tuple[Match | None, frozenset[str]], Match | None] = {}
        self.size = 0
        """How many occurrences it has taken in."""

    def count(self, word: str) -> int:
        """How often the audience has this very word."""
        return sum(self._memberships(word))

    def has(self, word: str) -> bool:
        return any(self._memberships(word))

    def has_any_form(self, word: str) -> bool:
        return self.has(word) or any(map(self.has, self._inflections(word)))

    def neighbours(self, word: str) -> list[str]:
        """The audience's words that lie one slip away. Empty if a stop word is among them."""
        if word not in self._neighbours:
            near = spelling.neighbours(word)
            self._load(set(map(terms.stem, near)))
            found = sorted(filter(self.has, near & self._stored.keys()))
            self._neighbours[word] = found if terms.STOP_WORDS.isdisjoint(found) else []
        return self._neighbours[word]

    def inflected(self, word: str) -> Match | None:
        """The word with its inflections."""
        if word not in self._inflected:
            self._inflected[word] = self._widened(None, self._inflections(word))
        return self._inflected[word]

    def matches(self, *words: str) -> list[Match | None]:
        """The words alone, then with their inflections, the same start, and the same stem."""
        if words not in self._matches:
            inflected = {form for word in words for form in self._inflections(word)}
            kin = {form for word in words for form in self._row(word)} - terms.STOP_WORDS
            starts = {word[:_START_LENGTH] for word in words}
            alike = kin if _is_lone(words[0]) else {f for f in kin if f[:_START_LENGTH] in starts}
            found: list[Match | None] = []
            taken: set[str] = set()
            for forms in (inflected.intersection(words), inflected, alike, kin):
                found.append(self._widened(found[-1] if found else None, frozenset(forms - taken)))
                taken |= forms
            self._matches[words] = found
        return self._matches[words]

    def _memberships(self, word: str) -> Iterator[int]:
        """For each occurrence of the word, whether the audience has its note."""
        notes = chain.from_iterable(map(postings.notes_of, self._row(word).get(word, ())))
        return map(self._audience.members.__getitem__, notes)

    def _inflections(self, word: str) -> frozenset[str]:
        forms = inflection.forms(word)
        self._row(word)
        self._load(set(map(terms.stem, forms)))
        return frozenset(forms & self._stored.keys())

    def _widened(self, closer: Match | None, forms: frozenset[str]) -> Match | None:
        if not forms:
            return closer
        if (closer, forms) not in self._shared:
            added = Forms([run for form in forms for run in self._stored[form]], self._audience)
            self.size += added.size
            wider = Match(closer, added, self._audience) if added.size else closer
            self._shared[closer, forms] = wider
        return self._shared[closer, forms]

    def _row(self, word: str) -> dict[str, list[bytes]]:
        stem = terms.stem(word)
        if stem not in self._rows:
            last = stem + "\U0010ffff" * _is_lone(word)
            self._rows[stem] = postings.read(self._index.database, self._segments, stem, last)
            self._stored |= self._rows[stem]
        return self._rows[stem]

    def _load(self, stems: set[str]) -> None:
        """Read many rows at once. Most of them do not exist."""
        missing = {stem for stem in stems if stem not in self._rows}
        if not missing:
            return
        present = postings.stems_among(self._index.database, self._segments, missing)
        self._rows |= {stem: {} for stem in missing - present}
        for stem in present:
            self._row(stem)


def _is_lone(word: str) -> bool:
    """One CJK character, which the index holds as the first half of pairs."""
    return len(word) == 1 and word >= "\u0e00"
