"""A private copy of a lane, with some files replaced. Nothing in it leads to the user's files.

The copy is kept, so that the next run pays only for what differs.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping

from sistem_oss.akis.languages.registry import LANGUAGES
from sistem_oss.akis.manifest.gitignore import Ignores
from sistem_oss.akis.manifest.manifest import FOLDER, Manifest
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.runs.shell import bytecode, cache, neighbours, own_packages, stand_in
from sistem_oss.akis.runs.shell.mirror import Mirror
from sistem_oss.akis.runs.shell.places import Places, link, source_relocator
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git.entry import EXECUTABLE, LINK, Version
from sistem_oss.ortak.system import folders
from sistem_oss.ortak.system.lock import locked

# The folders above a copy have one short name, since a socket's path may not be long.
_LEVEL, _LEVELS_ABOVE = "_", 4
_RECORD, _BUILD = "copy.bin", "target"

#: What to put at each path. None removes it.
Overlay = Mapping[str, Version | None]


class Copy:
    def __init__(
        self, lane_root: str, manifest: Manifest, others: tuple[str, ...], scripts: str
    ) -> None:
        self._home = cache.of_checkout(lane_root)
        self._top = os.path.join(self._home, _LEVEL)
        name = os.path.basename(lane_root) or _LEVEL
        self.root = os.path.join(self._home, *[_LEVEL] * _LEVELS_ABOVE, name)
        #: The paths that were put there, so that what a command adds can be told apart.
        self.paths: set[str] = set()
        #: The variables that a command needs there.
        self.env: dict[str, str] = {}
        #: The lane and its environments, each with what stands in for it.
        self.moves = {lane_root: self.root}
        self._lane_root = lane_root
        self._manifest = manifest
        self._ignores = Ignores(manifest)
        self._others = others
        self._scripts = scripts
        self._places = Places(lane_root, self.root, self._top, others)
        self._relocate = source_relocator(self._places.moves)

    def refresh(self) -> None:
        """Make the copy the same as the lane, whatever was done in it."""
        places = self._places = Places(self._lane_root, self.root, self._top, self._others)
        mirror = Mirror(
            places, os.path.join(self._home, _RECORD), self._is_tracked, self._is_ignored
        )
        paths = map(os.fsdecode, self._manifest.tracked.below(b""))
        own = own_packages.place_environments(places, paths, self._scripts)
        places.make_way(self.root)
        mirror.add(self._lane_root, self.root)
        for source, place in own.items():
            mirror.add(source, place)
        self.moves |= {old: new for old, new in places.moves.items() if new in own.values()}
        aliases = {}
        for path in neighbours.of(self._lane_root, places.above, self._scripts):
            if os.path.islink(path):
                aliases[places.of(path)] = places.target_of(path, places.of(path), False)
            else:
                places.want(path)
        stand_in.make(self._lane_root, self.root, mirror.add_outside)
        mirror.finish()
        places.clear_around(mirror.filled)
        self.env = own_packages.activation(self._top)
        # A path may climb out of a folder, and name it on the way back in.
        for folder, place in places.above.items():
            if place != self._top and os.path.basename(folder):
                aliases[os.path.join(os.path.dirname(place), os.path.basename(folder))] = place
        for place, target in aliases.items():
            if not os.path.lexists(place):
                link(target, place)
        inside = (place for place in mirror.written if place.startswith(self.root + os.sep))
        self.paths = {place[len(self.root) + 1 :].replace(os.sep, "/") for place in inside}

    def apply(self, overlay: Overlay) -> None:
        for path, version in sorted(overlay.items(), key=lambda item: item[1] is not None):
            self.put(path, version)
        removed = [path for path, version in overlay.items() if version is None]
        tracked = self._manifest.tracked
        for path in [path for each in LANGUAGES for path in each.outputs_of(removed, self.paths)]:
            if self._ignores.covers(encode(path)) and not tracked.get(encode(path)):
                self.put(path, None)
        known = [path for path in overlay if tracked.get(encode(path))]
        stand_in.update_index(self.root, [*map(encode, {*known, *removed})])

    def put(self, path: str, version: Version | None) -> None:
        """Change one file. It is newer than any build, and no link is written through."""
        path = os.fsdecode(encode(path))
        *above, _ = names = path.split("/")
        folder, place = self.root, os.path.join(self.root, *names)
        for name in above:
            folder = os.path.join(folder, name)
            if not (os.path.lexists(folder) and folders.is_folder(os.lstat(folder))):
                if version is None:
                    return
                folders.remove(folder)
                os.mkdir(folder)
        is_file = os.path.isfile(place) and not os.path.islink(place)
        mode = os.stat(place).st_mode & 0o666 if is_file else 0o644
        folders.remove(place)
        if version is None:
            self.paths.discard(path)
            with contextlib.suppress(OSError):
                os.removedirs(folder)
            return
        self.paths.add(path)
        if version.mode == LINK and os.name != "nt":
            source, text = os.path.join(self._lane_root, *names), os.fsdecode(version.data)
            link(self._places.target_of(source, place, False, text), place)
            return
        with open(place, "xb") as file:
            file.write(self._relocate(version.data))
        os.chmod(place, mode | (mode & 0o444) >> 2 if version.mode == EXECUTABLE else mode)
        # The system's own clock for files is coarser, and could give a time before the last build.
        os.utime(place, ns=(time.time_ns(),) * 2)

    def _is_tracked(self, source: str) -> bool:
        """A folder's path ends in a separator."""
        if (path := self._relative(source)).endswith(b"/"):
            return self._manifest.folders.get(path) not in (None, FOLDER)
        return bool(path and self._manifest.tracked.get(path))

    def _is_ignored(self, source: str) -> bool:
        """So is all that lies outside the lane."""
        path = self._relative(source)
        return not path or (not self._manifest.tracked.get(path) and self._ignores.covers(path))

    def _relative(self, source: str) -> bytes:
        if not source.startswith(self._lane_root + os.sep):
            return b""
        return os.fsencode(source[len(self._lane_root) + 1 :].replace(os.sep, "/"))


@contextlib.contextmanager
def of_lane(
    root: str,
    manifest: Manifest,
    others: tuple[str, ...],
    overlay: Callable[[], Overlay],
    scripts: str = "",
    *,
    is_secret: bool = False,
) -> Iterator[Copy]:
    """`overlay` is asked after the files are copied. `others` are the project's other checkouts.

    `scripts` is the text of the commands that will run. With `is_secret` no trace of the overlay
    or of the run stays.
    """
    home = cache.of_checkout(root)
    if files.is_inside(root, home):
        raise AvluError(f"the cache {home} is inside {root}; set XDG_CACHE_HOME to another folder")
    copy = Copy(root, manifest, others, scripts)
    with locked(os.path.join(home, "copy.lock")):
        try:
            with _writing(home):
                copy.refresh()
                copy.apply(overlay())
            yield copy
        finally:
            if is_secret:
                bytecode.forget(copy.root)
                with _writing(home):
                    copy.refresh()


def forget(root: str) -> None:
    """Delete the kept copy of a checkout."""
    home = cache.of_checkout(root)
    with locked(os.path.join(home, "copy.lock")):
        _delete(home)


def _delete(home: str) -> None:
    # A build goes with the copy: it may be a mutant's, and would look newer than a fresh copy.
    for name in (_BUILD, _RECORD, _LEVEL):
        folders.remove(os.path.join(home, name))


@contextlib.contextmanager
def _writing(home: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Half a copy would only keep the disk full.
        _delete(home)
        raise AvluError(
            f"cannot write a copy of the lane: {error.filename or home}: {error.strerror}"
        ) from None
