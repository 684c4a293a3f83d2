"""Makes Python import the tree under test, wherever an install of the project points.

An editable install names one checkout, and a plain install is an old copy of it. Either would let
the tests pass on other code than the writer's.
"""

import os
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")


def install() -> None:
    tree, *others = os.environ["_AVLU_TREES"].split("\n")
    finder = _Finder(tree, others)
    sys.path[:] = [finder.in_tree(entry) or entry for entry in sys.path]
    sys.meta_path.insert(0, finder)


def _is_inside(folder: str, path: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _project_name(folder: str) -> bytes:
    for name in _PROJECT_FILES:
        for line in _read(os.path.join(folder, name)).splitlines():
            key, _, value = line.partition(b"=")
            if key.strip() == b"name":
                return value.strip()
    return b""


class _Finder:
    def __init__(self, tree: str, others: "list[str]") -> None:
        self._tree = tree
        # One checkout may lie inside another, so the longest path is tried first.
        self._checkouts = sorted([tree, *others], key=len, reverse=True)
        self._standard = os.path.dirname(os.__file__)
        self._asking: set[str] = set()
        self._folders: dict[str, str] = {}
        #: For each of the tree's folders, the one that it was taken in place of.
        self._replaced: dict[str, str] = {}

    def in_tree(self, folder: str) -> str:
        """The tree's own version of a folder in another checkout. Empty for any other folder."""
        if not os.path.isabs(folder) or "-packages" in folder or _is_inside(self._standard, folder):
            return ""
        if folder not in self._folders:
            real = os.path.realpath(folder)
            top = next((c for c in self._checkouts if _is_inside(c, real)), "") or self._clone(real)
            own = self._tree + real[len(top) :] if top not in ("", self._tree) else ""
            # Such as an interpreter or a dependency that only the other checkout has.
            if own and not os.path.isdir(own) and not self._was_deleted(own):
                own = ""
            self._folders[folder] = own
            if own:
                self._replaced[own] = real
        return self._folders[folder]

    def _was_deleted(self, place: str) -> bool:
        deleted = _read(os.path.join(os.environ.get("AKIS_JUNIT", ""), "deleted.txt")).split(b"\0")
        paths = (os.path.normpath(os.path.join(self._tree, os.fsdecode(p))) for p in deleted if p)
        return any(_is_inside(place, path) for path in paths)

    def _clone(self, folder: str) -> str:
        """The top of an unknown repository, if `folder` is in a project that the tree has too."""
        project = ""
        while not os.path.exists(os.path.join(folder, ".git")):
            project = project or (folder if _project_name(folder) else "")
            if folder == os.path.dirname(folder):
                return ""
            folder = os.path.dirname(folder)
        project = project or folder
        name = _project_name(project)
        return folder if name and name == _project_name(self._tree + project[len(folder) :]) else ""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        # Another finder may pass the question on to all the others, as this one does.
        if name in self._asking:
            return None
        self._asking.add(name)
        try:
            others = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            later = others[others.index(self) + 1 :] if self in others else []
            spec = next(filter(None, (each.find_spec(name, path, target) for each in later)), None)
        finally:
            self._asking.discard(name)
        if spec is None:
            return self._built_elsewhere(name, path)
        if spec.has_location:
            spec = self._own(name, spec, is_top=path is None)
        if name == "unittest" and os.environ.get("_AVLU_MODE"):
            __import__("avlu_unittest").watch(spec)
        return spec

    def _own(self, name: str, spec: "Any", is_top: bool) -> "Any":
        is_package = spec.submodule_search_locations is not None
        place = os.path.dirname(spec.origin) if is_package else spec.origin
        if is_top and "-packages" in place:
            own = self._source_of_installed(place)
        elif is_package:
            own = self.in_tree(place)
        else:
            folder = self.in_tree(os.path.dirname(place))
            own = folder and os.path.join(folder, os.path.basename(place))
        if not own:
            return spec
        if is_package and os.path.isfile(os.path.join(own, "__init__.py")):
            from importlib.util import spec_from_file_location

            # An install may give a package another name than its folder has.
            return spec_from_file_location(name, os.path.join(own, "__init__.py"))
        found = PathFinder.find_spec(name, [os.path.dirname(own)])
        found = found or self._built_elsewhere(name, [os.path.dirname(own)])
        if found is None:
            raise ModuleNotFoundError(f"No module named {name!r} in {self._tree}", name=name)
        return found

    def _source_of_installed(self, installed: str) -> str:
        """The tree's source of an installed module, if that is not the same any more."""
        name = os.path.basename(installed)
        for project in {self._tree, os.getcwd()}:
            for own in (os.path.join(project, "src", name), os.path.join(project, name)):
                is_module = os.path.isfile(os.path.join(own, "__init__.py")) or (
                    name.endswith(".py") and os.path.isfile(own)
                )
                if is_module and _is_inside(self._tree, own) and self._is_ours(project, installed):
                    if self._differs(own, installed):
                        self._replaced[own] = installed
                        return own
                    return ""
        return ""

    def _is_ours(self, project: str, installed: str) -> bool:
        """Whether the project was installed beside that module."""
        import re

        name = re.sub(r"[^a-z0-9]+", "_", _project_name(project).decode("latin-1").lower())
        listing = os.listdir(os.path.dirname(installed))
        return any(entry.lower().startswith(name.strip("_") + "-") for entry in listing)

    def _differs(self, own: str, installed: str) -> bool:
        paths = [own] if os.path.isfile(own) else []
        for folder, _, names in os.walk(own):
            paths += [os.path.join(folder, name) for name in names if "__pycache__" not in folder]
        twins = ((path, installed + path[len(own) :]) for path in paths)
        # An install leaves some files out, but never a module.
        kept = ((a, b) for a, b in twins if a.endswith(".py") or os.path.exists(b))
        return any(_read(a) != _read(b) for a, b in kept) or self._was_deleted(own)

    def _built_elsewhere(self, name: str, path: "Any") -> "Any":
        """A compiled or generated module, which only the place of the install has."""
        for own, original in self._replaced.items():
            folders = [original + f[len(own) :] for f in path or [own] if _is_inside(own, f)]
            spec = PathFinder.find_spec(name, folders)
            origin = (spec and spec.origin) or ""
            if origin.endswith((".so", ".pyd")):
                note = os.path.join(os.environ["AKIS_JUNIT"], "module.borrowed")
                with open(note, "wb") as file:
                    file.write(os.fsencode(origin))
                return spec
            is_generated = b"generated" in _read(origin)[:400].lower()
            if is_generated and not self._was_deleted(own + origin[len(original) :]):
                return spec
        return None
