"""Records a checkout's files in a private index. Its own index and refs stay as they are.

With a private store, so do its objects.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call
from sistem_oss.ortak.git.entry import Entry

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
    objects: str
    """The same folder for all worktrees of a repository."""
    head: str | None
    """None before the first commit."""


def checkout_at(folder: str) -> Checkout | None:
    """The checkout that holds `folder`, or None if there is none."""
    question = ["--path-format=absolute", "--show-toplevel", "--git-path", "index"]
    question += ["--git-path", "objects"]
    result = call.attempt(folder, "rev-parse", *question, "--verify", "--quiet", "HEAD")
    if result.code not in (0, 1):
        if b"not a git repository" in result.stderr:
            return None
        raise AvluError(f"git failed in {folder}: {result.complaint()}")
    root, index, objects, head, *_ = os.fsdecode(result.stdout).split("\n")
    return Checkout(os.path.realpath(root), index, os.path.realpath(objects), head or None)


def head_at(checkout: Checkout, time: float) -> str:
    """The commit that the checkout was on at `time`, or was made at if it is younger."""
    words = ("log", "--walk-reflogs", "--format=%H %gd", "--date=unix", "HEAD", "--")
    moves = re.findall(r"(\w+) .*@\{(\d+)\}", call.attempt(checkout.root, *words).stdout.decode())
    # The log counts whole seconds, so a move in the same second is taken for a later one.
    older = [commit for commit, second in moves if int(second) < int(time)]
    return str(older[0] if older else moves[-1][0] if moves else checkout.head)


def make_store(folder: str, checkout: Checkout) -> None:
    """A bare repository that reads the checkout's objects, and keeps new ones to itself."""
    for name in ("refs", "objects/info", "objects/pack"):
        os.makedirs(os.path.join(folder, name))
    contents = {"HEAD": "ref: refs/heads/none", "objects/info/alternates": checkout.objects}
    if len(checkout.head or "") == 64:
        contents["config"] = "[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=sha256"
    for name, text in contents.items():
        with open(os.path.join(folder, name), "wb") as file:
            file.write(os.fsencode(text + "\n"))


def changes_in_submodules(root: str, ignored: Sequence[str]) -> Iterator[str]:
    """The modified and the untracked files of each submodule, at any depth."""
    if not os.path.isfile(os.path.join(root, ".gitmodules")):
        return
    asked = ("config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    for record in call.split_paths(call.attempt(root, *asked).stdout):
        folder = record.partition("\n")[2]
        place = os.path.join(root, os.path.normpath(folder))
        if (
            ".." not in folder.split("/")
            and os.path.realpath(place) == place != root
            and os.path.exists(f"{place}/.git")
        ):
            others = ("--others", "--exclude-standard", *(f"--exclude={p}" for p in ignored))
            listing = call.output(place, "ls-files", "-z", "--modified", *others)
            listing += call.output(place, "diff-index", "-z", "--cached", "--name-only", "HEAD")
            paths = {*call.split_paths(listing), *changes_in_submodules(place, ignored)}
            yield from (f"{folder}/{path}" for path in sorted(paths))


def lines_with(root: str, words: Sequence[str]) -> list[tuple[str, str]]:
    """Each line that holds one of these words in any case, with its file. None that is ignored."""
    asked = ("grep", "--untracked", "-IiFz", "--no-color", "--no-line-number", "--no-column", "-f-")
    result = call.attempt(root, *asked, stdin=os.fsencode("\n".join(words)))
    if result.code != 1:
        call.require_success(root, asked, result)
    return re.findall(r"([^\0]++)\0([^\n]*+)\n", result.stdout.decode(errors="replace"))


class Snapshot:
    """Paths are relative to `root`. `ignored` adds patterns to the repository's ignore rules.

    With a `store` from `make_store`, the content goes there and not into the repository.
    """

    def __init__(self, root: str, index: str, ignored: Sequence[str] = (), store: str = "") -> None:
        self._objects = os.path.join(store, "objects")
        self._env, self._flags = {"GIT_INDEX_FILE": index}, _FLAGS
        if store:
            self._env["GIT_OBJECT_DIRECTORY"] = self._objects
            self._flags = [*_FLAGS, "-c", f"lfs.storage={os.path.join(store, 'lfs')}"]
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
        # Once dropped, they are recorded afresh, without their flags.
        self._update(present, "--force-remove")
        untracked = map(os.fsdecode, _UNTRACKED.findall(b"\0" + listing))
        return sorted({*call.split_paths(modified), *present}), list(untracked)

    def start_from_commit(self, commit: str) -> None:
        self._clear()
        self._git("read-tree", commit)

    def refresh(self) -> None:
        """Note the times of unchanged files, so that later looks need not read them."""
        self._git("update-index", "-q", "--refresh")

    def keep(self, paths: Sequence[str]) -> list[str]:
        """Store these files without recording them. Returns their blob ids."""
        quoted = (b'"%s"\n' % b"".join(b"\\%03o" % byte for byte in os.fsencode(p)) for p in paths)
        listing = b"".join(quoted)
        return (
            self._git("hash-object", "-w", "--stdin-paths", stdin=listing).decode().split()
            if paths
            else []
        )

    def write(self, content: bytes) -> bytes:
        return self._git("hash-object", "-w", "--stdin", stdin=content).strip()

    def read(self, blob: bytes) -> bytes:
        return self._git("cat-file", "blob", blob.decode())

    def entries(self, paths: Collection[str]) -> dict[str, Entry | None]:
        """What is recorded for each of these paths."""
        found: dict[str, Entry | None] = dict.fromkeys(paths)
        for record in self._git("ls-files", "--stage", "-z").split(b"\0"):
            entry, _, name = record.partition(b" 0\t")
            if (path := os.fsdecode(name)) in found:
                found[path] = Entry(entry)
        return found

    def take_over(self, other: "Snapshot", entries: Mapping[str, Entry | None]) -> None:
        """Record entries of another snapshot, with their content. None drops a path."""
        kept = {path: entry for path, entry in entries.items() if entry}
        blobs = b"".join(entry.id + b"\n" for entry in kept.values() if entry.has_blob)
        # Git writes a pack in its own store first, so both stores must lie on one disk.
        other._git("pack-objects", "--local", "-q", f"{self._objects}/pack/pack", stdin=blobs)
        self._update(entries, "--force-remove")
        records = b"".join(b"%s\t%s\0" % (entry, os.fsencode(path)) for path, entry in kept.items())
        self._git("update-index", "-z", "--index-info", stdin=records)

    def add(self, paths: Sequence[str]) -> None:
        """Record these paths as they are on disk, ignored or not. One that is gone is dropped."""
        kept = {path for path in paths if self._is_on_disk(path)}
        self._update(set(paths) - kept, "--force-remove")
        self._update(kept, "--add", "--replace")

    def differences(self) -> list[str]:
        """The paths that are not as recorded. Another repository shows as `folder/`."""
        return call.split_paths(b"".join(self._listings()))

    def tree(self) -> str:
        return self._git("write-tree").decode().strip()

    def commit(self, parent: str | None) -> str:
        """A commit of what is recorded, on no branch."""
        words = ["commit-tree", "--no-gpg-sign", "-m", "Snapshot", self.tree()]
        words += ["-p", parent] if parent else []
        return call.output(self._root, *words, env=self._env | _NOBODY).decode().strip()

    def _is_on_disk(self, path: str) -> bool:
        """As git sees it: a file, a link or a submodule, and not behind a link."""
        place = os.path.join(self._root, os.path.normpath(path))
        if os.path.realpath(os.path.dirname(place)) != os.path.dirname(place):
            return False
        return os.path.isfile(place) or os.path.islink(place) or os.path.exists(f"{place}/.git")

    def _update(self, paths: Collection[str], *how: str) -> None:
        if paths:
            self._git("update-index", *how, "-z", "--stdin", stdin=call.join_paths(paths))

    def _clear(self) -> None:
        # The index is private, so its lock can only be that of a git which was killed.
        for path in (self._index, self._index + ".lock"):
            if os.path.exists(path):
                os.unlink(path)

    def _listings(self, *more: str) -> tuple[bytes, bytes]:
        """The modified files and the untracked ones. Two gits at once take a third less time."""
        words = (*self._flags, "ls-files", "-z", "--modified")
        with call.stream(self._root, *words, env=self._env) as modified:
            untracked = self._git("ls-files", "-z", *more, *self._untracked)
            return modified.read(), untracked

    def _git(self, *args: str, stdin: bytes | None = None) -> bytes:
        return call.output(self._root, *self._flags, *args, stdin=stdin, env=self._env)
