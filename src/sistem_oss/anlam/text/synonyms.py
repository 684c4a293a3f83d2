"""Everyday words that mean nearly the same, from `veri/synonyms.txt`."""

import functools
import os

from sistem_oss.anlam.text import inflection

_FILE = os.path.join(os.path.dirname(__file__), os.pardir, os.pardir, "veri", "synonyms.txt")
_SHORTEST_ROOT = 5


@functools.lru_cache(maxsize=4096)
def of(word: str) -> list[str]:
    """The synonyms of a folded word with any ending, each in its plain form."""
    forms = inflection.forms(word) | {word[:end] for end in range(_SHORTEST_ROOT, len(word))}
    groups = (group for group in _groups() if not forms.isdisjoint(group))
    return sorted({other for group in groups for other in group} - forms)


def is_made_of(word: str, root: str) -> bool:
    """As `protection` is of `protect`. A short root begins too many other words."""
    return len(root) >= _SHORTEST_ROOT and word.startswith(root)


@functools.cache
def _groups() -> list[list[str]]:
    with open(_FILE, encoding="utf-8") as file:
        return [line.split() for line in file if not line.startswith("#")]
