"""The files of the repository, and how `avlu.toml` should name a place."""

import os
import re
from typing import Any, NamedTuple

from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project

_SIZE_LIMIT = 16 * files.MB


class Survey(NamedTuple):
    root: str
    folder: str
    """Where `avlu.toml` goes."""
    paths: list[str]
    """The files that git does not ignore, those nearest to the root first."""

    @classmethod
    def of(cls, root: str, folder: str) -> "Survey":
        paths = [*project.tracked_files(root), *project.untracked_files(root)]
        return cls(root, folder, sorted(filter(str.isprintable, paths), key=_by_depth))

    def first(self, pattern: str) -> str | None:
        return next(filter(re.compile(pattern).search, self.paths), None)

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, os.path.expanduser(path)))

    def name(self, path: str) -> str:
        """Never with the home path, which would close the secret gate once it is committed."""
        path = self.absolute(path)
        home = os.path.expanduser("~")
        if _is_below(path, self.root):
            path = os.path.relpath(path, self.folder)
        elif _is_below(path, home):
            path = os.path.join("~", os.path.relpath(path, home))
        return path.replace(os.sep, "/")

    def text(self, path: str) -> str:
        """Empty if the file cannot be read, since detection only makes suggestions."""
        try:
            return files.read_text(self.absolute(path), _SIZE_LIMIT)
        except (AvluError, OSError, ValueError):
            return ""

    def json(self, path: str) -> Any:
        """None if there is no such file. A broken one is named on stderr."""
        try:
            return files.read_json(self.absolute(path), _SIZE_LIMIT)
        except AvluError as error:
            cli.warn(f"passed over: {error}")
        except OSError:
            pass
        return None


def below(document: Any, *keys: str) -> Any:
    """A value deep in a user's JSON, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _by_depth(path: str) -> tuple[int, str]:
    return path.count("/"), path


def _is_below(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))
