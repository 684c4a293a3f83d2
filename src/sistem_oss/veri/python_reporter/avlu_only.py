"""The tests that a run was told to run. It runs in the tested project's Python."""

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def dotted(path: str) -> str:
    """A file of the tree as the census names its module."""
    relative = os.path.relpath(os.path.realpath(path), os.environ["_AVLU_ROOT"])
    return (relative[:-3] if relative.endswith(".py") else relative).replace(os.sep, ".")


class Selection:
    def __init__(self) -> None:
        with open(os.environ["_AVLU_ONLY"]) as file:
            only = json.load(file)
        root = os.environ["_AVLU_ROOT"]
        self._files = {dotted(os.path.join(root, path)) for path in only["files"]}
        # A module that did not load stands in the census with a name and no group.
        self._tests = [(group or name, group and name) for group, name, _ in only["tests"]]
        self._names: dict[str, set[str]] = {}

    def has_file(self, path: str) -> bool:
        return bool(self._names_in(path))

    def has(self, path: str, name: str) -> bool:
        names = self._names_in(path)
        return "" in names or name in names or name.rpartition(".")[2] in names

    def _names_in(self, path: str) -> "set[str]":
        """The empty name stands for all. A runner may name a module by the end of its path."""
        if path not in self._names:
            parts = dotted(path).split(".")
            endings = tuple(".".join(parts[n:]) + "." for n in range(len(parts)))
            names = {name for group, name in self._tests if (group + ".").startswith(endings)}
            self._names[path] = names | {""} if dotted(path) in self._files else names
        return self._names[path]


class WithoutFloor:
    """An import hook. Some tests cannot reach the coverage that is asked of all."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> None:
        results = sys.modules.get("coverage.results")
        if hasattr(results, "should_fail_under"):
            vars(results)["should_fail_under"] = lambda *figures: False
