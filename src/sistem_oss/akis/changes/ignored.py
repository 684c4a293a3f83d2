"""The files that are neither in the base nor part of the work. Tests can read them all the same."""

import contextlib
import os
from collections.abc import Iterator

from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.registry import CACHES, DEPENDENCY_FOLDERS
from sistem_oss.akis.manifest.gitignore import is_report
from sistem_oss.akis.model.paths import decode
from sistem_oss.ortak.git import checkout
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.system import folders

#: A folder that holds one of these is a cache, an environment or another checkout.
_MARKS = {"CACHEDIR.TAG", "pyvenv.cfg", ".git"}
_TOOLS_OWN = (*CACHES, *DEPENDENCY_FOLDERS)
_TOOLS_NAMES = {name.removesuffix("/") for name in _TOOLS_OWN}


def files_of(changes: Changes) -> dict[str, os.stat_result]:
    """By their paths, without caches, packages and agents' reports."""
    found, work = {}, set(changes.changed)
    for place in untracked_in(changes.root):
        path = os.fsencode(place[len(changes.root) + 1 :].replace(os.sep, "/"))
        if decode(path) not in work and not is_report(path):
            with contextlib.suppress(OSError):
                found[decode(path)] = os.lstat(place)
    return found


def untracked_in(root: str) -> Iterator[str]:
    """The whole path of each file that git's index lacks, but for caches and packages."""
    for top in checkout.untracked(Store(root), _TOOLS_OWN):
        yield from _files_at(os.path.normpath(os.path.join(root, top)))


def _files_at(top: str) -> Iterator[str]:
    if os.path.islink(top) or not os.path.isdir(top):
        yield top
        return
    for parent, inner, names in folders.walk(top):
        if _MARKS.isdisjoint(inner + names):
            inner[:] = set(inner) - _TOOLS_NAMES
            yield from (os.path.join(parent, name) for name in names if name not in _TOOLS_NAMES)
        else:
            inner.clear()
