"""Which kinds a vault is of. A folder in it, or above it, may be a vault of its own."""

import os
from collections.abc import Collection, Iterable, Iterator

from sistem_oss.kasa.kinds.beyin import Beyin
from sistem_oss.kasa.kinds.dendron import Dendron
from sistem_oss.kasa.kinds.kind import Kind
from sistem_oss.kasa.kinds.logseq import Logseq
from sistem_oss.kasa.kinds.obsidian import Obsidian
from sistem_oss.kasa.states import Reasons

_KINDS = (Dendron, Logseq, Obsidian, Beyin)
BY_NAME: dict[str, type[Kind]] = {kind.name: kind for kind in (Kind, *_KINDS)}
MARKER_NAMES = frozenset(kind.marker.partition("/")[0] for kind in _KINDS)
"""A folder with an entry of one of these names may be a vault."""
OWN_FOLDERS = tuple(f"/{folder}" for kind in _KINDS for folder in kind.own_folders)
NOT_ALWAYS_NOTES = tuple(folder for kind in _KINDS for folder in kind.not_notes)

Sighting = tuple[str, str, str, list[str | None]]
"""A kind's name, its folder in the vault, the vault's folder in it, and its settings."""


def sightings(root: str, marked: Iterable[str], note_folders: Collection[str]) -> list[Sighting]:
    """The kinds of the `marked` folders, the root and the folders above it, innermost first."""
    places = [(os.path.join(root, f), f, "") for f in sorted({*marked, ""}, reverse=True)]
    above, name = os.path.split(os.path.realpath(root))
    inside = ""
    while name:
        inside = f"{name}/{inside}"
        places.append((above, "", inside))
        above, name = os.path.split(above)
    return [
        (kind.name, folder, inside, kind.read_settings(place))
        for place, folder, inside in places
        for kind in _KINDS
        if kind.is_at(place, None if folder or inside else note_folders)
    ]


def is_vault(place: str, note_folders: Collection[str]) -> bool:
    return any(kind.is_at(place, note_folders) for kind in _KINDS)


def refers_to_blocks(text: str) -> bool:
    """Whether it would do so in a vault of any kind."""
    return any(any(finder(text)) for finder in {kind.block_references for kind in _KINDS})


def layout(found: Iterable[Sighting]) -> type[Kind]:
    """The kind that says which of the vault's folders hold what."""
    kinds = (BY_NAME[sighting[0]] for sighting in found)
    return next((kind for kind in kinds if kind.searches_only_note_folders), Kind)


class Kinds:
    """The kinds of one vault, with their settings read."""

    def __init__(self, found: Iterable[Sighting] = ()) -> None:
        self._placed = [
            (BY_NAME[name](settings), folder, inside) for name, folder, inside, settings in found
        ]
        self.spelling = ascii([(k.name, k.spelling, *at) for k, *at in self._placed if k.spelling])
        """When this changes, every note must be read again."""

    def reasons(self, path: str) -> Reasons:
        reasons: Reasons = {}
        for kind, own_path in self._over(path):
            reasons |= kind.reasons(own_path)
        return reasons

    def speller(self, path: str) -> tuple[Kind, str]:
        """The kind in whose way the note is written, and the note's path as that kind sees it."""
        for kind, own_path in self._over(path):
            if kind.spells(own_path):
                return kind, own_path
        return _PLAIN, path

    def _over(self, path: str) -> Iterator[tuple[Kind, str]]:
        for kind, folder, inside in self._placed:
            if path.startswith(folder):
                yield kind, inside + path[len(folder) :]


_PLAIN = Kind()
NONE = Kinds()
