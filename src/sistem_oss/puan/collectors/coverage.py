"""`oss_kapsam`: a report that is newer than the sources, or else a run of the tests."""

import contextlib
import hashlib
import os
import re
import tempfile
from collections.abc import Mapping

from sistem_oss.ortak import cli, files, results_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project
from sistem_oss.ortak.system import process
from sistem_oss.puan.collectors import coverage_report, suites
from sistem_oss.puan.collectors.base import (
    OWN_SCRIPTS,
    Collector,
    Reading,
    Unmeasured,
    find_program,
    scrubbed_environment,
)
from sistem_oss.puan.collectors.coverage_report import Lines
from sistem_oss.puan.result import badge, document
from sistem_oss.puan.workspace import Workspace

USUAL_REPORTS = (
    *("coverage.json", "coverage.xml", "lcov.info", "coverage.lcov"),
    *("coverage/lcov.info", "coverage/cobertura-coverage.xml"),
)
_SOURCE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|fs|rb|php|swift|dart|exs?|lua|sh"
    r"|c|cc|cpp|h|hpp|m|mm)\Z"
)
_PYTHON_TEST = re.compile(r"(?:\A|/)(?:test_[^/]*|[^/]*_test|tests?|tests?/.*|conftest)\.py\Z")
_REMEMBERED = "kapsam.onbellek"
_MEASURING = "_AVLU_MEASURING_COVERAGE"
_OWN_SETTINGS = {
    ".coveragerc": "[",
    ".coveragerc.toml": "[",
    "pyproject.toml": "[tool.coverage",
    "setup.cfg": "[coverage:",
    "tox.ini": "[coverage:",
}
# Without `source`, a module that no test imports would not count as uncovered.
_DEFAULT_SETTINGS = """\
[run]
source = .
omit = ./.*/*, ./venv/*, ./env/*, ./build/*, ./docs/*, ./examples/*, ./setup.py, ./noxfile.py,
    */site-packages/*, */node_modules/*
[report]
include_namespace_packages = True
"""


def _coverage(workspace: Workspace) -> list[Reading]:
    configured = workspace.config.path("oss.kapsam")
    usual = [os.path.join(workspace.root, name) for name in USUAL_REPORTS]
    reports = [path for path in ([configured] if configured else usual) if os.path.isfile(path)]
    report = max(reports, key=os.path.getmtime, default=None)
    if report and os.path.getmtime(report) >= _newest_source(workspace):
        lines, origin = coverage_report.read(report), os.path.basename(report)
    elif any(map(_PYTHON_TEST.search, workspace.tracked)):
        lines, origin = _remembered_or_run(workspace), "a run of pytest"
    elif report:
        name = os.path.basename(report)
        raise Unmeasured(f"{name} is older than the sources", f"Run the tests to renew {name}.")
    else:
        raise AvluError("there is no coverage report, and no Python test to run")
    note = f"{lines.covered} of {lines.total} lines, from {origin}"
    return [Reading(100 * lines.covered / lines.total, note, "Test the lines that no test runs.")]


def _newest_source(workspace: Workspace) -> float:
    sources = workspace.present(filter(_SOURCE.search, workspace.tracked))
    return max(
        (os.path.getmtime(os.path.join(workspace.root, path)) for path in sources), default=0
    )


def _remembered_or_run(workspace: Workspace) -> Lines:
    path = os.path.join(results_folder.locate(workspace.root), _REMEMBERED)
    key = {"surum": 1, "agac": _tree_digest(workspace)}
    with contextlib.suppress(AvluError, OSError, LookupError, TypeError, ValueError):
        stored = files.read_json(path, files.MB)
        lines = Lines(*map(int, stored.pop("satirlar")))
        if stored == key and lines.total > 0 and not workspace.refresh:
            return lines
    lines = _run(workspace)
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


def _run(workspace: Workspace) -> Lines:
    if os.environ.get(_MEASURING) == workspace.root:
        raise AvluError("this run was started by the tests whose coverage is being measured")
    # The project's own environment has its dependencies.
    local = [os.path.join(workspace.root, ".venv", name) for name in ("bin", "Scripts")]
    program = find_program("coverage", *local, OWN_SCRIPTS, os.environ.get("PATH", ""))
    if not program:
        raise Unmeasured("coverage was not found", "Install it: pip install coverage pytest.")
    cli.warn("running the tests for coverage; a report newer than the sources would save this")
    with tempfile.TemporaryDirectory(prefix="avlu-coverage-", ignore_cleanup_errors=True) as folder:
        env = _environment(workspace.root, folder)
        argv = [program, "run", "-m", "pytest", "-o", f"cache_dir={folder}"]
        if not suites.run(argv, workspace.root, env).passed:
            raise Unmeasured("no test passed under coverage", "Make `python -m pytest` work here.")
        report = os.path.join(folder, "report.json")
        # `combine` fails when there is nothing to combine, which is fine.
        for args in (["combine"], ["json", "--ignore-errors", "--fail-under=0", "-o", report]):
            done = process.run([program, *args], cwd=workspace.root, env=env, timeout=600)
        if not done.ok:
            raise AvluError("coverage recorded nothing")
        return _outside_tests(files.read_json(report, coverage_report.SIZE_LIMIT)["files"])


def _environment(root: str, folder: str) -> dict[str, str]:
    env = {k: v for k, v in scrubbed_environment().items() if not k.startswith("COVERAGE_")}
    env |= {"COVERAGE_FILE": os.path.join(folder, "data"), _MEASURING: root}
    # The tests leave no bytecode in the repository.
    env["PYTHONDONTWRITEBYTECODE"] = "1"
    for name, mark in _OWN_SETTINGS.items():
        with contextlib.suppress(OSError):
            if mark.encode() in files.read_bytes(os.path.join(root, name), 16 * files.MB):
                return env
    env["COVERAGE_RCFILE"] = os.path.join(folder, "settings.ini")
    files.write_atomic(env["COVERAGE_RCFILE"], _DEFAULT_SETTINGS)
    return env


def _outside_tests(measured: Mapping[str, Mapping[str, Mapping[str, int]]]) -> Lines:
    summaries = [
        entry["summary"]
        for path, entry in measured.items()
        if not _PYTHON_TEST.search(path.replace("\\", "/"))
    ]
    lines = Lines(*(sum(s[key] for s in summaries) for key in ("covered_lines", "num_statements")))
    if not lines.total:
        raise AvluError("there is no Python code outside the tests")
    return lines


COLLECTOR = Collector(
    ("oss_kapsam",),
    _coverage,
    "Set kapsam under [oss] in avlu.toml to a coverage JSON, Cobertura or lcov report.",
    read_only=False,
)
