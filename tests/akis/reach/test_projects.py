import json
import subprocess

import pytest

from gate_support import TEST
from reach_support import Tree
from sistem_oss.akis.reach import projects
from sistem_oss.akis.runners.runner import Suite
from sistem_oss.akis.syntax.bash.rewrite import strict
from sistem_oss.ortak.system import programs
from support import posix_only, write


def commands(files, checkout):
    return [(suite.folder, suite.command) for suite in projects.find(Tree(files), str(checkout))]


DJANGO_APP = {"tests/test_a.py": "from django.test import TestCase"}


def test_django_tests_without_their_settings_have_no_command(tmp_path):
    assert commands(DJANGO_APP, tmp_path) == []


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({"tests/test_a.py": "class A(TestCase): ..."}, "-m unittest discover -s tests"),
        (DJANGO_APP | {"runtests.py": "", "tests/settings.py": ""}, " runtests.py"),
        (DJANGO_APP | {"tests/settings.py": ""}, "-m django test --settings tests.settings"),
        (DJANGO_APP | {"runtests.py": "", "pytest.ini": ""}, "-m pytest"),
        ({"tests/test_a.py": TEST, "Makefile": "test:\n\tpytest"}, "-m pytest"),
        ({"package.json": '{"scripts": {"test": "jest"}}'}, "npm test"),
        (
            {"package.json": '{"scripts": {}}', "Cargo.toml": "[workspace]"},
            "cargo test --workspace",
        ),
        ({"go.work": "go 1.22\nuse ./a // one\n", "a/go.mod": ""}, "go test ./a/..."),
        (
            {"go.work": "use (\n\t.\n\t./a\n\t../b\n)\n", "go.mod": "", "a/go.mod": ""},
            "go test ./... ./a/...",
        ),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw -B test"),
        ({"build.gradle.kts": ""}, "gradle test"),
        ({"Makefile": "all test: build\n\t./run"}, "make test"),
    ],
)
def test_the_test_command_is_found(tmp_path, files, ending):
    ((_, command),) = commands(files, tmp_path)
    assert command.endswith(ending)


PYTHON = {"pyproject.toml": "[tool.pytest.ini_options]", "tests/test_a.py": TEST}
NODE = {"package.json": '{"scripts": {"test": "node --test"}}', "a.test.js": ""}
GO = {"go.mod": "", "a_test.go": ""}


def at(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def scripted(script, **keys):
    return {"package.json": json.dumps({"scripts": {"test": script}, **keys})}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (at("backend", PYTHON) | at("frontend", NODE), "backend/:pytest frontend/:package"),
        (at("backend", PYTHON) | NODE, ":package backend/:pytest"),
        (PYTHON | GO, ":pytest :go"),
        (GO | at("tools", {"go.mod": ""}) | at("v2", GO), ":go v2/:go"),
        ({"go.work": "use ./a\n"} | at("a", GO), ":go"),
        ({"Cargo.toml": "[workspace]", "core/Cargo.toml": ""}, ":cargo"),
        (
            dict.fromkeys(["Cargo.toml", "a/Cargo.toml", "a/src/main.rs", "b/Cargo.toml"], "")
            | {"b/src/lib.rs": "#[test]"},
            ":cargo b/:cargo",
        ),
        ({"pom.xml": "<module>a</module>", "a/pom.xml": "", "a/ATest.java": ""}, ":maven"),
        (
            {"pyproject.toml": "[tool.ruff]"} | at("a", PYTHON) | at("b", PYTHON),
            "a/:pytest b/:pytest",
        ),
        (PYTHON | at("plugin", PYTHON), ":pytest"),
        (
            PYTHON | {"pytest.ini": "testpaths = tests"} | at("plugin", PYTHON),
            ":pytest plugin/:pytest",
        ),
        (PYTHON | {"tests/requirements.txt": ""}, ":pytest"),
        ({"pnpm-workspace.yaml": ""} | at("a", NODE) | at("b", NODE), "a/:package b/:package"),
        (scripted("vitest", workspaces=["a"]) | at("a", NODE), ":package"),
        (
            scripted("npm test --prefix web && cd api && pytest")
            | at("web", NODE)
            | at("api", PYTHON),
            ":package",
        ),
        (scripted("pytest api/tests") | at("api", PYTHON), ":package"),
        (PYTHON | at("site", NODE | scripted("jest", devDependencies={"jest": "1"})), ":pytest"),
        (at("web", scripted("jest")) | at("api", PYTHON), "api/:pytest"),
        *(
            (GO | at(folder, PYTHON | NODE), ":go")
            for folder in ("examples/a", "tests/data", "src/__fixtures__/a", "vendor/a", "{{name}}")
        ),
    ],
)
def test_each_project_is_tested_once(tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(programs, "find", lambda name, env=None: name)
    for ending in ("\n", " \r\n"):
        saved = {path: f"{text}\n".replace("\n", ending) for path, text in files.items()}
        found = projects.find(Tree(saved), str(tmp_path))
        assert " ".join(f"{s.folder}:{s.runner.split()[0]}" for s in found) == expected


def test_a_project_uses_the_nearest_environment_or_its_manager(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "find", lambda name, env=None: name)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    write(tmp_path, {".venv/bin/python": "", "c/.venv": "/elsewhere"})
    files = at("a b", PYTHON) | at("c", PYTHON) | at("d", NODE) | {"yarn.lock": ""}
    assert projects.done_command(projects.find(Tree(files), str(tmp_path))) == (
        "(cd 'a b' && ../.venv/bin/python -m pytest)"
        " && (cd c && pipenv run python -m pytest) && (cd d && yarn test)"
    )


@posix_only
def test_a_red_project_does_not_hide_one_that_must_be_built_first(tmp_path):
    (tmp_path / "b").mkdir()
    suites = [Suite("", "", "test", "-d a"), Suite("b/", "", "touch", "ran", only_tests=False)]
    argv = ["bash", "-ec", strict(projects.done_command(suites))]
    assert subprocess.run(argv, cwd=tmp_path).returncode == 1
    assert (tmp_path / "b/ran").exists()
    (tmp_path / "a").mkdir()
    assert subprocess.run(argv, cwd=tmp_path).returncode == 0
