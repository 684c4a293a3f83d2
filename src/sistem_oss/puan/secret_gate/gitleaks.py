"""Runs gitleaks so that the scanned repository cannot silence it.

It gets avlu's own settings file, starts in an empty folder, and reads the history from the git
directory: `.gitleaks.toml` and `.gitleaksignore` are out of its sight.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import tempfile
from typing import TYPE_CHECKING, Any

from sistem_oss.ortak import files, process, secret_shapes
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call, history
from sistem_oss.puan.secret_gate import blind_spots, examples, scan
from sistem_oss.puan.secret_gate.findings import finding

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from sistem_oss.puan.schema import Finding

TIMEOUT_SECONDS = 3600
_REPORT_LIMIT = 256 * files.MB
# gitleaks exits 1 for a leak and for an error alike, unless it is given another code.
_LEAKS = 7
# Newer releases log an error if they cannot make web links from the remote, and scan all the same.
_ERROR_LINE = re.compile(r"\b(?:ERR|FTL)\b (?!skipping finding links)(.*)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def scan_history(root: str) -> list[Finding]:
    source = history.git_directory(root)
    if os.path.lexists(ignore_file := os.path.join(source, ".gitleaksignore")):
        raise AvluError(f"{ignore_file} would hide findings from gitleaks; remove it")
    with _workplace() as folder:
        leaks = _detect(folder, ["--source", source, f"--log-opts={' '.join(history.WHOLE_LOG)}"])
    return _in_order(_judged(leak, str(leak.get("File")), leak.get("Commit")) for leak in leaks)


def scan_sources(root: str, sources: Sequence[scan.Source]) -> list[Finding]:
    """Scans copies, in which nothing is left that would make gitleaks look away."""
    if not sources:
        return []
    with _workplace() as folder:
        copied = {}
        copier = blind_spots.Copier()
        for number, (source, chunks) in enumerate(scan.read(root, sources)):
            name = blind_spots.copy_name(source.path)
            copied[f"{number}/{name}"] = source
            os.makedirs(os.path.join(folder, "copies", str(number)))
            with open(os.path.join(folder, "copies", str(number), name), "wb") as copy:
                copy.writelines(copier.copy(source.path, chunks))
        leaks = _detect(folder, ["--source", "copies", "--no-git"])
    found = []
    for leak in leaks:
        reported = str(leak.get("File"))
        source = copied.get("/".join(re.split(r"[\\/]", reported)[-2:]), scan.Source(reported))
        found.append(_judged(leak, source.path, source.commit))
    return _in_order(found)


def _program() -> str:
    name = os.environ.get("GITLEAKS") or "gitleaks"
    program = shutil.which(os.path.expanduser(name))
    if not program:
        raise AvluError(f"{name} was not found")
    return os.path.abspath(program)


@contextlib.contextmanager
def _workplace() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="avlu-gitleaks-", ignore_cleanup_errors=True) as folder:
        with open(os.path.join(folder, "settings.toml"), "w", encoding="utf-8") as settings:
            settings.write("[extend]\nuseDefault = true\n")
        yield folder


def _detect(folder: str, target: list[str]) -> list[dict[str, Any]]:
    report = os.path.join(folder, "report.json")
    flags = ["-c", os.path.join(folder, "settings.toml"), "-f", "json", "-r", report]
    result = process.run(
        [_program(), "detect", *target, *flags, "--exit-code", str(_LEAKS), "--no-banner"],
        cwd=folder,
        env=call.environment() | history.NO_GRAFTS,
        timeout=TIMEOUT_SECONDS,
        limit=files.MB,
        as_log=True,
    )
    log = _COLOUR.sub("", result.stdout.decode(errors="replace")).replace(folder, "")
    # When git fails beneath it, gitleaks logs that and still exits 0.
    error = _ERROR_LINE.search(log)
    if result.timed_out or error or result.code not in (0, _LEAKS):
        cause = "no answer in time" if result.timed_out else f"exit {result.code}"
        raise AvluError(f"gitleaks failed ({error[1][:200] if error else cause})")
    try:
        leaks = files.read_json(report, _REPORT_LIMIT)
    except (AvluError, OSError):
        leaks = None
    is_report = isinstance(leaks, list) and all(isinstance(leak, dict) for leak in leaks)
    if not is_report or (result.code == _LEAKS and not leaks):
        raise AvluError("gitleaks failed (it wrote no readable report)")
    return list(leaks)


def _judged(leak: dict[str, Any], path: str, commit: str | None) -> Finding | None:
    """The leak as a finding, unless it is an example by the same rules as in avlu's own scan."""
    value, rule = str(leak.get("Secret") or ""), str(leak.get("RuleID"))
    if examples.is_example_leak(rule, value, str(leak.get("Match")), path):
        return None
    # Cut as avlu's own scan cuts it, the value has the same fingerprint and counts once.
    value = next((value[:end] for _, start, end in secret_shapes.find(value) if not start), value)
    line = leak.get("StartLine")
    line = line if isinstance(line, int) else 0
    return finding(path, line, f"gitleaks {rule}", value, commit or None)


def _in_order(found: Iterable[Finding | None]) -> list[Finding]:
    """gitleaks works in parallel, so its own order changes from run to run."""
    return sorted(filter(None, found), key=lambda item: (item["dosya"], item["satir"], str(item)))
