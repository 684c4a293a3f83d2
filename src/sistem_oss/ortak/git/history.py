"""Everything that a repository's history holds, read as raw objects.

No diff is made, so attributes and diff drivers cannot hide a file.
"""

import os
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call, objects
from sistem_oss.ortak.git.project import SUBMODULE_MODE

_LISTING_CHUNK = 1 << 16
_NO_BLOB = ("000000", SUBMODULE_MODE)
# Left alone, git maps whole packs and holds a blob of up to 512 MB in memory.
_THRIFTY = (
    *("-c", "core.bigFileThreshold=8m", "-c", "core.deltaBaseCacheLimit=64m"),
    *("-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=64m"),
)
# Grafts rewrite parents. No file can lie below the null device, so git finds none.
NO_GRAFTS = {"GIT_GRAFT_FILE": os.path.join(os.devnull, "none")}
# For a program that reads `git log -p`: every line of every commit, whatever is configured.
WHOLE_LOG = (
    *("--all", "--full-history", "--root", "--text", "--diff-merges=first-parent"),
    *("--no-textconv", "--no-ext-diff", "--no-color", "--no-notes", "--no-show-signature"),
    *("--format=medium", "--date=default", "--no-abbrev-commit", "--no-decorate"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--no-relative", "--no-renames", "--encoding=UTF-8"),
)


class Version(NamedTuple):
    path: str
    blob: str
    commit: str


def git_directory(root: str) -> str:
    return os.fsdecode(call.output(root, "rev-parse", "--absolute-git-dir")).rstrip("\n")


def commits(root: str, start: str = "--all") -> list[str]:
    """Every commit that `start` reaches, by default any ref, newest first."""
    return call.output(root, "rev-list", start, "--", env=NO_GRAFTS).decode().split()


def tag_objects(root: str) -> list[str]:
    listing = call.output(root, "for-each-ref", "--format=%(objecttype) %(objectname)")
    records = (line.split() for line in listing.decode().splitlines())
    return [name for kind, name in records if kind in ("tag", "blob")]


def versions(root: str, commit_ids: Sequence[str]) -> Iterator[Version]:
    """Each file that a commit has and none of its parents has, in the order of `commit_ids`."""
    flags = ("--stdin", "-r", "-c", "--raw", "--root", "--no-abbrev", "--no-renames", "-z")
    with call.stream(root, "diff-tree", *flags, stdin=_lines(commit_ids)) as pipe:
        records = _records(pipe)
        commit = ""
        for record in records:
            if not record.startswith(":"):
                commit = record
                continue
            # The parents' modes and the new one, their blobs and the new one, then a status.
            fields = record.split()
            path = next(records, "")
            if fields[len(fields) // 2 - 1] not in _NO_BLOB:
                yield Version(path, fields[-2], commit)


def contents(root: str, object_ids: Sequence[str], chunk_size: int) -> Iterator[Iterator[bytes]]:
    """Each object in turn, as chunks that must be read to their end before the next object."""
    found = objects.batch(root, [name.encode() for name in object_ids], options=_THRIFTY)
    for object_id, item in zip(object_ids, found, strict=True):
        if item is None:
            raise AvluError(f"git cannot read the object {object_id}; use a whole clone")
        yield item.chunks(chunk_size)


def _lines(words: Sequence[str]) -> bytes:
    return "\n".join([*words, ""]).encode()


def _records(pipe: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := pipe.read(_LISTING_CHUNK):
        whole, separator, rest = (rest + chunk).rpartition(b"\0")
        yield from call.split_paths(whole + separator)
