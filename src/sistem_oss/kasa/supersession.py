"""Which notes other notes have replaced."""

from collections.abc import Iterable, Iterator

from sistem_oss.kasa import links, rules
from sistem_oss.kasa.links import Resolver
from sistem_oss.kasa.note import Note


def names(note: Note, resolver: Resolver) -> Iterator[str]:
    """People list several names on one line, and a file name may hold a comma too."""
    for value in note.supersedes:
        if linked := [link.target for link in links.find(value)]:
            yield from linked
        elif "," in value and not resolver.candidates(value, note.path, strict=True):
            yield from map(str.strip, value.split(","))
        else:
            yield value


def successors(notes: Iterable[Note], resolver: Resolver) -> tuple[dict[str, list[str]], list[str]]:
    """For each superseded note, the notes that name it. Then a line for each ambiguous name."""
    found: dict[str, list[str]] = {}
    problems: list[str] = []
    for note in notes:
        meant = [resolver.candidates(n, note.path, strict=True) for n in names(note, resolver)]
        for old in {paths[0] for paths in meant if len(paths) == 1}:
            found.setdefault(old, []).append(note.path)
        problems += (
            f"the supersedes of {note.path} fits {len(paths)} notes, such as {min(paths)}, "
            "so it hides none; give the whole path"
            for paths in meant
            if len(paths) > 1
        )
    return found, sorted(problems)


def apply(notes: dict[str, Note], superseded_by: dict[str, list[str]]) -> dict[str, Note]:
    """`notes`, with supersession among the reasons of those that were replaced."""
    replaced = {
        path: notes[path]._replace(
            reasons={**notes[path].reasons, rules.SUPERSEDED: f"{min(newer)} supersedes it"}
        )
        for path, newer in superseded_by.items()
    }
    return notes | replaced
