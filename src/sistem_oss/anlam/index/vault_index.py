"""The index: everything that can be worked out again from the notes, kept up to date."""

from __future__ import annotations

import os

from sistem_oss.anlam.index import stamps as stamping
from sistem_oss.anlam.index.note_table import NoteTable, checksum
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import parallel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from sistem_oss.anlam.index.database import Database

    Found = TypeVar("Found")

FILE = "sozcuk.sqlite"


class Index:
    def __init__(self, vault: Vault, *, in_memory: bool = False) -> None:
        self.vault = vault
        self.table = NoteTable()
        self.problems: list[str] = []
        """Lines for stderr, as of the last `fresh`."""
        self.unsaved = ""
        """Why the index lives only in memory, though it should be saved."""
        self._file = None if in_memory else os.path.join(vault.cache, FILE)
        self._database: Database | None = None
        self._distrusted: set[str] = set()

    @property
    def database(self) -> Database:
        """Only for work that `fresh` runs."""
        from sistem_oss.anlam.index.database import Database

        self._database = self._database or Database(self._file)
        return self._database

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def fresh(self, work: Callable[[], Found], *, is_quick: bool = False) -> Found:
        """Bring the index up to date, and do `work` while no other process can change it.

        Work that `is_quick` is done while a second process checks the notes, and is done again
        if one has changed.
        """
        jobs: list[Callable[[], Any]] = [lambda: stamping.take(self.vault)]
        if is_quick and self._file and os.path.exists(self._file):
            jobs.insert(0, lambda: self._in_hope(work))
        *hoped, taken = parallel.fork_map(lambda job: job(), jobs)
        stamps = stamping.Stamps(*taken)
        found: Found
        match hoped:
            case [(summary, found)] if summary == stamps.summary() and not self._distrusted:
                pass
            case _:
                found = self._by_any_means(work, stamps)
        self.problems = [*filter(None, [self.unsaved]), *stamps.problems, *self.table.problems]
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

    def _in_hope(self, work: Callable[[], Found]) -> tuple[bytes | None, Found] | None:
        """`work` on the index as it is, with the stamps for which its result holds."""
        from sistem_oss.anlam.index import database

        try:
            with self.database as saved:
                if saved.is_ready():
                    self._load_table()
                    return saved.load("stamps"), work()
        except database.Error:
            pass
        return None

    def _by_any_means(self, work: Callable[[], Found], stamps: stamping.Stamps) -> Found:
        """With the saved index, else with a new file, else in memory."""
        from sistem_oss.anlam.index import database

        if file := self._file:
            try:
                self.vault.make_cache()
                try:
                    return self._checked(work, stamps)
                except database.Error as error:
                    if not database.is_damage(error):
                        raise
                self.close()
                os.unlink(file)
                return self._checked(work, stamps)
            except (database.Error, OSError, AvluError) as error:
                cause = error if isinstance(error, database.Error) else cli.describe(error)
            self.unsaved = f"cannot save {file} ({cause}), so every run indexes anew"
            self.close()
            self._file = None
        return self._checked(work, stamps)

    def _checked(self, work: Callable[[], Found], stamps: stamping.Stamps) -> Found:
        with self.database as saved:
            if (
                not self._distrusted
                and saved.is_ready()
                and saved.load("stamps") == stamps.summary()
            ):
                self._load_table()
            else:
                from sistem_oss.anlam.index import refresh

                saved.begin_writing()
                self.table = refresh.run(self.vault, saved, stamps, self._distrusted)
                self._distrusted.clear()
            return work()

    def _load_table(self) -> None:
        if self.database.load("version") != self.table.version:
            self.table = NoteTable(self.database.load("layout"))
