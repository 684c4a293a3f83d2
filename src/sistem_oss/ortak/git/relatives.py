"""A checkout's surroundings: its other worktrees, its default branch, and stand-ins for it."""

import contextlib
import glob
import os

from sistem_oss.ortak.git import call
from sistem_oss.ortak.git.store import Store

_USUAL_NAMES = ("main", "master", "trunk", "develop")


def common_folder(root: str) -> str:
    """The git directory that all worktrees of the repository share."""
    found = os.fsdecode(call.output(root, "rev-parse", "--git-common-dir")).removesuffix("\n")
    return os.path.realpath(os.path.join(root, found))


def checkouts(root: str) -> list[str]:
    """Every worktree of the repository. `git worktree list` would fail while one is being added."""
    common = common_folder(root)
    markers = [common] if os.path.basename(common) == ".git" else []
    for record in glob.glob(os.path.join(glob.escape(common), "worktrees", "*", "gitdir")):
        with contextlib.suppress(OSError), open(record, "rb") as file:
            if marker := os.fsdecode(file.read()).removesuffix("\n"):
                markers.append(os.path.join(os.path.dirname(record), marker))
    return [os.path.realpath(os.path.dirname(marker)) for marker in markers]


def default_branches(root: str) -> list[str]:
    """The refs of the default branch that exist: the local one, and those of remotes."""
    store = Store(root)
    listing = store.answer(
        "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"
    )
    refs = dict(line.split(" ") for line in listing.splitlines())
    remotes = ("refs/remotes/upstream/", "refs/remotes/origin/")
    named = [refs[f"{r}HEAD"].removeprefix(r) for r in remotes if refs.get(f"{r}HEAD")]
    # A clone of a checkout takes whichever branch that one was on for its default.
    usual = [name for name in named if name in _USUAL_NAMES]
    local = [ref.removeprefix("refs/heads/") for ref in refs if ref.startswith("refs/heads/")]
    configured = store.answer("config", "init.defaultBranch")
    for name in (*usual, *named, *_USUAL_NAMES, configured, *(local if len(local) == 1 else ())):
        if found := [place + name for place in ("refs/heads/", *remotes) if place + name in refs]:
            return found
    return []


def current_branch(root: str) -> str:
    """Its whole ref, or nothing on a detached HEAD."""
    return Store(root).answer("symbolic-ref", "--quiet", "HEAD")


def merge_base(root: str, *refs: str) -> str:
    """The newest commit that HEAD shares with any of `refs`, or nothing."""
    return Store(root).answer("merge-base", "HEAD", *refs) if refs else ""


def is_ancestor(root: str, older: str, newer: str) -> bool:
    return Store(root).answer("merge-base", older, newer) == older
