"""What the rules are given, and what they give back. Paths are relative, with forward slashes."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, Protocol

from sistem_oss.ortak.globs import Globs

#: A lane's modes. In the first, test files may not change. In the second they may grow.
LOCKED, GROWING = "kilitli", "ekle"


class Violation(NamedTuple):
    rule: str
    path: str
    remedy: str
    line: int = 0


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


class Terms(NamedTuple):
    owned: Globs | None
    """None in a lane that has no ownership list, where that rule cannot run."""
    exempt: Globs
    tests: Globs
    frozen: Mapping[str, str]
    """Files that must keep one content, with its hash."""
    done: str
    items: list[str]
    mode: str = LOCKED


class Base(Hashable, Protocol):
    """The tree as it was when the lane opened. A folder ends in a slash; the root is empty."""

    def has(self, path: str) -> bool: ...

    def text(self, path: str) -> str:
        """Empty if there is no such file."""

    def link_target(self, path: str) -> str:
        """What a symbolic link holds. Empty for any other path."""

    def children(self, folder: str) -> Iterable[str]: ...

    def below(self, folder: str) -> Iterable[str]: ...


def folder_of(path: str) -> str:
    """The folder that holds a file or a folder."""
    return path[: path.rfind("/", 0, -1) + 1]


def folders_above(path: str) -> list[str]:
    """From the root down to the folder that holds `path`."""
    return ["", *(path[: n + 1] for n in range(len(path) - 1) if path[n] == "/")]
