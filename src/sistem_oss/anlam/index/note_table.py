"""The few facts about each note that every search loads.

Notes are known by number. An edited note gets a new number. Number 0 is no note.
"""

from __future__ import annotations

import binascii
import marshal
from array import array
from collections import Counter

from sistem_oss.kasa import states

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

Ranked = tuple[int, float, int]
"""A note, its score, and the offset in its text of the part that matched best."""

_GONE = 0xFFFF
_LISTS = ("paths", "titles")
_ARRAYS = ("checksums", "body_starts", "body_words", "days", "reasons")
_OTHERS = ("masked_paths", "problems", "unopened", "never_read", "spelling", "version")


class NoteTable:
    def __init__(self, stored: bytes | None = None) -> None:
        self.paths = [""]
        """Hidden notes have a path too, so never show one without `where` or `sendable`."""
        self.titles = [""]
        self.checksums = array("I", [0])
        self.body_starts = array("I", [0])
        self.body_words = array("I", [0])
        self.days = array("I", [0])
        """The note's own date, else that of its file, as `date.toordinal` gives it."""
        self.reasons = array("H", [_GONE])
        """One bit for each of `states.CODES`."""
        self.masked_paths: dict[int, str] = {}
        """For each note that holds a secret, its path as a model may know it."""
        self.problems: list[str] = []
        self.unopened: list[str] = []
        self.never_read: list[str] = []
        self.spelling = ""
        """`Kinds.spelling`, as it was when the notes were read."""
        self.version = b""
        """Differs whenever anything else does."""
        self._sendable: bytes | None = None
        if stored:
            columns = marshal.loads(stored)
            for name in (*_LISTS, *_OTHERS):
                setattr(self, name, columns[name])
            for name in _ARRAYS:
                setattr(self, name, array(getattr(self, name).typecode, columns[name]))

    def dump(self) -> bytes:
        # marshal writes an array as its bytes.
        return marshal.dumps({name: getattr(self, name) for name in (*_LISTS, *_ARRAYS, *_OTHERS)})

    def add(
        self, note: int, path: str, title: str, checksum: int, body_start: int, body_words: int
    ) -> None:
        """Add a note under a number above all others. Nobody finds it before `set_codes`."""
        unused = note - len(self.paths)
        self.paths += [""] * unused + [path]
        self.titles += [""] * unused + [title]
        self.checksums.extend([0] * unused + [checksum])
        self.body_starts.extend([0] * unused + [body_start])
        self.body_words.extend([0] * unused + [body_words])
        self.days.extend([0] * (unused + 1))
        self.reasons.extend([_GONE] * (unused + 1))

    def remove(self, note: int) -> None:
        self.masked_paths.pop(note, None)
        self.paths[note] = self.titles[note] = ""
        self.reasons[note] = _GONE

    def set_codes(self, note: int, codes: Iterable[str]) -> None:
        self.reasons[note] = sum(1 << states.CODES.index(code) for code in codes)

    def codes(self, note: int) -> list[str]:
        """Why the note is held back. An open note has no codes."""
        return _codes(self.reasons[note])

    def is_open(self, note: int) -> bool:
        return not self.reasons[note]

    def where(self, test: Callable[[list[str]], bool]) -> bytes:
        """By note: 1 if its codes pass the test, else 0."""
        verdicts = {bits: bits != _GONE and test(_codes(bits)) for bits in set(self.reasons)}
        return bytes(map(verdicts.__getitem__, self.reasons))

    @property
    def sendable(self) -> bytes:
        """By note: whether it is open."""
        self._sendable = self._sendable or self.where(states.is_open)
        return self._sendable

    @property
    def indexed(self) -> bytes:
        """By note: whether the index has its words."""
        return self.where(states.is_indexed)

    @property
    def live_notes(self) -> int:
        """How many notes a plain search at the terminal can find."""
        return self.where(states.is_found).count(1)

    @property
    def all_notes(self) -> int:
        """How many readable notes the chosen folders have, in any state."""
        return self.where((states.SKIPPED_CODES | {states.OUTSIDE}).isdisjoint).count(1)

    @property
    def held_back(self) -> dict[str, int]:
        """How many notes have each code. Being outside, or skipped, outweighs the other codes."""
        counts: Counter[str] = Counter()
        for bits, notes in Counter(self.reasons).items():
            codes = set(_codes(bits)) if bits != _GONE else set()
            counted = codes & {states.OUTSIDE} or codes & states.SKIPPED_CODES or codes
            counts.update(dict.fromkeys(counted, notes))
        return {code: counts[code] for code in states.CODES if counts[code]}

    @property
    def skipped_notes(self) -> int:
        return sum(self.held_back.get(code, 0) for code in (states.UNREADABLE, states.UNOPENED))


def checksum(text: str) -> int:
    return binascii.crc32(text.encode())


def _codes(bits: int) -> list[str]:
    return [code for place, code in enumerate(states.CODES) if bits >> place & 1]
