"""Runs at the start of each Python process of a test run. That Python may be old."""

import os
import sys


def _run_the_hidden_one() -> None:
    """This module stands in front of any other of its name, which must still run."""
    from importlib.machinery import PathFinder

    # Runs may be nested, and each has a folder like this one.
    others = [p for p in sys.path if not os.path.exists(os.path.join(p, "avlu_own_code.py"))]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        module = type(sys)("sitecustomize")
        module.__file__, module.__spec__ = spec.origin, spec
        spec.loader.exec_module(module)


if os.environ.get("_AVLU_TREES"):
    __import__("avlu_own_code").install()
_run_the_hidden_one()
