"""Keeping a note's secrets apart from its other words, so that a model cannot test a guess."""

from sistem_oss.anlam import masking, shown
from sistem_oss.anlam.text import terms
from sistem_oss.kasa import note as note_file
from sistem_oss.kasa.kinds.registry import Kinds
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.secrets.secret_shapes import MASK

# As long as the mask, so offsets are those of the masked text. It is no word, and plain in YAML.
_FILLER = "\u2022" * len(MASK)


def without_secrets(note: Note, kinds: Kinds) -> Note | None:
    """The note as a model may know it, if that is not all of it."""
    whole = f"{note.path}\n\n{markup.plain(note.title)}\n\n{note.text}"
    if shown.masked(whole) == whole:
        return None
    path, text = masking.mask(note.path), shown.masked(note.text)
    return note_file.parse(path.replace(MASK, _FILLER), text.replace(MASK, _FILLER), kinds)


def readable(text: str) -> str:
    """A title or path of such a note, as results show it."""
    return masking.mask(text.replace(_FILLER, MASK))


def secret_words(note: Note, masked: Note) -> str:
    whole, rest = (set(terms.split(f"{n.path}\n{markup.visible(n.text)}")) for n in (note, masked))
    return " ".join(sorted(whole - rest))
