"""Keeps a base's census for the next `sina`, while nothing that it depends on has changed."""

import contextlib
import glob
import hashlib
import os

from sistem_oss import __version__
from sistem_oss.akis.census import storage
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.registry import ECOSYSTEMS
from sistem_oss.akis.runs import base_run
from sistem_oss.akis.runs.base_run import BaseRun
from sistem_oss.akis.runs.shell import cache
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import folders

_KEPT = 8
_PACKAGE_FOLDERS = ("", "/lib/*/site-packages", "/Lib/site-packages")


def recall(changes: Changes) -> BaseRun:
    """A census that lacks tests which an install may bring is not kept."""
    folder = os.path.join(cache.of_checkout(changes.root), "censuses")
    entry = os.path.join(folder, _key(changes))
    with contextlib.suppress(AvluError, OSError):
        written = files.read_bytes(entry + ".txt", 64 * files.MB).decode("latin-1")
        return BaseRun(storage.read(entry + ".json"), written=written)
    run = base_run.in_copy(changes)
    if run.census and run.census.is_complete:
        with contextlib.suppress(AvluError, OSError):
            if os.path.isdir(folder) and len(os.listdir(folder)) >= 2 * _KEPT:
                folders.remove(folder)
            os.makedirs(folder, exist_ok=True)
            files.write_atomic(entry + ".txt", run.written.encode("latin-1"))
            storage.save(entry + ".json", run.census)
    return run


def _key(changes: Changes) -> str:
    """Which tests run, and which skip, depends on what is installed and on the environment."""
    places = [
        entry.path
        for entry in os.scandir(changes.root)
        if entry.is_dir() and any(each.is_dependency_folder(entry.path) for each in ECOSYSTEMS)
    ]
    # An install adds or removes a name in one of these, which moves that folder's time.
    patterns = (glob.escape(place) + below for place in places for below in _PACKAGE_FOLDERS)
    installed = [(p, os.stat(p).st_mtime_ns) for pattern in patterns for p in glob.glob(pattern)]
    environment = {k: v for k, v in os.environ.items() if k not in ("_", "PWD", "OLDPWD", "SHLVL")}
    terms = changes.terms.done, changes.terms.options.passed_variables
    facts = (
        __version__,
        changes.manifest.base,
        terms,
        sorted(installed),
        sorted(environment.items()),
    )
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]
