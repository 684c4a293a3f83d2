"""Keeps a base's census for the next `sina`. A verdict is the same with it and without it."""

import contextlib
import hashlib
import os
import time
from collections.abc import Callable, Collection

from sistem_oss import __version__
from sistem_oss.akis.census import storage
from sistem_oss.akis.changes import ignored
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.runs import base_run
from sistem_oss.akis.runs.base_run import BaseRun
from sistem_oss.akis.runs.shell import cache
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import folders

_KEPT = 8
_LIMIT = 64 * files.MB
_OF_THE_SHELL = ("_", "PWD", "OLDPWD", "SHLVL")


def judged(judge: Callable[[Callable[[Changes], BaseRun]], Verdict]) -> Verdict:
    """`judge` reaches a verdict, and asks the function that it is given for the census."""
    entry = _Entry()
    verdict = judge(entry.recall)
    if entry.is_in_doubt(verdict) and entry.has_changed():
        verdict = judge(entry.recall)
    entry.keep(verdict)
    return verdict


class _Entry:
    """Which tests run, and which skip, depends on variables, packages and ignored files.

    Only a run can tell where the packages lie, so each entry names the folders that one used.
    """

    def __init__(self) -> None:
        self._run: BaseRun | None = None
        #: None for a census that was taken just now.
        self._packages: Collection[str] | None = None
        self._started = 0

    def recall(self, changes: Changes) -> BaseRun:
        self._changes, self._started = changes, self._started or time.time_ns()
        self._folder = os.path.join(cache.of_checkout(changes.root), "censuses")
        self._path = os.path.join(self._folder, _key(changes))
        with contextlib.suppress(AvluError, OSError, LookupError, TypeError):
            facts = files.read_json(self._path + ".facts", _LIMIT)
            is_same = _times(facts["packages"]) == facts["packages"]
            if not self._run and is_same and facts["ignored"] == _ignored_files(changes):
                self._run = BaseRun(storage.read(self._path + ".json"), written=facts["written"])
                self._packages = facts["packages"]
        return self._run or self._take()

    def is_in_doubt(self, verdict: Verdict) -> bool:
        """Whether other packages ran, or the census alone stands behind a refusal."""
        if self._packages is None or not verdict.runs:
            return False
        blamed = (run for run in verdict.runs if run.is_at_fault and not run.names_failures)
        is_elsewhere = set(verdict.runs[0].packages) != set(self._packages)
        return is_elsewhere or any(run.exit_code == 0 for run in blamed)

    def has_changed(self) -> bool:
        kept = self._run and self._run.census
        return self._take().census != kept

    def keep(self, verdict: Verdict) -> None:
        """A census that lacks tests which an install may bring is not kept."""
        run = self._run
        if not (verdict.runs and run and run.census):
            return
        packages = _times(verdict.runs[0].packages)
        with contextlib.suppress(AvluError, OSError):
            if os.path.isdir(self._folder) and len(os.listdir(self._folder)) > 2 * _KEPT:
                folders.remove(self._folder)
            os.makedirs(self._folder, exist_ok=True)
            folders.remove(self._path + ".facts")
            if run.census.is_complete and max(packages.values(), default=0) < self._started:
                storage.save(self._path + ".json", run.census)
                # After the run, so that a log which the tests write does not count as a change.
                others = _ignored_files(self._changes)
                facts = {"written": run.written, "packages": packages, "ignored": others}
                files.write_json(self._path + ".facts", facts)

    def _take(self) -> BaseRun:
        self._packages, self._started = None, time.time_ns()
        self._run = base_run.in_copy(self._changes)
        return self._run


def _key(changes: Changes) -> str:
    environment = sorted(item for item in os.environ.items() if item[0] not in _OF_THE_SHELL)
    terms = changes.terms.done, changes.terms.options.passed_variables
    facts = (__version__, changes.manifest.base, terms, environment, _times(os.get_exec_path()))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]


def _ignored_files(changes: Changes) -> str:
    found = sorted((p, s.st_size, s.st_mtime_ns) for p, s in ignored.files_of(changes).items())
    return hashlib.sha256(ascii(found).encode()).hexdigest()


def _times(places: Collection[str]) -> dict[str, int]:
    """An install adds or removes a name in such a folder, which moves the folder's time."""
    return {place: os.stat(place).st_mtime_ns if os.path.isdir(place) else 0 for place in places}
