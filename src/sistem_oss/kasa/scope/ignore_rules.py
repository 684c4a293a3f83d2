"""Reads the files in which an owner tells git what to pass over."""

import os
from collections.abc import Iterable
from itertools import accumulate

from sistem_oss.kasa.kinds.tool_files import optional_text

_UNREAD = "cannot be read (check its permissions, and save it as UTF-8)"


def own(root: str, folders: Iterable[str], problems: list[str]) -> dict[str, str]:
    """The `.gitignore` of each of these folders. One that cannot be read names every note."""
    rules = {}
    for folder in sorted(folders):
        if (text := optional_text(os.path.join(root, folder + ".gitignore"))) is None:
            problems.append(f"{folder}.gitignore {_UNREAD}, so the notes below it are local")
        rules[folder] = "*" if text is None else text
    return rules


def outer(root: str, problems: list[str]) -> tuple[str, dict[str, str]] | None:
    """Where the vault lies in its repository, and the rules that reach it from there, by folder.

    `None` if some cannot be read.
    """
    top, names = os.path.realpath(root), list[str]()
    while not os.path.lexists(os.path.join(top, ".git")):
        top, name = os.path.split(top)
        if not name:
            return "", {}
        names.insert(0, name + "/")
    *above, inside = accumulate(names, initial="")
    places = [("", ".git/info/exclude"), *((folder, folder + ".gitignore") for folder in above)]
    rules: dict[str, str] = {}
    for folder, name in places:
        if (text := optional_text(path := os.path.join(top, name))) is None:
            problems.append(f"{path} {_UNREAD}, so all notes are local")
            return None
        rules[folder] = f"{rules.get(folder, '')}\n{text}"
    return inside, rules
