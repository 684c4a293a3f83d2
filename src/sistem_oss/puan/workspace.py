"""What every collector is given: the repository and its configuration."""

from __future__ import annotations

import os
import re
import sys
from typing import TYPE_CHECKING, NamedTuple

from sistem_oss.ortak.git import project
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.puan import personal

if TYPE_CHECKING:
    from collections.abc import Iterable

    from sistem_oss.puan.config import Config


class Workspace(NamedTuple):
    root: str
    config: Config
    refresh: bool
    tracked: dict[str, str]
    """Each tracked path, with its blob's id."""

    @classmethod
    def of(cls, root: str, config: Config, *, refresh: bool) -> Workspace:
        return cls(root, config, refresh, project.tracked_files(root))

    def present(self, paths: Iterable[str]) -> list[str]:
        """Those that are files on disk. A tracked one may be deleted, or a link to nothing."""
        return [path for path in paths if os.path.isfile(os.path.join(self.root, path))]

    def inside(self, path: str) -> str | None:
        """`path` from the root, with forward slashes. None if it lies elsewhere."""
        path, root = os.path.realpath(path), os.path.realpath(self.root)
        if not os.path.normcase(path + os.sep).startswith(os.path.normcase(root + os.sep)):
            return None
        return os.path.relpath(path, root).replace(os.sep, "/")

    def public(self, text: str) -> str:
        """`text` for a result that may be committed: no secret, personal data or home path."""
        names = [name for plugin in self.config.plugins for name in plugin.kept_variables]
        names += self.config.settings.get("orkestrasyon.izin", ())
        text = secret_shapes.mask(text, [os.environ.get(name, "") for name in names])
        text = text.replace(sys.executable, "python")
        home = os.path.expanduser("~")
        for folder, short in ((self.root, "."), (home, "~"), (os.path.realpath(home), "~")):
            if folder.strip("/\\"):
                spelling = r"[\\/]{1,2}".join(map(re.escape, re.split(r"[\\/]", folder)))
                text = re.sub(rf"(?<!\w){spelling}(?![\w-])", short, text)
        for value in {text[start:end] for _, start, end in personal.find(text)}:
            text = text.replace(value, secret_shapes.MASK)
        return text
