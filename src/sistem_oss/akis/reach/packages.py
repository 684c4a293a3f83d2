"""Reads the scripts of `package.json` files, and finds the members of a workspace."""

import fnmatch

from sistem_oss.akis.languages.javascript.node_modules import package
from sistem_oss.akis.model.change import Base
from sistem_oss.akis.model.paths import folder_of, folders_above

_MANIFEST = "package.json"


def nearest(base: Base, folder: str) -> str:
    """The folder of the package that a package manager would use from `folder`."""
    above = reversed(folders_above(folder + _MANIFEST))
    return next((parent for parent in above if base.has(parent + _MANIFEST)), folder)


def scripts(base: Base, folder: str) -> dict[str, str]:
    found = package(base, folder + _MANIFEST).get("scripts")
    return {name: str(text) for name, text in found.items()} if isinstance(found, dict) else {}


def members(base: Base, folder: str, selectors: list[str]) -> list[str]:
    """The packages below `folder` that have these names or paths. All, if none has."""
    found = [
        folder_of(path)
        for path in base.below(folder)
        if path.endswith("/" + _MANIFEST)
        and path != folder + _MANIFEST
        and "node_modules/" not in path
    ]
    chosen = [
        member
        for member in found
        for selector in selectors
        if fnmatch.fnmatchcase(str(package(base, member + _MANIFEST).get("name")), selector)
        or fnmatch.fnmatchcase(member, folder + selector.removeprefix("./").rstrip("/") + "/")
    ]
    return chosen or found
