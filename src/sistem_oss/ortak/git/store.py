"""Reads a worktree's objects and index without believing its configuration.

Paths are bytes, as git has them.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import stat
from binascii import hexlify
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import read_bytes
from sistem_oss.ortak.git import call, objects
from sistem_oss.ortak.git.entry import EXECUTABLE, FILE, TREE, Entry
from sistem_oss.ortak.system.process import Result

MOST_ENTRIES = 2_000_000
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n")


class _Content(NamedTuple):
    id: bytes
    data: bytes


class Store:
    def __init__(self, root: str) -> None:
        self._root = root
        # Naming both folders overrides `core.worktree`, and keeps git from looking further up.
        self._env = {"GIT_DIR": os.path.join(root, ".git"), "GIT_WORK_TREE": root}

    def output(self, *args: str, stdin: bytes | None = None) -> bytes:
        return call.output(self._root, *args, stdin=stdin, env=self._env)

    def attempt(self, *args: str, stdin: bytes, env: dict[str, str]) -> Result:
        return call.attempt(self._root, *args, stdin=stdin, env=self._env | env)

    def answer(self, *args: str) -> str:
        """The line that git prints, or nothing if it fails."""
        return os.fsdecode(call.attempt(self._root, *args, env=self._env).stdout).removesuffix("\n")

    @functools.cached_property
    def settings(self) -> dict[str, str]:
        """By their names in lower case. A name with no value is true."""
        records = (r.partition("\n") for r in self.answer("config", "-z", "--list").split("\0"))
        return {name: value if has_value else "true" for name, has_value, value in records}

    def files_at(self, commit: str, paths: Sequence[bytes]) -> list[bytes | None]:
        """The content of each path in `commit`, or None where it has no such file."""
        tree = ("--end-of-options", commit + "^{commit}")
        try:
            listing = self.output("ls-tree", "-z", *tree, *map(os.fsdecode, paths))
        except AvluError as error:
            raise (error if self.commit(commit) else self.unknown(commit)) from None
        blobs = {}
        for record in listing.split(b"\0")[:-1]:
            info, _, path = record.partition(b"\t")
            _mode, kind, object_id = info.split()
            if kind == b"blob":
                blobs[path] = object_id
        contents = dict(zip(blobs, self.read(list(blobs.values())), strict=True))
        return [contents.get(path) for path in paths]

    def unknown(self, revision: str) -> AvluError:
        return AvluError(
            f"the base {revision} is no commit in {self._root}; fetch it, or name another"
        )

    def commit(self, revision: str) -> tuple[str, bytes] | None:
        """The id of the commit that `revision` names and of its tree, or None if there is none."""
        if "\n" in revision:
            return None
        found = self._objects([os.fsencode(revision) + b"^{commit}"])[0]
        if found is None:
            return None
        return found.id.decode(), found.data.partition(b"\n")[0].removeprefix(b"tree ")

    def read(self, ids: Sequence[bytes]) -> list[bytes]:
        """The content of each object. Those that a partial clone lacks are fetched.

        A pointer of git LFS gives way to its file, if that has been downloaded.
        """
        try:
            return self._read_present(ids)
        except AvluError:
            if not objects.fetch_missing(self._root, self.answer, ids):
                raise
        return self._read_present(ids)

    def _read_present(self, ids: Sequence[bytes]) -> list[bytes]:
        contents = []
        for wanted, found in zip(ids, self._objects(ids), strict=True):
            if found is None:
                raise AvluError(
                    f"git object {wanted.decode()} is missing in {self._root}; fetch it"
                )
            contents.append(self._behind_pointer(found.data))
        return contents

    def _behind_pointer(self, data: bytes) -> bytes:
        if pointer := _LFS_POINTER.fullmatch(data):
            name = pointer[1].decode()
            path = os.path.join(self._lfs_folder, "objects", name[:2], name[2:4], name)
            with contextlib.suppress(OSError):
                content = read_bytes(path, int(pointer[2]))
                if hashlib.sha256(content).hexdigest() == name:
                    return content
        return data

    @functools.cached_property
    def _lfs_folder(self) -> str:
        common = self.answer("rev-parse", "--git-common-dir")
        return os.path.join(self._root, common, self.settings.get("lfs.storage") or "lfs")

    def walk(
        self, tree: bytes, enter: Callable[[bytes, Entry], bool]
    ) -> Iterator[tuple[bytes, dict[bytes, Entry], dict[bytes, Entry]]]:
        """Each folder that `enter` accepts, as `a/b/`, with its files' and subfolders' entries."""
        pattern = re.compile(rb"([0-7]++) ([^\0]++)\0(.{%d})" % (len(tree) // 2), re.S)
        level = [(b"", Entry.of(TREE, tree))]
        count = 0
        while level := [(folder, entry) for folder, entry in level if enter(folder, entry)]:
            ids = list({entry.id for _, entry in level})
            trees = dict(zip(ids, self.read(ids), strict=True))
            parents, level = level, []
            for folder, parent in parents:
                files, subfolders = {}, {}
                for written_mode, name, raw_id in pattern.findall(trees[parent.id]):
                    mode = _usual_mode(written_mode)
                    if mode != TREE:
                        files[folder + name] = Entry.of(mode, hexlify(raw_id))
                    elif name in (b".", b".."):
                        raise AvluError(f"a commit in {self._root} has a folder named {name!r}")
                    else:
                        subfolders[folder + name + b"/"] = Entry.of(mode, hexlify(raw_id))
                level += subfolders.items()
                if (count := count + len(files) + len(subfolders)) > MOST_ENTRIES:
                    raise AvluError(
                        f"{self._root} has more than the limit of {MOST_ENTRIES:,} paths"
                    )
                yield folder, files, subfolders

    def index(self) -> bytes:
        """The index as sorted `mode id stage<TAB>path<NUL>` records, whatever flags they carry."""
        return self.output("ls-files", "--stage", "-z")

    def _objects(self, names: Sequence[bytes]) -> list[_Content | None]:
        if not names:
            return []
        found = objects.batch(self._root, names, env=self._env, timeout=call.TIMEOUT_SECONDS)
        return [item and self._checked(item) for item in found]

    def _checked(self, item: objects.Object) -> _Content:
        """Git itself would hand out an object whose file was overwritten."""
        data = item.pipe.read(item.size)
        algorithm = hashlib.sha1 if len(item.id) == 40 else hashlib.sha256
        if algorithm(b"%s %d\0%s" % (item.kind, item.size, data)).hexdigest().encode() != item.id:
            raise AvluError(f"git object {item.id.decode()} is corrupt in {self._root}")
        return _Content(item.id, data)


@functools.cache
def _usual_mode(mode: bytes) -> bytes:
    """Old versions of git wrote other modes, which it reads by their type and x bit."""
    bits = int(mode, 8) & 0o177777
    if stat.S_ISREG(bits):
        return EXECUTABLE if bits & stat.S_IXUSR else FILE
    return b"%06o" % stat.S_IFMT(bits)
