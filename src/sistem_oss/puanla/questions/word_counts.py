"""The words of a vault: which notes hold each one, and what other forms it takes."""

import bisect
import functools
import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sistem_oss.anlam.text import terms
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.formats import fences, markup
from sistem_oss.ortak.secrets import notes as note_secrets

_SHORTEST_BASE = 5
_LONGEST_ENDING = 4
_LONGEST_WORD = 24
_ADDRESS_OR_PLACEHOLDER = re.compile(
    r"\b[a-z]{2,10}+://\S++|\{\{[^{}\n]{0,100}+\}\}|(?<!\S)[^\s@]{1,64}+@\S++"
)
# The name of a linked note describes that note, not this one.
_BARE_LINK = re.compile(r"\[\[[^\[\]|\n]{1,500}+\]\]")


class Word(NamedTuple):
    folded: str
    written: str


def prose(markdown: str) -> list[Word]:
    """The words that someone might search by: no stop word, code block, address or secret."""
    seen = markup.visible(_BARE_LINK.sub(" ", fences.without_code(note_secrets.blank(markdown))))
    tokens = terms.tokens(_ADDRESS_OR_PLACEHOLDER.sub(" ", seen.replace(markup.BLANK, " ")))
    return [word for token in tokens for word in _words(token)]


class Vocabulary:
    def __init__(self, notes: Sequence[Note]) -> None:
        self.size = len(notes)
        self._holders: dict[str, array[int]] = defaultdict(lambda: array("I"))
        lendable: set[bytes] = set()
        for number, note in enumerate(notes):
            tokens = set(terms.tokens(note_secrets.blank(note.body)))
            for folded in {word.folded for token in tokens for word in _words(token)}:
                self._holders[folded].append(number)
            # A word form goes into other notes' questions, so only a sendable note lends one.
            if note.sendable:
                lendable |= tokens
        self._spellings = dict(word for token in sorted(lendable) for word in _words(token))
        self._sorted = sorted(self._spellings)

    def frequency(self, word: Word) -> int:
        """How many notes hold the word."""
        return len(self._holders.get(word.folded, ()))

    def rarity(self, word: Word) -> float:
        return math.log((self.size + 1) / (self.frequency(word) + 0.5))

    def singles_out(self, words: Iterable[Word]) -> bool:
        """Whether at most one note holds all of the words."""
        rarest, *others = sorted((self._holders.get(w.folded, ()) for w in words), key=len)
        holders = (n for n in rarest if all(_holds(numbers, n) for numbers in others))
        next(holders, None)
        return next(holders, None) is None

    def other_forms(self, word: Word) -> list[Word]:
        """The vault's words that are this one with an ending added or taken away."""
        base = word.folded
        if len(base) < _SHORTEST_BASE:
            return []
        shortest = max(_SHORTEST_BASE, len(base) - _LONGEST_ENDING)
        forms = [base[:length] for length in range(shortest, len(base))]
        start = bisect.bisect_right(self._sorted, base)
        end = bisect.bisect_left(self._sorted, base + "\U0010ffff")
        forms += [f for f in self._sorted[start:end] if len(f) <= len(base) + _LONGEST_ENDING]
        return [Word(form, self._spellings[form]) for form in forms if form in self._spellings]


def _holds(numbers: Sequence[int], number: int) -> bool:
    position = bisect.bisect_left(numbers, number)
    return position < len(numbers) and numbers[position] == number


@functools.cache
def _words(token: bytes) -> tuple[Word, ...]:
    # A token such as `C++` holds stand-in bytes, and is then spelled as `of_token` gives it.
    written = token.decode(errors="replace")
    # Letters mixed with digits are ids, hashes and passwords.
    if any(map(str.isdigit, written)):
        return ()
    folded = terms.of_token(token)
    is_one_word = written.isalpha() and (len(folded) == 1 or written.isascii())
    words = [Word(folded[0], written)] if is_one_word and folded else map(Word, folded, folded)
    return tuple(word for word in words if _is_content(word.folded))


def _is_content(word: str) -> bool:
    shortest = 3 if word.isascii() else 2
    return shortest <= len(word) <= _LONGEST_WORD and word not in terms.STOP_WORDS
