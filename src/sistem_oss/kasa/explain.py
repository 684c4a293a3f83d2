"""Why a file is, or is not, searched and sent."""

import os
from typing import NamedTuple

from sistem_oss.kasa import contents, paths, rules
from sistem_oss.kasa.vault import Vault


class Verdict(NamedTuple):
    path: str
    searched: bool
    reasons: rules.Reasons
    """Empty if the note may be sent."""


def note(vault: Vault, name: str) -> Verdict | None:
    """The verdict on the file with this path, id or unique name. `None` if there is none."""
    everything = contents.load(vault)
    listed = {paths.key(path): path for path in vault.listing().paths()}
    found = everything.find(name)
    if not found and (path := listed.get(paths.key(name))):
        read = contents.read(vault, path)
        reasons = {"atlandi": read} if isinstance(read, str) else {"uretilmis": "it is generated"}
        return Verdict(path, False, reasons)
    if not found and os.path.isfile(os.path.join(vault.root, name)):
        return Verdict(name, False, {"okunmaz": _why_unlisted(vault, paths.key(name))})
    if found := found or everything.find(everything.resolver.resolve(name) or ""):
        return Verdict(found.path, found.live, found.reasons)
    return None


def _why_unlisted(vault: Vault, key: str) -> str:
    if not key.endswith(".md"):
        return "it is not a .md file"
    if key in map(paths.key, Vault(vault.root, ["."]).listing().paths()):
        return f"it lies outside {', '.join(vault.folders())}; --klasor . reads the whole vault"
    return "dot files and folders, node_modules, receipts/, reports and symlinks are never read"
