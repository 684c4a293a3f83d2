"""`oss_kapsam`: a report that is newer than the sources, or else a run of the tests."""

import contextlib
import hashlib
import os
import re

from sistem_oss.ortak import files, results_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project
from sistem_oss.puan.collectors import toolchain
from sistem_oss.puan.collectors.base import Collector, Reading, Unmeasured
from sistem_oss.puan.collectors.open_source import coverage_report, coverage_run
from sistem_oss.puan.collectors.open_source.coverage_report import Lines
from sistem_oss.puan.collectors.open_source.coverage_run import is_test
from sistem_oss.puan.collectors.survey import Survey
from sistem_oss.puan.result import badge, document
from sistem_oss.puan.workspace import Workspace

_SOURCE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|fs|rb|php|swift|dart|exs?|lua|sh"
    r"|c|cc|cpp|h|hpp|m|mm)\Z"
)
_REMEMBERED = "kapsam.onbellek"
_WRITE_TESTS = "Commit tests that pytest finds, or set test under [oss] in avlu.toml."
_CONNECT = (
    "Under [oss] in avlu.toml, set test to a command that writes a coverage report, "
    "or kapsam to a report that you have."
)


def _coverage(workspace: Workspace) -> list[Reading]:
    command = workspace.config.settings.get("oss.test")
    # With a command, a report that lies around may be from a run of a single test.
    report = None if command else coverage_run.newest_report(workspace)
    survey = Survey(workspace.root, workspace.config.folder, list(workspace.tracked))
    is_python = toolchain.main_language(survey) == "py"
    if report and os.path.getmtime(report) >= _newest_source(workspace):
        lines, origin = coverage_report.read(report), os.path.basename(report)
    elif command or (is_python and coverage_run.has_python_tests(workspace.tracked)):
        lines, origin = _remembered_or_run(workspace), "a run of the tests"
    elif report:
        name = os.path.basename(report)
        raise Unmeasured(f"{name} is older than the sources", f"Run the tests to renew {name}.")
    else:
        step = _WRITE_TESTS if is_python else toolchain.coverage_step(survey)
        raise Unmeasured("there is no coverage report, and no command that writes one", step)
    note = f"{lines.covered} of {lines.total} lines, from {origin}"
    return [Reading(100 * lines.covered / lines.total, note, "Test the lines that no test runs.")]


def _newest_source(workspace: Workspace) -> float:
    """Tests are left out, or adding one would cost the points until the report is renewed."""
    sources = (path for path in workspace.tracked if _SOURCE.search(path) and not is_test(path))
    paths = (os.path.join(workspace.root, path) for path in workspace.present(sources))
    return max(map(os.path.getmtime, paths), default=0)


def _remembered_or_run(workspace: Workspace) -> Lines:
    path = os.path.join(results_folder.locate(workspace.root), _REMEMBERED)
    settings = [workspace.config.settings.get(name) for name in ("oss.test", "oss.kapsam")]
    key = {"surum": 2, "agac": _tree_digest(workspace), "ayarlar": settings}
    with contextlib.suppress(AvluError, OSError, LookupError, TypeError, ValueError):
        stored = files.read_json(path, files.MB)
        lines = Lines(*map(int, stored.pop("satirlar")))
        if stored == key and lines.total > 0 and not workspace.refresh:
            return lines
    lines = coverage_run.measure(workspace)
    # Failing to save costs only another run, and saving the result reports the cause.
    with contextlib.suppress(AvluError, OSError):
        results_folder.prepare(workspace.root)
        files.write_json(path, {**key, "satirlar": lines})
    return lines


def _tree_digest(workspace: Workspace) -> str:
    new_sources = filter(_SOURCE.search, project.untracked_files(workspace.root))
    paths = {*workspace.tracked, *new_sources} - {document.FILE_NAME, badge.FILE_NAME}
    digest = hashlib.sha256()
    for path in workspace.present(sorted(paths)):
        with open(os.path.join(workspace.root, path), "rb") as file:
            digest.update(os.fsencode(path) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


COLLECTOR = Collector(("oss_kapsam",), _coverage, _CONNECT, "oss.test", read_only=False)
