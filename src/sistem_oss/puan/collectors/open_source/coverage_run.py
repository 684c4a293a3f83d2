"""Runs the tests for their coverage: the command in `avlu.toml`, or else Python's."""

import contextlib
import importlib.util
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence

from sistem_oss.akis.languages.registry import TEST_FOLDERS, has_test_name
from sistem_oss.ortak import cli, files, progress
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import folders, process
from sistem_oss.puan.collectors import commands, suites
from sistem_oss.puan.collectors.base import Unmeasured
from sistem_oss.puan.collectors.commands import Environment
from sistem_oss.puan.collectors.open_source import coverage_report
from sistem_oss.puan.collectors.open_source.coverage_report import Lines
from sistem_oss.puan.workspace import Workspace

FOLDER = "{klasor}"
USUAL_REPORTS = (
    *("coverage.json", "coverage.xml", "lcov.info", "coverage.lcov", "coverage.out"),
    *("coverage/lcov.info", "coverage/cobertura-coverage.xml"),
)
_PYTHON_RUNNERS = ("pytest", "unittest", "django")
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


def is_test(path: str) -> bool:
    return has_test_name(path) or not TEST_FOLDERS.isdisjoint(path.lower().split("/")[:-1])


def has_python_tests(paths: Iterable[str]) -> bool:
    return any(path.endswith(".py") and is_test(path) for path in paths)


def newest_report(workspace: Workspace) -> str | None:
    configured = workspace.config.path("oss.kapsam")
    return _newest([configured] if configured else _usual_reports(workspace.root))


def measure(workspace: Workspace) -> Lines:
    """The coverage of the files that are not tests."""
    if os.environ.get(_MEASURING) == workspace.root:
        raise AvluError("this run was started by the tests whose coverage is being measured")
    environment = commands.project_environment(workspace)
    environment.variables[_MEASURING] = workspace.root
    command = workspace.config.settings.get("oss.test")
    cli.warn("running the tests for coverage; the figure is kept until a file changes")

    def is_test_here(path: str) -> bool:
        return is_test(workspace.inside(os.path.join(workspace.root, path)) or "")

    with folders.scratch() as folder, progress.step("coverage"):
        if command:
            report = _run_command(workspace, command, environment, folder)
            return coverage_report.read(report, is_test_here)
        # The project's own settings may name a package that is not there, and measure nothing.
        if _has_own_settings(workspace.root):
            with contextlib.suppress(coverage_report.Empty):
                report = _run_python(workspace.root, environment, folder, settings=None)
                return coverage_report.read(report, is_test_here)
        report = _run_python(workspace.root, environment, folder, _DEFAULT_SETTINGS)
        return coverage_report.read(report, is_test_here)


def _usual_reports(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in USUAL_REPORTS]


def _newest(paths: Iterable[str]) -> str | None:
    return max(filter(os.path.isfile, paths), key=os.path.getmtime, default=None)


def _run_command(
    workspace: Workspace, command: Sequence[str], environment: Environment, folder: str
) -> str:
    commands.require_tool(command, environment)
    # The file system's clock is coarser than Python's.
    started = os.path.getmtime(folder)
    result = process.run(
        [word.replace(FOLDER, folder) for word in environment.argv(command)],
        cwd=workspace.config.folder,
        env=environment.variables,
        timeout=suites.TIMEOUT_SECONDS,
        limit=files.MB,
        as_log=True,
    )
    if result.timed_out:
        raise AvluError(f"the tests ran past their time limit of {suites.TIMEOUT_SECONDS} s")
    report = _newest(_usual_reports(folder)) or newest_report(workspace)
    if not report or os.path.getmtime(report) < started:
        cause = f" and exited {result.code}: {commands.cause(result.stdout)}" if result.code else ""
        raise AvluError(f"{command[0]} wrote no coverage report{cause}")
    if result.code:
        cli.warn(f"the tests exited {result.code}, so coverage may be too low")
    return report


def _run_python(root: str, environment: Environment, folder: str, settings: str | None) -> str:
    env = {k: v for k, v in environment.variables.items() if not k.startswith("COVERAGE_")}
    # The tests leave neither data nor bytecode in the repository.
    env |= {"COVERAGE_FILE": os.path.join(folder, "data"), "PYTHONDONTWRITEBYTECODE": "1"}
    if settings:
        env["COVERAGE_RCFILE"] = os.path.join(folder, "settings.ini")
        files.write_atomic(env["COVERAGE_RCFILE"], settings)
    runner = _python_runner(root)
    quiet = [f"-ocache_dir={folder}"] if "pytest" in runner else []
    fix_it = (
        f"Make `python {' '.join(runner)}` work in the project's .venv, "
        "or set test under [oss] in avlu.toml."
    )
    coverage = _coverage_command(environment.python, env, folder)
    try:
        tally = suites.run([*coverage, "run", *runner, *quiet], root, env)
    except AvluError as error:
        raise Unmeasured(str(error), fix_it) from None
    if not tally.passed:
        raise Unmeasured(f"no test passed: {commands.cause(tally.output)}", fix_it)
    report = os.path.join(folder, "coverage.json")
    # `combine` fails when there is nothing to combine, which is fine.
    for args in (["combine"], ["json", "--ignore-errors", "--fail-under=0", "-o", report]):
        done = process.run([*coverage, *args], cwd=root, env=env, timeout=600, as_log=True)
    if not done.ok:
        raise coverage_report.Empty(f"coverage recorded nothing: {commands.cause(done.stdout)}")
    return report


def _python_runner(root: str) -> list[str]:
    """What follows `python` in the project's test command, such as `-m unittest`."""
    found = (s for s in commands.test_suites(root) if s.runner in _PYTHON_RUNNERS and not s.folder)
    return next((shlex.split(suite.arguments) for suite in found), ["-m", "pytest"])


def _has_own_settings(root: str) -> bool:
    for name, mark in _OWN_SETTINGS.items():
        with contextlib.suppress(OSError):
            if mark.encode() in files.read_bytes(os.path.join(root, name), 16 * files.MB):
                return True
    return False


def _coverage_command(python: str, env: dict[str, str], folder: str) -> list[str]:
    """coverage must run beside the project's dependencies. avlu lends its own if need be."""
    has_own_environment = python != sys.executable
    places = [os.path.dirname(python)] + ([] if has_own_environment else [env["PATH"]])
    if program := commands.find_program("coverage", *places):
        return [program]
    installed = importlib.util.find_spec("coverage")
    if not installed or not installed.origin:
        raise Unmeasured("coverage was not found", f"Run {python} -m pip install coverage pytest.")
    lent = os.path.join(folder, "lent")
    shutil.copytree(
        os.path.dirname(installed.origin), os.path.join(lent, "coverage"), dirs_exist_ok=True
    )
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), lent]))
    return [python, "-m", "coverage"]
