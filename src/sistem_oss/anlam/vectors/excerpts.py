"""The chunks of a note as they may leave the machine: with every secret shape masked."""

import hashlib
from typing import NamedTuple

from sistem_oss.anlam import masking
from sistem_oss.anlam.shown import for_model
from sistem_oss.anlam.text import chunks
from sistem_oss.anlam.vectors.file import KEY_SIZE
from sistem_oss.kasa import note as note_file
from sistem_oss.ortak.formats import markup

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
    # An aside may hold a title or a property too.
    bare = note_file.parse(path, for_model(text))
    title = masking.mask(markup.plain(bare.title))
    seen = note.text[: note.body_start] + markup.visible(note.body)
    # A comment may have stood between a label and its secret.
    opening = masking.mask(markup.closed_up(seen[note.body_start :]))[:_OPENING_CHARACTERS]
    sections = chunks.sections(note.text, note.body_start)
    shown_headings = {part[2]: _shown_heading(seen, part) for part in sections}
    parts = []
    # Cuts and keys follow the text as it is written, so a vector that was bought stays valid
    # whatever is later counted as unseen.
    for start, end, heading in chunks.pieces(note.text, sections, size):
        written, shown = note.text[start:end].strip(), markup.closed_up(seen[start:end]).strip()
        if shown != written and not any(map(str.isalnum, shown)):
            continue
        if heading != note.heading and heading not in written:
            written = f"{heading}\n\n{written}"
            shown = f"{shown_headings[heading]}\n\n{shown}".lstrip()
        parts.append((start, written, shown if shown == written else masking.mask(shown)))
    if not parts:
        # Many Obsidian notes are only a name and properties.
        said = [*bare.aliases, *bare.values("description", "summary", "tags")]
        summary = "\n".join([title, *said])[:size]
        parts = [(0, summary, summary)]
    # The file name is sent as the title of a note that has none, but is no part of the key, so
    # that renaming the file buys nothing.
    return [
        Excerpt(_key(f"{note.heading}\n{written}"), at, title, shown, opening)
        for at, written, shown in parts
    ]


def _shown_heading(seen: str, section: chunks.Span) -> str:
    """Empty for a heading inside a comment."""
    start, end, heading = section
    line = seen[start:end].partition("\n")[0]
    _, _, shown = chunks.sections(markup.closed_up(line), 0)[0]
    return shown if heading else ""


def _key(content: str) -> bytes:
    return hashlib.sha256(content.encode(errors="replace")).digest()[:KEY_SIZE]
