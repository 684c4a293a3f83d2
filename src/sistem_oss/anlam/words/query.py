"""From a query to its words, each with its matches and their weights."""

from __future__ import annotations

import math
from collections import Counter
from itertools import pairwise

from sistem_oss.anlam.text import terms
from sistem_oss.anlam.words import weights
from sistem_oss.anlam.words.matches import Match, WordLookup

_MOST_WORDS = 64
_MOST_SLIPS = 12


class Word:
    """A query word that the audience has in some form."""

    def __init__(self, meant: list[str], matches: list[Match | None], importance: float) -> None:
        self.meant = meant
        """The word, or what it may be a slip for."""
        shares = (weights.EXACT, weights.INFLECTED, weights.SAME_START, weights.SAME_STEM)
        merged: dict[Match, float] = {}
        for match, share in zip(matches, shares, strict=True):
            if match:
                weight = (
                    match.rarity**weights.RARITY_POWER * match.recurrence**weights.RECURRENCE_POWER
                )
                merged[match] = merged.get(match, 0) + importance * share * weight
        self.matches = list(merged.items())
        """From the word itself to all its kin, each with its weight."""
        widest = self.matches[-1][0]
        self.rarity = importance * widest.rarity
        self.passage_rarity = importance * widest.passage_rarity


def words(query: str, lookup: WordLookup) -> list[Word]:
    typed = terms.split(query)
    counts = Counter(typed)
    telling = _telling(list(counts), query, lookup)
    if len(telling) > _MOST_WORDS:
        kept = sorted(telling, key=lambda word: lookup.count(word) or math.inf)[:_MOST_WORDS]
        telling = [word for word in telling if word in kept]
    found: list[tuple[list[str], float]] = []
    for word in telling:
        importance = 1.0
        meant = lookup.meant(word)
        if meant == [word]:
            found.append((meant, importance))
        elif meant:
            found.append(
                (
                    [word, *meant],
                    importance * (weights.SLIP if len(word) > 5 else weights.SHORT_SLIP),
                )
            )
        else:
            found.append(([word], importance))
            for cut in range(3, len(word) - 2):
                if lookup.has(word[:cut]) and lookup.has(word[cut:]):
                    found += [
                        ([p], importance * weights.SPLIT)
                        for p in (word[:cut], word[cut:])
                        if p not in terms.STOP_WORDS
                    ]
                    break
    for first, second in pairwise(typed[:_MOST_WORDS]):
        if (
            (joined := first + second) not in counts
            and len(joined) > 4
            and joined not in terms.STOP_WORDS
            and joined.isalpha()
            and lookup.has(joined)
        ):
            found.append(([joined], weights.JOINED))
    return [
        Word(meant, matches, importance)
        for meant, importance in found
        if (matches := lookup.matches(*meant))[-1]
    ]


def _telling(typed: list[str], query: str, lookup: WordLookup) -> list[str]:
    """The words without the stop words, unless there are no others."""
    dropped = terms.STOP_WORDS
    if not terms.ALSO_TURKISH.isdisjoint(typed) and _is_turkish(query, lookup):
        dropped -= terms.ALSO_TURKISH
    return [word for word in typed if word not in dropped] or typed


def _is_turkish(query: str, lookup: WordLookup) -> bool:
    has_turkish_letters = not set("çğıöşüÇĞİÖŞÜ").isdisjoint(query)
    return has_turkish_letters or (lookup.has("ve") and lookup.count("ve") > lookup.count("and"))
