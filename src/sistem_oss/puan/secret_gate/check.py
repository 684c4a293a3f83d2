"""Runs the scanners, applies `izin`, and says whether the gate is open."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.globs import Globs
from sistem_oss.puan.config import OWN_SCANNER
from sistem_oss.puan.secret_gate import gitleaks_findings
from sistem_oss.puan.secret_gate.own_scan import Scan

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from concurrent.futures import Future

    from sistem_oss.puan.result.schema import Finding, Gate
    from sistem_oss.puan.secret_gate.checkpoint import Checkpoint
    from sistem_oss.puan.secret_gate.gitleaks import Leak
    from sistem_oss.puan.workspace import Workspace

LISTED_FINDINGS = 200
_CHOICE = (
    "Install gitleaks or name it in GITLEAKS; or use avlu's own scan alone, with "
    f'GITLEAKS={OWN_SCANNER}, or tarayici = "{OWN_SCANNER}" under [kapi] in avlu.toml'
)


class _Tally:
    """Counts each value once a file, and keeps the first findings."""

    def __init__(self, allowances: list[str], folder: str) -> None:
        self._fingerprints = {entry.lower() for entry in allowances}
        self._globs = Globs(_from_root(entry, folder) for entry in allowances)
        self._seen: set[str] = set()
        self.listed: list[Finding] = []
        self.count = 0
        self.allowed = 0

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if finding["parmak_izi"] in self._seen:
                continue
            self._seen.add(finding["parmak_izi"])
            if finding["parmak_izi"] in self._fingerprints or finding["dosya"] in self._globs:
                self.allowed += 1
            else:
                self.count += 1
                if self.count <= LISTED_FINDINGS:
                    self.listed.append(finding)


def check(workspace: Workspace, history: Future[list[Leak]] | None, checkpoint: Checkpoint) -> Gate:
    """`history` is what `gitleaks.reading_history` yields."""
    allowances = workspace.config.settings.get("kapi.izin", [])
    tally = _Tally(allowances, workspace.inside(workspace.config.folder) or ".")
    error = None
    try:
        _scan(workspace, tally, history, checkpoint.cleared)
        if not tally.count and not tally.allowed:
            checkpoint.advance()
    except (AvluError, OSError) as failure:
        error = workspace.public(cli.describe(failure))
    return {
        "acik": not tally.count and not error,
        "tarayici": "gitleaks" if history else OWN_SCANNER,
        "bulgular": [{**item, "dosya": workspace.public(item["dosya"])} for item in tally.listed],
        "bulgu_sayisi": tally.count,
        "hata": error,
        "izin": [workspace.public(entry) for entry in allowances],
        "izinli_sayisi": tally.allowed,
    }


def _scan(
    workspace: Workspace,
    tally: _Tally,
    history: Future[list[Leak]] | None,
    cleared: Collection[str],
) -> None:
    own = Scan(workspace.root, workspace.tracked, cleared)
    tally.add(own)
    if history:
        try:
            tally.add(gitleaks_findings.in_sources(workspace.root, list(own.unseen_by_gitleaks)))
            tally.add(gitleaks_findings.in_history(history.result()))
        except (AvluError, OSError) as failure:
            raise AvluError(f"{cli.describe(failure)}. {_CHOICE}") from None


def _from_root(glob: str, folder: str) -> str:
    """A glob is relative to the folder of `avlu.toml`, as every path in that file is."""
    if folder == "." or glob.startswith("#"):
        return glob
    sign = "!" if glob.startswith("!") else ""
    return sign + posixpath.normpath(f"{folder}/{glob.removeprefix(sign)}".replace("\\", "/"))
