"""Keeping a note's secrets apart from its other words, so that a model cannot test a guess."""

from sistem_oss.anlam import masking, shown
from sistem_oss.anlam.text import terms
from sistem_oss.kasa import note as note_file
from sistem_oss.kasa import properties
from sistem_oss.kasa.kinds.registry import Kinds
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.secrets.secret_shapes import MASK

# As long as the mask, so offsets are those of the masked text. It is no word, and plain in YAML.
_FILLER = "\u2022" * len(MASK)

Asides = list[tuple[str, str]]
"""As `markup.Scan` gives them."""


def without_secrets(note: Note, asides: Asides, kinds: Kinds) -> Note | None:
    """The note as a model may know it, if more differs than the body's `asides` and their tags."""
    whole = f"{note.path}\n\n{markup.plain(note.title)}\n\n{note.text}"
    if masking.mask(whole) == whole and not _asides_matter(note, asides, kinds):
        return None
    path, text = masking.mask(note.path), shown.for_model(note.text)
    return note_file.parse(path.replace(MASK, _FILLER), text.replace(MASK, _FILLER), kinds)


def aside_tags(note: Note, asides: Asides, seen: str) -> set[str]:
    """The `#tags` that stand only in the `asides` of a body that a reader sees as `seen`."""
    inside = note.tags and asides and properties.tags((), " ".join([text for _, text in asides]))
    return set(inside) - {*properties.tags(note.values("tags", "tag"), seen)} if inside else set()


def _asides_matter(note: Note, asides: Asides, kinds: Kinds) -> bool:
    """Whether one gives the note a title or a property, or parts a secret from its label."""
    front = note.text[: note.body_start]
    # Most are plain remarks on lines of their own, and need no second reading of the note.
    for before, aside in asides:
        if before[-1:] != "\n" or before.rstrip().endswith((":", "=")) or ":: " in aside:
            break
    else:
        if shown.bare_front(front) == front:
            return False
    bare = note_file.parse(note.path, shown.without_asides(note.text), kinds)
    return _facts(bare) != _facts(note) or masking.mask(bare.text) != bare.text


def _facts(note: Note) -> tuple[object, ...]:
    in_front = properties.tags((), note.text[: note.body_start])
    return markup.plain(note.title), set(note.properties()), in_front


def readable(text: str) -> str:
    """A title or path of such a note, as results show it."""
    return masking.mask(text.replace(_FILLER, MASK))


def secret_words(note: Note, masked: Note) -> str:
    whole, rest = (set(terms.split(f"{n.path}\n{markup.visible(n.text)}")) for n in (note, masked))
    return " ".join(sorted(whole - rest))
