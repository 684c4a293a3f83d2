"""What a kind of vault may say about its files. The defaults describe plain Markdown."""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from sistem_oss.kasa.kinds.tool_files import optional_text
from sistem_oss.kasa.states import Reasons

NOTE_FOLDERS = ("knowledge/", "notes/", "tasks/")
"""Where a vault has some of these, only they are sent by default."""


class Kind:
    """Paths are relative to the folder that holds the marker."""

    name = ""
    marker = ""
    """The file or folder by which such a vault is known."""
    settings_files: tuple[str, ...] = ()
    own_folders: tuple[str, ...] = ()
    """Its backups and the like. They hold no notes, wherever they lie and with no marker too."""
    not_notes: tuple[str, ...] = ()
    """Folders that hold no notes in a vault of this kind."""
    searches_only_note_folders = False
    reports_folder = ".tmp/beyin-puan"
    results_folder = ".tmp/beyin-puan/sonuclar"
    spelling: object = ""
    """The settings that bear on how a note is read."""

    def __init__(self, settings: Sequence[str | None] = ()) -> None:
        """`settings` is as `read_settings` gives it."""

    @classmethod
    def read_settings(cls, place: str) -> list[str | None]:
        """The text of each of `settings_files`, or `None` if it is unreadable."""
        return [optional_text(os.path.join(place, file)) for file in cls.settings_files]

    @classmethod
    def is_at(cls, place: str, note_folders: Collection[str] | None) -> bool:
        """Whether `place` is such a vault. `note_folders` is given for the user's chosen root."""
        return os.path.exists(os.path.join(place, cls.marker))

    def reasons(self, path: str) -> Reasons:
        """Why the vault's own settings hold this note back."""
        return {}

    def spells(self, path: str) -> bool:
        """Whether this note's names and links are written in a way of the kind's own."""
        return False

    def title(self, path: str) -> str:
        """The title in a file's name, if that is more than the name itself."""
        return ""

    def names(self, path: str, text: str) -> list[str]:
        """What links may call the note, besides its file name, id and aliases."""
        return []

    @staticmethod
    def split_link(written: str) -> tuple[str, str, str]:
        """The target, the `#place` in it and the label of `[[written]]`."""
        address, _, label = written.partition("|")
        target, _, place = address.partition("#")
        return target, place, label

    @staticmethod
    def block_references(text: str) -> Iterator[tuple[str, str, int, int]]:
        """Of each block that `text` embeds: a name of its note, its id, and the place in `text`."""
        for found in re.finditer(r"!\[\[([^\[\]|#\n]{0,500}+)#\^([\w-]++)\]\]", text):
            yield found[1], found[2], *found.span()

    @staticmethod
    def block(text: str, block_id: str) -> str:
        """The lines of that block, or nothing."""
        if not (mark := re.search(rf"(?m)(?<!\S)\^{re.escape(block_id)}[ \t]*+$", text)):
            return ""
        paragraph = text[: mark.start()].rstrip().rpartition("\n\n")[2]
        return re.split(r"(?m)^[ \t]*+(?:[-*+]|#++|\d++\.|---$)(?: |\n)", paragraph)[-1]
