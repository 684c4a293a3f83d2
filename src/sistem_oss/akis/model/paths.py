"""Paths are relative, with forward slashes: bytes to git and the disk, and text to the rules."""


def decode(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")


def encode(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def folder_of(path: str) -> str:
    """The folder that holds a file or a folder."""
    return path[: path.rfind("/", 0, -1) + 1]


def folders_above(path: str) -> list[str]:
    """From the root down to the folder that holds `path`."""
    return ["", *(path[: n + 1] for n in range(len(path) - 1) if path[n] == "/")]
