"""The user's state folder, for what must outlive a checkout and its caches."""

import os

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError


def locate(*below: str) -> str:
    """The path of `below` in avlu's part of the folder. Nothing is created."""
    base = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(base):
        windows = os.environ.get("LOCALAPPDATA") if os.name == "nt" else None
        base = windows or os.path.join(os.path.expanduser("~"), ".local", "state")
    return os.path.join(base, "avlu", *below)


def make(*below: str) -> str:
    """Create a folder there. All of avlu's part is for the owner alone."""
    try:
        files.make_private_folder(locate())
        os.makedirs(path := locate(*below), exist_ok=True)
    except OSError as error:
        raise AvluError(
            f"cannot write to {locate()}: {error.strerror}; set XDG_STATE_HOME to another folder"
        ) from None
    return path
