"""Which notes other notes have replaced."""

from collections.abc import Iterable

from sistem_oss.kasa import rules
from sistem_oss.kasa.links import Resolver
from sistem_oss.kasa.note import Note


def successors(notes: Iterable[Note], resolver: Resolver) -> dict[str, list[str]]:
    """For each superseded note, the notes that name it in `supersedes`."""
    found: dict[str, list[str]] = {}
    for note in notes:
        for old in {resolver.resolve(name, note.path, strict=True) for name in note.supersedes}:
            if old:
                found.setdefault(old, []).append(note.path)
    return found


def apply(notes: dict[str, Note], superseded_by: dict[str, list[str]]) -> dict[str, Note]:
    """`notes`, with supersession among the reasons of those that were replaced."""
    replaced = {
        path: notes[path]._replace(
            reasons={**notes[path].reasons, rules.SUPERSEDED: f"{min(newer)} supersedes it"}
        )
        for path, newer in superseded_by.items()
    }
    return notes | replaced
