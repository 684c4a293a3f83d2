"""Tells whether changed files are prose or pictures that no test run can depend on.

In doubt a file is used: a needless run costs seconds, and a missed one is a wrong pass.
"""

import os
import re
from collections.abc import Collection

from sistem_oss.ortak.git import snapshot

_ENDINGS = (".md", ".markdown", ".rst", ".adoc", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_BARE_NAMES = ("readme", "license", "licence", "notice", "authors", "changelog")
_MOST_FILES = 200
# A runner or a framework finds the files in such a folder unasked.
_READ_UNASKED = re.compile(
    r"test|spec|fixture|snap|golden|e2e|example|resources|template|static|public|content"
    r"|^(src|lib|app|assets)/"
)
_SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|c|cc|cpp|swift|vue|svelte)$")
# These reach files without naming one: a walk over a tree, or a tool that checks or builds prose.
_WALKS = ("ls-files", "rglob(", "os.walk", "**/*", "walkdir", "filepath.walk", "files.walk")
_TOOLS = ["prettier", "dprint", "deno fmt", "markdownlint", "mdformat", "remark .", "doc8"]
_TOOLS += ["codespell", "cspell", "typos", "vale .", "pre-commit run"]
# These build one folder, which they need not name.
_BUILDERS = ("mkdocs ", "mdbook ", "sphinx-build")
_TEST = re.compile(r"test|spec")
_NO_PART_OF_A_RUN = re.compile(
    r"^\.(github|claude|codex|gemini|vscode)/|(^|/)(\.git\w+|manifest\.in)$|[.-]lock(\.\w+)?$"
    r"|^\.(readthedocs|pre-commit-config)\.|^docs?/make(file|\.bat)$"
)
# A comment, or a package's description of itself.
_INERT_LINE = re.compile(r"""\s*+((#++|///?|/?\*++)(\s|$)|(readme|licen[cs]e[\w-]*+)\s*+=)""")
_LINK = re.compile(r"https?://\S+")
_INCLUSION = re.compile(r"include|--8<--|image::|figure::")


def has_its_name(path: str) -> bool:
    name = path.lower().rpartition("/")[2]
    return name.endswith(_ENDINGS) or name.removesuffix(".txt") in _BARE_NAMES


def is_unused(root: str, paths: Collection[str], command: str) -> bool:
    """`command` is the test command, if it stands in no file."""
    if len(paths) > _MOST_FILES or not all(_is_plain(root, path) for path in paths):
        return False
    words, patterns = set(), set()
    for path in map(str.lower, paths):
        *folders, name = path.split("/")
        stem, ending = os.path.splitext(name)
        words |= {stem, *folders}
        patterns.add(re.escape(name))
        # The name without its ending, the ending alone or in a glob, or a folder's name.
        patterns |= {rf"""["'`/]{re.escape(stem)}["'`*]"""}
        if ending:
            patterns.add(rf"""(["'`*}}\\]\.?|[{{,|(]){re.escape(ending[1:])}(["'`$,|)}}]|\s|$)""")
            words.add(ending[1:])
        patterns |= {rf"""(^|[\s"'`/=]){re.escape(folder)}([\s"'`/\\]|$)""" for folder in folders}
        if folders:
            words.update(_BUILDERS)
            patterns.update(_BUILDERS)
    reference = re.compile("|".join(sorted(patterns)))
    lines = snapshot.lines_with(root, [*words, *_WALKS, *_TOOLS])
    return not any(_uses(p.lower(), line.lower(), reference) for p, line in [("", command), *lines])


def _is_plain(root: str, path: str) -> bool:
    """Deleting a file can break a build that only lists it. One beside source is its data."""
    place = os.path.join(root, path)
    if not has_its_name(path) or os.path.islink(place) or not os.path.isfile(place):
        return False
    if _READ_UNASKED.search(path.lower()):
        return False
    beside = os.listdir(os.path.dirname(place)) if "/" in path else []
    return not any(_SOURCE.search(name) and name != "conf.py" for name in beside)


def _uses(path: str, line: str, reference: re.Pattern[str]) -> bool:
    if _NO_PART_OF_A_RUN.search(path) or _INERT_LINE.match(line):
        return False
    if has_its_name(path):
        return bool(_INCLUSION.search(line) and reference.search(line))
    reaching = (*_WALKS, *_TOOLS) if not path or _TEST.search(path) else _TOOLS
    return any(word in line for word in reaching) or bool(reference.search(_LINK.sub("", line)))
