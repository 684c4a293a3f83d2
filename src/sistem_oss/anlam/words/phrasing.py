"""Scoring a query's stop words: `why`, or the `on` of `turn on`, can tell two close notes apart.

Every note has some, so they are looked for only in the notes that contend for the first place.
"""

import math
from collections import Counter
from itertools import pairwise

from sistem_oss.anlam.text import terms
from sistem_oss.anlam.words import weights
from sistem_oss.anlam.words.lookup import WordLookup

_MOST_WORDS = 40


class Phrasing:
    def __init__(self, lookup: WordLookup, typed: list[str], rivals: list[int]) -> None:
        self._lookup = lookup
        typed = typed[:_MOST_WORDS]
        runs = [*zip(typed), *pairwise(typed)]
        phrases = {f" {' '.join(run)} " for run in runs if not terms.STOP_WORDS.isdisjoint(run)}
        in_title: dict[int, list[str]] = {}
        in_note: dict[int, list[str]] = {}
        for note in rivals if phrases else ():
            title, text = lookup.opening(note)
            in_title[note] = [p for p in phrases if p in title and p.count(" ") == 2]
            in_note[note] = [phrase for phrase in phrases if phrase in text]
        self._title_scores, self._note_scores = _rarities(in_title), _rarities(in_note)

    def score(self, note: int) -> float:
        # A long note has most phrases by chance.
        brevity = math.sqrt(min(self._lookup.brevity(note), 1))
        in_title, in_note = self._title_scores.get(note, 0), self._note_scores.get(note, 0)
        return weights.TITLE_STOP_WORD * in_title + weights.PHRASING * brevity * in_note


def _rarities(found: dict[int, list[str]]) -> dict[int, float]:
    """For each note, how rare its phrases are among these notes."""
    counts = Counter(phrase for phrases in found.values() for phrase in phrases)
    return {
        note: math.fsum(math.log((len(found) + 1) / (counts[phrase] + 0.5)) for phrase in phrases)
        for note, phrases in found.items()
    }
