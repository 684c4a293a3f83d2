"""The folder where `sistem-puani` and `sistem-vaka` leave their results."""

import os

from sistem_oss.ortak import files

VARIABLE = "SISTEM_OSS_OLCUM"


def locate(root: str) -> str:
    return os.path.join(root, os.environ.get(VARIABLE) or "olcumler")


def prepare(root: str) -> str:
    """A folder that holds other files already is the user's, and git goes on seeing it."""
    path = locate(root)
    if not os.environ.get(VARIABLE) or not os.path.isdir(path) or not os.listdir(path):
        files.make_ignored_folder(path)
    return path
