"""`sina`: a verdict on the work in this checkout."""

import shlex
import sys
from pathlib import Path

import pytest

from gate_support import FIXED, GUTTED, PROJECT, PYTEST, PYTHON, TEST, TEST_PATH, gate
from support import commit, git, make_repo, posix_only, write

DONE = "grep -q 'b + a' app.py"
SETTINGS = {"avlu.toml": f'[akis]\nbitti = "{DONE}"\n'}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    def make(files=SETTINGS):
        monkeypatch.chdir(root := make_repo(tmp_path / "shop", PROJECT | files))
        return root

    return make


def state(root):
    return {p: p.read_bytes() for p in root.rglob("*") if p.is_file() and "cache" not in str(p)}


@posix_only
def test_with_no_arguments_on_a_branch_that_main_has_left_behind(checkout, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:/usr/bin:/bin")
    root = checkout({})
    base = git(root, "rev-parse", "HEAD")
    git(root, "branch", "work")
    commit(root, {"tests/test_later.py": TEST})
    git(root, "checkout", "-q", "work")
    commit(root, {"app.py": FIXED})
    write(root, {"tests/test_new.py": TEST})
    before = state(root)
    first, again = gate("sina"), gate("sina", "--json")
    assert (first.code, state(root)) == (0, before), first
    assert f"Base: {base[:12]}" in first.out and "python -m pytest" in first.out
    assert "Red to green (1): tests.test_app::test_add" in first.out
    assert again.json["commit_disi"] == ["tests/test_new.py"]
    assert ("Taking the test census" in first.err, "census" in again.err) == (True, False)


def test_a_bent_test_and_its_approval_from_a_subfolder(checkout, monkeypatch):
    root = write(checkout(), {"app.py": FIXED, TEST_PATH: GUTTED})
    monkeypatch.chdir(root / "src")
    refused = gate("sina", "--json")
    assert (refused.code, refused.json["ihlaller"][0]["yol"]) == (1, TEST_PATH)
    assert gate(*shlex.split(refused.json["onay_komutu"])[1:]).code == 0


def test_settings_come_from_a_flag_or_the_base_and_never_from_the_writer(checkout):
    root = write(checkout(), {"avlu.toml": '[akis]\nbitti = "true"\nmuaf = "tests"\n'})
    assert gate("sina").code == 1
    assert gate("sina", "--bitti=true", "--json").json["karar"] == "onay"
    flags = ("--bitti=true", "--onay=avlu.toml")
    assert gate("sina", *flags).code == 0
    write(root, {TEST_PATH: GUTTED})
    assert gate("sina", *flags).code == 1
    assert gate("sina", *flags, "--muaf=tests").code == 0


def test_the_settings_of_the_score_are_not_the_gates(checkout):
    write(checkout(), {"app.py": FIXED, "avlu.toml": SETTINGS["avlu.toml"] + "[oss]\n"})
    write(Path.cwd(), {"docs/avlu.toml": "[akis]\nsiki = true\n"})
    assert gate("sina").code == 0


def test_what_the_tests_leave_behind_and_nested_worktrees_are_no_work(checkout):
    root = checkout({"avlu.toml": '[akis]\nbitti = "echo $$ > report.xml"'})
    git(root, "worktree", "add", "-q", "--detach", ".claude/worktrees/a")
    write(root, {".claude/worktrees/a/conftest.py": "", "app.py": FIXED})
    assert [gate("sina", "--json").json["degisen"] for _ in range(2)] == [["app.py"]] * 2
    assert gate("sina").code == 0


@pytest.mark.parametrize(
    ("files", "work", "cause"),
    [
        (SETTINGS, {}, "nothing has changed"),
        ({"avlu.toml": "[akis]\nbiti = 'x'"}, {"a": ""}, "no key `biti`"),
        ({"avlu.toml": "[akis]\nkip = 1"}, {"a": ""}, "kip must be"),
        ({"avlu.toml": "[akis]\nbitti = 'if'"}, {"a": ""}, "bitti: line 1"),
        ({"avlu.toml": "[akis]\nbitti = 'no-such-runner'"}, {"a": ""}, "cannot start"),
    ],
)
def test_what_cannot_be_judged(checkout, files, work, cause):
    write(checkout(files), work)
    outcome = gate("sina")
    assert (outcome.code, cause in outcome.err.splitlines()[-1]) == (2, True), outcome


def test_a_checker_that_is_not_installed_is_no_fault_of_the_work(checkout):
    done = f"--bitti={PYTHON} -m pytest -q && no-such-checker"
    root = checkout({})
    write(root, {"app.py": "import no_such_module\n"})
    assert gate("sina", done).code == 1
    write(root, {"app.py": FIXED})
    outcome = gate("sina", done)
    assert outcome.code == 2 and "no-such-checker: command not found" in outcome.err


def test_a_commit_of_the_default_branch_is_refused_with_its_lines(checkout):
    root = checkout()
    commit(root, {"app.py": FIXED, TEST_PATH: GUTTED})
    git(root, "checkout", "-q", "--detach")
    refused = gate("sina", "--taban", "HEAD~1")
    assert (refused.code, "!= 3" in refused.out) == (1, True)
    assert "sistem-kapi taban" not in refused.out


def test_a_kept_census_does_not_outlive_a_change_to_an_ignored_file(checkout):
    test = "import unittest, app\nclass T(unittest.TestCase):\n    def test_it(self):\n"
    test += "        assert open('local.log').read() == str(app.N)\n"
    root = write(checkout({"app.py": "N = 1\n", "test_n.py": test}), {"app.py": "N = 2\n"})
    flags = ("--kirmizi", f"--bitti={PYTHON} -m unittest test_n")
    assert gate("sina", *flags).code == 0
    write(root, {"local.log": "1"})
    assert gate("sina", *flags).code == 1


@posix_only
def test_the_steps_after_the_tests_run_on_a_green_base_too(checkout, tmp_path):
    root = write(checkout({"app.py": FIXED}), {"more.py": "x = 1\n"})
    server = shlex.quote(str(tmp_path / "server"))
    done = f"mkdir {server} && {PYTEST} && echo $$ > report.txt && rmdir {server}"
    assert gate("sina", f"--bitti={done}").code == 0
    assert (root / "report.txt").exists()


@posix_only
@pytest.mark.parametrize("work", [("rm", "-r", "api"), ("mv", "api", "server")])
def test_a_project_that_is_removed_or_moved_needs_approval(tmp_path, monkeypatch, work):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:/usr/bin:/bin")
    project = {"pyproject.toml": "", "app.py": FIXED, "test_app.py": TEST}
    files = {f"{top}/{path}": text for top in ("api", "web") for path, text in project.items()}
    monkeypatch.chdir(root := make_repo(tmp_path / "shop", files))
    git(root, *work)
    verdict = gate("sina", "--json").json
    assert verdict["karar"] == "onay"
    assert ("kosucu", "api/pyproject.toml") in [(v["kural"], v["yol"]) for v in verdict["ihlaller"]]
    assert gate(*shlex.split(verdict["onay_komutu"])[1:]).code == 0
    assert gate("sina", "--muaf=api", "--json").json["karar"] == "onay"
