"""What `sina` does differently when pre-commit starts it."""

import os
import sys

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches, relatives


def is_caller() -> bool:
    return os.environ.get("PRE_COMMIT") == "1"


def leave_its_environment() -> None:
    """pre-commit activates the environment that holds avlu. The tests need the user's own."""
    if not os.path.basename(sys.prefix).startswith("py_env-"):
        return
    own = os.path.dirname(sys.executable)
    places = [place for place in os.environ.get("PATH", "").split(os.pathsep) if place != own]
    os.environ["PATH"] = os.pathsep.join(places)
    os.environ.pop("VIRTUAL_ENV", None)
    for parent in map(os.path.dirname, places):
        if os.path.isfile(os.path.join(parent, "pyvenv.cfg")):
            os.environ["VIRTUAL_ENV"] = parent
            break


def base_of_the_push(root: str) -> str | None:
    """On the default branch, the work is what the remote lacks. Elsewhere it is as usual."""
    old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if new and branches.resolve(root, new) != branches.resolve(root, "HEAD"):
        raise AvluError(f"{new[:12]} is being pushed, but is not checked out; check it out first")
    return old if relatives.current_branch(root) in relatives.default_branches(root) else None
