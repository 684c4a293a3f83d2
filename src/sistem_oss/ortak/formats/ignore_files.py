"""The rules of `.gitignore` files, applied as git applies them.

Names are read as Latin-1, so that a pattern matches byte by byte, as it does in git.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from sistem_oss.ortak.globs import matched_lengths

_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "xdigit": "0-9a-fA-F",
    "space": " \t\r\n",
    "blank": " \t",
}


class IgnoreFiles:
    def __init__(self, text_of: Callable[[str], str], always: str = "") -> None:
        """`text_of` gives the ignore file of a folder: `""` is the root, and others end in `/`.

        No ignore file can take back a rule in `always`.
        """
        self._text_of = text_of
        self._always = _parse(always)
        self._rules: dict[str, list[_Rule]] = {}
        self._folders: dict[bytes, bool] = {b"": False}

    def covers(self, path: bytes) -> bool:
        """`path` may be a folder, and then ends in a slash."""
        unknown = []
        while (ignored := self._folders.get(path)) is None:
            unknown.append(path)
            path = path[: path.rfind(b"/", 0, -1) + 1]
        for path in reversed(unknown):
            is_folder = path.endswith(b"/")
            ignored = ignored or self._matches(path.decode("latin-1").removesuffix("/"), is_folder)
            if is_folder:
                self._folders[path] = ignored
        return ignored

    def _matches(self, path: str, is_folder: bool) -> bool:
        if _last_word(self._always, path, is_folder):
            return True
        end = len(path)
        while end > 0:
            end = path.rfind("/", 0, end - 1) + 1
            verdict = _last_word(self._rules_of(path[:end]), path[end:], is_folder)
            if verdict is not None:
                return verdict
        return False

    def _rules_of(self, folder: str) -> list[_Rule]:
        if folder not in self._rules:
            self._rules[folder] = _parse(self._text_of(folder))
        return self._rules[folder]


class _Rule:
    def __init__(self, line: str) -> None:
        self.ignores = not line.startswith("!")
        pattern = line.removeprefix("!")
        self.folders_only = pattern.endswith("/")
        pattern = pattern.removesuffix("/")
        self.anchored = "/" in pattern
        self._pattern = pattern.removeprefix("/")
        # A path without this text cannot match, which spares compiling most patterns.
        plain = self._pattern.partition("[")[0].partition("\\")[0]
        self.needle = max(plain.replace("?", "*").replace("/", "*").split("*"), key=len)

    def matches(self, path: str) -> bool:
        names = path.split("/") if self.anchored else [path.rpartition("/")[2]]
        return len(names) in matched_lengths(
            list(map(_as_fnmatch, self._pattern.split("/"))), names
        )


def _as_fnmatch(part: str) -> str:
    if part.startswith("**") and not part.strip("*"):
        return "**"
    if "[" in part or "\\" in part:
        part = re.sub(r"\[:(\w+):\]", lambda m: _CLASSES.get(m[1], ""), part.replace("[^", "[!"))
        part = re.sub(r"\\(.)", lambda m: f"[{m[1]}]" if m[1] in "*?[" else m[1], part)
    return part


def _parse(text: str) -> list[_Rule]:
    """The rules of an ignore file, the last first, since the last match decides."""
    rules = []
    for raw in reversed(text.removeprefix("\xef\xbb\xbf").split("\n")):
        line = raw.removesuffix("\r").rstrip(" ")
        if line.endswith("\\") and raw.startswith(line + " "):
            line += " "
        if line and not line.startswith("#"):
            rules.append(_Rule(line))
    return rules


def _last_word(rules: list[_Rule], path: str, is_folder: bool) -> bool | None:
    for rule in rules:
        if rule.needle in path and (is_folder or not rule.folders_only) and rule.matches(path):
            return rule.ignores
    return None
