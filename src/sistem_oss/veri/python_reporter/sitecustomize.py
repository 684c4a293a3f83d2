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


def _note_packages() -> None:
    """Which tests run, and which skip, depends on what is installed in these."""
    folders = [path for path in sys.path if path.endswith("-packages")]
    with open(os.path.join(os.environ["AKIS_JUNIT"], "python.packages"), "ab") as file:
        file.write(os.fsencode("".join(os.path.realpath(path) + "\n" for path in folders)))


if os.environ.get("_AVLU_TREES"):
    __import__("avlu_own_code").install()
if os.environ.get("_AVLU_MODE") and os.path.isdir(os.environ.get("AKIS_JUNIT", "")):
    _note_packages()
    if os.environ.get("_AVLU_NO_FLOOR"):
        sys.meta_path.insert(0, __import__("avlu_only").WithoutFloor())
if os.environ.get("_AVLU_LINES_PYTHON"):
    __import__("avlu_lines").install()
_run_the_hidden_one()
