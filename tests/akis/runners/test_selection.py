"""A run of only some tests, under each runner that can select."""

import importlib.util
import json
import os
import shutil

import pytest

from gate_support import PYTEST, PYTHON
from reach_support import Tree
from runner_support import NODE_MODULES
from sistem_oss.akis.census.model import function_of
from sistem_oss.akis.runners.run import Project, Selection
from sistem_oss.akis.runs.shell.shell import Shell
from support import posix_only, write

pytestmark = [posix_only, pytest.mark.slow]
has = importlib.util.find_spec
TITLES = {"a": ("one", "two"), "b": ("three",)}


def suite(path, header, test, footer=""):
    return {
        path.format(name): header + "".join(test.replace("NAME", t) for t in titles) + footer
        for name, titles in TITLES.items()
    }


def node(script, header="", **keys):
    test = "describe('calc', () => it('NAME', () => {}))\n"
    package = json.dumps({"scripts": {"test": script}, **keys})
    source = {"src/unused.js": "exports.a = () => {\n  return 1\n}\n", "package.json": package}
    return "npm test", source | suite("test/{}.test.js", header, test)


PY = suite(
    "tests/test_{}.py",
    "import unittest\nclass T(unittest.TestCase):\n",
    "    def test_NAME(self): pass\n",
) | {"unused.py": "A = 1\n"}
FLOOR = {"collectCoverageFrom": ["src/*"], "coverageThreshold": {"global": {"lines": 100}}}
GO = suite("{0}/{0}_test.go", 'package p\nimport "testing"\n', "func Test_NAME(t *testing.T) {}\n")
CARGO = {"Cargo.toml": '[package]\nname = "c"\nversion = "0.1.0"\n', "src/lib.rs": ""}
SUITES = {
    "pytest": (True, PYTEST, PY),
    "pytest-below": (
        True,
        f"cd api && {PYTEST}",
        {f"api/{p}": t for p, t in (PY | {"pytest.ini": ""}).items()},
    ),
    "xdist": (has("xdist"), f"{PYTEST} -n 1", PY),
    "pytest-cov": (has("pytest_cov"), f"{PYTEST} --cov=. --cov-fail-under=100", PY),
    "coverage": (
        has("coverage"),
        f"{PYTHON} -m coverage run --source=. -m unittest discover tests\n"
        f"{PYTHON} -m coverage report --fail-under=100",
        PY,
    ),
    "unittest-below": (
        True,
        f"cd api && {PYTHON} -m unittest discover tests",
        {f"api/{p}": t for p, t in PY.items()},
    ),
    "node": (
        shutil.which("npm"),
        *node("node --test", "const {describe, it} = require('node:test')\n"),
    ),
    "jest": ((NODE_MODULES / "jest").exists(), *node("jest --coverage", jest=FLOOR)),
    "vitest": ((NODE_MODULES / "vitest").exists(), *node("vitest --globals")),
    "c8-mocha": ((NODE_MODULES / "c8").exists(), *node("c8 --all --100 mocha")),
    "nyc-mocha": ((NODE_MODULES / "nyc").exists(), *node("nyc --all --check-coverage mocha")),
    "go": (shutil.which("go"), "go test ./...", GO | {"go.mod": "module m\n"}),
    "cargo": (
        shutil.which("cargo"),
        "cargo test",
        CARGO | suite("tests/{}.rs", "", "#[test] fn NAME() {}\n"),
    ),
}


def shell(folder, command, files):
    write(folder, files)
    if "package.json" in files and NODE_MODULES.exists():
        (folder / "node_modules").symlink_to(NODE_MODULES)
    return Shell(Project(os.path.realpath(folder), command.split(), command, base=Tree(files)), 120)


def titles(run):
    assert (run.result.code, run.unfinished) == (0, False), run.result.stdout.decode()
    return [t for case in run.cases for t in ("one", "two", "three") if case.name.endswith(t)]


@pytest.mark.parametrize("name", SUITES)
def test_only_the_selected_tests_run_and_no_floor_fails_them(tmp_path, toolchains, name):
    needs, command, files = SUITES[name]
    if not needs:
        pytest.skip(f"needs {name}")
    bash = shell(tmp_path, command, files)
    two = next(function_of(case) for case in bash.run(command).cases if case.name.endswith("two"))
    assert two.group.startswith("api.tests.") == name.endswith("below")
    run = bash.run(command, only=Selection([two]))
    assert (titles(run), run.is_selected) == (["two"], True)
    file = next(path for path, text in files.items() if "three" in text)
    ran = titles(bash.run(command, only=Selection(files=[file])))
    assert set(ran) == ({"one", "two", "three"} if name == "cargo" else {"three"})


@pytest.mark.parametrize("command", [PYTEST, f"{PYTHON} -m unittest discover tests"])
def test_a_run_may_stop_at_its_first_failure(tmp_path, command):
    files = {path: text.replace("pass", "assert 0") for path, text in PY.items()}
    run = shell(tmp_path, command, files).run(command, only=Selection(first_failure=True))
    assert ([case.outcome for case in run.cases], run.result.code) == (["failed"], 1)
    assert any(folder.endswith("site-packages") for folder in run.packages)


def test_some_tests_do_not_set_off_what_waits_for_all(tmp_path):
    command = f"{PYTEST} && touch deployed"
    files = PY | {"tests/test_c.py": "def test_red(): assert 0"}
    run = shell(tmp_path, command, files).run(command, only=Selection(files=["tests/test_a.py"]))
    assert (run.is_selected, len(run.cases), (tmp_path / "deployed").exists()) == (False, 4, False)
