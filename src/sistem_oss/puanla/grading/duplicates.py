"""Notes that say nearly the same, found without comparing every pair.

A note is a set of three-word runs, and its sample is the runs with the lowest hashes. Two notes
that are nearly equal have nearly equal samples.
"""

import binascii
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sistem_oss.kasa.note import Note
from sistem_oss.ortak.formats import markup

_SAMPLE = 64
# A run that more notes than this have comes from a template, and says nothing about any of them.
_MOST_HOLDERS = 12
_FEWEST_RUNS = 14
_LEAST_SHARE = 0.7


def find(notes: Iterable[Note]) -> Iterator[tuple[str, str, float]]:
    """Each note that repeats an earlier one: its path, that note's, and the share in common."""
    first_with: dict[tuple[int, ...], str] = {}
    for note in notes:
        sample = _sample(note)
        if len(sample) >= _FEWEST_RUNS and first_with.setdefault(sample, note.path) != note.path:
            yield note.path, first_with[sample], 1.0
    holders = Counter(run for sample in first_with for run in sample)
    earlier: dict[int, list[str]] = defaultdict(list)
    sizes = {}
    for sample, path in first_with.items():
        own = [run for run in sample if holders[run] <= _MOST_HOLDERS]
        sizes[path] = len(own)
        shared = Counter(other for run in own if holders[run] > 1 for other in earlier[run])
        shares = [(count / max(len(own), sizes[other]), other) for other, count in shared.items()]
        if len(own) >= _FEWEST_RUNS and shares and (best := max(shares))[0] >= _LEAST_SHARE:
            yield path, best[1], best[0]
        for run in own:
            if holders[run] > 1:
                earlier[run].append(path)


def _sample(note: Note) -> tuple[int, ...]:
    text = markup.visible(note.body).replace(markup.BLANK, " ").lower()
    # Unlike those of texts, the hashes of numbers are the same in every process.
    words = list(map(binascii.crc32, text.encode(errors="replace").split()))
    runs = set(map(hash, zip(words, words[1:], words[2:], strict=False)))
    return tuple(sorted(runs)[:_SAMPLE])
