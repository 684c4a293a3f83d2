"""Dendron: a workspace of vaults, with links that put the label first."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from sistem_oss.kasa import paths, states
from sistem_oss.kasa.kinds.kind import Kind


class Dendron(Kind):
    name = "dendron"
    marker = "dendron.yml"
    # People list in the second file the vaults that they do not share with their team.
    settings_files = ("dendron.yml", "dendronrc.yml")

    def __init__(self, settings: Sequence[str | None]) -> None:
        self._names: dict[str, str] = {}
        """Each vault's name, by its folder."""
        self._private: list[str] = []
        *texts, self._missing = settings
        for text in texts:
            private = 0
            for vault in _vaults(text or ""):
                folder = _folder(vault)
                self._names[folder] = str(vault.get("name") or posixpath.basename(folder[:-1]))
                if _is_private(vault):
                    self._private.append(folder)
                    private += 1
            # A mark that was not read may belong to any vault.
            if text is None or private < _private_marks(text):
                self._private.append("")
        self.spelling = self._names or "everywhere"

    @classmethod
    def read_settings(cls, place: str) -> list[str | None]:
        """After the files' texts comes the path of a private vault that is not there, if any."""
        texts = super().read_settings(place)
        vaults = (v for text in texts if text and _private_marks(text) for v in _vaults(text))
        private = (_path(vault) for vault in vaults if _is_private(vault))
        return [*texts, next((p for p in private if not os.path.isdir(f"{place}/{p}")), "")]

    def reasons(self, path: str) -> states.Reasons:
        if (key := paths.key(path)).startswith(tuple(self._private)):
            return {states.LOCAL: "dendron.yml marks its vault as private, or cannot be read"}
        # Its name may be mistyped. A vault keeps its notes at its top, or in `notes`.
        folder = key[: key.rfind("/") + 1]
        if self._missing and not self._names.keys() & {folder, folder.removesuffix("notes/")}:
            return {
                states.LOCAL: f"it may belong to the private vault {self._missing}, which is "
                "not where dendron.yml says; mend its fsPath, or make that folder"
            }
        return {}

    def spells(self, path: str) -> bool:
        return not self._names or paths.key(path).startswith(tuple(self._names))

    def names(self, path: str, text: str) -> list[str]:
        holders = [folder for folder in self._names if paths.key(path).startswith(folder)]
        return [f"dendron://{self._names[max(holders)]}/{paths.stem(path)}"] if holders else []

    @staticmethod
    def split_link(written: str) -> tuple[str, str, str]:
        label, _, address = written.rpartition("|")
        target, _, place = address.partition("#")
        # `![[journal.*]]` embeds all the children of a note that need not exist.
        return "" if target.endswith("*") else target, place, label


def _vaults(text: str) -> Iterator[dict[str, object]]:
    """Old versions list them at the top, and new ones under `workspace`. Nothing else is read."""
    # A search that finds nothing changed reads no settings, and need not load the parser.
    from sistem_oss.ortak.formats import plain_yaml

    lists = r"(?m)^( *+)vaults:.*+(?:\n(?:\1[ -].*+| *+(?:#.*+)?$))*+"
    for found in re.finditer(lists, "\n".join(text.splitlines())):
        for entry in plain_yaml.entries(found[0]):
            listed = entry.value if isinstance(entry.value, list) else []
            yield from (v for v in listed if isinstance(v, dict) and v.get("fsPath"))


def _is_private(vault: dict[str, object]) -> bool:
    return str(vault.get("visibility", "public")).lower() != "public"


def _path(vault: dict[str, object]) -> str:
    above = f"seeds/{vault['seed']}" if vault.get("seed") else str(vault.get("workspace") or "")
    return posixpath.join(above, str(vault["fsPath"])).replace("\\", "/")


def _folder(vault: dict[str, object]) -> str:
    folder = posixpath.normpath(paths.key(_path(vault)))
    # Where an absolute path leads in this workspace is not known, so it stands for all of it.
    return "" if folder == "." or folder[0] in "/~" or ":" in folder else folder + "/"


def _private_marks(text: str) -> int:
    lines = (line.partition("#")[0].lower() for line in text.split("\n"))
    return sum("priv" in line.partition("visib")[2] for line in lines)
