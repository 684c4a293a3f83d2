"""Finds the files and folders of the base that a command's words name."""

import fnmatch
import posixpath
import re

from sistem_oss.akis.model.change import Base
from sistem_oss.akis.reach.values import ROOT, Scope

_MOST_LINKS = 40


class Places:
    def __init__(self, base: Base) -> None:
        self._base = base
        #: Folders that a command enters or puts on the module path.
        self.folders = [""]

    def change_folder(self, name: str | None, scope: Scope) -> None:
        """With no `name`, go back, as `cd -` and `popd` do."""
        previous, scope.variables["OLDPWD"] = (
            scope.variables.get("OLDPWD"),
            f"{ROOT}/{scope.folder}",
        )
        scope.folder = self.folder(name or previous or ".", scope)
        self.note_folder(scope.folder)

    def folder(self, name: str, scope: Scope) -> str:
        """An unknown folder, such as `$1`, is taken for the present one."""
        found = [] if "$" in name else self.find(name, scope)
        path = next((each for each in found if not self._base.link_target(each)), scope.folder)
        # Each `cd x` of a long script may stand in a branch of its own, so they do not all add up.
        return as_folder(path if self.exists(path) or path.count("/") < 8 else scope.folder)

    def note_folder(self, folder: str) -> None:
        if folder not in self.folders and self.exists(folder):
            self.folders.append(folder)

    def find(self, name: str, scope: Scope) -> list[str]:
        """The paths that `name` may mean.

        After a `cd` in a branch, or in `$SOMEWHERE/check.sh`, the folder is unknown. Every
        folder that the commands enter is then tried.
        """
        path = scope.path(name)
        if self.exists((linked := self._through_links(path))[-1]):
            return linked
        if self.exists(path):
            return [path]
        if globbed := [found for found in self.matches(name, scope) if found != name]:
            return [scope.path(found) for found in globbed]
        tail = re.sub(r"^.*\$[^/]*+/", "", name)
        others = (posixpath.normpath(posixpath.join(folder, tail)) for folder in self.folders)
        return [*filter(self.exists, others), path]

    def _through_links(self, path: str) -> list[str]:
        """Each symbolic link on the way to `path`, then the file that it really is."""
        links: list[str] = []
        names, end = path.split("/"), 1
        while end <= len(names) and len(links) < _MOST_LINKS:
            start = "/".join(names[:end])
            if target := self._base.link_target(start):
                links.append(start)
                path = posixpath.normpath(posixpath.join(*names[: end - 1], target, *names[end:]))
                names, end = path.split("/"), 0
            end += 1
        return [*links, path]

    def program(self, name: str, scope: Scope) -> str:
        """`name`, or its path if the commands have put its folder on PATH."""
        folders = [] if "/" in name else scope.variables.get("PATH", "").split(":")
        paths = (f"{folder}/{name}" for folder in folders if folder)
        return next((path for path in paths if self._base.has(scope.path(path))), name)

    def matches(self, pattern: str, scope: Scope) -> list[str]:
        if not re.search(r"[*?\[]", pattern) or "$" in pattern:
            return [pattern]
        paths = [""]
        for part in scope.path(pattern).split("/"):
            children = (c for path in paths if path[-1:] in "/" for c in self._base.children(path))
            paths = [c for c in children if fnmatch.fnmatchcase(c.rstrip("/").split("/")[-1], part)]
        return [f"{ROOT}/{path}" for path in paths] or [pattern]

    def exists(self, path: str) -> bool:
        if path.startswith("../"):
            return False
        return self._base.has(path) or any(True for _ in self._base.children(as_folder(path)))

    def text(self, path: str) -> str:
        return "" if path.startswith("../") else self._base.text(path).replace("\r\n", "\n")


def as_folder(path: str) -> str:
    """Empty for the root, and otherwise with a closing slash."""
    return "" if path in ("", ".") else path.rstrip("/") + "/"
