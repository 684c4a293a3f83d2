"""Stamps tell that a file is untouched without reading it.

A stamp is the inode and the ctime. Unlike the mtime, no program can set the ctime back.
"""

from __future__ import annotations

import mmap
import os
import struct
import sys
import time
from collections.abc import Callable, Iterator

SIZE = 16
_NONE = bytes(SIZE)
_UNREADABLE = b"\xff" * SIZE
_BATCH = 128
_pack = struct.Struct("<2Q").pack
_LONGEST_TICK_SECONDS = 0.05


def probe(root: bytes) -> tuple[int, int] | None:
    """The file system's device and present time, if its ctime moves on every kind of write.

    It does not on Windows, for a mapped file on tmpfs, or where it counts whole seconds.
    """
    import tempfile

    if sys.platform == "win32":
        return None
    try:
        with tempfile.TemporaryFile(dir=root, buffering=0) as file:
            descriptor = file.fileno()
            file.write(b"0")
            writes = (
                lambda: os.pwrite(descriptor, b"1", 0),
                lambda: os.fchmod(descriptor, 0o700),
                lambda: _write_through_map(descriptor),
            )
            if all(_moves_ctime(descriptor, write) for write in writes):
                status = os.fstat(descriptor)
                return status.st_dev, status.st_ctime_ns
    except OSError:
        pass
    return None


def _write_through_map(descriptor: int) -> None:
    with mmap.mmap(descriptor, 1) as mapped:
        # Reading first matters: tmpfs notices a write only if it is the page's first use.
        mapped[0] = mapped[0] ^ 1


def _moves_ctime(descriptor: int, write: Callable[[], object]) -> bool:
    before = os.fstat(descriptor).st_ctime_ns
    deadline = time.monotonic() + _LONGEST_TICK_SECONDS
    while True:
        last_try = time.monotonic() > deadline
        write()
        if os.fstat(descriptor).st_ctime_ns != before:
            return True
        if last_try:
            return False
        time.sleep(0.001)


def take(root: bytes, paths: list[bytes], probed: tuple[int, int], doubtful: set[bytes]) -> bytes:
    """A stamp for each path that is not doubtful and has been left alone since the probe."""
    device, now = probed
    stamps = []
    for path in paths:
        try:
            status = os.lstat(root + path)
            sound = (
                status.st_dev == device and 0 < status.st_ctime_ns < now and path not in doubtful
            )
        except OSError:
            sound = False
        stamps.append(_pack(status.st_ino, status.st_ctime_ns) if sound else _NONE)
    return b"".join(stamps)


def moved(
    root: bytes, paths: list[bytes], stamps: bytes | memoryview, share: range
) -> Iterator[int]:
    """The positions in `share` whose stamp is not the stored one."""
    folder = os.open(root, os.O_RDONLY)
    try:
        for start in range(share.start, share.stop, _BATCH):
            batch = paths[start : min(start + _BATCH, share.stop)]
            stored = bytes(stamps[start * SIZE : (start + len(batch)) * SIZE])
            current = _current(folder, batch)
            if current != stored:
                for offset in range(0, len(stored), SIZE):
                    if not current.startswith(stored[offset : offset + SIZE], offset):
                        yield start + offset // SIZE
    finally:
        os.close(folder)


def _current(folder: int, batch: list[bytes]) -> bytes:
    """Most of a large tree's time is spent in this one line."""
    lstat, pack = os.lstat, _pack
    try:
        return b"".join([pack((s := lstat(p, dir_fd=folder)).st_ino, s.st_ctime_ns) for p in batch])
    except (OSError, struct.error):
        half = len(batch) // 2
        return (
            _current(folder, batch[:half]) + _current(folder, batch[half:]) if half else _UNREADABLE
        )
