"""Why a file is, or is not, searched and sent."""

import os
from typing import NamedTuple

from sistem_oss.kasa import contents, paths, states
from sistem_oss.kasa.scope import gaps
from sistem_oss.kasa.scope.listing import FILE_TYPE
from sistem_oss.kasa.vault import Vault

_NOT_READ = "okunmaz"


class Verdict(NamedTuple):
    path: str
    searched: bool
    reasons: states.Reasons
    """Empty if the note may be sent."""


def note(vault: Vault, name: str) -> Verdict | None:
    """The verdict on the file with this path, id or unique name. `None` if there is none."""
    everything = contents.load(vault)
    skipped = {paths.key(path): found for path, found in everything.skipped.items()}
    found = everything.find(name) or skipped.get(paths.key(name))
    if not found and os.path.isfile(os.path.join(vault.root, name)):
        return Verdict(name, False, {_NOT_READ: _why_unlisted(vault, paths.key(name))})
    if found := found or everything.find(everything.resolver.resolve(name) or ""):
        return Verdict(found.path, found.live, found.reasons)
    return None


def _why_unlisted(vault: Vault, key: str) -> str:
    for reason, path in vault.listing().passed_over:
        if key == paths.key(path) or (path.endswith("/") and key.startswith(paths.key(path))):
            return f"it is among the {gaps.MEANINGS[reason]}; {gaps.remedy(reason, path)}"
    if not key.endswith(".md"):
        return f"it is not a Markdown file; {gaps.remedy(FILE_TYPE, key)}"
    return "dot files, tools' own folders, backups, receipts and avlu's reports are never read"
