import pytest

from gate_support import TEST
from reach_support import Tree
from sistem_oss.akis.reach import projects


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
