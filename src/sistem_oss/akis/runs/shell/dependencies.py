"""Folders of installed packages: how to tell them, and what must change when one is copied."""

import bisect
import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from sistem_oss.akis import gizli
from sistem_oss.akis.languages.registry import DEPENDENCY_FOLDERS
from sistem_oss.ortak.files import MB
from sistem_oss.ortak.system import folders, process, programs

_NODE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
# Scripts, editable installs, and the package manager's own state.
_NAMES_ITS_PLACE = re.compile(
    r"/(bin|Scripts|\.bin)/[^/]+$|/site-packages/(_+editable[^/]+|[^/]+\.(pth|egg-link))$"
    r"|/(direct_url\.json|pyvenv\.cfg)$|/node_modules/\.[^/]+$"
)
_INSTALLERS_RECORD = re.compile(
    r"(\.dist-info/RECORD|/pyvenv\.cfg|/node_modules/\.(package-lock|modules|pnpm|yarn)[^/]*)$"
)
#: Tools that keep a project's environment outside it: the file that shows each, and how to ask.
_PIPENV = ("pipenv", "--venv")
_MANAGERS = {
    "poetry.lock": ("poetry", "env", "info", "--path"),
    "Pipfile": _PIPENV,
    "pylock.toml": _PIPENV,
}
_ASKING_SECONDS = 60
_INSTALLING_NS = 5 * 10**9


def is_folder_of(path: str) -> bool:
    """Whether `path` is a folder of dependencies, such as node_modules or a virtual environment."""
    is_named = os.path.basename(path) in DEPENDENCY_FOLDERS
    return os.path.isdir(path) if is_named else os.path.isfile(f"{path}/pyvenv.cfg")


def folder_above(path: str) -> str:
    """The nearest folder of dependencies that holds `path`, or nothing."""
    while (parent := os.path.dirname(path)) != path:
        if is_folder_of(path):
            return path
        path = parent
    return ""


def is_cache(folder: str, name: str) -> bool:
    return name == "__pycache__" or (name in _NODE_CACHES and folder.endswith("node_modules"))


def written_by_hand(top: str, since: int) -> Iterator[str]:
    """The files below `top` that have changed after `since`, and not as part of an install.

    An installer writes a package's files within moments of its own record of that package.
    """
    new = {}
    for parent, inner, names in folders.walk(top):
        inner[:] = [name for name in inner if not is_cache(parent, name)]
        for path in (os.path.join(parent, name) for name in names):
            status = os.lstat(path)
            # A file that is linked to a package store moves its ctime with every other project.
            changed = status.st_ctime_ns if status.st_nlink == 1 else status.st_mtime_ns
            if changed > since and not folders.is_link(status):
                new[path] = changed
    named = [(path.replace(os.sep, "/"), changed) for path, changed in new.items()]
    marks = [changed for path, changed in named if _INSTALLERS_RECORD.search(path)]
    last = max(marks, default=0)
    marks += [
        changed for path, changed in named if path.endswith("/package.json") and changed < last
    ]
    marks.sort()
    for path, changed in new.items():
        nearest = bisect.bisect_left(marks, changed - _INSTALLING_NS)
        if nearest == len(marks) or marks[nearest] > changed + _INSTALLING_NS:
            yield path


def is_interpreter(link: str, real: str) -> bool:
    """Python finds its library from where it really lies, so it cannot be moved."""
    is_in_environment = os.path.isfile(f"{os.path.dirname(os.path.dirname(link))}/pyvenv.cfg")
    return is_in_environment and bool(re.match("python|pypy|graalpy", os.path.basename(real)))


def names_its_place(path: str, size: int) -> bool:
    return size <= MB and bool(_NAMES_ITS_PLACE.search(path.replace(os.sep, "/")))


def relocator(moves: Mapping[str, str]) -> Callable[[bytes], bytes]:
    """A function that puts the new folders in place of the old ones in a text."""
    spelled = {os.fsencode(old): os.fsencode(new) for old, new in moves.items()}
    either = b"|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    pattern = re.compile(rb"(?<![\w.])(?:%s)(?![\w.-])" % either)

    def relocate(data: bytes) -> bytes:
        # Hardly any file names a folder, and a plain search is many times quicker.
        is_named = any(old in data for old in spelled) and b"\0" not in data
        return pattern.sub(lambda old: spelled[old[0]], data) if is_named else data

    return relocate


def environments(root: str, paths: Iterable[str], scripts: str = "") -> dict[str, str]:
    """The active virtual environment, or those that tools keep for the checkout's projects.

    Each is listed by its project's folder. `paths` are the checkout's files. One that is only on
    PATH counts if `scripts` install to it.
    """
    active = [os.environ.get("VIRTUAL_ENV", "")]
    if re.search(r"pip3? install|--active|setup\.py develop", scripts):
        active += map(os.path.dirname, os.get_exec_path())
    if first := next((f for f in active if f and os.path.isfile(f"{f}/pyvenv.cfg")), None):
        return {"": first}
    found: dict[str, str] = {}
    # A library's lock file is often ignored.
    for path in (*(path for path in paths if path.endswith(tuple(_MANAGERS))), *_MANAGERS):
        folder, _, name = path.rpartition("/")
        project = os.path.join(root, folder)
        # Deeper down lie fixtures and examples, and each question takes a second.
        is_project = folder.count("/") < 2 and os.path.exists(os.path.join(root, path))
        # At the top, a `.venv` that is a file only tells where the environment is.
        has_own = (os.path.lexists if folder else os.path.isdir)(os.path.join(project, ".venv"))
        is_open = name in _MANAGERS and is_project and not has_own and folder not in found
        if is_open and (place := _ask(_MANAGERS[name], project)) and is_folder_of(place):
            found[folder] = place
    return found


@functools.cache
def _ask(question: tuple[str, ...], folder: str) -> str:
    program = programs.find(question[0])
    if program is None or not os.path.isdir(folder):
        return ""
    argv, env = [program, *question[1:]], gizli.temizle(os.environ)
    result = process.run(argv, cwd=folder, env=env, timeout=_ASKING_SECONDS)
    return os.fsdecode(result.stdout).strip() if result.ok else ""
