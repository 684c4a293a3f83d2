"""A vault's notes taken together."""

from collections.abc import Iterable

from sistem_oss.kasa import note as note_file
from sistem_oss.kasa import paths, supersession
from sistem_oss.kasa.links import Resolver
from sistem_oss.kasa.note import Note
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError


class Contents:
    """Every note, live or not, by path and with all its reasons. Generated files are no notes."""

    def __init__(self, notes: Iterable[Note], problems: Iterable[str] = ()) -> None:
        own = {note.path: note for note in notes if not note.generated}
        self.resolver = Resolver(own.values())
        self.superseded_by, ambiguous = supersession.successors(own.values(), self.resolver)
        self.notes = supersession.apply(own, self.superseded_by)
        self.problems = [*problems, *ambiguous]
        """Lines for stderr: skipped files, the count of notes outside, and ambiguous names."""
        self._by_key = {paths.key(path): note for path, note in self.notes.items()}

    def find(self, path: str) -> Note | None:
        """The note at this vault-relative path, in any spelling."""
        return self.notes.get(path) or self._by_key.get(paths.key(path))


def load(vault: Vault) -> Contents:
    """Read every note afresh. Nothing is written."""
    listing = vault.listing()
    notes, problems = [], listing.problems
    for path in sorted(listing.paths()):
        found = read(vault, path)
        if isinstance(found, str):
            problems.append(found)
        else:
            notes.append(found)
    return Contents(notes, problems)


def read(vault: Vault, path: str) -> Note | str:
    """The note, or the line that says why it is skipped."""
    try:
        return note_file.parse(path, vault.read(path))
    except (OSError, AvluError) as error:
        return skipped(error)


def skipped(error: Exception) -> str:
    return f"skipped: {cli.describe(error)}"
