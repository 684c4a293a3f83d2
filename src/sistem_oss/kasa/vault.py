"""Where a vault is, and which of its files are notes."""

from __future__ import annotations

import os

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Iterator, Sequence

NOTE_LIMIT = 16 * files.MB
_BEYIN_FOLDERS = ("knowledge", "notes", "tasks")
# Receipts, and the reports that avlu itself writes.
_NOT_NOTES = ("receipts", "araclar/beyin-puan")
_SETTINGS_VERSION = 1


class Listing:
    """The note files of a vault."""

    def __init__(self) -> None:
        self.names: dict[str, list[str]] = {}
        """File names by folder. A folder is vault-relative, and ends in `/` unless it is empty."""
        self.outside = 0
        """How many notes lie outside the folders that are read."""
        self.problems: list[str] = []

    def paths(self) -> Iterator[str]:
        return (folder + name for folder, names in self.names.items() for name in names)


class Vault:
    def __init__(self, root: files.StrPath, folders: Sequence[str] | None = None) -> None:
        self.root = os.path.abspath(os.path.expanduser(root))
        if not os.path.isdir(self.root):
            raise AvluError(f"the vault {root} is not a folder; check --vault or BEYIN_VAULT")
        self.cache = os.path.join(self.root, ".tmp", "beyin-anlam")
        self._settings = os.path.join(self.cache, "ayarlar.json")
        self._chosen = [self._checked(folder) for folder in folders or ()]

    def folders(self) -> list[str]:
        """The folders that are read: the chosen, else the remembered, else the usual ones."""
        if chosen := self._chosen or self._remembered():
            return chosen
        # The listing gives the true spelling on file systems that ignore case.
        with os.scandir(self.root) as entries:
            usual = [e for e in entries if e.name in _BEYIN_FOLDERS]
        return sorted(e.name + "/" for e in usual if e.is_dir(follow_symlinks=False)) or [""]

    def remember_folders(self) -> None:
        """Make the chosen folders the default of every later command."""
        if self._chosen:
            files.make_ignored_folder(self.cache)
            files.write_json(self._settings, {"surum": _SETTINGS_VERSION, "klasor": self._chosen})

    def listing(self) -> Listing:
        listing = Listing()
        read = tuple(self.folders())
        pending = [""]
        while pending:
            folder = pending.pop()
            try:
                names, below = self._entries(folder)
            except OSError as error:
                if folder.startswith(read) and not isinstance(error, FileNotFoundError):
                    listing.problems.append(f"skipped {folder or '.'}: {error.strerror}")
                continue
            pending += below
            if not folder.startswith(read):
                listing.outside += len(names)
            elif names:
                listing.names[folder] = names
        if listing.outside:
            listing.problems.append(
                f"{listing.outside} note(s) lie outside {', '.join(read)} and are not read; "
                "--klasor . reads them all"
            )
        return listing

    def read(self, path: str) -> str:
        """A listed note's text. Raises `OSError` or `AvluError`."""
        file = os.path.join(self.root, path)
        text = files.read_text(file, NOTE_LIMIT)
        if "\0" in text[:4]:
            # UTF-16 with no BOM decodes, but then its privacy keys would go unseen.
            raise AvluError(f"{file} is not UTF-8; save the file as UTF-8")
        return text

    def _entries(self, folder: str) -> tuple[list[str], list[str]]:
        """The notes and the folders directly in `folder`."""
        names, below = [], []
        with os.scandir(os.path.join(self.root, folder)) as entries:
            for entry in entries:
                name = entry.name
                if name.endswith((".md", ".MD", ".Md")) and entry.is_file(follow_symlinks=False):
                    if name[0] != ".":
                        names.append(name)
                elif _is_note_folder(entry, folder):
                    below.append(f"{folder}{name}/")
        return names, below

    def _checked(self, folder: str) -> str:
        """`folder` as it is spelled on disk."""
        from sistem_oss.kasa import paths

        found = ""
        relative = os.path.relpath(os.path.join(self.root, folder), self.root)
        for part in () if relative == "." else relative.split(os.sep):
            below = self._entries(found)[1]
            wanted = f"{found}{part}/"
            alike = [name for name in below if paths.key(name) == paths.key(wanted)]
            if not alike:
                raise AvluError(f"--klasor {folder} is not a folder of notes inside {self.root}")
            found = wanted if wanted in alike else alike[0]
        return found

    def _remembered(self) -> list[str]:
        if not os.path.exists(self._settings):
            return []
        match files.read_json(self._settings, files.MB):
            case {"surum": version, "klasor": [*folders]} if version == _SETTINGS_VERSION:
                return [str(folder) for folder in folders]
        raise AvluError(f"{self._settings} has an unknown format; update avlu or delete the file")


def _is_note_folder(entry: os.DirEntry[str], parent: str) -> bool:
    name = entry.name
    if name[0] == "." or name == "node_modules" or parent + name in _NOT_NOTES:
        return False
    if not entry.is_dir(follow_symlinks=False):
        return False
    # A Windows junction is a link that `is_symlink` does not report.
    mount_point = 0xA0000003
    return (
        os.name != "nt"
        or getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) != mount_point
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vault", metavar="DIR", help="the vault (default: BEYIN_VAULT)")
    parser.add_argument(
        "--klasor",
        action="append",
        metavar="DIR",
        help="read this folder of the vault; repeatable, and . means all",
    )


def from_arguments(args: argparse.Namespace) -> Vault:
    root = args.vault or os.environ.get("BEYIN_VAULT")
    if not root:
        raise AvluError("no vault is named; pass --vault DIR or set BEYIN_VAULT")
    return Vault(root, args.klasor)
