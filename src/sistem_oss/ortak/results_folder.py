"""The folders where commands leave their results."""

import os

from sistem_oss.ortak import files

VARIABLE = "SISTEM_OSS_OLCUM"


def locate(root: str) -> str:
    """That of `sistem-puani` and `sistem-vaka`."""
    return os.path.join(root, os.environ.get(VARIABLE) or "olcumler")


def prepare(root: str) -> str:
    path = locate(root)
    if os.environ.get(VARIABLE):
        make(path)
    else:
        _make_own(path)
    return path


def make(path: str) -> None:
    """Results may name private things, so a new folder is closed. One in use is the user's."""
    names = os.listdir(path) if os.path.isdir(path) else []
    marker = os.path.join(path, ".gitignore")
    is_own = os.path.isfile(marker) and files.read_bytes(marker, files.MB) == b"*\n"
    if is_own or all(name.endswith(".tmp") for name in names):
        _make_own(path)


def _make_own(path: str) -> None:
    files.make_private_folder(path)
    files.make_ignored_folder(path)
