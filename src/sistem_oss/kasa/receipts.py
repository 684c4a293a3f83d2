"""Receipts: the records of which notes a piece of work used."""

import os
from typing import NamedTuple

from sistem_oss.kasa import contents
from sistem_oss.kasa.vault import Vault


class Receipt(NamedTuple):
    path: str
    refs: list[str]
    """Vault-relative paths as written; `Contents.find` looks them up."""


def load(vault: Vault) -> tuple[list[Receipt], list[str]]:
    """The receipts in `receipts/`, and a line for each one that had to be skipped."""
    folder = os.path.join(vault.root, "receipts")
    if os.path.islink(folder) or not os.path.isdir(folder):
        return [], []
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in entries if entry.is_file(follow_symlinks=False))
    read = [contents.read(vault, f"receipts/{n}") for n in names if n.lower().endswith(".md")]
    return (
        [Receipt(n.path, n.values("refs")) for n in read if not contents.why_unread(n)],
        list(filter(None, map(contents.why_unread, read))),
    )
