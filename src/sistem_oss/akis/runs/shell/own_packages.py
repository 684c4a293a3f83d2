"""Gives a fresh lane its own copy of what it would otherwise share with the user's checkout."""

import contextlib
import os
from collections.abc import Collection, Iterable, Mapping

from sistem_oss.akis.changes import ignored
from sistem_oss.akis.runs.shell import cache, dependencies
from sistem_oss.akis.runs.shell.mirror import Mirror
from sistem_oss.akis.runs.shell.places import Places, link, moved, moved_paths, settings_relocator
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import checkout, relatives
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.system import folders

_ENVIRONMENT = "+venv"
_MOVES = "moves.json"


def give(source: str, lane: str, *, set_up: str = "", is_new: bool = True) -> None:
    """Copy the dependencies of the checkout `source` that `lane` lacks, and what its links reach.

    A `set_up` command installs for itself, so it gets only the environment that it would use.
    Links are changed only in a worktree that `is_new`.
    """
    cache.of_checkout(lane)
    store = Store(lane)
    links, paths = checkout.links_and_files(store)
    others = [path for path in relatives.checkouts(lane) if path not in (source, lane)]
    places = Places(source, lane, cache.beside(lane), others)
    own = place_environments(places, paths, set_up, with_inner=bool(set_up))
    for parent, inner, _ in folders.walk(lane) if not set_up else ():
        inner[:] = [name for name in inner if not dependencies.is_folder_of(f"{parent}/{name}")]
        twin = source + parent[len(lane) :]
        for name in os.listdir(twin) if os.path.isdir(twin) else ():
            if dependencies.is_folder_of(path := os.path.join(twin, name)):
                own[os.path.realpath(path)] = os.path.join(parent, name)
    places.moves |= own
    new = {path: place for path, place in own.items() if not os.path.lexists(place)}
    mirror = Mirror(places)
    try:
        os.makedirs(places.top, exist_ok=True)
        for path, place in new.items():
            mirror.add(path, place)
        checkout.pass_over(store, [path for path in links if _turn_inward(path, places, is_new)])
        places.wanted = {path for path in places.wanted if not os.path.lexists(places.of(path))}
        mirror.finish()
    except BaseException as error:
        for place in new.values():
            folders.remove(place)
        if isinstance(error, OSError):
            raise AvluError(f"cannot copy to {error.filename or lane}: {error.strerror}") from None
        raise
    for place in new.values():
        # Or a writer's `git add -A` would commit it.
        files.make_ignored_folder(place)
    inherited = {old: moved(new, places.moves) for old, new in _moves_of(source).items()}
    files.write_json(os.path.join(places.top, _MOVES), places.moves | inherited)


def point_settings_at(lane: str) -> None:
    """A set-up command may have copied an `.env` that names the user's own database."""
    relocate = settings_relocator(_moves_of(lane))
    for place in ignored.untracked_in(lane):
        if os.path.isfile(place) and not os.path.islink(place):
            with contextlib.suppress(AvluError, PermissionError):
                if (text := files.read_bytes(place, files.MB)) != (own := relocate(text)):
                    files.write_atomic(place, own)


def renew(source: str, lane: str, *, set_up: str) -> None:
    """For a lane that lost its copies with the cache, or that an older avlu gave only links."""
    if _moves_of(lane):
        return
    for parent, inner, _ in folders.walk(lane):
        for name in [name for name in inner if dependencies.is_folder_of(f"{parent}/{name}")]:
            inner.remove(name)
            if not set_up and _is_borrowed(os.path.join(parent, name), source):
                folders.remove(os.path.join(parent, name))
    give(source, lane, set_up=set_up, is_new=False)


def _is_borrowed(folder: str, source: str) -> bool:
    paths = (os.path.join(parent, n) for parent, _, names in folders.walk(folder) for n in names)
    return any(
        path.endswith("0-avlu.pth")
        or (
            os.path.islink(path)
            and "node_modules" in path
            and files.is_inside(source, os.readlink(path))
        )
        for path in paths
    )


def _turn_inward(path: str, places: Places, is_new: bool) -> bool:
    """Point a tracked link that leaves the tree at a copy. Returns whether it was changed."""
    source, place = (os.path.join(top, *path.split("/")) for top in (places.root, places.own_root))
    if not os.path.islink(place):
        return False
    text = committed = os.readlink(place)
    if not is_new:
        if files.is_inside(places.top, text) and os.path.islink(source):
            # The cache was deleted.
            places.target_of(source, place, False)
        return False
    if os.path.islink(source) and files.is_inside(cache.beside(places.root), os.readlink(source)):
        text = os.readlink(source)
    link(target := places.target_of(source, place, False, text), place)
    return target != committed


def place_environments(
    places: Places, paths: Iterable[str], scripts: str, *, with_inner: bool = False
) -> dict[str, str]:
    """Each virtual environment that serves the tree from outside, with the place of its copy.

    That of the whole tree gets activated. That of one project in it goes where its tools look.
    """
    root, given = places.root, _environment_in(cache.beside(places.root))
    own = {}
    for folder, source in (given or dependencies.environments(root, paths, scripts)).items():
        real = os.path.realpath(source)
        if with_inner or not files.is_inside(root, moved(real, _moves_of(root))):
            inner = os.path.join(places.own_root, os.path.normpath(folder), ".venv")
            own[real] = inner if folder else os.path.join(places.top, _ENVIRONMENT)
            places.moves[real] = places.moves[source] = own[real]
    places.kept.update(own.values())
    return own


def variables(root: str, env: Mapping[str, str], passed: Collection[str]) -> dict[str, str]:
    """What points `env` at a lane's own files and packages. Nothing for another checkout."""
    return moved_paths(env, _moves_of(root), passed) | activation(cache.beside(root))


def activation(top: str) -> dict[str, str]:
    """Poetry and pipenv take an active environment for the project's."""
    return {"VIRTUAL_ENV": own[""]} if (own := _environment_in(top)) else {}


def _environment_in(top: str) -> dict[str, str]:
    place = os.path.join(top, _ENVIRONMENT)
    return {"": place} if os.path.isdir(place) else {}


def _moves_of(root: str) -> dict[str, str]:
    path = os.path.join(cache.beside(root), _MOVES)
    return dict(files.read_json(path, files.MB)) if os.path.exists(path) else {}
