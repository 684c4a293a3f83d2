"""How the word index numbers notes and passages. Every search loads this whole.

A note is a run of passages, each of one field. An occurrence of a word is one number: its
passage, then its place there. An edited note gets a new number and new passages, and the old ones
are left to belong to note 0, which does not exist.
"""

from __future__ import annotations

import binascii
import marshal
from array import array

PLACE_BITS = 10
FIELD_BITS = 3
FIELD_MASK = (1 << FIELD_BITS) - 1
BODY, TITLE, ALIAS, HEADING, LINK_TEXT, TAG, PROPERTY, FOLDER = range(1 << FIELD_BITS)

Ranked = tuple[int, float, int]
"""A note, its score, and the offset in its text of the part that matched best."""


class NoteTable:
    def __init__(self, stored: bytes | None = None) -> None:
        self.paths = [""]
        self.titles = [""]
        self.checksums = array("I", [0])
        self.sendable = array("B", [0])
        self.body_words = array("I", [0])
        self.first_passage = array("I", [0, 0])
        """By note, with one more at the end."""
        self.owner = array("I")
        """By passage: its note, then its field."""
        self.words = array("H")
        """By passage: how many words it has. Outside the body, stop words are not counted."""
        self.offset = array("I")
        """By passage: where in the note's text it begins."""
        self.projects: dict[str, list[int]] = {}
        self.problems: list[str] = []
        self.skipped_notes = 0
        self.held_back: dict[str, int] = {}
        """How many notes have each of the reasons in `kasa.states`."""
        self.all_notes = 0
        self.segments = 0
        self.live_notes = 0
        self.live_body_words = 0
        self.live_body_passages = 0
        self.dead_passages = 0
        self.version = b""
        """Differs whenever anything else does."""
        for name, value in marshal.loads(stored).items() if stored else ():
            empty = getattr(self, name)
            setattr(self, name, array(empty.typecode, value) if isinstance(empty, array) else value)

    def dump(self) -> bytes:
        # marshal writes an array as its bytes.
        return marshal.dumps(vars(self))

    def passages(self, note: int) -> range:
        return range(self.first_passage[note], self.first_passage[note + 1])

    def remove(self, note: int) -> None:
        self.paths[note] = self.titles[note] = ""
        self.sendable[note] = 0
        self.live_notes -= 1
        self.live_body_words -= self.body_words[note]
        for passage in self.passages(note):
            self.live_body_passages -= self.owner[passage] == note << FIELD_BITS | BODY
            self.dead_passages += 1
            self.owner[passage] = 0


def checksum(text: str) -> int:
    return binascii.crc32(text.encode())
