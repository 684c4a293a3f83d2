"""avlu's own scan: the tracked files as they are on disk, then every other version of them."""

from __future__ import annotations

import hashlib
import itertools
import os
import stat
from typing import TYPE_CHECKING, NamedTuple

from sistem_oss.ortak.git import history
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.puan.secret_gate import blind_spots, changes, content

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping

    from sistem_oss.puan.result.schema import Finding

_COMMIT_MESSAGE = "(commit message)"
_TAG = "(tag)"
_FILE_NAMES = "(file names)"


class Source(NamedTuple):
    """One version of a file. With no `blob`, it is the one on disk."""

    path: str
    blob: str | None = None
    commit: str | None = None


class Scan:
    """Iterate over it for the findings. After that, `unseen_by_gitleaks` is complete."""

    def __init__(
        self, root: str, tracked: Mapping[str, str], cleared: Collection[str] = ()
    ) -> None:
        """`cleared` are commits that an earlier scan found nothing in."""
        self._root = root
        self._tracked = tracked
        self._cleared = cleared
        self.unseen_by_gitleaks: dict[Source, None] = {}
        """What gitleaks misses in the history: versions not committed, and its blind spots."""

    def __iter__(self) -> Iterator[Finding]:
        commits = history.commits(self._root)
        # The oldest commit comes last, and stays.
        committed = {(v.path, v.blob): v.commit for v in history.versions(self._root, commits)}
        names = "\n".join(sorted({*self._tracked, *(path for path, _ in committed)}))
        not_on_disk: list[Source] = []
        staged_otherwise: list[Source] = []
        for path, staged in self._tracked.items():
            blob = yield from self._scan_on_disk(path, len(staged))
            if blob and not committed.pop((path, blob), None):
                self.unseen_by_gitleaks[Source(path)] = None
            if blob != staged:
                source = Source(path, staged, committed.pop((path, staged), None))
                (staged_otherwise if blob else not_on_disk).append(source)
                if not source.commit:
                    self.unseen_by_gitleaks[source] = None
        # File by file and oldest first, so that a finding names the commit that brought it.
        older = [Source(path, blob, commit) for (path, blob), commit in reversed(committed.items())]
        older.sort(key=lambda source: source.path)
        messages = [Source(_COMMIT_MESSAGE, commit, commit) for commit in commits]
        tags = [Source(_TAG, tag) for tag in history.tag_objects(self._root)]
        for source, chunks in read(self._root, not_on_disk):
            yield from self._scan_current(source, chunks)
        past = (source for source in older + messages if source.commit not in self._cleared)
        yield from self._scan_versions([*staged_otherwise, *past, *tags])
        yield from content.scan([os.fsencode(names)], _FILE_NAMES, None, personal_data=False)

    def _scan_on_disk(self, path: str, id_length: int) -> Generator[Finding, None, str | None]:
        """Returns the id that git would give the content, or None if there is no such file."""
        size = _size_on_disk(os.path.join(self._root, path))
        if size is None:
            return None
        digest = hashlib.new("sha1" if id_length == 40 else "sha256", b"blob %d\0" % size)
        chunks = _hashed(_chunks_on_disk(os.path.join(self._root, path)), digest.update)
        yield from self._scan_current(Source(path), chunks)
        return digest.hexdigest()

    def _scan_versions(self, sources: list[Source]) -> Iterator[Finding]:
        """A version is passed over if what it adds to the one before could hold no secret."""
        path, previous = "", b""
        for source, unwatched in read(self._root, sources):
            chunks = self._watched(source, unwatched)
            start = list(itertools.islice(chunks, 2))
            whole = start[0] if len(start) == 1 else None
            if whole is None or _adds_a_shape(whole, previous if source.path == path else b""):
                chunks = itertools.chain(start, chunks)
                yield from content.scan(chunks, source.path, source.commit, personal_data=False)
            path, previous = source.path, whole or b""

    def _scan_current(self, source: Source, chunks: Iterable[bytes]) -> Iterator[Finding]:
        watched = self._watched(source, chunks)
        return content.scan(watched, source.path, source.commit, personal_data=True)

    def _watched(self, source: Source, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for number, chunk in enumerate(chunks):
            if blind_spots.MARK in chunk or (not number and blind_spots.hides(source.path, chunk)):
                self.unseen_by_gitleaks[source] = None
            yield chunk


def read(root: str, sources: Collection[Source]) -> Iterator[tuple[Source, Iterator[bytes]]]:
    """Each source with its content, which must be read to its end before the next one."""
    for source in sources:
        if not source.blob:
            yield source, _chunks_on_disk(os.path.join(root, source.path))
    if stored := [source for source in sources if source.blob]:
        blobs = history.contents(root, [str(source.blob) for source in stored], content.CHUNK_SIZE)
        yield from zip(stored, blobs, strict=True)


def _adds_a_shape(version: bytes, previous: bytes) -> bool:
    # A private key is the one shape that spans lines.
    if version.startswith(content.UTF16_MARKS) or b"PRIVATE KEY" in version:
        return True
    return secret_shapes.contains(changes.new_lines(version, previous).decode(errors="replace"))


def _size_on_disk(path: str) -> int | None:
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode) else None


def _chunks_on_disk(path: str) -> Iterator[bytes]:
    # What git tracks of a link is where it points.
    if os.path.islink(path):
        yield os.fsencode(os.readlink(path))
        return
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(content.CHUNK_SIZE):
            yield chunk


def _hashed(chunks: Iterable[bytes], update: Callable[[bytes], None]) -> Iterator[bytes]:
    for chunk in chunks:
        update(chunk)
        yield chunk
