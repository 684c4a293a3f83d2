"""The index of one vault: all that can be worked out again from its notes, kept up to date."""

from __future__ import annotations

import os
from collections.abc import Callable

from sistem_oss.anlam.index import database, stamps
from sistem_oss.anlam.index.database import Database
from sistem_oss.anlam.index.note_table import NoteTable, checksum
from sistem_oss.anlam.index.stamps import Stamps
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import parallel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Found = TypeVar("Found")

FILE = "sozcuk.sqlite"


class Index:
    def __init__(self, vault: Vault, *, in_memory: bool = False) -> None:
        self.vault = vault
        self.table = NoteTable()
        self.problems: list[str] = []
        """Lines for stderr, as of the last `fresh`."""
        self.passed_over: list[tuple[str, str]] = []
        """`Listing.passed_over`, as of the last `fresh`."""
        self.unsaved = ""
        """Why the index lives only in memory, though it should be saved."""
        self.checking: parallel.Background | None = None
        """A process that runs `stamps.take` for the next `fresh`, if a command has started one."""
        self._file = None if in_memory else os.path.join(vault.cache, FILE)
        self._database: Database | None = None
        self._distrusted: set[str] = set()

    @property
    def database(self) -> Database:
        """Only for work that `fresh` runs."""
        self._database = self._database or Database(self._file)
        return self._database

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def fresh(self, work: Callable[[], Found]) -> Found:
        """Bring the index up to date, and do `work` while no other process can change it."""
        self._close_cache_to_others()
        checking, self.checking = self.checking, None
        now = Stamps(*(checking.result() if checking else stamps.take(self.vault)))
        found = self._on_disk_or_in_memory(work, now)
        self.problems = [*filter(None, [self.unsaved]), *now.problems, *self.table.problems]
        self.passed_over = now.passed_over
        return found

    def text(self, note: int) -> str | None:
        """The note as it is on disk, if that is still the text that was judged and indexed."""
        path = self.table.paths[note]
        try:
            text = self.vault.read(path)
            if checksum(text) == self.table.checksums[note]:
                return text
        except (OSError, AvluError):
            pass
        # A stamp can miss an edit: on Windows a tool may restore all that it is made of.
        self._distrusted.add(path)
        return None

    def _close_cache_to_others(self) -> None:
        """A cache may have been made by an earlier release, copied, or checked out."""
        cache = self.vault.cache
        try:
            # A link that came with the vault could lead to files that are not avlu's.
            names = [] if os.path.islink(cache) else os.listdir(cache)
        except OSError:
            return
        for path in [cache, *(os.path.join(cache, name) for name in names)]:
            if not os.path.islink(path):
                files.close_to_others(path)

    def _on_disk_or_in_memory(self, work: Callable[[], Found], now: Stamps) -> Found:
        """Update and `work` with the saved index, else with a new file, else in memory."""
        if file := self._file:
            try:
                if not os.path.exists(file):
                    self.vault.make_cache()
                try:
                    return self._after_update(work, now)
                except database.Error as error:
                    if not database.is_damage(error):
                        raise
                self.close()
                os.unlink(file)
                return self._after_update(work, now)
            except (database.Error, OSError, AvluError) as error:
                cause = error if isinstance(error, database.Error) else cli.describe(error)
            self.unsaved = f"cannot save {file} ({cause}), so every run indexes anew"
            self.close()
            self._file = None
        return self._after_update(work, now)

    def _after_update(self, work: Callable[[], Found], now: Stamps) -> Found:
        with self.database as saved:
            if not self._distrusted and saved.is_ready() and now.match(stamps.load(saved)):
                self._load_table()
            else:
                # Most searches find nothing changed, and need not load the note parsers.
                from sistem_oss.anlam.index import refresh

                if self._file:
                    self.vault.make_cache()
                saved.begin_writing()
                self.table = refresh.run(self.vault, saved, now, self._distrusted)
                self._distrusted.clear()
            found = work()
        saved.sweep()
        return found

    def _load_table(self) -> None:
        if self.database.load("version") != self.table.version:
            self.table = NoteTable(self.database.load("notes"))
