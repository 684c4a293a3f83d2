"""The owner's settings: `avlu-kasa.toml` in the vault, and the folders that `dizin` was given.

A lost setting could send notes that the owner kept back. So a copy of both is kept in the
user's state folder, where neither `git clean` nor deleting the cache reaches.
"""

from __future__ import annotations

import binascii
import os
import re

from sistem_oss.ortak import cli, files, state_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold

FILE = "avlu-kasa.toml"
_VERSION = 1
_KEPT_IN = "kasalar"
_LISTS = ("klasor", "haric", "uzanti", "ekle", "gonder")
_WRITE_FOLDER = "yazma_klasoru"


class Settings:
    def __init__(self, text: str, source: str) -> None:
        """Parse and check `text`. `source` names it in errors."""
        self.text = text
        table = _checked(text, source) if text else {}
        self.folders = _texts(table.get("klasor", []))
        self.excluded = _texts(table.get("haric", []))
        self.suffixes = ["." + end.lstrip("*.").lower() for end in _texts(table.get("uzanti", []))]
        self.added = [_inside(p, f"{source}: ekle") for p in _texts(table.get("ekle", []))]
        """Dot folders, dependency folders and links to read."""
        self.sent = _texts(table["gonder"]) if "gonder" in table else None
        self.honours_gitignore = table.get("gitignore", True)
        named = str(table.get(_WRITE_FOLDER, "")).strip()
        self.write_folder = named and _inside(named, f"{source}: {_WRITE_FOLDER}") + "/"
        self.remembered_folders: list[str] = []
        self.problems: list[str] = []


def load(root: str, cache: str) -> Settings:
    cached_folders, _ = _remembered(_in_cache(cache))
    kept_folders, copy = _remembered(_in_state_folder(root))
    path = os.path.join(root, FILE)
    if os.path.lexists(path):
        settings = Settings(files.read_text(path, files.MB), path)
    else:
        settings = Settings(copy, _in_state_folder(root))
        if copy:
            settings.problems.append(
                f"{FILE} is gone, so the copy in {_in_state_folder(root)} applies; "
                f"to start afresh, create an empty {FILE}"
            )
    settings.remembered_folders = cached_folders or kept_folders
    return settings


def remember(root: str, cache: str, folders: list[str], text: str) -> None:
    """Keep the chosen `folders`, and a copy of the settings file's `text`."""
    _write(_in_cache(cache), folders, "")
    try:
        if folders or text:
            state_folder.make(_KEPT_IN)
        _write(_in_state_folder(root), folders, text)
    except (OSError, AvluError) as error:
        cli.warn(f"the vault's settings have no copy outside it: {cli.describe(error)}")


def _write(path: str, folders: list[str], copy: str) -> None:
    if _remembered(path) != (folders, copy):
        document = {"surum": _VERSION, "klasor": folders}
        files.write_json(path, document | ({"ayarlar": copy} if copy else {}))


def _in_cache(cache: str) -> str:
    return os.path.join(cache, "ayarlar.json")


def _in_state_folder(root: str) -> str:
    place = os.path.normcase(os.path.realpath(root))
    name = f"{os.path.basename(place)[:40]}-{binascii.crc32(os.fsencode(place)):08x}.json"
    return state_folder.locate(_KEPT_IN, name)


def _remembered(path: str) -> tuple[list[str], str]:
    if not os.path.exists(path):
        return [], ""
    match document := files.read_json(path, 4 * files.MB):
        case {"surum": version, "klasor": [*folders]} if version == _VERSION:
            return [str(folder) for folder in folders], str(document.get("ayarlar", ""))
    raise AvluError(f"{path} has an unknown format; update avlu or delete the file")


def _checked(text: str, source: str) -> dict[str, object]:
    import tomllib

    try:
        # TOML allows no `ö` in a bare key, and people write `klasör`.
        table = tomllib.loads(re.sub(r"(?m)^[ \t]*+\w++(?= *+=)", lambda key: fold(key[0]), text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AvluError(f"{source} is not valid TOML: {error}") from None
    for key, value in table.items():
        items = value if isinstance(value, list) else [value]
        if key == "gitignore":
            if not isinstance(value, bool):
                raise AvluError(f"{source}: gitignore must be true or false, without quotes")
        elif key == _WRITE_FOLDER:
            if not isinstance(value, str) or not value.strip().isprintable():
                raise AvluError(f'{source}: {key} must be one folder, such as "notes/agent"')
        elif key not in _LISTS:
            known = ", ".join((*_LISTS, _WRITE_FOLDER))
            raise AvluError(f"{source}: unknown key {key}; use {known} or gitignore")
        elif not all(isinstance(item, str) and item.strip().isprintable() for item in items):
            raise AvluError(f'{source}: {key} must be a list of texts, such as ["notes/work"]')
    return table


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text for item in items if (text := str(item).strip())]


def _inside(path: str, given_by: str) -> str:
    parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or ".." in parts or os.path.isabs(path):
        raise AvluError(f"{given_by} takes paths inside the vault, and {path} is not one")
    return "/".join(parts)
