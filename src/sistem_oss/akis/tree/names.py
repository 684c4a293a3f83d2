"""Paths are bytes to git and the disk, and text to the rules, whatever the locale."""


def decode(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")


def encode(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")
