"""Where each path of the user's lies in a mirror, and so where the mirror's links lead."""

import contextlib
import os
import stat
import sys
from collections.abc import Callable, Collection, Mapping

from sistem_oss.akis.runs.shell import dependencies
from sistem_oss.ortak.files import is_inside
from sistem_oss.ortak.system import folders

_FAR = "+far"
_PATH_VARIABLES = ("PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH", "GOWORK")
_THE_SYSTEMS_VARIABLES = ("TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "XDG_STATE_HOME")


class Places:
    def __init__(self, root: str, own_root: str, top: str, others: Collection[str] = ()) -> None:
        """`own_root` stands for the checkout `root`. What lies outside that goes below `top`."""
        self.root = root
        self.own_root = own_root
        self.top = top
        #: The project's other checkouts.
        self.others = others
        #: Folders that have a place of their own. Installed files that name them are rewritten.
        self.moves = {root: own_root} | dict.fromkeys(others, own_root)
        #: The paths outside the tree that are to be copied.
        self.wanted: set[str] = set()
        #: What the mirror has of its own, and does not clear away.
        self.kept = {os.path.join(own_root, ".git")}
        #: The folders above the checkout, for those that are above `own_root` too.
        self.above: dict[str, str] = {}
        while own_root != top and is_inside(top, own_root) and os.path.dirname(root) != root:
            root, own_root = os.path.dirname(root), os.path.dirname(own_root)
            self.above[root] = own_root

    def of(self, path: str) -> str:
        own = {old: new for old, new in self.moves.items() if old not in self.others}
        far = os.path.join(self.top, _FAR, path.replace(":", "").lstrip("/\\"))
        return _within(path, self.above | own) or far

    def target_of(self, source: str, place: str, is_installed: bool, text: str = "") -> str:
        """What the link at `place` must hold, to stand for one at `source` that holds `text`."""
        text = text or os.readlink(source)
        named = os.path.normpath(os.path.join(os.path.dirname(source), text))
        reached = os.path.normpath(os.path.join(os.path.dirname(place), text))
        is_near = is_inside(self.root, named) and is_inside(self.own_root, reached)
        if is_near and self.of(named) == reached and not os.path.isabs(text):
            return text
        real = os.path.realpath(os.path.join(os.path.dirname(source), text))
        if is_installed and dependencies.is_interpreter(source, real):
            return real if os.sep in text else text
        if not is_inside(self.root, real) and _is_beyond_harm(real):
            return real
        packages = dependencies.folder_above(real)
        # A workspace's own package is taken from this tree, wherever it was installed from.
        own = _within(real, self.moves) if is_installed and not packages else None
        if own is None:
            own = self.of(real)
            # A package finds the others that it needs beside itself.
            self.want(packages if is_installed and packages else real)
        return text if reached == own else own

    def want(self, path: str) -> None:
        place = self.of(path)
        is_around = is_inside(path, self.root) or is_inside(place, self.own_root)
        if not is_around and not is_inside(self.own_root, place):
            self.wanted.add(path)

    def make_way(self, place: str) -> None:
        """Make real folders down to `place`, whatever a test has left there."""
        folder = self.top
        for name in ("", *os.path.relpath(os.path.dirname(place), self.top).split(os.sep)):
            folder = os.path.normpath(os.path.join(folder, name))
            if not (os.path.lexists(folder) and folders.is_folder(os.lstat(folder))):
                folders.remove(folder)
                os.mkdir(folder)
            os.chmod(folder, 0o700)

    def clear_around(self, filled: Collection[str]) -> None:
        """Delete all that is below `top`, and neither filled nor on the way there."""
        for parent, inner, names in folders.walk(self.top):
            for name in (*inner, *names):
                path = os.path.join(parent, name)
                if not any(is_inside(path, place) for place in filled):
                    folders.remove(path)
            inner[:] = [name for name in inner if os.path.join(parent, name) not in filled]


def _within(path: str, moves: Mapping[str, str]) -> str | None:
    """The longest of the old folders decides."""
    for old in sorted(moves, key=len, reverse=True):
        if is_inside(old, path):
            return os.path.normpath(os.path.join(moves[old], path[len(old) :].lstrip(os.sep)))
    return None


def moved(path: str, moves: Mapping[str, str]) -> str:
    """Where `path` lies in the new tree."""
    is_new = any(is_inside(new, path) for new in moves.values())
    return path if is_new else _within(path, moves) or path


def moved_paths(
    env: Mapping[str, str], moves: Mapping[str, str], passed: Collection[str] = ()
) -> dict[str, str]:
    """The variables of `env`, pointing into the new tree. Those in `passed` stay as they are.

    A search path moves only where the new tree has that folder. Any other may name a database.
    """
    variables, relocate = {}, settings_relocator(moves)
    for name in env if moves else ():
        if name in _PATH_VARIABLES:
            places = ((old, moved(old, moves)) for old in env[name].split(os.pathsep))
            variables[name] = os.pathsep.join(n if os.path.exists(n) else old for old, n in places)
        elif name not in passed and name not in _THE_SYSTEMS_VARIABLES:
            variables[name] = os.fsdecode(relocate(os.fsencode(env[name])))
    return variables


def settings_relocator(moves: Mapping[str, str]) -> Callable[[bytes], bytes]:
    """Puts the new folders in place of the old ones, in each way that a person writes them."""
    home, spelled = os.path.expanduser("~"), {new: new for new in moves.values()}
    for old, new in moves.items():
        if is_inside(old, os.path.realpath(home)):
            continue
        for name in (old, *_typed_names(old)):
            spelled |= {name.replace(os.sep, "/"): new.replace(os.sep, "/"), name: new}
            if is_inside(home, name):
                spelled |= {sign + name[len(home) :]: new for sign in ("~", "$HOME", "${HOME}")}
        if os.path.dirname(old) == "/" and os.path.isdir(old):
            # `/app` by itself is as likely to be part of a web address.
            del spelled[old]
            spelled |= {f"{old}/{name}": f"{new}/{name}" for name in os.listdir(old)}
    return dependencies.relocator(spelled)


def source_relocator(moves: Mapping[str, str]) -> Callable[[bytes], bytes]:
    """For tracked files, where `/app/cart` is more likely a route or an import than a folder."""
    deep = {old: new for old, new in moves.items() if os.path.dirname(old) != "/"}
    return settings_relocator(deep)


def _typed_names(folder: str) -> list[str]:
    """The paths by which the user's shell came to `folder`, which may lead through a link."""
    path, names = os.environ.get("PWD", ""), []
    while (parent := os.path.dirname(path)) != path:
        names += [path] * (os.path.realpath(path) == folder)
        path = parent
    return names


def _is_beyond_harm(path: str) -> bool:
    """Such as /dev/null, or an installed program that the user may not change."""
    if os.path.isdir(path) or not os.path.exists(path):
        return False
    return stat.S_ISCHR(os.stat(path).st_mode) or (
        not os.access(path, os.W_OK) and not _is_mine(path)
    )


def _is_mine(path: str) -> bool:
    return sys.platform == "win32" or os.stat(path).st_uid == os.getuid()


def link(target: str, place: str) -> None:
    """Make `place` a link to `target`, whatever it is now."""
    with contextlib.suppress(OSError):
        if os.readlink(place) == target:
            return
    folders.remove(place)
    try:
        os.symlink(target, place)
    except OSError:
        if sys.platform != "win32":
            raise
        import _winapi

        # Most Windows accounts may not make symbolic links, but all may make junctions.
        whole = os.path.join(os.path.dirname(place), target)
        os.makedirs(whole, exist_ok=True)
        _winapi.CreateJunction(whole, place)
