"""Runs the scanners, applies `izin`, and says whether the gate is open."""

from __future__ import annotations

import os
import posixpath
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.globs import Globs
from sistem_oss.ortak.text import fold
from sistem_oss.puan.config import OWN_SCANNER
from sistem_oss.puan.secret_gate import gitleaks
from sistem_oss.puan.secret_gate.scan import Scan

if TYPE_CHECKING:
    from collections.abc import Iterable

    from sistem_oss.puan.scene import Scene
    from sistem_oss.puan.schema import Finding, Gate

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


def check(scene: Scene) -> Gate:
    settings = scene.config.settings
    own_alone = OWN_SCANNER in (settings.get("kapi.tarayici"), fold(os.getenv("GITLEAKS", "")))
    allowances = settings.get("kapi.izin", [])
    tally = _Tally(allowances, scene.inside(scene.config.folder) or ".")
    error = None
    try:
        _scan(scene, tally, with_gitleaks=not own_alone)
    except (AvluError, OSError) as failure:
        error = scene.public(cli.describe(failure))
    return {
        "acik": not tally.count and not error,
        "tarayici": OWN_SCANNER if own_alone else "gitleaks",
        "bulgular": [{**item, "dosya": scene.public(item["dosya"])} for item in tally.listed],
        "bulgu_sayisi": tally.count,
        "hata": error,
        "izin": [scene.public(entry) for entry in allowances],
        "izinli_sayisi": tally.allowed,
    }


def _scan(scene: Scene, tally: _Tally, *, with_gitleaks: bool) -> None:
    own = Scan(scene.root, scene.tracked)
    if not with_gitleaks:
        return tally.add(own)
    with ThreadPoolExecutor(1) as pool:
        in_history = pool.submit(gitleaks.scan_history, scene.root)
        tally.add(own)
        try:
            tally.add(gitleaks.scan_sources(scene.root, list(own.unseen_by_gitleaks)))
            tally.add(in_history.result())
        except (AvluError, OSError) as failure:
            raise AvluError(f"{cli.describe(failure)}. {_CHOICE}") from None


def _from_root(glob: str, folder: str) -> str:
    """A glob is relative to the folder of `avlu.toml`, as every path in that file is."""
    if folder == "." or glob.startswith("#"):
        return glob
    sign = "!" if glob.startswith("!") else ""
    return sign + posixpath.normpath(f"{folder}/{glob.removeprefix(sign)}".replace("\\", "/"))
