"""Records a checkout's files in a private index. Its own index and refs stay as they are."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call

_SETTINGS = {
    "core.splitIndex": "false",
    "core.ignoreStat": "false",
    "core.safecrlf": "false",
    "core.sparseCheckout": "false",
    "index.sparse": "false",
}
_FLAGS = [word for item in _SETTINGS.items() for word in ("-c", "=".join(item))]
# With a fixed author and time, the same files give the same commit.
_NOBODY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "avlu"), ("EMAIL", "avlu@invalid"), ("DATE", "@1 +0000"))
}
# The tags of `ls-files -v` for files that git was told not to look at, or has conflicts in.
_UNWATCHED = re.compile(rb"\0[a-zSM] ([^\0]+)")
_UNTRACKED = re.compile(rb"\0\? ([^\0]+)")


class Checkout(NamedTuple):
    root: str
    index_path: str
    head: str | None
    """None before the first commit."""


def checkout_at(folder: str) -> Checkout | None:
    """The checkout that holds `folder`, or None if there is none."""
    question = ("--path-format=absolute", "--show-toplevel", "--git-path", "index")
    result = call.attempt(folder, "rev-parse", *question, "--verify", "--quiet", "HEAD")
    if result.code not in (0, 1):
        if b"not a git repository" in result.stderr:
            return None
        raise AvluError(f"git failed in {folder}: {result.complaint()}")
    root, index, head, *_ = os.fsdecode(result.stdout).split("\n")
    return Checkout(os.path.realpath(root), index, head or None)


class Snapshot:
    """Paths are relative to `root`. `ignored` adds patterns to the repository's ignore rules."""

    def __init__(self, root: str, index: str, ignored: Sequence[str] = ()) -> None:
        self._root = root
        self._index = index
        self._untracked = ["--others", "--exclude-standard", *(f"--exclude={p}" for p in ignored)]

    def start_from_index(self, checkout: Checkout) -> tuple[list[str], list[str]]:
        """Copy the checkout's index. Returns the files that differ from it, and the untracked."""
        self._clear()
        if os.path.exists(checkout.index_path):
            with open(checkout.index_path, "rb") as source, open(self._index, "wb") as copy:
                copy.write(source.read())
                written = os.fstat(source.fileno()).st_mtime_ns
            # Git needs the index's time to tell which of its entries it can rely on.
            os.utime(self._index, ns=(written, written))
        modified, listing = self._listings("-v", "--cached")
        unwatched = map(os.fsdecode, _UNWATCHED.findall(b"\0" + listing))
        present = [path for path in unwatched if os.path.lexists(os.path.join(self._root, path))]
        if present:
            # Once dropped, they are recorded afresh, without their flags.
            self._git("update-index", "--force-remove", "-z", "--stdin", stdin=_joined(present))
        untracked = map(os.fsdecode, _UNTRACKED.findall(b"\0" + listing))
        return sorted({*call.split_paths(modified), *present}), list(untracked)

    def start_from_commit(self, commit: str) -> None:
        self._clear()
        self._git("read-tree", commit)

    def add(self, paths: Sequence[str]) -> None:
        """Record these paths as they are on disk, ignored or not. One that is gone is dropped."""
        kept = {path for path in paths if self._is_on_disk(path)}
        if gone := [path for path in paths if path not in kept]:
            self._git("update-index", "--force-remove", "-z", "--stdin", stdin=_joined(gone))
        if kept:
            self._git("update-index", "--add", "--replace", "-z", "--stdin", stdin=_joined(kept))

    def differences(self) -> list[str]:
        """The paths that are not as recorded. Another repository shows as `folder/`."""
        return call.split_paths(b"".join(self._listings()))

    def tree(self) -> str:
        return self._git("write-tree").decode().strip()

    def commit(self, parent: str | None) -> str:
        """A commit of what is recorded, on no branch."""
        words = ["commit-tree", "--no-gpg-sign", "-m", "Snapshot", self.tree()]
        words += ["-p", parent] if parent else []
        return call.output(self._root, *words, env=_NOBODY).decode().strip()

    def _is_on_disk(self, path: str) -> bool:
        """As git sees it: a file, a link or a submodule, and not behind a link."""
        place = os.path.join(self._root, os.path.normpath(path))
        if os.path.realpath(os.path.dirname(place)) != os.path.dirname(place):
            return False
        return os.path.isfile(place) or os.path.islink(place) or os.path.exists(f"{place}/.git")

    def _clear(self) -> None:
        # The index is private, so its lock can only be that of a git which was killed.
        for path in (self._index, self._index + ".lock"):
            if os.path.exists(path):
                os.unlink(path)

    def _listings(self, *more: str) -> tuple[bytes, bytes]:
        """The modified files and the untracked ones. Two gits at once take a third less time."""
        env = {"GIT_INDEX_FILE": self._index}
        with call.stream(self._root, *_FLAGS, "ls-files", "-z", "--modified", env=env) as modified:
            untracked = self._git("ls-files", "-z", *more, *self._untracked)
            return modified.read(), untracked

    def _git(self, *args: str, stdin: bytes | None = None) -> bytes:
        env = {"GIT_INDEX_FILE": self._index}
        return call.output(self._root, *_FLAGS, *args, stdin=stdin, env=env)


def _joined(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in sorted(paths))
