"""The user's state folder, for what must outlive a checkout and its caches."""

import os

from sistem_oss.ortak import files


def locate(*below: str) -> str:
    """The path of `below` in avlu's part of the folder. Nothing is created."""
    base = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(base):
        windows = os.environ.get("LOCALAPPDATA") if os.name == "nt" else None
        base = windows or os.path.join(os.path.expanduser("~"), ".local", "state")
    return os.path.join(base, "avlu", *below)


def make(*below: str) -> str:
    """Create a folder there. All of avlu's part is for the owner alone."""
    files.make_private_folder(locate())
    os.makedirs(path := locate(*below), exist_ok=True)
    return path
