"""What lies at a path on disk, as git would name it if it converted nothing."""

from __future__ import annotations

import errno
import hashlib
import os
import stat
from collections.abc import Callable

from sistem_oss.akis.manifest.manifest import ABSENT, FOLDER, SPECIAL
from sistem_oss.ortak.files import MB
from sistem_oss.ortak.git.entry import EXECUTABLE, FILE, LINK, Entry

# The last is for a link that leads in a circle, where one of the path's folders was.
GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
TEXT_LIMIT = 32 * MB
# Should the file turn into a link or a FIFO after `lstat`, the call fails or returns at once.
_FLAGS = os.O_RDONLY | sum(
    getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY")
)
_X_BIT = 0 if os.name == "nt" else 0o100
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n"


class Disk:
    def __init__(self, root: str, base: str) -> None:
        self.root = os.fsencode(os.path.join(root, ""))
        self._hash = hashlib.sha256 if len(base) == 64 else hashlib.sha1

    def entry(self, path: bytes) -> Entry:
        place = self.root + path
        try:
            status = os.lstat(place)
        except OSError as error:
            if error.errno in GONE:
                return ABSENT
            raise
        mode, size = status.st_mode, status.st_size
        if stat.S_ISREG(mode):
            digest = self._hash(b"blob %d\0" % size)
            _feed(digest.update, place, size)
            return Entry.of(EXECUTABLE if mode & _X_BIT else FILE, digest.hexdigest().encode())
        if stat.S_ISLNK(mode):
            return Entry.of(LINK, self.blob_id(os.readlink(place)))
        return FOLDER if stat.S_ISDIR(mode) else SPECIAL

    def blob_id(self, data: bytes) -> bytes:
        return self._hash(b"blob %d\0%s" % (len(data), data)).hexdigest().encode()

    def content(self, path: bytes) -> bytes | None:
        """The bytes that a program would read there, or None if it is no file of a sane size."""
        place = self.root + path
        if not os.path.isfile(place) or (size := os.path.getsize(place)) > TEXT_LIMIT:
            return None
        chunks: list[bytes] = []
        _feed(chunks.append, os.path.realpath(place) if os.path.islink(place) else place, size)
        return b"".join(chunks)

    def sha256(self, path: bytes) -> str | None:
        """None if it is not a regular file."""
        place = self.root + path
        if os.path.islink(place) or not os.path.isfile(place):
            return None
        digest = hashlib.sha256()
        _feed(digest.update, place, os.path.getsize(place))
        return digest.hexdigest()

    def is_checkout_of(self, path: bytes, found: Entry, wanted: Entry, *, crlf: bool) -> bool:
        """Whether the file, whose entry is `found`, is `wanted` as git checks it out.

        That covers CRLF line ends, an expanded `$Id$`, and the content behind an LFS pointer.
        """
        if not found.is_file:
            return False
        # Windows has no x bit, and as a rule writes a link as a file that holds the target.
        if found.mode != wanted.mode and os.name != "nt":
            return False
        if found.id == wanted.id:
            return True
        data = self.content(path)
        if data is not None and b"\0" not in data:
            plain = data.replace(b"$Id: %s $" % wanted.id, b"$Id$")
            plain = plain.replace(b"\r\n", b"\n") if crlf else plain
            if plain != data and self.blob_id(plain) == wanted.id:
                return True
        pointer = _LFS_POINTER % (
            str(self.sha256(path)).encode(),
            os.path.getsize(self.root + path),
        )
        return self.blob_id(pointer) == wanted.id


def _feed(take: Callable[[bytes], None], place: bytes, size: int) -> None:
    descriptor = os.open(place, _FLAGS)
    try:
        while size > 0 and (chunk := os.read(descriptor, size if size < MB else MB)):
            size -= len(chunk)
            take(chunk)
    finally:
        os.close(descriptor)
