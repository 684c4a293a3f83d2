"""Makes private folders the same as the user's, touching only what differs.

A mirror shares nothing that can be written: files are copied, and a link leads to a copy of its
target. So no relative path in it ends at the user's data.
"""

import contextlib
import filecmp
import marshal
import os
import re
import stat
import time
from collections.abc import Callable
from typing import NamedTuple

from sistem_oss.akis.languages.registry import CACHES
from sistem_oss.akis.runs.shell import dependencies
from sistem_oss.akis.runs.shell.places import Places, link, settings_relocator, source_relocator
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import cloning, folders, parallel
from sistem_oss.ortak.terminal import Progress

_LARGE = 16 * files.MB
_LIMIT_MB = 1024
# What each name counts for against the limit, since many small files are slow to copy.
_ROOM_OF_A_NAME = 20_000
_FILES_A_WORKER = 200
# A file that is this new may change again without a change in its times.
_SETTLED_NS = 2 * 10**9
# The writer may still be at work. What it changes meanwhile, an overlay puts back.
_CHANGED_MEANWHILE = (FileNotFoundError, NotADirectoryError)
# Hypothesis's folder is copied whole, or each run spends a second on building its tables.
_CACHE_FOLDERS = {name.removesuffix("/") for name in CACHES if name.endswith("/")} - {".hypothesis"}

_Stamp = tuple[int, int, int, int, int]
#: For each copied file: its source's stamp, its own, and whether those can be relied on.
_Record = dict[str, tuple[_Stamp, _Stamp, bool]]
_said: set[str] = set()


class _File(NamedTuple):
    source: str
    place: str
    stamp: _Stamp
    mode: int
    size: int
    modified: int
    is_installed: bool
    clone_only: bool = False


class Mirror:
    """Name the folders with `add`, then `finish`."""

    def __init__(
        self,
        places: Places,
        record_file: str | None = None,
        is_tracked: Callable[[str], bool] = lambda _: False,
        is_ignored: Callable[[str], bool] = lambda _: True,
    ) -> None:
        """`record_file` keeps what was copied for the next time. The others are asked of paths."""
        self.places = places
        #: The copied files and links outside dependency folders.
        self.written: list[str] = []
        #: Each place that was filled.
        self.filled: list[str] = []
        self.left_out: list[str] = []
        self._record_file = record_file
        self._is_tracked = is_tracked
        self._is_ignored = is_ignored
        self._earlier: _Record = {}
        self._record: _Record = {}
        self._waiting: dict[str, _File] = {}
        self._large: dict[str, _File] = {}
        self._large_total = 0
        #: Folders outside that are within the limit as a whole.
        self._fitting: tuple[str, ...] = ()
        self._limit = _limit()
        self._now = time.time_ns()
        if record_file:
            with contextlib.suppress(OSError, ValueError, EOFError, TypeError):
                self._earlier = marshal.loads(files.read_bytes(record_file, 1024 * files.MB))

    def add(self, source: str, place: str) -> None:
        """Make `place` the same as the folder `source`."""
        self.filled.append(place)
        waiting = [(source, place, dependencies.is_folder_of(source))]
        while waiting:
            waiting += self._folder(*waiting.pop())

    def add_outside(self, source: str, place: str | None = None) -> bool:
        """Add a file or a folder from outside the tree, unless it is too large."""
        place = place or self.places.of(source)
        if os.path.isdir(source) and not dependencies.is_folder_of(source):
            if not self._fits(source):
                return False
            self._fitting += (source + os.sep,)
        self.places.make_way(place)
        if os.path.isdir(source):
            self.add(source, place)
        elif os.path.isfile(source):
            self.filled.append(place)
            self._file(source, place, os.stat(source), is_installed=False)
        return True

    def finish(self) -> None:
        """Add what the links lead to, and copy the files."""
        while self.places.wanted:
            source = min(self.places.wanted)
            self.places.wanted.remove(source)
            place = self.places.of(source)
            is_there = any(files.is_inside(filled, place) for filled in self.filled)
            if not is_there and not self.add_outside(source):
                self.left_out.append(source)
        for file in sorted(self._large.values(), key=lambda file: file.size):
            self._large_total += file.size
            self._waiting[file.place] = file._replace(clone_only=self._large_total > self._limit)
        self._copy_all(list(self._waiting.values()))
        if self._record_file and self._record != self._earlier:
            files.write_atomic(self._record_file, marshal.dumps(self._record))
        if unsaid := sorted(set(self.left_out) - _said):
            _said.update(unsaid)
            more = f" and {len(unsaid) - 3} more" if len(unsaid) > 3 else ""
            cli.warn(
                f"warning: the copy lacks {', '.join(unsaid[:3])}{more}: unreadable, or past the "
                f"limit of {self._limit // files.MB} MB (AKIS_KOPYA_MB)."
            )

    def _folder(self, source: str, place: str, is_installed: bool) -> list[tuple[str, str, bool]]:
        """Returns the folders in it."""
        try:
            mode, names = os.stat(source).st_mode, os.listdir(source)
        except OSError as error:
            self.left_out += [] if isinstance(error, _CHANGED_MEANWHILE) else [source]
            mode, names = 0, []
        # Its owner may always write to it, or nothing could be put there.
        stale = set(_make_folder(place, stat.S_IMODE(mode) | stat.S_IRWXU))
        inner = []
        for name in names:
            path, own = f"{source}{os.sep}{name}", f"{place}{os.sep}{name}"
            try:
                status = os.lstat(path)
            except OSError:
                continue
            if name == ".git":
                continue
            if stat.S_ISREG(status.st_mode):
                self._file(path, own, status, is_installed)
            elif is_installed and folders.is_folder(status):
                if dependencies.is_cache(source, name):
                    continue
                inner.append((path, own, True))
            elif not is_installed and dependencies.is_folder_of(path):
                # One that is a link to another checkout's becomes a folder of the tree's own.
                self.places.moves[real := os.path.realpath(path)] = own
                inner.append((real, own, True))
            elif not is_installed and self._is_apart(path, name):
                continue
            elif folders.is_link(status):
                link(self.places.target_of(path, own, is_installed), own)
                self.written += [] if is_installed else [own]
            elif folders.is_folder(status):
                inner.append((path, own, False))
            else:
                continue
            stale.discard(name)
        for name in stale:
            if (own := f"{place}{os.sep}{name}") not in self.places.kept:
                folders.remove(own)
        return inner

    def _is_apart(self, path: str, name: str) -> bool:
        """Caches, build folders and other checkouts are left out."""
        is_cache = name in _CACHE_FOLDERS or os.path.exists(f"{path}/CACHEDIR.TAG")
        is_apart = is_cache or path in (self.places.top, *self.places.others)
        return is_apart and not self._is_tracked(path + os.sep)

    def _fits(self, source: str) -> bool:
        count = size = 0
        for parent, inner, names in folders.walk(source):
            inner[:] = [n for n in inner if n != ".git" and not self._is_apart(f"{parent}/{n}", n)]
            with contextlib.suppress(OSError):
                size += sum(os.lstat(os.path.join(parent, name)).st_size for name in names)
            count += len(names) + len(inner)
            if size > self._limit or count * _ROOM_OF_A_NAME > self._limit:
                return False
        return True

    def _file(self, source: str, place: str, status: os.stat_result, is_installed: bool) -> None:
        stamp = _stamp(status)
        modified = status.st_mtime_ns
        is_limited = status.st_size > _LARGE and not (
            is_installed or source.startswith(self._fitting) or self._is_tracked(source)
        )
        if not is_installed:
            self.written.append(place)
        if known := self._earlier.get(place):
            own = _status(place)
            is_same = own is not None and known[0] == stamp and known[1] == _stamp(own)
            if is_same and (known[2] or _are_equal(source, place)):
                self._record[place] = (known[0], known[1], self._is_settled(stamp))
                self._large_total += status.st_size * is_limited
                return
            is_built = files.is_inside(self.places.root, source) and self._is_ignored(source)
            if not (is_installed or is_built):
                # Build tools go by file times, so a source is newer just if the copy had another.
                # What was built keeps its own time, or an outdated build would look fresh.
                modified = own.st_mtime_ns if own and is_same else self._now
        file = _File(source, place, stamp, status.st_mode, status.st_size, modified, is_installed)
        (self._large if is_limited else self._waiting)[place] = file

    def _is_settled(self, stamp: _Stamp) -> bool:
        return self._now - max(stamp[:2]) > _SETTLED_NS

    def _copy_all(self, waiting: list[_File]) -> None:
        in_packages = dependencies.relocator(self.places.moves)
        in_settings = settings_relocator(self.places.moves)
        in_source = source_relocator(self.places.moves)

        def rewriter(file: _File) -> Callable[[bytes], bytes] | None:
            """Any file may name the user's database, and a build folder the user's source."""
            if file.is_installed:
                return in_packages if dependencies.names_its_place(file.source, file.size) else None
            if file.size > files.MB or file.clone_only:
                return None
            return in_settings if self._is_ignored(file.source) else in_source

        def copy_share(share: range) -> tuple[_Record, list[str], tuple[object, ...]]:
            """An error is handed back, since a worker that raises is run again."""
            record, left_out = {}, []
            # Only the first share runs in this process, which owns the terminal.
            for number in share if share.start else progress.over(share):
                file = waiting[number]
                try:
                    if _copy(file, rewriter(file)):
                        own = _stamp(os.lstat(file.place))
                        record[file.place] = (file.stamp, own, self._is_settled(file.stamp))
                    else:
                        left_out.append(file.source)
                except _CHANGED_MEANWHILE:
                    continue
                except OSError as error:
                    if os.access(file.source, os.R_OK):
                        return {}, [], (error.errno, error.strerror, file.place)
                    left_out.append(file.source)
            return record, left_out, ()

        shares = parallel.shares_of(len(waiting), _FILES_A_WORKER)
        with Progress("Copying the project", 0) as progress:
            copied = parallel.fork_map(copy_share, shares)
        for record, left_out, failure in copied:
            if failure:
                raise OSError(*failure)
            self._record |= record
            self.left_out += left_out


def _copy(file: _File, relocate: Callable[[bytes], bytes] | None) -> bool:
    # Never written in place: a test may have left a link there.
    folders.remove(file.place)
    if relocate:
        with open(file.source, "rb") as source, open(file.place, "xb") as target:
            target.write(relocate(source.read()))
    elif not cloning.copy(file.source, file.place, clone_only=file.clone_only):
        return False
    os.chmod(file.place, file.mode & 0o777)
    os.utime(file.place, ns=(file.modified, file.modified))
    return True


def _are_equal(source: str, place: str) -> bool:
    """Copying it again would move its folder's time, which build tools watch."""
    filecmp.clear_cache()
    with contextlib.suppress(OSError):
        return filecmp.cmp(source, place, shallow=False)
    return False


def _make_folder(place: str, mode: int) -> list[str]:
    """Returns the names in it."""
    status = _status(place)
    if status is None or not folders.is_folder(status):
        folders.remove(place)
        os.mkdir(place)
        os.chmod(place, mode)
        return []
    if stat.S_IMODE(status.st_mode) != mode:
        os.chmod(place, mode)
    return os.listdir(place)


def _status(place: str) -> os.stat_result | None:
    try:
        return os.lstat(place)
    except OSError:
        return None


def _stamp(status: os.stat_result) -> _Stamp:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode


def _limit() -> int:
    given = os.environ.get("AKIS_KOPYA_MB", "").strip() or str(_LIMIT_MB)
    if not re.fullmatch(r"\d{1,9}", given):
        raise AvluError(f"AKIS_KOPYA_MB is {given!r}; give a number of megabytes, such as 4096")
    return int(given) * files.MB
