"""Lines of ours in `.git/info/exclude`, for files that belong to this machine alone."""

import os

from sistem_oss.ortak import files
from sistem_oss.ortak.git import call


def covers(root: str, path: str) -> bool:
    """Whether git ignores `path`, by any rule. It never ignores a tracked file."""
    return call.attempt(root, "check-ignore", "-q", path, env={"GIT_LITERAL_PATHSPECS": "0"}).ok


def add(root: str, path: str) -> None:
    if not covers(root, path):
        place, content = _read(root)
        os.makedirs(os.path.dirname(place), exist_ok=True)
        files.write_atomic(place, content + _lines(path), shared=True)


def remove(root: str, path: str) -> None:
    place, content = _read(root)
    if _lines(path) in content:
        rest = content.split(_lines(path))
        # What follows must still start on a line of its own.
        files.write_atomic(place, b"\n".join(filter(None, rest)))


def _lines(path: str) -> bytes:
    return f"\n# avlu's hooks\n/{path}\n".encode()


def _read(root: str) -> tuple[str, bytes]:
    answer = call.output(root, "rev-parse", "--git-path", "info/exclude")
    place = os.path.join(root, os.fsdecode(answer).removesuffix("\n"))
    return place, files.read_bytes(place, 16 * files.MB) if os.path.exists(place) else b""
