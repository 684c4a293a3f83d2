"""What a project uses from the folders above it, as by `../shared`."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator

from sistem_oss.akis.languages.registry import DEPENDENCY_FOLDERS, holds_settings
from sistem_oss.ortak.files import is_inside
from sistem_oss.ortak.git import call

# `../../shared/a`, `"..", "shared"`, `.parent / "shared"` and `.parents[1] / "shared"`.
_MENTION = r"""((\.\.|\.parents?(\[[0-9]\])?)[]"')/\\, ]*)+["'/\\][[:alnum:]_@][[:alnum:]_@./-]*"""
_CLIMB = re.compile(r"\.\.|\.parents\[(\d)\]|\.parent")
_NOT_READ = ("*.md", "*.rst", "*.html", "*.map", *(f"*{name}/*" for name in DEPENDENCY_FOLDERS))
#: Tools look for these in every folder above.
_INHERITED = ("node_modules", ".tool-versions", ".python-version", ".nvmrc", "go.work")
#: A test of path traversal names `../../etc/passwd`.
_THE_SYSTEMS = [f"/{n}" for n in ("bin", "dev", "etc", "lib", "proc", "sys", "tmp", "usr", "var")]


def of(root: str, above: Collection[str], command: str) -> set[str]:
    """The files and folders in `above` that the tree or `command` names, or that tools look for."""
    beside = {os.path.join(folder, name) for folder in above for name in _names_in(folder)}
    beside -= {root, *above, *_THE_SYSTEMS}
    found = {
        path
        for path in beside
        if os.path.basename(path) in _INHERITED
        or (holds_settings(os.path.basename(path)) and os.path.isfile(path))
    }
    mentions = [(os.path.join(root, "-"), word) for word in re.findall(r"\.\./[\w@./-]+", command)]
    for path in [path for path in found if path.endswith("go.work")]:
        with open(path, errors="replace") as file:
            mentions += [(path, "../" + name) for name in re.findall(r"\./[\w./-]+", file.read())]
    unread = [root] if beside else []
    while unread:
        folder = unread.pop()
        targets = {_target(folder, *each) for each in {*mentions, *_mentions_in(folder)}}
        outside = [target for target in targets if target and not is_inside(root, target)]
        new = {path for path in beside - found if any(is_inside(path, t) for t in outside)}
        found |= new
        unread += filter(os.path.isdir, new)
        mentions = []
    return found


def _names_in(folder: str) -> list[str]:
    with contextlib.suppress(OSError):
        return os.listdir(folder)
    return []


def _mentions_in(folder: str) -> Iterator[tuple[str, str]]:
    """Each file that git does not ignore, with each path in it that climbs."""
    words = ("grep", "--no-index", "--exclude-standard", "--no-color", "-IozE", "-e", _MENTION)
    plain = ("-c", "grep.lineNumber=false", "-c", "grep.column=false", "-c", "grep.fullName=false")
    left_out = (f":!{pattern}" for pattern in _NOT_READ)
    found = call.attempt(
        folder, *plain, *words, "--", *left_out, env={"GIT_LITERAL_PATHSPECS": "0"}
    )
    for line in os.fsdecode(found.stdout).splitlines():
        path, _, mention = line.partition("\0")
        yield os.path.join(folder, path), mention


def _target(top: str, file: str, mention: str) -> str | None:
    """A path may be meant from the file, from its folder, or from the top of its project."""
    climbs = list(_CLIMB.finditer(mention))
    if not climbs:
        return None
    ups = [".."] * sum(int(climb[1] or 0) + 1 for climb in climbs)
    names = mention[climbs[-1].end() :].lstrip("]\"')/\\, ").split("/")
    for start in (os.path.dirname(file), file, top):
        if os.path.lexists(os.path.normpath(os.path.join(start, *ups, names[0]))):
            return os.path.normpath(os.path.join(start, *ups, *names))
    return None
