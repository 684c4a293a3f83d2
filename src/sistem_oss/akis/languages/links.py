"""Links that let one tree use another's installed dependencies."""

import os
import sys
from collections.abc import Mapping

from sistem_oss.ortak.files import is_inside


def moved(path: str, moves: Mapping[str, str]) -> str:
    """Where `path` lies in the new tree. The longest of the old folders decides."""
    if any(is_inside(new, path) for new in moves.values()):
        return path
    for old in sorted(moves, key=len, reverse=True):
        if is_inside(old, path):
            return moves[old] + path[len(old) :]
    return path


def link(source: str, target: str) -> None:
    if sys.platform == "win32":
        import _winapi
        import shutil

        # Most Windows accounts may not make symbolic links, but all may make junctions.
        if os.path.isdir(source):
            _winapi.CreateJunction(source, target)
        elif os.path.exists(source):
            shutil.copy2(source, target)
    else:
        os.symlink(source, target)
