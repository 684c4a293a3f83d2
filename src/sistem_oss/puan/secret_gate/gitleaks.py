"""Runs gitleaks so that the scanned repository cannot silence it.

It gets avlu's own settings file, starts in an empty folder, and reads the history from the git
directory: `.gitleaks.toml` and `.gitleaksignore` are out of its sight.
"""

from __future__ import annotations

import contextlib
import os
import re
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call, history
from sistem_oss.ortak.system import folders, process, programs
from sistem_oss.ortak.text import fold
from sistem_oss.puan.config import OWN_SCANNER

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sistem_oss.puan.config import Config

Leak = dict[str, Any]

TIMEOUT_SECONDS = 3600
_REPORT_LIMIT = 256 * files.MB
# gitleaks exits 1 for a leak and for an error alike, unless it is given another code.
_LEAKS = 7
# Newer releases log an error if they cannot make web links from the remote, and scan all the same.
_ERROR_LINE = re.compile(r"\b(?:ERR|FTL)\b (?!skipping finding links)(.*)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def identity(config: Config) -> str | None:
    """Changes when gitleaks does. None if the user chose the own scan alone."""
    if OWN_SCANNER in (config.settings.get("kapi.tarayici"), fold(os.getenv("GITLEAKS", ""))):
        return None
    try:
        status = os.stat(_program())
    except (AvluError, OSError):
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns}"


@contextlib.contextmanager
def reading_history(
    root: str, config: Config, after: str | None = None
) -> Iterator[Future[list[Leak]] | None]:
    """Starts gitleaks in the background, if it is used. It skips `after` and its ancestors."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(_read_history, root, after) if identity(config) else None


def _read_history(root: str, after: str | None) -> list[Leak]:
    source = history.git_directory(root)
    if os.path.lexists(ignore_file := os.path.join(source, ".gitleaksignore")):
        raise AvluError(f"{ignore_file} would hide findings from gitleaks; remove it")
    options = " ".join(history.WHOLE_LOG) + (f" ^{after}" if after else "")
    with workplace() as folder:
        return detect(folder, ["--source", source, f"--log-opts={options}"])


def _program() -> str:
    name = os.environ.get("GITLEAKS") or "gitleaks"
    program = programs.find(os.path.expanduser(name))
    if not program:
        raise AvluError(f"{name} was not found")
    return program


@contextlib.contextmanager
def workplace() -> Iterator[str]:
    with folders.scratch() as folder:
        with open(os.path.join(folder, "settings.toml"), "w", encoding="utf-8") as settings:
            settings.write("[extend]\nuseDefault = true\n")
        yield folder


def detect(folder: str, target: list[str]) -> list[Leak]:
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
