"""Copies a file, as a clone where the file system has them. A write to one leaves the other."""

import contextlib
import os
import sys

_CHUNK = 1 << 20
_BINARY = getattr(os, "O_BINARY", 0)
# Should the source turn into a link or a FIFO, opening it fails or returns at once.
_READ = os.O_RDONLY | _BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY


def copy(source: str, target: str, *, clone_only: bool = False) -> bool:
    """Create `target`. False, with nothing created, if it had to be a clone and cannot be."""
    if _clone_by_name(source, target):
        return True
    # Bare descriptors, since file objects cost as much as copying a small file does.
    reading = os.open(source, _READ)
    try:
        writing = os.open(target, _CREATE, 0o600)
        try:
            is_clone = _clone_into(reading, writing)
            while not (is_clone or clone_only) and (chunk := os.read(reading, _CHUNK)):
                while chunk:
                    chunk = chunk[os.write(writing, chunk) :]
        finally:
            os.close(writing)
    finally:
        os.close(reading)
    if clone_only and not is_clone:
        os.unlink(target)
    return is_clone or not clone_only


def _clone_into(reading: int, writing: int) -> bool:
    """Btrfs, XFS and ZFS."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            return fcntl.ioctl(writing, _FICLONE, reading) == 0
    return False


def _clone_by_name(source: str, target: str) -> bool:
    """APFS."""
    if sys.platform == "darwin":
        return bool(_LIBC.clonefile(os.fsencode(source), os.fsencode(target), _NOFOLLOW) == 0)
    return False


if sys.platform == "linux":
    import fcntl

    _FICLONE = 0x40049409
elif sys.platform == "darwin":
    import ctypes

    _LIBC, _NOFOLLOW = ctypes.CDLL(None), 1
