"""Which scripts were compiled from which TypeScript files, going by their paths."""

import re
from collections.abc import Collection

_SOURCE = r"(.+?)(?<!\.d)\.[cm]?tsx?"
_OUTPUT = r"(.+?)\.(?:[cm]?js|d\.[cm]?ts)(?:\.map)?"
_LAYOUT_FOLDERS = {"src", "source", "test", "tests", "dist", "build", "lib", "out", "cjs", "esm"}


def of_source(path: str) -> str | None:
    """A name that a TypeScript file shares with what is compiled from it."""
    return _name(_SOURCE, path)


def of_output(path: str) -> str | None:
    return _name(_OUTPUT, path)


def _name(pattern: str, path: str) -> str | None:
    if not (match := re.fullmatch(pattern, path)):
        return None
    *folders, stem = match[1].split("/")
    return "/".join([*(name for name in folders if name not in _LAYOUT_FOLDERS), stem])


def outputs_of(removed: Collection[str], present: Collection[str]) -> list[str]:
    names = set(filter(None, map(of_source, removed)))
    names = names and names.difference(map(of_source, present))
    return [path for path in present if of_output(path) in names] if names else []
