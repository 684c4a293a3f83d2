"""Turns what gitleaks reports into findings, and has it read what it would pass over."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.puan.secret_gate import blind_spots, gitleaks, own_scan
from sistem_oss.puan.secret_gate.examples import judge
from sistem_oss.puan.secret_gate.findings import finding

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sistem_oss.puan.result.schema import Finding
    from sistem_oss.puan.secret_gate.gitleaks import Leak


def in_history(leaks: Iterable[Leak]) -> list[Finding]:
    return _in_order(_judged(leak, str(leak.get("File")), leak.get("Commit")) for leak in leaks)


def in_sources(root: str, sources: Sequence[own_scan.Source]) -> list[Finding]:
    """Scans copies, in which nothing is left that would make gitleaks look away."""
    if not sources:
        return []
    with gitleaks.workplace() as folder:
        copied = {}
        copier = blind_spots.Copier()
        for number, (source, chunks) in enumerate(own_scan.read(root, sources)):
            name = blind_spots.copy_name(source.path)
            copied[f"{number}/{name}"] = source
            os.makedirs(os.path.join(folder, "copies", str(number)))
            with open(os.path.join(folder, "copies", str(number), name), "wb") as copy:
                copy.writelines(copier.copy(source.path, chunks))
        leaks = gitleaks.detect(folder, ["--source", "copies", "--no-git"])
    found = []
    for leak in leaks:
        reported = str(leak.get("File"))
        source = copied.get("/".join(re.split(r"[\\/]", reported)[-2:]), own_scan.Source(reported))
        found.append(_judged(leak, source.path, source.commit))
    return _in_order(found)


def _judged(leak: Leak, path: str, commit: str | None) -> Finding | None:
    """The leak as a finding, unless it is an example by the same rules as in avlu's own scan."""
    value, rule = str(leak.get("Secret") or ""), str(leak.get("RuleID"))
    if judge.is_example_leak(rule, value, str(leak.get("Match")), path):
        return None
    # Cut as avlu's own scan cuts it, the value has the same fingerprint and counts once.
    value = next((value[:end] for _, start, end in secret_shapes.find(value) if not start), value)
    line = leak.get("StartLine")
    line = line if isinstance(line, int) else 0
    return finding(path, line, f"gitleaks {rule}", value, commit or None)


def _in_order(found: Iterable[Finding | None]) -> list[Finding]:
    """gitleaks works in parallel, so its own order changes from run to run."""
    return sorted(filter(None, found), key=lambda item: (item["dosya"], item["satir"], str(item)))
