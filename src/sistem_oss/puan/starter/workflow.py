"""`--ornek-ci`: a GitHub Actions workflow with the jobs that the CI metrics look for."""

import json
import os

from sistem_oss.akis.reach import projects
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors import commands

_PATH = ".github/workflows/avlu.yml"
# What a project needs before its tests, by the file that shows it. The runners have the languages.
_SET_UP = {
    "pyproject.toml": "python -m pip install -e . pytest",
    "setup.py": "python -m pip install -e . pytest",
    "requirements.txt": "python -m pip install -r requirements.txt pytest",
    "pnpm-lock.yaml": "npm install --global pnpm && pnpm install",
    "yarn.lock": "yarn install",
    "package.json": "npm install",
}
_WORKFLOW = """\
name: avlu
on: [push, pull_request]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  test:
    runs-on: ${{{{ matrix.system }}}}
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest]
    steps:
{set_up}
      - run: {test}
  quickstart:
    runs-on: ubuntu-latest
    steps:
{set_up}
      - run: {quickstart}
"""


def write(root: str) -> str:
    """Returns the file's path."""
    path = os.path.normpath(os.path.join(root, _PATH))
    if os.path.lexists(path):
        raise AvluError(f"{path} exists already and stays as it is; edit it, or remove it first")
    present = [name for name in _SET_UP if os.path.isfile(os.path.join(root, name))]
    if {"pnpm-lock.yaml", "yarn.lock"}.intersection(present):
        present = [name for name in present if name != "package.json"]
    installs = dict.fromkeys(_SET_UP[name] for name in present)
    steps = ["uses: actions/checkout@v7"]
    if any(line.startswith("python") for line in installs):
        steps.append('{uses: actions/setup-python@v7, with: {python-version: "3.x"}}')
    steps += [f"run: {line}" for line in installs]
    # The runner has no virtual environment of the user's.
    suites = [
        suite._replace(launcher="python") if "python" in suite.launcher else suite
        for suite in commands.test_suites(root)
    ]
    text = _WORKFLOW.format(
        set_up="\n".join(f"      - {step}" for step in steps),
        test=json.dumps(projects.done_command(suites)) if suites else _to_fill("the test command"),
        quickstart=_to_fill("the first commands of the README"),
    )
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomic(path, text, shared=True)
    return path


def _to_fill(what: str) -> str:
    """A job that checks nothing must not be green."""
    return f"exit 1  # Put {what} here."
