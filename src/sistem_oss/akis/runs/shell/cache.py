"""The gate's cache: bytecode, build output, and the copies in which tests run.

All of it may be deleted at any time between two commands.
"""

import contextlib
import hashlib
import os
import shutil
import tempfile
import time

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import folders, process

_OWNER = "checkout.txt"
_UNUSED_SECONDS = 30 * 86400
_LEAST_FREE = 256 * 1024


def folder(*below: str) -> str:
    """A folder in the user's cache, created. With no writable home it is a temporary one."""
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA", "")
    top = os.path.join(home if os.path.isabs(home) else os.path.expanduser("~/.cache"), "avlu")
    with contextlib.suppress(OSError):
        files.make_private_folder(top)
    if not os.access(top, os.W_OK) and hasattr(os, "getuid"):
        top = os.path.join(tempfile.gettempdir(), f"avlu-{os.getuid()}")
        os.makedirs(top, mode=0o700, exist_ok=True)
        if os.lstat(top).st_uid != os.getuid():
            raise AvluError(
                f"{top} belongs to another user; set XDG_CACHE_HOME to a folder of yours"
            )
    path = os.path.join(os.path.realpath(top), *below)
    os.makedirs(path, exist_ok=True)
    return path


def of_checkout(root: str) -> str:
    """The folder of one checkout. Those of checkouts that are gone are cleared on the way."""
    own = folder("trees", _name_of(root))
    mark = os.path.join(own, _OWNER)
    if os.path.exists(mark):
        os.utime(mark)
        return own
    with contextlib.suppress(OSError), open(mark, "wb") as file:
        file.write(os.fsencode(root))
    for other in os.scandir(os.path.dirname(own)):
        with contextlib.suppress(OSError), open(os.path.join(other.path, _OWNER), "rb") as file:
            owner, age = os.fsdecode(file.read()), time.time() - os.fstat(file.fileno()).st_mtime
            if other.path != own and owner and (age > _UNUSED_SECONDS or not os.path.isdir(owner)):
                forget(owner)
    return own


def beside(root: str) -> str:
    """The place for a lane's own copy of what lies outside its checkout. It may not exist."""
    return os.path.join(folder("trees"), _name_of(root), "own")


def forget(root: str) -> None:
    """Delete all that is kept for a checkout."""
    home = os.path.dirname(beside(root))
    for path in (home, bytecode_of(home), bytecode_of(root)):
        folders.remove(path)


def _name_of(root: str) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:12]


def require_whole(result: process.Result) -> None:
    """On a full disk Python keeps bytecode that is cut short, and fails on it from then on."""
    bytecode, cause = folder("bytecode"), ""
    if shutil.disk_usage(bytecode).free < _LEAST_FREE:
        cause = "is on a full disk; make room there, or set XDG_CACHE_HOME"
    elif not result.ok and b"EOFError: marshal data too short" in result.stdout:
        cause = "held bytecode that was cut short, and is cleared now; run this again"
    if cause:
        folders.remove(bytecode)
        if not result.ok:
            raise AvluError(f"the cache {os.path.dirname(bytecode)} {cause}")


def bytecode_of(root: str) -> str:
    """Where Python keeps the bytecode of the modules below `root`."""
    return os.path.join(folder("bytecode"), os.path.splitdrive(root)[1].lstrip("/\\"))
