"""Which notes other notes have replaced."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from sistem_oss.kasa import links, states
from sistem_oss.kasa.links import Resolver
from sistem_oss.kasa.note import Note


class Replaced:
    def __init__(
        self,
        successors: Iterable[Note],
        notes: Sequence[Note],
        is_usual: Callable[[str], bool],
    ) -> None:
        """Work out which of `notes` the `successors` name."""
        self.by: dict[str, list[str]] = {}
        """For each superseded note, the notes that name it."""
        self.reasons: dict[str, states.Reasons] = {}
        self.problems: list[str] = []
        naming = sorted((n for n in successors if n.supersedes), key=lambda note: note.path)
        if not naming:
            return
        resolver = Resolver(notes)
        # A namesake in a folder that nobody chose must not save a note from its successor.
        usual = [note for note in notes if is_usual(note.path)]
        nearer = Resolver(usual) if len(usual) < len(notes) else resolver
        for note in naming:
            first = nearer if is_usual(note.path) else resolver
            for name in dict.fromkeys(names(note, resolver)):
                meant = first.candidates(name, note.path, strict=True)
                self._add(note.path, meant or resolver.candidates(name, note.path, strict=True))

    def _add(self, newer: str, meant: list[str]) -> None:
        if len(meant) == 1:
            if newer not in self.by.setdefault(meant[0], []):
                self.by[meant[0]].append(newer)
            code, reason = states.SUPERSEDED, f"{newer} supersedes it"
        else:
            code, reason = states.LOCAL, f"the supersedes of {newer} may mean it"
        for path in meant:
            self.reasons.setdefault(path, {}).setdefault(code, reason)
        if len(meant) > 1:
            self.problems.append(
                f"the supersedes of {newer} fits {len(meant)} notes, such as {min(meant)}, "
                "so all are found and none is sent; give the whole path"
            )


def names(note: Note, resolver: Resolver) -> Iterator[str]:
    """People list several names on one line, and a file name may hold a comma too."""
    for value in note.supersedes:
        if linked := [link.target for link in links.find(value, note.kind)]:
            yield from linked
        elif "," in value and not resolver.candidates(value, note.path, strict=True):
            yield from map(str.strip, value.split(","))
        else:
            yield value


def possible_names(note: Note) -> Iterator[str]:
    """All that `names` could give, whatever notes there are."""
    for value in note.supersedes:
        yield from (value, *value.split(","))
        yield from (link.target for link in links.find(value, note.kind))
