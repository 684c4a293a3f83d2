"""What git records for a path: a mode and an object id."""

from typing import NamedTuple

FILE = b"100644"
EXECUTABLE = b"100755"
LINK = b"120000"
TREE = b"040000"
SUBMODULE = b"160000"


class Entry(bytes):
    """Its bytes are git's own, as in `100644 9ae1...`, so tables of entries need no conversion."""

    __slots__ = ()

    @classmethod
    def of(cls, mode: bytes, object_id: bytes) -> "Entry":
        return cls(b"%s %s" % (mode, object_id))

    @property
    def mode(self) -> bytes:
        return self.partition(b" ")[0]

    @property
    def id(self) -> bytes:
        return self.partition(b" ")[2]

    @property
    def is_file(self) -> bool:
        return self.startswith((FILE, EXECUTABLE))

    @property
    def is_link(self) -> bool:
        return self.startswith(LINK)

    @property
    def is_submodule(self) -> bool:
        return self.startswith(SUBMODULE)

    @property
    def has_blob(self) -> bool:
        return self.is_file or self.is_link


class Version(NamedTuple):
    """A file's content, with the mode that git would give it."""

    data: bytes
    mode: bytes = FILE
