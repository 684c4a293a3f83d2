"""Everyday words that mean nearly the same, from `veri/synonyms.txt`."""

import functools
import os

from sistem_oss.anlam.text import inflection

_FILE = os.path.join(os.path.dirname(__file__), os.pardir, os.pardir, "veri", "synonyms.txt")


def of(word: str) -> list[str]:
    """The synonyms of a folded word in any inflection, each in its plain form."""
    forms = inflection.forms(word)
    return sorted({other for group in _groups() if group & forms for other in group} - forms)


@functools.cache
def _groups() -> list[set[str]]:
    with open(_FILE, encoding="utf-8") as file:
        return [set(line.split()) for line in file if not line.startswith("#")]
