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
        files.make_ignored_folder(path)
    return path


def make(path: str) -> None:
    """Results may name private things, so git ignores a new folder. One in use is the user's."""
    if not os.path.isdir(path) or all(name.endswith(".tmp") for name in os.listdir(path)):
        files.make_ignored_folder(path)
