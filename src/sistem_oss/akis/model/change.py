"""One changed path, and the base that it differs from."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, Protocol

from sistem_oss.akis.model.paths import folder_of


class Change(NamedTuple):
    path: str
    existed: bool
    """Whether the base has this path."""
    versions: Callable[[], list[bytes | None]]
    """Its contents where they differ: on disk, in the index, in HEAD. None where it is gone."""
    undo: str
    """How the writer takes it back."""
    ignored: bool = False
    is_restorable: bool = True
    """Whether the base's content is at hand. That of an untracked file is not."""
    is_approved: bool = False
    """Whether it is just the version that `kabul` approved."""

    @property
    def folder(self) -> str:
        return folder_of(self.path)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def texts(self) -> list[str]:
        return [(version or b"").decode("utf-8-sig", "replace") for version in self.versions()]


class Base(Hashable, Protocol):
    """The tree as it was when the lane opened. A folder ends in a slash; the root is empty."""

    def has(self, path: str) -> bool: ...

    def text(self, path: str) -> str:
        """Empty if there is no such file."""

    def content(self, path: str, /) -> bytes: ...

    def link_target(self, path: str) -> str:
        """What a symbolic link holds. Empty for any other path."""

    def children(self, folder: str) -> Iterable[str]: ...

    def below(self, folder: str) -> Iterable[str]: ...
