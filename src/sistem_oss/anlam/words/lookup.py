"""Finding a word's forms in the index, as far as an audience may know them."""

from __future__ import annotations

from sistem_oss.anlam.index.reader import Reader
from sistem_oss.anlam.text import inflection, spelling, synonyms, terms
from sistem_oss.anlam.words.matches import Audience, Forms, Match

_START_LENGTH = 6
_OPENING_PASSAGES = 10
# A synonym with this many occurrences tells little, and takes long to count.
_COMMON_SYNONYM = 1500


class WordLookup:
    """Looks words up in one version of the index, each only once."""

    def __init__(self, reader: Reader, audience: Audience) -> None:
        self._reader = reader
        self._audience = audience
        self._kin: dict[str, list[str]] = {}
        self._counts: dict[tuple[str, int], int] = {}
        self._occurrences: dict[str, list[int]] = {}
        self._forms: dict[str, frozenset[str]] = {}
        self._neighbours: dict[str, list[str]] = {}
        self._matches: dict[tuple[str, ...], list[Match | None]] = {}
        self._shared: dict[tuple[Match | None, frozenset[str]], Match | None] = {}
        self._synonyms: dict[str, Match | None] = {}
        self._openings: dict[int, tuple[str, str]] = {}
        self.size = 0
        """How many occurrences it has taken in."""

    def count(self, word: str, most: int = -1) -> int:
        """How often the audience has this very word. Counting stops at `most`."""
        if (word, most) not in self._counts:
            self._counts[word, most] = self._reader.count(word, most)
        return self._counts[word, most]

    def has(self, word: str) -> bool:
        return bool(self.count(word, 1))

    def has_any_form(self, word: str) -> bool:
        return self.has(word) or any(map(self.has, self._inflections(word)))

    def neighbours(self, word: str) -> list[str]:
        """The audience's words that lie one slip away. Empty if a stop word is among them."""
        if word not in self._neighbours:
            found = sorted(filter(self.has, self._reader.among(spelling.neighbours(word))))
            self._neighbours[word] = found if terms.STOP_WORDS.isdisjoint(found) else []
        return self._neighbours[word]

    def synonym(self, word: str) -> Match | None:
        """The word with any ending, unless it is common."""
        if word not in self._synonyms:
            endings = (form for form in self._with_stem(word) if synonyms.is_made_of(form, word))
            is_rare = self.count(word, _COMMON_SYNONYM) < _COMMON_SYNONYM
            forms = self._inflections(word).union(endings) if is_rare else frozenset()
            self._synonyms[word] = self._widened(None, forms)
        return self._synonyms[word]

    def matches(self, *words: str) -> list[Match | None]:
        """The words alone, then with their inflections, the same start, and the same stem."""
        if words not in self._matches:
            inflected = {form for word in words for form in self._inflections(word)}
            kin = {form for word in words for form in self._with_stem(word)} - terms.STOP_WORDS
            starts = {word[:_START_LENGTH] for word in words}
            alike = kin if _is_lone(words[0]) else {f for f in kin if f[:_START_LENGTH] in starts}
            found: list[Match | None] = []
            taken: set[str] = set()
            for forms in (inflected.intersection(words), inflected, alike, kin):
                found.append(self._widened(found[-1] if found else None, frozenset(forms - taken)))
                taken |= forms
            self._matches[words] = found
        return self._matches[words]

    def opening(self, note: int) -> tuple[str, str]:
        """The words of its title, and of that and its first passages, each between spaces."""
        if note not in self._openings:
            title = f" {' '.join(terms.split(self._reader.index.table.titles[note]))} "
            self._openings[note] = title, title + self._reader.opening(note, _OPENING_PASSAGES)
        return self._openings[note]

    def brevity(self, note: int) -> float:
        """How many times shorter than usual the note is."""
        return self._audience.usual_words / (self._reader.index.table.body_words[note] + 1)

    def _inflections(self, word: str) -> frozenset[str]:
        if word not in self._forms:
            forms, stem = inflection.forms(word), terms.stem(word)
            others = self._reader.among([form for form in forms if terms.stem(form) != stem])
            self._forms[word] = frozenset([*forms.intersection(self._with_stem(word)), *others])
        return self._forms[word]

    def _with_stem(self, word: str) -> list[str]:
        stem = terms.stem(word)
        if stem not in self._kin:
            is_start = len(stem) == terms.STEM_LENGTH or _is_lone(word)
            self._kin[stem] = self._reader.starting_with(stem) if is_start else [word]
        return self._kin[stem]

    def _widened(self, closer: Match | None, forms: frozenset[str]) -> Match | None:
        if (closer, forms) not in self._shared:
            for form in forms.difference(self._occurrences):
                self._occurrences[form] = self._reader.occurrences(form)
            added = Forms([self._occurrences[form] for form in forms])
            self._reader.vouch_for(added.notes)
            self.size += added.size
            wider = Match(closer, added, self._audience) if added.size else closer
            self._shared[closer, forms] = wider
        return self._shared[closer, forms]


def _is_lone(word: str) -> bool:
    """One CJK character, which the index holds as the first half of pairs."""
    return len(word) == 1 and word >= "\u0e00"
