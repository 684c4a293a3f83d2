"""The walk through a vault: its note files, and what it passes over."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from sistem_oss.kasa import paths
from sistem_oss.kasa.kinds import registry
from sistem_oss.kasa.scope.settings import FILE, Settings

FILE_TYPE = "uzanti"
DOT_FOLDER = "nokta_klasor"
LINK = "baglanti"
DEPENDENCIES = "bagimlilik"
EXCLUDED = "haric"

OTHER_TEXT = (
    *(".rst", ".txt", ".org", ".adoc", ".qmd", ".rmd", ".mdown", ".mkd", ".asciidoc"),
    ".canvas",
)
_MARKDOWN = (".md", ".mdx", ".markdown")
# What tools keep for themselves is no gap in the notes, so it is not counted.
_TOOL_FOLDERS = {
    *(".git", ".hg", ".svn", ".tmp", ".stversions", ".dropbox.cache", ".history"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache", ".idea"),
    *("__pycache__", "lost+found", "$RECYCLE.BIN", "System Volume Information"),
}
_DEPENDENCY_FOLDERS = {"node_modules", "bower_components", "site-packages", "venv", ".venv", ".tox"}
_DEPENDENCY_MARKS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
_VENDOR_MARKS = {"modules.txt", "autoload.php", "bundle"}
_MOST_FOLDERS_COUNTED = 300
_WINDOWS_JUNCTION = 0xA0000003


class Listing:
    """A folder is vault-relative, and ends in `/` unless it is the root, which is empty."""

    def __init__(self) -> None:
        self.names: dict[str, list[str]] = {}
        """The notes' file names by folder, in the whole vault."""
        self.passed_over: list[tuple[str, str]] = []
        """One of the reasons above, and the file or folder that it applies to."""
        self.unopened: dict[str, str] = {}
        """The folders that could not be listed, with the cause."""
        self.with_gitignore: list[str] = []
        self.with_marker: list[str] = []
        """The folders that may be the top of some kind of vault."""
        self.folders = [""]
        """The folders that are searched. `Vault.listing` sets this and the rest."""
        self.layout = registry.layout(())
        self.write_folder = ""
        self.policy = b""
        """All that bears on the notes' states, besides their texts. `Policy` reads it."""
        self.problems: list[str] = []

    def paths(self) -> Iterator[str]:
        return (folder + name for folder, names in self.names.items() for name in names)

    def is_empty(self, folder: str) -> bool:
        """Whether it has no notes, and nothing that was passed over and might be one."""
        others = [*self.unopened, *(path for _, path in self.passed_over)]
        return not any(path.startswith(folder) for path in [*self.names, *others])


class Walker:
    def __init__(self, root: str, settings: Settings) -> None:
        self._root = root
        self._added = settings.added
        self._suffixes = (*_MARKDOWN, *settings.suffixes)
        self._excluded = paths.matcher(settings.excluded) if settings.excluded else None
        # A `!` line may take a note back from an excluded folder, which must then be walked.
        self._skips_folders = not any(line.startswith("!") for line in settings.excluded)

    def vault(self) -> Listing:
        listing = Listing()
        self._walk([""], listing)
        for path in dict.fromkeys(self._added):
            folder, slash, name = path.rpartition("/")
            place = os.path.join(self._root, path)
            if os.path.isdir(place):
                self._walk([path + "/"], listing)
            elif os.path.isfile(place):
                listing.names.setdefault(folder + slash, []).append(name)
            else:
                listing.problems.append(f"{FILE}: ekle names {path}, which does not exist")
        return listing

    def below(self, folder: str) -> Listing:
        """What a folder that was passed over holds. It may be huge, so the walk is limited."""
        listing = Listing()
        self._walk([folder], listing, _MOST_FOLDERS_COUNTED)
        return listing

    def enters(self, folder: str) -> bool:
        """Whether the walk reaches `folder` through no link, and takes a new note there."""
        path = ""
        for name in folder.split("/")[:-1]:
            path += name
            if path not in self._added and (
                name[0] == "." or name in _DEPENDENCY_FOLDERS or _is_tools(name, path)
            ):
                return False
            path += "/"
        real, plain = (
            os.path.realpath(os.path.join(self._root, folder)),
            os.path.normpath(os.path.join(os.path.realpath(self._root), folder)),
        )
        is_excluded = self._excluded and self._excluded(folder + "new.md")
        return os.path.normcase(real) == os.path.normcase(plain) and not is_excluded

    def _walk(self, pending: list[str], listing: Listing, most_folders: int = sys.maxsize) -> None:
        starts = set(pending)
        while pending and (most_folders := most_folders - 1) >= 0:
            folder = pending.pop()
            try:
                with os.scandir(os.path.join(self._root, folder)) as scan:
                    entries = list(scan)
            except OSError as error:
                if not isinstance(error, FileNotFoundError):
                    listing.unopened[folder] = str(error.strerror)
                continue
            if self._added:
                entries = [entry for entry in entries if folder + entry.name not in self._added]
            # Nearly all entries are plain notes, so those take the shortest way.
            names, others = [], []
            for entry in entries:
                name = entry.name
                if name.endswith(".md") and name[0] != "." and entry.is_file(follow_symlinks=False):
                    names.append(name)
                else:
                    others.append(entry)
            if folder not in starts and _holds_dependencies(folder, others):
                listing.passed_over.append((DEPENDENCIES, folder))
                continue
            for entry in others:
                self._sort(entry, folder, names, pending, listing)
            if self._excluded:
                excluded = {name for name in names if self._excluded(folder + name)}
                listing.passed_over += ((EXCLUDED, folder + name) for name in sorted(excluded))
                names = [name for name in names if name not in excluded]
            if names:
                listing.names[folder] = names

    def _sort(
        self,
        entry: os.DirEntry[str],
        folder: str,
        names: list[str],
        pending: list[str],
        listing: Listing,
    ) -> None:
        """Put an entry among the notes' `names`, the `pending` folders, or the passed over."""
        name, path = entry.name, folder + entry.name
        is_note = name[0] != "." and name.lower().endswith(self._suffixes)
        if name in registry.MARKER_NAMES:
            listing.with_marker.append(folder)
        if name == ".gitignore":
            listing.with_gitignore.append(folder)
        elif _is_tools(name, path):
            pass
        elif name in _DEPENDENCY_FOLDERS:
            listing.passed_over.append((DEPENDENCIES, path + "/"))
        elif _is_link(entry):
            if is_note or os.path.isdir(entry.path):
                listing.passed_over.append((LINK, path if is_note else path + "/"))
        elif not entry.is_dir(follow_symlinks=False):
            if is_note and entry.is_file(follow_symlinks=False):
                names.append(name)
            elif name[0] != "." and name.lower().endswith(OTHER_TEXT):
                listing.passed_over.append((FILE_TYPE, path))
        elif name[0] == ".":
            listing.passed_over.append((DOT_FOLDER, path + "/"))
        elif self._excluded and self._skips_folders and self._excluded(path):
            listing.passed_over.append((EXCLUDED, path + "/"))
        else:
            pending.append(path + "/")


def _is_tools(name: str, path: str) -> bool:
    return name in _TOOL_FOLDERS or f"/{path}".endswith(registry.OWN_FOLDERS)


def _holds_dependencies(folder: str, entries: list[os.DirEntry[str]]) -> bool:
    marks = _VENDOR_MARKS if f"/{folder}".endswith("/vendor/") else _DEPENDENCY_MARKS
    return any(entry.name in marks for entry in entries)


def _is_link(entry: os.DirEntry[str]) -> bool:
    # A Windows junction is a link that `is_symlink` does not report.
    return entry.is_symlink() or (
        os.name == "nt"
        and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _WINDOWS_JUNCTION
    )
