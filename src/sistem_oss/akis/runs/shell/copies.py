"""A private copy of a lane, with some files replaced. Nothing in it writes through to the lane."""

import contextlib
import hashlib
import marshal
import os
import stat
import time
from collections.abc import Callable, Iterator, Mapping

from sistem_oss.akis.languages.links import link, moved
from sistem_oss.akis.languages.registry import CACHES, ECOSYSTEMS
from sistem_oss.akis.manifest.gitignore import Ignores
from sistem_oss.akis.manifest.manifest import FOLDER, Manifest
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.runs.shell import cache
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import relatives
from sistem_oss.ortak.git.entry import EXECUTABLE, LINK, Version
from sistem_oss.ortak.system import folders, parallel
from sistem_oss.ortak.system.lock import locked

#: An untracked file above this size, such as a data set, is linked and not copied.
LINKED_FROM = 16 * files.MB
_LEVELS_ABOVE = 4
_MOST_NEIGHBOURS = 500
_FILES_A_WORKER = 200
# The writer may still be at work. What it changes meanwhile, the overlay puts back.
_CHANGED_MEANWHILE = (FileNotFoundError, NotADirectoryError)
_LEFT_OUT = {name.removesuffix("/") for name in CACHES if name.endswith("/")}


#: What to put at each path. None removes it.
Overlay = Mapping[str, Version | None]
#: For each path, what identifies its content, and the time that it has in the copy.
Times = dict[str, tuple[object, int]]


class Copy:
    def __init__(
        self, lane_root: str, root: str, manifest: Manifest, others: tuple[str, ...]
    ) -> None:
        self.root = root
        #: The paths that were put there, so that what a command adds can be told apart.
        self.paths: set[str] = set()
        self._lane_root = lane_root
        self._manifest = manifest
        self._others = others
        self._moves = dict.fromkeys((lane_root, *others), root)
        self._times: Times = {}
        self._earlier: Times = {}

    def fill(self, overlay: Callable[[], Overlay], times_file: str) -> None:
        with contextlib.suppress(OSError, ValueError, EOFError), open(times_file, "rb") as file:
            self._earlier = marshal.load(file)
        self._link_neighbours()
        self._copy_files(list(self._make_folder("")))
        versions = overlay()
        for path, version in sorted(versions.items(), key=lambda item: item[1] is not None):
            self._put(os.fsdecode(encode(path)), version)
        self._remove_outputs([path for path, version in versions.items() if version is None])
        self._date_folders()
        files.write_atomic(times_file, marshal.dumps(self._earlier | self._times))

    def _remove_outputs(self, removed: list[str]) -> None:
        ignores = Ignores(self._manifest)
        for path in [path for each in ECOSYSTEMS for path in each.outputs_of(removed, self.paths)]:
            name = os.fsencode(path)
            if ignores.covers(name) and not self._manifest.tracked.get(name):
                self._put(path, None)

    def _date_folders(self) -> None:
        """A build script may watch a folder, which must then look new only if its names are."""
        names: dict[str, list[str]] = {}
        for folder, _, name in (path.rpartition("/") for path in self.paths):
            names.setdefault(folder, []).append(name)
        for folder in filter(None, names):
            identity = hashlib.sha256(os.fsencode("/".join(sorted(names[folder])))).digest()
            with contextlib.suppress(OSError):
                self._date(f"{folder}/", identity, time.time_ns())

    def _link_neighbours(self) -> None:
        """A project may reach out, as by `../shared`. Such paths lead to the same places."""
        source, target = self._lane_root, self.root
        os.makedirs(target)
        for _ in range(min(_LEVELS_ABOVE, source.rstrip(os.sep).count(os.sep))):
            (source, own), target = os.path.split(source), os.path.dirname(target)
            with contextlib.suppress(OSError):
                names = set(os.listdir(source)) - {own, ".git"}
                for name in names if len(names) <= _MOST_NEIGHBOURS else names & {"node_modules"}:
                    if os.name != "nt" or os.path.isdir(os.path.join(source, name)):
                        link(os.path.join(source, name), os.path.join(target, name))

    def _make_folder(self, folder: str) -> Iterator[str]:
        """Make the folders and links below `folder`, and name the files that belong there."""
        for entry in os.scandir(os.path.join(self._lane_root, folder)):
            path = folder + entry.name
            place = f"{self.root}{os.sep}{path}"
            with contextlib.suppress(*_CHANGED_MEANWHILE):
                if entry.name == ".git" or (entry.is_dir() and self._is_apart(entry, path, place)):
                    continue
                self.paths.add(path)
                if entry.is_symlink():
                    os.symlink(moved(os.readlink(entry.path), {self._lane_root: self.root}), place)
                elif entry.is_dir():
                    os.mkdir(place)
                    yield from self._make_folder(path + "/")
                elif entry.is_file():
                    yield path

    def _is_apart(self, entry: os.DirEntry[str], path: str, place: str) -> bool:
        """Lend a dependency folder, and leave out caches and other checkouts."""
        if self._manifest.folders.get(os.fsencode(path + "/")) not in (None, FOLDER):
            return False
        for ecosystem in ECOSYSTEMS:
            if ecosystem.is_dependency_folder(entry.path):
                ecosystem.lend(entry.path, place, self._moves)
                return True
        is_cache = entry.name in _LEFT_OUT or os.path.exists(f"{entry.path}/CACHEDIR.TAG")
        return is_cache or entry.path in self._others

    def _copy_files(self, paths: list[str]) -> None:
        def copy_share(share: range) -> tuple[Times, tuple[object, ...]]:
            """An error is handed back, since a share that is half done cannot be done again."""
            try:
                for number in share:
                    with contextlib.suppress(*_CHANGED_MEANWHILE):
                        self._copy_file(paths[number])
            except OSError as error:
                return {}, (error.errno, error.strerror, error.filename)
            return self._times, ()

        shares = parallel.shares_of(len(paths), _FILES_A_WORKER)
        for times, failure in parallel.fork_map(copy_share, shares):
            if failure:
                raise OSError(*failure)
            self._times |= times

    def _copy_file(self, path: str) -> None:
        source, place = f"{self._lane_root}{os.sep}{path}", f"{self.root}{os.sep}{path}"
        status = os.lstat(source)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > LINKED_FROM and not self._manifest.tracked.get(os.fsencode(path)):
            return link(source, place)
        _copy_content(source, place, status.st_size)
        if status.st_mode & 0o777 != 0o644:
            os.chmod(place, stat.S_IMODE(status.st_mode))
        identity = (status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size)
        return self._date(path, identity, status.st_mtime_ns)

    def _date(self, path: str, identity: object, first_time: int) -> None:
        """Build tools go by file times, so a file is newer just if the last copy had another."""
        known, modified = self._earlier.get(path, (identity, first_time))
        modified = modified if known == identity else time.time_ns()
        self._times[path] = (identity, modified)
        os.utime(f"{self.root}/{path}", ns=(modified, modified))

    def _put(self, path: str, version: Version | None) -> None:
        place = self.root
        for name in path.split("/"):
            is_last = (place := os.path.join(place, name)) == os.path.join(
                self.root, *path.split("/")
            )
            if os.path.islink(place) or os.path.isfile(place):
                if version is None and not is_last:
                    return None
                os.unlink(place)
            elif is_last:
                folders.remove(place)
        if version is None:
            self.paths.discard(path)
            with contextlib.suppress(OSError):
                os.removedirs(os.path.dirname(place))
            return None
        self.paths.add(path)
        os.makedirs(os.path.dirname(place), exist_ok=True)
        if version.mode == LINK and os.name != "nt":
            return os.symlink(version.data, os.fsencode(place))
        with open(place, "xb") as file:
            file.write(version.data)
        os.chmod(place, 0o755 if version.mode == EXECUTABLE else 0o644)
        return self._date(path, hashlib.sha256(version.data).digest(), time.time_ns())


def _copy_content(source: str, target: str, size: int) -> None:
    """Bare descriptors, since file objects cost as much as copying a small file does."""
    binary = getattr(os, "O_BINARY", 0)
    reading = os.open(source, os.O_RDONLY | binary)
    try:
        writing = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL | binary, 0o644)
        try:
            while size > 0 and (chunk := os.read(reading, min(size, files.MB))):
                size -= len(chunk)
                while chunk:
                    chunk = chunk[os.write(writing, chunk) :]
        finally:
            os.close(writing)
    finally:
        os.close(reading)


@contextlib.contextmanager
def of_lane(
    root: str,
    manifest: Manifest,
    others: tuple[str, ...],
    overlay: Callable[[], Overlay],
    builds: str = "",
) -> Iterator[Copy]:
    """`overlay` is asked after the files are copied. `others` are the project's other checkouts.

    Each copy of a lane has the same path, so that compilers can reuse their caches. `builds` is
    the folder of those, if it is not the lane's cache.
    """
    home = cache.of_checkout(root)
    if files.is_inside(root, home):
        raise AvluError(f"the cache {home} is inside {root}; set XDG_CACHE_HOME to another folder")
    top = os.path.join(home, "copy")
    names = os.path.splitdrive(root)[1].strip(os.sep).split(os.sep)[-_LEVELS_ABOVE - 1 :]
    copy = Copy(root, os.path.join(top, *names), manifest, others)
    with locked(os.path.join(home, "copy.lock")):
        try:
            folders.remove(top)
            try:
                copy.fill(overlay, os.path.join(builds or home, "times.bin"))
                relatives.make_stand_in(root, copy.root, manifest.base)
            except OSError as error:
                raise AvluError(
                    f"cannot write a copy of the lane: {error.filename or top}: {error.strerror}"
                ) from None
            yield copy
        finally:
            folders.remove(top)
            cache.forget_bytecode(copy.root)


def lend_dependencies(source: str, target: str) -> None:
    """Let a fresh worktree use what is installed in another checkout."""
    for folder, names, _ in os.walk(target):
        names[:] = [name for name in names if name != ".git"]
        twin = source + folder[len(target) :]
        for entry in os.scandir(twin) if os.path.isdir(twin) else ():
            place = os.path.join(folder, entry.name)
            for ecosystem in ECOSYSTEMS if entry.is_dir() else ():
                if ecosystem.is_dependency_folder(entry.path) and not os.path.lexists(place):
                    ecosystem.lend(entry.path, place, {source: target})
                    if not os.path.islink(place):
                        # Or a writer's `git add -A` would commit it.
                        files.make_ignored_folder(place)
