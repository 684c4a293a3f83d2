"""`oss_dosyalar`: what a stranger looks for in a repository."""

import os
import re

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project
from sistem_oss.puan.collectors.base import Collector, Reading
from sistem_oss.puan.workspace import Workspace

_ENDING = r"(?:\.(?:mdx?|markdown|txt|rst|adoc))?"
_DOCUMENTS = {
    "LICENSE": re.compile(
        rf"(?:licen[cs]e|copying|unlicense)(?:[-.](?:mit|apache|bsd|l?gpl|lesser)[\d.-]*)?{_ENDING}|licenses/[^/]+"
    ),
    "NOTICE": re.compile(rf"notice{_ENDING}"),
    "CONTRIBUTING": re.compile(
        r"(?:\.git(?:hub|lab)/|(?:website/)?(?:docs?|documentation)/(?:.*/)?)?(?:how[-_]to[-_])?"
        rf"contribut(?:ing|e|ion)(?:[-_]guide(?:lines)?)?(?:/index|/readme)?{_ENDING}"
    ),
}
_VERSION_TAG = re.compile(r"v\d+\Z|(?:.*[-_/@])?v?\d+\.\d")


def _documents(workspace: Workspace) -> list[Reading]:
    if not workspace.tracked:
        raise AvluError("git tracks no files")
    missing = [name for name, pattern in _DOCUMENTS.items() if not _has_text(workspace, pattern)]
    if not any(
        map(_VERSION_TAG.match, map(str.lower, project.ref_names(workspace.root, "refs/tags")))
    ):
        missing.append("a version tag such as v1.0.0")
    note = f"missing {', '.join(missing)}" if missing else "all four are there"
    return [Reading(4 - len(missing), note, f"Add {', '.join(missing)} to git.")]


def _has_text(workspace: Workspace, pattern: re.Pattern[str]) -> bool:
    for path in workspace.present(
        path for path in workspace.tracked if pattern.fullmatch(path.lower())
    ):
        with open(
            os.path.join(workspace.root, path), encoding="utf-8-sig", errors="replace"
        ) as file:
            if file.read(1 << 16).strip():
                return True
    return False


COLLECTOR = Collector(("oss_dosyalar",), _documents, "Add the project's files to git.")
