"""Which untracked paths the gate passes over: the base's ignore rules, caches and dependencies.

Names are read as Latin-1, so that a pattern matches byte by byte, as it does in git.
"""

from __future__ import annotations

import re

from sistem_oss.ortak.globs import matched_lengths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from sistem_oss.akis.tree.manifest import Manifest

DEPENDENCY_FOLDERS = (".venv", "node_modules")
_CACHES = """
    __pycache__/ .pytest_cache/ .ruff_cache/ .mypy_cache/ .dmypy.json .hypothesis/ .benchmarks/
    .tox/ .nox/ .eggs/ *.egg-info/ .pixi/
    .coverage .coverage.* htmlcov/ coverage.xml coverage.json coverage.lcov lcov.info .nyc_output/
    *.tsbuildinfo .vite/ .vite-temp/ .vitest/ .npm/ .npm-cache/ npm-debug.log* .eslintcache .gradle/
    .DS_Store Thumbs.db
"""
_VENV = (
    b"bin lib lib64 include share man etc Scripts Lib Include "
    b"pyvenv.cfg .gitignore .lock CACHEDIR.TAG"
)
_GIT_FOLDER = (
    b"objects refs logs hooks info branches lfs modules worktrees index packed-refs "
    b"description COMMIT_EDITMSG FETCH_HEAD ORIG_HEAD"
)
_COVERAGE_MARKS = (
    b"coverage-final.json",
    b"lcov.info",
    b"clover.xml",
    b"lcov-report",
    b"tmp",
    b".tmp",
)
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


def tools_own(folder: bytes, names: Collection[bytes]) -> Collection[bytes]:
    """The names in an untracked folder that a tool put there, as far as its marks show."""
    name = folder[:-1].rpartition(b"/")[2]
    if b"pyvenv.cfg" in names:
        return _VENV.split()
    if name == b".git" and all(mark in names for mark in (b"HEAD", b"objects", b"refs")):
        return _GIT_FOLDER.split()
    marks = {b"target": (b"CACHEDIR.TAG",), b"coverage": _COVERAGE_MARKS}.get(name, ())
    if any(mark in names for mark in marks):
        return {name for name in names if not name.endswith(b".py")}
    return ()


def rule_for(path: bytes) -> str:
    """A further line for an ignore file that matches just this path."""
    return "" if b"\n" in path else "\n/" + re.sub(r"([*?\[\\ ])", r"\\\1", path.decode("latin-1"))


def is_report(path: bytes) -> bool:
    """Agents' reports are no change, wherever git has them."""
    return path.startswith(b".akis/") and path.endswith(b".md") and path.count(b"/") == 1


class Ignores:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._caches = _parse("\n".join((*_CACHES.split(), *DEPENDENCY_FOLDERS)))
        self._rules: dict[str, list[_Rule]] = {}
        self._folders: dict[bytes, bool] = {b"": False}

    def covers(self, path: bytes) -> bool:
        """`path` may be a folder, and then ends in a slash."""
        if (known := self._folders.get(path)) is not None:
            return known
        is_folder = path.endswith(b"/")
        parent = path[: path.rfind(b"/", 0, -1) + 1]
        ignored = self.covers(parent) or self._matches(
            path.decode("latin-1").removesuffix("/"), is_folder
        )
        if is_folder:
            self._folders[path] = ignored
        return ignored

    def _matches(self, path: str, is_folder: bool) -> bool:
        if _last_word(self._caches, path, is_folder):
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
            personal = "" if folder else self._manifest.personal_ignores
            self._rules[folder] = _parse(self._manifest.ignores.get(folder, "")) + _parse(personal)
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
