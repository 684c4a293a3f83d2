"""Before a lane is deleted, moves out whatever it holds the last copy of."""

import filecmp
import os
import shutil
import time
from collections.abc import Iterator

from sistem_oss.akis.agents.kos import prompts
from sistem_oss.akis.agents.kos.registry import Slot
from sistem_oss.akis.lane.job import HIDDEN, Job
from sistem_oss.akis.languages.registry import CACHES, DEPENDENCY_FOLDERS
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.runs.shell import cache, dependencies
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import checkout
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.system import folders
from sistem_oss.ortak.text import listed

_REPLACEABLE = (*CACHES, *DEPENDENCY_FOLDERS)


def last_copies(slot: Slot, opened: int) -> list[str]:
    """Returns lines that say what was kept, and where. `opened` is `Record.acilis`."""
    name = f"{slot.name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    place = os.path.join(slot.kept, name)
    inner = list(_inner_repositories(slot.worktree))
    said = (
        _hidden_tests(slot, os.path.join(place, "gizli")),
        *(_commits(slot, folder, os.path.join(place, "depolar")) for folder in inner),
        _files(slot, inner, opened, os.path.join(place, "dosyalar")),
        _copies(cache.beside(os.path.realpath(slot.worktree)), opened, os.path.join(place, "dis")),
    )
    return [line for line in said if line]


def _hidden_tests(slot: Slot, place: str) -> str:
    job = Job(slot.job)
    if not job.has(HIDDEN):
        return ""
    try:
        hidden = job.hidden
    except (AvluError, OSError):
        _move(slot.job, place)
        return f"The hidden tests cannot be read, so their job directory is kept as {place}"
    for path, content in hidden.items():
        # A writer may have edited the list.
        names = [name for name in os.fsdecode(encode(path)).split("/") if name != ".."]
        os.makedirs(os.path.join(place, *names[:-1]), exist_ok=True)
        files.write_atomic(os.path.join(place, *names), content)
    return f"The hidden tests are kept in {place}" if hidden else ""


def _inner_repositories(root: str) -> Iterator[str]:
    """Submodules and clones. Git deletes their history with the worktree."""
    for parent, inner, names in folders.walk(root):
        if parent != root and ".git" in inner + names and Store(parent).commit("HEAD"):
            yield os.path.relpath(parent, root)
        is_own = "CACHEDIR.TAG" not in names and not dependencies.is_folder_of(parent)
        inner[:] = [name for name in inner if is_own and name != ".git"]


def _commits(slot: Slot, folder: str, place: str) -> str:
    store = Store(os.path.join(slot.worktree, folder))
    if not store.output("rev-list", "-1", "--all", "--not", "--remotes"):
        return ""
    os.makedirs(os.path.dirname(bundle := os.path.join(place, folder + ".bundle")), exist_ok=True)
    store.output("bundle", "create", bundle, "--all")
    return f"The commits of {folder} are kept in {bundle}"


def _files(slot: Slot, repositories: list[str], opened: int, place: str) -> str:
    if not os.path.isdir(slot.worktree):
        return ""
    try:
        unsaved = {
            os.path.join(folder, path)
            for folder in ("", *repositories)
            for path in checkout.unsaved(Store(os.path.join(slot.worktree, folder)), _REPLACEABLE)
        }
    except AvluError:
        _move(slot.worktree, place)
        return f"Git cannot read the lane's worktree, so all of it is kept as {place}"
    found = {path for top in unsaved for path in _files_at(slot.worktree, os.path.normpath(top))}
    for parent, inner, _ in folders.walk(slot.worktree) if opened else ():
        if dependencies.is_folder_of(parent):
            inner.clear()
            new = dependencies.written_by_hand(parent, opened)
            found.update(os.path.relpath(path, slot.worktree) for path in new)
    found.discard(os.path.normpath(prompts.REPORT))
    paths = sorted(path for path in found if not _has_twin(slot, path))
    for path in paths:
        _move(os.path.join(slot.worktree, path), os.path.join(place, path))
    names = listed(sorted({path.partition(os.sep)[0] for path in paths}))
    return f"Files that are in no commit ({names}) are kept in {place}" if paths else ""


def _copies(top: str, opened: int, place: str) -> str:
    """The lane's own virtual environment, and what its links lead to, lie in the cache."""
    paths = list(dependencies.written_by_hand(top, opened)) if opened else []
    paths = [path for path in paths if os.path.dirname(path) != top]
    for path in paths:
        _move(path, os.path.join(place, os.path.relpath(path, top)))
    names = listed(sorted(map(os.path.basename, paths)))
    return (
        f"Changed copies of files outside the lane ({names}) are kept in {place}" if paths else ""
    )


def _files_at(root: str, path: str) -> Iterator[str]:
    """Without what can be installed or built again."""
    top = os.path.join(root, path)
    folder = os.path.realpath(os.path.dirname(top))
    if not os.path.lexists(top) or not files.is_inside(os.path.realpath(root), folder):
        return
    _open_up(folder)
    if not folders.is_folder(os.lstat(top)):
        yield path
        return
    _open_up(top)
    for parent, inner, names in folders.walk(top):
        is_cache = "CACHEDIR.TAG" in names or f"{os.path.basename(parent)}/" in CACHES
        if is_cache or dependencies.is_folder_of(parent):
            inner.clear()
        else:
            for name in inner:
                _open_up(os.path.join(parent, name))
            yield from (os.path.relpath(os.path.join(parent, name), root) for name in names)


def _open_up(folder: str) -> None:
    """Nothing can be moved out of a read-only folder, and one that is shut would look empty."""
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        os.chmod(folder, 0o700)


def _has_twin(slot: Slot, path: str) -> bool:
    own, twin = os.path.join(slot.worktree, path), os.path.join(slot.root, path)
    is_file = os.path.isfile(own) and os.path.isfile(twin) and not os.path.islink(twin)
    return is_file and filecmp.cmp(own, twin, shallow=False)


def _move(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.move(source, target)
