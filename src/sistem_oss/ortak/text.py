"""Folding text for comparison, and making it safe to print."""

import unicodedata
from collections.abc import Sequence


class _Folding(dict[int, str]):
    """A `str.translate` table that works each character out when it first meets it."""

    def __missing__(self, code: int) -> str:
        decomposed = unicodedata.normalize("NFKD", chr(code)).casefold().replace("ı", "i")
        self[code] = folded = "".join(c for c in decomposed if not unicodedata.combining(c))
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Drop case and accents, so that `IŞIK`, `ışık` and `isik` are equal."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def printable(text: str) -> str:
    """One line with no control characters, so that it cannot steer a terminal or a CI log."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def listed(things: Sequence[object], separator: str = ", ", most: int = 5) -> str:
    """The first few, and how many more there are."""
    more = f"{separator}and {len(things) - most} more" if things[most:] else ""
    return separator.join(map(str, things[:most])) + more
