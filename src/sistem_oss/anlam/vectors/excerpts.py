"""The chunks of a note as they may leave the machine: with every secret shape masked."""

import hashlib
from typing import NamedTuple

from sistem_oss.anlam import masking
from sistem_oss.anlam.text import chunks
from sistem_oss.anlam.vectors.file import KEY_SIZE
from sistem_oss.kasa import note as note_file

_OPENING_CHARACTERS = 8000

Known = list[tuple[bytes, int]]
"""The keys and offsets of a note's excerpts."""


class Excerpt(NamedTuple):
    key: bytes
    offset: int
    title: str
    text: str
    opening: str
    """The start of the note, for a model that writes the excerpt's context."""


def of(path: str, text: str, size: int) -> list[Excerpt]:
    """Call only for a note that may be sent."""
    # Masked whole, since a cut through a secret would leave two halves that look harmless.
    note = note_file.parse(path, masking.mask(text))
    title = masking.mask(note.title)
    opening = note.text[note.body_start : note.body_start + _OPENING_CHARACTERS]
    parts = []
    for start, end, heading in chunks.pieces(
        note.text, chunks.sections(note.text, note.body_start), size
    ):
        part = note.text[start:end].strip()
        is_implied = heading != note.heading and heading not in part
        parts.append((start, f"{heading}\n\n{part}" if is_implied else part))
    if not parts:
        # Many Obsidian notes are only a name and properties.
        said = [*note.aliases, *note.values("description", "summary", "tags")]
        parts = [(0, "\n".join([title, *said])[:size])]
    # The file name is sent as the title of a note that has none, but is no part of the key, so
    # that renaming the file buys nothing.
    return [
        Excerpt(_key(f"{note.heading}\n{part}"), at, title, part, opening) for at, part in parts
    ]


def _key(content: str) -> bytes:
    return hashlib.sha256(content.encode(errors="replace")).digest()[:KEY_SIZE]
