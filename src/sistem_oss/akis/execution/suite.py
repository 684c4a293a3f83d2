"""Runs a test command and gathers the JUnit reports that it leaves in `AKIS_JUNIT`."""

import contextlib
import itertools
import os
import shlex
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import MB, package_data
from sistem_oss.ortak.formats import junit
from sistem_oss.ortak.system import process

OUTPUT_LIMIT = MB // 4
_SHARED_REPORT = "pytest.xml"


class SuiteRun(NamedTuple):
    result: process.Result
    cases: list[junit.Case]
    reports: int
    """How many whole reports the command wrote."""
    unfinished: int
    """Reports that are empty or cut short: their runner started and never reached its end."""


def run_suite(
    argv: Sequence[str], *, cwd: str, env: Mapping[str, str], timeout: float, census: bool = False
) -> SuiteRun:
    """With `census`, pytest runs every test that it can, and exits 0 whatever fails."""
    with tempfile.TemporaryDirectory(prefix="avlu-junit-", ignore_cleanup_errors=True) as folder:
        with _keeping_each_report(folder):
            result = process.run(
                argv,
                cwd=cwd,
                env=_reporting_to(folder, env, census),
                timeout=timeout,
                limit=OUTPUT_LIMIT,
                as_log=True,
            )
        cases: list[junit.Case] = []
        reports = unfinished = 0
        for path in _reports_in(folder):
            try:
                cases += junit.read_report(path)
                reports += 1
            except AvluError:
                unfinished += 1
    return SuiteRun(result, cases, reports, unfinished)


def _reporting_to(folder: str, env: Mapping[str, str], census: bool) -> dict[str, str]:
    """The flags make pytest report. The plugin, found through PYTHONPATH, refines that.

    It is not named with `-p`, which would break a command that sets its own PYTHONPATH.
    """
    flags = [f"--junitxml={os.path.join(folder, _SHARED_REPORT)}"]
    if census:
        flags += ["--continue-on-collection-errors", "--maxfail=0"]
    own_flags = env.get("PYTEST_ADDOPTS", "")
    search_path = [env.get("PYTHONPATH"), package_data("pytest_plugin")]
    return {
        "JEST_JUNIT_ADD_FILE_ATTRIBUTE": "true",
        **env,
        "AKIS_JUNIT": folder,
        "PYTEST_ADDOPTS": f"{own_flags} {shlex.join(flags)}",
        "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
        "_AVLU_OWN_PYTEST_ADDOPTS": own_flags,
        "_AVLU_PYTEST_MODE": "census" if census else "report",
    }


@contextlib.contextmanager
def _keeping_each_report(folder: str) -> Iterator[None]:
    """Without the plugin all pytest processes share one file name, so move each report aside."""
    finished = threading.Event()

    def watch() -> None:
        for number in itertools.count():
            if finished.wait(0.02):
                return
            with contextlib.suppress(OSError):
                os.rename(
                    os.path.join(folder, _SHARED_REPORT), os.path.join(folder, f"kept-{number}.xml")
                )

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def _reports_in(folder: str) -> list[str]:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(path for path in paths if path.lower().endswith(".xml") and os.path.isfile(path))
