"""avlu: a gate for agents' work, vault search, and a score that no model judges."""

import os
import sys

__version__ = "0.3.0"


def _is_a_command() -> bool:
    """Whether Python was started to run avlu, and not a program that imports it."""
    started = sys.argv[0] if sys.argv else ""
    if started == "-m":
        # Python is still looking for the module, whose name stands before its arguments.
        return sys.orig_argv[-len(sys.argv)].removeprefix("-m").startswith("sistem_oss.")
    return os.path.basename(started).startswith("sistem-")


if _is_a_command():
    from sistem_oss.ortak.system import startup

    startup.prepare()
