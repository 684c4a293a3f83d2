"""The three states of a note, and the reasons that hold a note back.

A note with no reason is open: it is found, sent to providers and served over MCP. A local note is
found at the terminal only. A hidden note is not found.
"""

from __future__ import annotations

from collections.abc import Iterable

PRIVATE = "ozel"
UNTRUSTED = "guvenilmez"
GENERATED = "uretilmis"
UNREADABLE = "atlandi"
UNOPENED = "acilamadi"
ARCHIVED = "arsiv"
RETIRED = "emekli"
SUPERSEDED = "eskimis"
OUTSIDE = "klasor_disi"
LOCAL = "yerel"
IGNORED = "yoksayilan"
UNCHOSEN = "secilmemis"
COPY = "kopya"

MEANINGS = {
    PRIVATE: "private",
    UNTRUSTED: "untrusted",
    GENERATED: "generated",
    UNREADABLE: "unreadable",
    UNOPENED: "could not be opened",
    ARCHIVED: "in an archive folder",
    RETIRED: "retired",
    SUPERSEDED: "superseded",
    OUTSIDE: "outside the chosen folders",
    LOCAL: "marked local",
    IGNORED: "ignored by git or the notes app",
    UNCHOSEN: "not chosen for sending",
    COPY: "copied from a hidden note",
}
CODES = tuple(MEANINGS)

SKIPPED_CODES = frozenset((GENERATED, UNREADABLE, UNOPENED))
ARCHIVE_CODES = frozenset((ARCHIVED, RETIRED, SUPERSEDED))
LOCAL_CODES = frozenset((LOCAL, IGNORED, UNCHOSEN))
_NEVER_INDEXED = SKIPPED_CODES | {PRIVATE, UNTRUSTED}

Reasons = dict[str, str]
"""Why a note is held back: a code, and a sentence that quotes none of the note's text."""


def is_open(codes: Iterable[str]) -> bool:
    return not any(codes)


def is_indexed(codes: Iterable[str]) -> bool:
    """Whether some search may find the note. If not, the index holds none of its words."""
    return _NEVER_INDEXED.isdisjoint(codes)


def is_found(codes: Iterable[str], *, archive: bool = False, outside: bool = False) -> bool:
    """Whether a search at the terminal finds the note. The flags widen that search."""
    return all(
        code in LOCAL_CODES or (archive and code in ARCHIVE_CODES) or (outside and code == OUTSIDE)
        for code in codes
    )
