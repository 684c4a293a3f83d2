"""A vault: where it is, which of its folders are searched, and how a note is read."""

from __future__ import annotations

import argparse
import marshal
import os
from collections.abc import Sequence

from sistem_oss.kasa import paths
from sistem_oss.kasa.kinds import registry
from sistem_oss.kasa.kinds.kind import NOTE_FOLDERS
from sistem_oss.kasa.scope import ignore_rules
from sistem_oss.kasa.scope import settings as settings_file
from sistem_oss.kasa.scope.listing import Listing, Walker
from sistem_oss.kasa.scope.settings import Settings
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

NOTE_LIMIT = 16 * files.MB
_OPEN_MARK = "tum-kasa"
# Format 2 of marshal writes equal values as equal bytes.
_COMPARABLE = 2


class Vault:
    def __init__(self, root: files.StrPath, folders: Sequence[str] | None = None) -> None:
        """`folders` replaces the folders that the settings choose."""
        self.root = os.path.abspath(os.path.expanduser(root))
        if not os.path.isdir(self.root):
            raise AvluError(f"the vault {root} is not a folder; check --vault or BEYIN_VAULT")
        self.cache = os.path.join(self.root, ".tmp", "beyin-anlam")
        self._chosen = [self.folder(typed) for typed in folders or ()]

    def settings(self) -> Settings:
        """Read afresh, so that a running server obeys an edit at once."""
        return settings_file.load(self.root, self.cache)

    def folders(self) -> list[str]:
        """The folders that are searched."""
        return self.listing().folders

    def listing(self, planned: str = "") -> Listing:
        """Every note file, also those outside the folders that are searched.

        With `planned`, the listing as it will be once that note is written.
        """
        settings = self.settings()
        listing = Walker(self.root, settings).vault()
        if planned:
            folder, slash, name = planned.rpartition("/")
            listing.names.setdefault(folder + slash, []).append(name)
        kinds = registry.sightings(self.root, listing.with_marker, listing.names)
        layout = listing.layout = registry.layout(kinds)
        added = [path + "/" for path in settings.added]
        chosen = self._chosen or self._standing(settings)
        usual = chosen or self._usual_folders(listing) or [""]
        listing.folders = chosen or [""]
        listing.names = {
            f: n for f, n in listing.names.items() if not f.startswith(layout.not_notes)
        }
        if layout.searches_only_note_folders and not chosen and usual != [""]:
            listing.folders = usual + [p if os.path.isdir(self._at(p)) else p[:-1] for p in added]
        sends_note_folders = set(usual) <= set(NOTE_FOLDERS)
        listing.write_folder = settings.write_folder or (
            "notes/hafiza/" if sends_note_folders else "hafiza/"
        )
        unopened = [f for f in sorted(listing.unopened) if _overlap(f, listing.folders)]
        listing.problems += settings.problems
        listing.problems += (f"skipped {f or '.'}: {listing.unopened[f]}" for f in unopened)
        honours, problems = settings.honours_gitignore, listing.problems
        ignoring = listing.with_gitignore if honours else ()
        facts = {
            "searched": listing.folders,
            "usual": usual,
            "unusual": [*registry.NOT_ALWAYS_NOTES, *added],
            "mirrors": [path for path in added if self._leads_back_inside(path)],
            "sent": settings.sent,
            "unopened": unopened,
            "gitignore": ignore_rules.own(self.root, ignoring, problems),
            "repository": ignore_rules.outer(self.root, problems) if honours else ("", {}),
            "kinds": kinds,
        }
        listing.policy = marshal.dumps(facts, _COMPARABLE)
        return listing

    def reads_from(self, folder: str) -> bool:
        """Whether notes that are put in `folder` will be listed. It need not exist yet."""
        return Walker(self.root, self.settings()).enters(folder)

    def read(self, path: str) -> str:
        """A listed note's text. Raises `OSError` or `AvluError`."""
        file = self._at(path)
        text = files.read_text(file, NOTE_LIMIT)
        if "\0" in text[:4]:
            # UTF-16 with no BOM decodes, but then its privacy keys would go unseen.
            raise AvluError(f"{file} is not UTF-8; save the file as UTF-8")
        return text

    def make_cache(self, *, remember_folders: bool = False) -> None:
        """Create the cache and back up the settings. The chosen folders can become the default."""
        settings = self.settings()
        folders = [] if settings.folders else settings.remembered_folders
        if remember_folders and self._chosen and not settings.folders:
            folders = self._chosen
        elif remember_folders and {*self._chosen} not in (set(), {*self._standing(settings)}):
            raise AvluError(
                f"{settings_file.FILE} chooses other folders than --klasor; change klasor there"
            )
        is_new = not os.path.isdir(self.cache)
        files.make_private_folder(self.cache)
        files.make_ignored_folder(self.cache)
        if is_new and all(map(Walker(self.root, settings).vault().is_empty, NOTE_FOLDERS)):
            files.write_atomic(os.path.join(self.cache, _OPEN_MARK), "")
        settings_file.remember(self.root, self.cache, folders, settings.text)

    def folder(self, typed: str, given_by: str = "--klasor") -> str:
        """The vault's folder `typed`, as it is spelled on disk."""
        found = ""
        relative = os.path.relpath(self._at(typed.replace("\\", "/")), self.root)
        for part in () if relative == "." else relative.split(os.sep):
            names = os.listdir(self._at(found))
            alike = (
                [part] if part in names else [n for n in names if paths.key(n) == paths.key(part)]
            )
            if not alike or not os.path.isdir(self._at(found + alike[0])):
                raise AvluError(f"{given_by} {typed} is not a folder of notes inside {self.root}")
            found += alike[0] + "/"
            is_plain = alike[0][0] != "." and not os.path.islink(self._at(found[:-1]))
            if not is_plain and not _overlap(found, [p + "/" for p in self.settings().added]):
                raise AvluError(
                    f"{given_by} {typed} is a link or a dot folder; to read it, "
                    f'put ekle = ["{found[:-1]}"] in {self._at(settings_file.FILE)}'
                )
        return found

    def _standing(self, settings: Settings) -> list[str]:
        given_by = f"{settings_file.FILE}: klasor"
        return [self.folder(f, given_by) for f in settings.folders] or settings.remembered_folders

    def _usual_folders(self, listing: Listing) -> list[str]:
        """Those of the note folders that the vault has. Only they are sent by default."""
        # The directory gives the true spelling on file systems that ignore case.
        with os.scandir(self.root) as entries:
            present = {e.name + "/" for e in entries if e.is_dir(follow_symlinks=False)}
        present |= {folder.partition("/")[0] + "/" for folder in listing.names}
        usual = [folder for folder in NOTE_FOLDERS if folder in present]
        # Empty folders count for nothing. But if they held notes back when the cache was made,
        # they still do: finishing the last task must not send the rest of the vault.
        was_open = not os.path.isdir(self.cache) or os.path.exists(
            os.path.join(self.cache, _OPEN_MARK)
        )
        return [] if was_open and all(map(listing.is_empty, usual)) else usual

    def _leads_back_inside(self, path: str) -> bool:
        """Whether `path` is another name for a place in the vault."""
        root, real = (os.path.realpath(self._at(p)) for p in ("", path))
        is_link = os.path.normcase(real) != os.path.normcase(os.path.normpath(f"{root}/{path}"))
        return is_link and real.startswith(root + os.sep)

    def _at(self, path: str) -> str:
        return os.path.join(self.root, path)


def _overlap(folder: str, others: Sequence[str]) -> bool:
    """Whether `folder` lies in one of the `others`, or holds one."""
    return any(folder.startswith(other) or other.startswith(folder) for other in others)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vault", metavar="DIR", help="the vault (default: BEYIN_VAULT)")
    parser.add_argument(
        "--klasor",
        action="append",
        metavar="DIR",
        help="use this folder of the vault; repeat it for more, or give . for all",
    )


def root_from_arguments(args: argparse.Namespace) -> str:
    if not (root := args.vault or os.environ.get("BEYIN_VAULT")):
        raise AvluError("no vault is named; pass --vault DIR or set BEYIN_VAULT")
    return str(root)


def from_arguments(args: argparse.Namespace) -> Vault:
    return Vault(root_from_arguments(args), args.klasor)
