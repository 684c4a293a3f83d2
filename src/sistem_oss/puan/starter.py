"""`--baslat`: a commented `avlu.toml`, filled in with what the repository shows."""

import json
import os
import posixpath
import re
from collections.abc import Iterator

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project
from sistem_oss.puan.collectors.coverage import USUAL_REPORTS

_SETTING = re.compile(r"\[(\w+)\]|# (\w+) = ")
# Commands are only suggested: a file's name is no reason to run it.
_COMMANDS = ("guvenlik.kapi",)


def write(root: str, path: str) -> None:
    if os.path.lexists(path):
        raise AvluError(f"{path} exists already and stays as it is; edit it, or remove it first")
    found = dict(_findings(root, os.path.dirname(os.path.abspath(path))))
    table = ""
    lines = []
    for line in files.read_text(files.package_data("baslangic.toml"), files.MB).split("\n"):
        match = _SETTING.match(line)
        table = (match and match[1]) or table
        name = f"{table}.{match[2]}" if match else ""
        if match and name in found:
            value = json.dumps(found.pop(name), ensure_ascii=False)
            line = f"{'# ' if name in _COMMANDS else ''}{match[2]} = {value}"
        lines.append(line)
    files.write_atomic(path, "\n".join(lines))


def _findings(root: str, folder: str) -> Iterator[tuple[str, object]]:
    paths = sorted(
        filter(str.isprintable, [*project.tracked_files(root), *project.untracked_files(root)]),
        key=lambda path: (path.count("/"), path),
    )

    def first(pattern: str) -> str | None:
        return next((path for path in paths if re.search(pattern, path)), None)

    def relative(path: str) -> str:
        return os.path.relpath(os.path.join(root, path), folder).replace(os.sep, "/")

    if note := first(r"(?:\A|/)(?:\.obsidian/|beyin\.py\Z|knowledge/.*\.md\Z)"):
        vault = re.split(r"(?:\A|/)(?:\.obsidian/|beyin\.py\Z|knowledge/)", note)[0]
        yield "hafiza.vault", relative(vault)
    for name, pattern in (
        ("hafiza.sorular", r"(?:\A|/)sorular\.jsonl\Z"),
        ("guvenlik.saldiri", r"(?:\A|/)saldiri\.jsonl\Z"),
        ("orkestrasyon.defter", r"(?:\A|/)defter\.jsonl\Z"),
    ):
        if path := first(pattern):
            yield name, relative(path)
    if hook := first(r"(?:\A|/)(?:hooks/(?!test)[^/]*(?:secret|sir)[^/]*|sir_kapisi|kanca)\.py\Z"):
        yield "guvenlik.kapi", ["{python}", relative(hook)]
    skills = {posixpath.dirname(posixpath.dirname(p)) for p in paths if p.endswith("/SKILL.md")}
    if skills:
        yield "bakim.skill", sorted(map(relative, skills))
    if report := next((n for n in USUAL_REPORTS if os.path.isfile(os.path.join(root, n))), None):
        yield "oss.kapsam", relative(report)
