"""Compares the files on disk with a manifest."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable

from sistem_oss.akis.languages import registry
from sistem_oss.akis.manifest import stat_cache
from sistem_oss.akis.manifest.disk import GONE, Disk
from sistem_oss.akis.manifest.gitignore import Ignores, is_report, tools_own
from sistem_oss.akis.manifest.manifest import ABSENT, FOLDER, Manifest
from sistem_oss.ortak.git.entry import Entry
from sistem_oss.ortak.system import parallel

# What a worker sends back: changed paths with their entries, new folders, and new links.
_Findings = tuple[dict[bytes, Entry], list[bytes], list[bytes]]

# Below these counts a second process costs more than it saves.
_STAMPS_PER_CORE = 4000
_FILES_PER_CORE = 500


class Scan:
    """One pass over the disk.

    With `adopting`, as when a lane opens, untracked `.gitignore` files join the manifest's rules,
    and a file that the checkout converted counts as changed, so that it can be recorded.
    """

    def __init__(self, disk: Disk, manifest: Manifest, *, adopting: bool = False) -> None:
        self._disk = disk
        self._manifest = manifest
        self._adopting = adopting
        self.ignores = Ignores(manifest)
        #: Each path that is not as the manifest expects, with the entry that it has now.
        self.changed: dict[bytes, Entry] = {}
        self.new_folders: list[bytes] = []

    def run(self, *, full: bool, meanwhile: Callable[[], None] | None = None) -> Scan:
        """With `full`, or where there are no stamps, every file is hashed.

        `meanwhile` runs in this process, while others read the disk.
        """
        whole = self._checker()
        stamped = len(self._manifest.stamps) // stat_cache.SIZE
        by_stamps = bool(stamped) and not full
        if self._adopting:
            whole.check_folders()

        def check(share: range) -> _Findings:
            checker = self._checker()
            return checker.by_stamps(share) if by_stamps else checker.by_content(share)

        least = _STAMPS_PER_CORE if by_stamps else _FILES_PER_CORE
        shares = parallel.shares_of(stamped or len(whole.paths), least)
        for changed, folders, links in parallel.fork_map(check, shares, meanwhile):
            # Entries come back from a worker as plain bytes.
            whole.changed |= {path: Entry(entry) for path, entry in changed.items()}
            whole.new_folders += folders
            whole.new_links += links
        whole.look_past_links()
        self.changed, self.new_folders = whole.changed, whole.new_folders
        return self

    def _checker(self) -> _Checker:
        return _Checker(self._disk, self._manifest, self.ignores, self._adopting)


class _Checker:
    """Checks some of the manifest's paths, and keeps what it finds to itself."""

    def __init__(self, disk: Disk, manifest: Manifest, ignores: Ignores, adopting: bool) -> None:
        self._disk = disk
        self._manifest = manifest
        self._ignores = ignores
        self._adopting = adopting
        self.changed: dict[bytes, Entry] = {}
        self.new_folders: list[bytes] = []
        self.new_links: list[bytes] = []

    @functools.cached_property
    def paths(self) -> list[bytes]:
        # Each forked worker splits its own: touching a shared list would copy it page by page.
        return bytes(self._manifest.layout).split(b"\0")

    def check_folders(self) -> None:
        """In order, because ignore rules that are adopted in one folder hold in those below."""
        for position, path in enumerate(self.paths):
            if _is_folder(path):
                self._check_folder(position)

    def by_content(self, share: range) -> _Findings:
        entry = self._disk.entry
        mine = self.paths[share.start : share.stop]
        tables = (self._manifest.tracked, self._manifest.recorded)
        committed, recorded = (table.between(min(mine), max(mine)) for table in tables)
        expected = committed | recorded if recorded else committed
        for position, path in enumerate(mine, share.start):
            wanted = expected.get(path)
            if wanted is None or entry(path) != wanted:
                self._check(position)
        return self.changed, self.new_folders, self.new_links

    def by_stamps(self, share: range) -> _Findings:
        for position in stat_cache.moved(self._disk.root, self.paths, self._manifest.stamps, share):
            self._check(position)
        return self.changed, self.new_folders, self.new_links

    def _check(self, position: int) -> None:
        path = self.paths[position]
        if not _is_folder(path):
            self._check_file(path)
        elif not self._adopting:
            self._check_folder(position)

    def _check_file(self, path: bytes) -> None:
        manifest = self._manifest
        found = self._disk.entry(path)
        expected = manifest.expected(path) or ABSENT
        if found == expected:
            return
        if found == FOLDER and path != b".git":
            found = ABSENT
        committed = manifest.tracked.get(path) or expected
        if found in (expected, committed) or is_report(path):
            return
        crlf = manifest.crlf is not False
        may_be_converted = not self._adopting and committed != ABSENT
        if not (may_be_converted and self._disk.is_checkout_of(path, found, committed, crlf=crlf)):
            self.changed[path] = found

    def _check_folder(self, position: int) -> None:
        """Find what is new in a known folder. Its known files follow it in the layout."""
        paths, end = self.paths, position + 1
        while end < len(paths) and not paths[end].endswith(b"/"):
            end += 1
        known = set(paths[position + 1 : end])
        waiting = [paths[position]]
        while waiting:
            for path in self._listing(waiting.pop(), known):
                if not _is_folder(path):
                    self._check_file(path)
                elif self._manifest.folders.get(path) is None:
                    self.new_folders.append(path)
                    waiting.append(path)

    def _listing(self, folder: bytes, known: set[bytes]) -> list[bytes]:
        """The folder's subfolders, and those of its unknown files that the gate looks at."""
        untracked = self._manifest.folders.get(folder) in (None, FOLDER)
        if untracked and self._ignores.covers(folder):
            return self._loadable_in(folder)
        try:
            with os.scandir(self._disk.root + folder) as iterator:
                entries = {entry.name: entry for entry in iterator}
        except OSError as error:
            if error.errno in GONE:
                return []
            raise
        key = folder.decode("latin-1")
        if self._adopting and b".gitignore" in entries and key not in self._manifest.ignores:
            rules = self._disk.content(folder + b".gitignore") or b""
            self._manifest.ignores[key] = rules.decode("latin-1")
        if not folder or key in self._manifest.submodules:
            entries.pop(b".git", None)
        elif untracked:
            for name in list(tools_own(folder, entries)):
                entries.pop(name, None)
        found = []
        for name, entry in entries.items():
            path = folder + name
            if entry.is_dir(follow_symlinks=False):
                found.append(path + b"/")
            elif path not in known:
                if entry.is_symlink() and not self._adopting:
                    self.new_links.append(path + b"/")
                if not self._ignores.covers(path) or registry.may_be_loaded(path):
                    found.append(path)
        return found

    def _loadable_in(self, folder: bytes) -> list[bytes]:
        """A folder that is not entered can still hand the test runner a file at its top."""
        paths = (folder + name for name in registry.loaded_from(folder))
        return [path for path in paths if os.path.isfile(self._disk.root + path)]

    def look_past_links(self) -> None:
        """Files that are only reached through a new link are gone, as git sees them."""
        replaced = tuple(link for link in self.new_links if self._manifest.folders.get(link))
        if replaced:
            self.changed = {p: e for p, e in self.changed.items() if not p.startswith(replaced)}
            for path in self.paths:
                if path.startswith(replaced) and not _is_folder(path):
                    self.changed[path] = ABSENT
        for link in set(self.new_links).difference(replaced):
            for path in self._loadable_in(link):
                self._check_file(path)


def _is_folder(path: bytes) -> bool:
    return path.endswith(b"/") or not path
