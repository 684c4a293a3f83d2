"""From a query to its words, each with its matches and their weights."""

from __future__ import annotations

from itertools import accumulate, pairwise

from sistem_oss.anlam.text import synonyms, terms
from sistem_oss.anlam.words import weights
from sistem_oss.anlam.words.lookup import WordLookup
from sistem_oss.anlam.words.matches import Match

_ALWAYS_KEPT_WORDS = 8
_MOST_OCCURRENCES = 20_000
_MOST_WORDS = 100
_MOST_UNKNOWN_WORDS = 20
_SHORTEST_PART = 3
_LONGEST_SHORT_WORD = 5


class Word:
    """A query word that the audience has in some form."""

    def __init__(
        self, meant: list[str], matches: list[Match | None], importance: float, place: int
    ) -> None:
        self.meant = meant
        """The word, and what it may be a slip for."""
        self.place = place
        """Its position in the query, counting the stop words."""
        self.matches: dict[Match, float] = {}
        """From the word itself to all its kin, each with its weight."""
        shares = (weights.EXACT, weights.INFLECTED, weights.SAME_START, weights.SAME_STEM)
        for match, share in zip(matches, shares, strict=True):
            if match:
                weight = importance * share * match.rarity * match.recurrence**weights.RECURRENCE
                self.matches[match] = self.matches.get(match, 0) + weight
        self.widest = next(reversed(self.matches))
        self.rarity = importance * self.widest.rarity
        self.passage_rarity = importance * self.widest.passage_rarity


class ParsedQuery:
    def __init__(self, text: str, lookup: WordLookup) -> None:
        self._lookup = lookup
        self.typed = terms.split(text)
        self.words: list[Word] = []
        self.synonyms: list[tuple[Match | None, list[Match]]] = []
        """For each word that has synonyms in the vault: its own match, and theirs."""
        for word in self._telling(text):
            importance = weights.VAGUE_WORD if word in terms.VAGUE_WORDS else 1
            importance *= self.typed.count(word) ** weights.WORD_REPEAT
            self._add_as_meant(word, importance, self.typed.index(word))
            self._add_synonyms(word)
        for place, (first, second) in enumerate(pairwise(self.typed[:_MOST_WORDS])):
            joined = first + second
            is_new = joined not in self.typed and joined not in terms.STOP_WORDS
            if is_new and len(joined) > 4 and joined.isalpha() and lookup.has(joined):
                self._add([joined], weights.JOINED, place)
        self.rarity = sum(word.rarity for word in self.words)

    @property
    def importances(self) -> dict[str, float]:
        """The words that are searched for, slips corrected, and how much each tells."""
        return {meant: word.rarity for word in self.words for meant in word.meant}

    def _telling(self, text: str) -> list[str]:
        """The words once each and without stop words, unless there are no others."""
        lookup, typed = self._lookup, list(dict.fromkeys(self.typed))
        dropped = terms.STOP_WORDS
        if not terms.ALSO_TURKISH.isdisjoint(typed) and _is_turkish(text, lookup):
            dropped -= terms.ALSO_TURKISH
        telling = [word for word in typed if word not in dropped] or typed
        return self._affordable(telling) if len(telling) > _ALWAYS_KEPT_WORDS else telling

    def _affordable(self, words: list[str]) -> list[str]:
        """A long query is carried by its rarer words, and its commonest take most of the time."""
        counts = {word: self._lookup.count(word) for word in words}
        known = sorted(filter(counts.get, words), key=counts.__getitem__)
        within = sum(
            spent <= _MOST_OCCURRENCES for spent in accumulate(counts[word] for word in known)
        )
        unknown = [word for word in words if not counts[word]]
        kept = {
            *known[: max(within, _ALWAYS_KEPT_WORDS)][:_MOST_WORDS],
            *unknown[:_MOST_UNKNOWN_WORDS],
        }
        return [word for word in words if word in kept]

    def _add_as_meant(self, word: str, importance: float, place: int) -> None:
        """A word that the vault lacks may be a slip of the finger, or two words run together."""
        lookup = self._lookup
        if lookup.has_any_form(word):
            self._add([word], importance, place)
        elif neighbours := lookup.neighbours(word):
            trust = weights.SLIP if len(word) > _LONGEST_SHORT_WORD else weights.SHORT_SLIP
            self._add([word, *neighbours], importance * trust, place)
        else:
            self._add([word], importance, place)
            cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1) if word.isalpha() else ()
            halves = ((word[:cut], word[cut:]) for cut in cuts)
            for part in next((pair for pair in halves if all(map(lookup.has, pair))), ()):
                if part not in terms.STOP_WORDS:
                    self._add([part], importance * weights.SPLIT, place)

    def _add(self, meant: list[str], importance: float, place: int) -> None:
        if (matches := self._lookup.matches(*meant))[-1]:
            self.words.append(Word(meant, matches, importance, place))

    def _add_synonyms(self, word: str) -> None:
        lookup = self._lookup
        untyped = (other for other in synonyms.of(word) if other not in self.typed)
        found = map(lookup.synonym, untyped)
        if others := list(filter(None, found)):
            self.synonyms.append((lookup.matches(word)[-1], others))


def _is_turkish(text: str, lookup: WordLookup) -> bool:
    has_turkish_letters = not set("çğıöşüÇĞİÖŞÜ").isdisjoint(text)
    # Counting `and` to its end would take long in an English vault.
    return has_turkish_letters or (turkish := lookup.count("ve")) > lookup.count("and", turkish)
