"""Which untracked paths the gate passes over: the base's ignore rules, caches and dependencies."""

from __future__ import annotations

import re
from collections.abc import Collection

from sistem_oss.akis.languages.registry import CACHES, DEPENDENCY_FOLDERS, LANGUAGES
from sistem_oss.akis.manifest.manifest import Manifest
from sistem_oss.ortak.formats.ignore_files import IgnoreFiles

_GIT_FOLDER = (
    b"objects refs logs hooks info branches lfs modules worktrees index packed-refs "
    b"description COMMIT_EDITMSG FETCH_HEAD ORIG_HEAD"
)


def tools_own(folder: bytes, names: Collection[bytes]) -> Collection[bytes]:
    """The names in an untracked folder that a tool put there, as far as its marks show."""
    name = folder[:-1].rpartition(b"/")[2]
    if name == b".git" and all(mark in names for mark in (b"HEAD", b"objects", b"refs")):
        return _GIT_FOLDER.split()
    # A conftest.py is loaded wherever it lies, so no tool's folder may hide Python files.
    own = (found for each in LANGUAGES for found in each.own_files(name, names))
    return {found for found in own if not found.endswith(b".py")}


def rule_for(path: bytes) -> str:
    """A further line for an ignore file that matches just this path."""
    return "" if b"\n" in path else "\n/" + re.sub(r"([*?\[\\ ])", r"\\\1", path.decode("latin-1"))


def is_report(path: bytes) -> bool:
    """Agents' reports are no change, wherever git has them."""
    return path.startswith(b".akis/") and path.endswith(b".md") and path.count(b"/") == 1


class Ignores(IgnoreFiles):
    def __init__(self, manifest: Manifest) -> None:
        def text_of(folder: str) -> str:
            # The last match decides, and the repository's own file outranks the personal one.
            personal = "" if folder else manifest.personal_ignores + "\n"
            return personal + manifest.ignores.get(folder, "").removeprefix("\xef\xbb\xbf")

        super().__init__(text_of, "\n".join((*CACHES, *DEPENDENCY_FOLDERS)))
