"""Reads a worktree's objects and index without believing its configuration.

Paths are bytes, as git has them. An entry is a mode and an id, such as `b"100644 9ae1..."`.
"""

from __future__ import annotations

import hashlib
import os
import re
from binascii import hexlify

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

MOST_ENTRIES = 2_000_000
_MODES = {b"40000": b"040000 ", b"120000": b"120000 ", b"160000": b"160000 "}
_MODES |= {b"100644": b"100644 ", b"100755": b"100755 "}


class Store:
    def __init__(self, root: str) -> None:
        self._root = root
        # Naming both folders overrides `core.worktree`, and keeps git from looking further up.
        self._env = {"GIT_DIR": os.path.join(root, ".git"), "GIT_WORK_TREE": root}

    def output(self, *args: str, stdin: bytes | None = None) -> bytes:
        return call.output(self._root, *args, stdin=stdin, env=self._env)

    def answer(self, *args: str) -> str:
        """The line that git prints, or nothing if it fails."""
        return os.fsdecode(call.attempt(self._root, *args, env=self._env).stdout).removesuffix("\n")

    def files_at(self, commit: str, paths: Sequence[bytes]) -> list[bytes | None]:
        """The content of each path in `commit`, or None where it has no such file."""
        revision = commit.encode()
        base, *found = self._objects(
            [revision + b"^{commit}", *(revision + b":" + p for p in paths)]
        )
        if base is None:
            raise self.unknown(commit)
        return [item[2] if item and item[1] == b"blob" else None for item in found]

    def unknown(self, revision: str) -> AvluError:
        return AvluError(
            f"the base {revision} is no commit in {self._root}; fetch it, or name another"
        )

    def commit(self, revision: str) -> tuple[str, bytes] | None:
        """The id of the commit that `revision` names and of its tree, or None if there is none."""
        if "\n" in revision:
            return None
        found = self._objects([os.fsencode(revision) + b"^{commit}"])[0]
        return found and (found[0].decode(), found[2].partition(b"\n")[0].removeprefix(b"tree "))

    def read(self, ids: Sequence[bytes]) -> list[bytes]:
        contents = []
        for wanted, found in zip(ids, self._objects(ids), strict=True):
            if found is None:
                raise AvluError(
                    f"git object {wanted.decode()} is missing in {self._root}; fetch it"
                )
            contents.append(found[2])
        return contents

    def walk(
        self, tree: bytes, enter: Callable[[bytes, bytes], bool]
    ) -> Iterator[tuple[bytes, dict[bytes, bytes], dict[bytes, bytes]]]:
        """Each folder that `enter` accepts, as `a/b/`, with its files' and subfolders' entries."""
        pattern = re.compile(rb"([0-7]++) ([^\0]++)\0(.{%d})" % (len(tree) // 2), re.S)
        level = [(b"", b"040000 " + tree)]
        count = 0
        while level := [(folder, entry) for folder, entry in level if enter(folder, entry)]:
            ids = list({entry[7:] for _, entry in level})
            trees = dict(zip(ids, self.read(ids), strict=True))
            parents, level = level, []
            for folder, parent in parents:
                files, subfolders = {}, {}
                for mode, name, raw_id in pattern.findall(trees[parent[7:]]):
                    # Old versions of git wrote other modes, which it reads by their type and x bit.
                    mode = _MODES.get(mode) or _usual_mode(mode)
                    if mode != b"040000 ":
                        files[folder + name] = mode + hexlify(raw_id)
                    elif name in (b".", b".."):
                        raise AvluError(f"a commit in {self._root} has a folder named {name!r}")
                    else:
                        subfolders[folder + name + b"/"] = mode + hexlify(raw_id)
                level += subfolders.items()
                if (count := count + len(files) + len(subfolders)) > MOST_ENTRIES:
                    raise AvluError(
                        f"{self._root} has more than the limit of {MOST_ENTRIES:,} paths"
                    )
                yield folder, files, subfolders

    def index(self) -> bytes:
        """The index as sorted `mode id stage<TAB>path<NUL>` records, whatever flags they carry."""
        return self.output("ls-files", "--stage", "-z")

    def _objects(self, names: Sequence[bytes]) -> list[tuple[bytes, bytes, bytes] | None]:
        """Each object's id, kind and content, checked: git would pass one that was overwritten."""
        if not names:
            return []
        reply = self.output("cat-file", "--batch", stdin=b"\n".join(names) + b"\n")
        objects: list[tuple[bytes, bytes, bytes] | None] = []
        start = 0
        for _ in names:
            end = reply.index(b"\n", start)
            header, start = reply[start:end], end + 1
            if header.endswith((b" missing", b" ambiguous")):
                objects.append(None)
                continue
            found, kind, size = header.split()
            data, start = reply[start : start + int(size)], start + int(size) + 1
            algorithm = hashlib.sha1 if len(found) == 40 else hashlib.sha256
            if algorithm(b"%s %s\0%s" % (kind, size, data)).hexdigest().encode() != found:
                raise AvluError(f"git object {found.decode()} is corrupt in {self._root}")
            objects.append((found, kind, data))
        return objects


def _usual_mode(mode: bytes) -> bytes:
    bits = int(mode, 8)
    if bits >> 12 == 0o10:
        return b"100755 " if bits & 0o100 else b"100644 "
    return b"%06o " % (bits >> 12 << 12)
