"""`bakim_skill`: SKILL.md files against the Agent Skills format."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats import front_matter
from sistem_oss.puan.collectors.base import Collector, Reading, some_of
from sistem_oss.puan.workspace import Workspace

FILE_NAME = "SKILL.md"
SIZE_LIMIT = 4 * files.MB
_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_FORMAT_KEYS = {*_LONGEST, "license", "metadata", "allowed-tools"}
_CLAUDE_CODE_KEYS = {
    *("argument-hint", "arguments", "model", "effort", "context", "agent", "when_to_use"),
    *("disable-model-invocation", "user-invocable", "hooks", "paths", "shell", "version"),
}
_NAME = re.compile(r"[^\W_]++(?:-[^\W_]++)*+")


def fault(text: str, folder_name: str) -> str | None:
    """The first thing that makes a SKILL.md invalid."""
    matter = front_matter.parse(text)
    fields = matter.fields
    if not matter.body_start:
        return "no front matter"
    # Claude Code's own examples, such as `argument-hint: [issue] [branch]`, are not strict YAML.
    if set(matter.unreadable) - _CLAUDE_CODE_KEYS or len(fields) < len(matter.pairs):
        return "a key is repeated or cannot be read"
    if unknown := sorted(fields.keys() - _FORMAT_KEYS - _CLAUDE_CODE_KEYS):
        return f"unknown key {unknown[0][:40]}"
    for key, longest in _LONGEST.items():
        if key == "compatibility" and fields.get(key) is None:
            continue
        value = fields.get(key)
        if not isinstance(value, str) or not 0 < len(value.strip()) <= longest:
            return f"{key} must be 1 to {longest} characters"
    name = unicodedata.normalize("NFKC", fields["name"].strip())
    if not _NAME.fullmatch(name) or name != name.lower():
        return "name must be lowercase letters, digits and single hyphens"
    if name != unicodedata.normalize("NFKC", folder_name):
        return "name differs from the folder's"
    if not isinstance(fields.get("metadata") or {}, dict):
        return "metadata must be a map"
    return None


def _invalid_skills(workspace: Workspace) -> list[Reading]:
    paths = sorted(set(_paths(workspace)))
    if not paths:
        raise AvluError(f"no {FILE_NAME} was found")
    faults = []
    for path in paths:
        folder_name = os.path.basename(os.path.dirname(path))
        try:
            reason = fault(files.read_text(path, SIZE_LIMIT), folder_name)
        except (AvluError, OSError):
            reason = f"not a readable UTF-8 file of at most {SIZE_LIMIT // files.MB} MB"
        if reason:
            faults.append(f"{workspace.inside(path) or path} ({reason})")
    note = f"{len(faults)} of {len(paths)} skills are invalid"
    return [Reading(len(faults), note, f"Fix {some_of(faults)}.")]


def _paths(workspace: Workspace) -> Iterator[str]:
    if "bakim.skill" not in workspace.config.settings:
        tracked = (path for path in workspace.tracked if posixpath.basename(path) == FILE_NAME)
        yield from (os.path.join(workspace.root, path) for path in workspace.present(tracked))
    entered = set()
    for typed in workspace.config.settings.get("bakim.skill", ()):
        top = workspace.config.resolve(typed)
        if os.path.isfile(top):
            yield top
        elif not os.path.isdir(top):
            raise AvluError(f"{typed} does not exist")
        # People link skills into place, and links can form a circle.
        for folder, below, names in os.walk(top, followlinks=True):
            real = os.path.realpath(folder)
            if real in entered:
                below.clear()
                continue
            entered.add(real)
            below[:] = sorted(set(below) - {".git", "node_modules"})
            if FILE_NAME in names:
                yield os.path.join(folder, FILE_NAME)


COLLECTOR = Collector(
    ("bakim_skill",),
    _invalid_skills,
    "Commit a skill, or set skill under [bakim] in avlu.toml to the folders that hold yours.",
    "bakim.skill",
)
