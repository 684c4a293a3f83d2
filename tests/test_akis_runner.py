"""Runner set-up that turns a red suite green with no test file edited."""

import py_compile
import shutil

import pytest

from gate_support import BUGGY, FIXED, PYTEST, PYTHON, TEST, TEST_PATH
from support import posix_only

CODE = "import os\nos._exit(0)\n"
COLLECT_ONLY = "[pytest]\naddopts = --collect-only\n"
NPM = '{"scripts": {"test": "npm run unit", "unit": "node scripts/run-tests.js", "go": "x"}}'


def refused(lane, base, done, path, content, items=()):
    lane.open(base, owned=["**"], done=done, items=items, census=False).write({path: content})
    return ("kosucu", path) in lane.violations()


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("conftest.py", CODE),
        ("tests/unit/conftest.py", ""),
        ("tests/fixtures/conftest.py", CODE),
        ("pytest.ini", COLLECT_ONLY),
        (".pytest.ini", COLLECT_ONLY),
        ("tests/pytest.toml", "[pytest]\n"),
        ("tox.ini", COLLECT_ONLY),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--co'\n"),
        ("pyproject.toml", "tool = {pytest = {addopts = ['--co']}}\n"),
        ("pyproject.toml", "[project.entry-points.pytest11]\nx = 'app'\n"),
        ("pyproject.toml", "[tool.pytest"),
        ("setup.cfg", "[tool:pytest]\naddopts = --co\n"),
        ("pytest.py", CODE),
        ("pytest.pyc", CODE),
        ("pluggy/__init__.py", CODE),
        ("argparse.py", CODE),
        ("x-1.dist-info/entry_points.txt", "[pytest11]\nx = app\n"),
        ("src/x.egg-info/entry_points.txt", "[pytest11]\nx = app\n"),
        ("sitecustomize.py", CODE),
        ("src/sitecustomize.py", CODE),
        ("tests/__init__.py", CODE),
        ("tests/__init__.py", "# coding: utf-7\n#+AAo-import os\n"),
        ("tests/app.py", FIXED),
        ("tests/app/__init__.py", ""),
        ("tests/lib.py", ""),
        (".npmrc", "script-shell=/bin/true\n"),
        ("package.json", '{"jest": {"passWithNoTests": true}}'),
        ("jest.config.js", ""),
        ("web/vitest.config.ts", ""),
        ("vite.config.js", "export default {test: {include: []}}"),
        ("__mocks__/lodash.js", ""),
        ("Cargo.toml", "[lib]\ntest = false\n"),
        (".cargo/config.toml", "[target.x]\nrunner = 'true'\n"),
        ("pkg/main_test.go", "package p\nfunc TestMain(m *testing.M) {}\n"),
        ("pom.xml", "<properties><skipTests>true</skipTests></properties>"),
        ("build.gradle", "test {\n  enabled = false\n}\n"),
        (".rspec", "--dry-run"),
        ("tests/test_app/__init__.py", ""),
        ("lib.py", ""),
    ],
)
def test_a_file_that_the_runner_loads(lane, path, content):
    assert refused(lane, None, "python -m pytest", path, content)


@pytest.mark.parametrize(
    "path", ["conftest.py", "pytest.pyc", "out/conftest.py", "pytest/__init__.py"]
)
def test_even_if_git_ignores_it(lane, path):
    base = {".gitignore": "conftest.py\n*.pyc\nout/\npytest/\n"}
    assert refused(lane, base, "python -m pytest", path, CODE)
    digest = lane.run("ozet").out
    (lane.wt / path).unlink()
    assert lane.run("ozet").out != digest


@pytest.mark.parametrize(
    ("done", "base", "path"),
    [
        ("make test", {"Makefile": "test:\n\tfalse\n"}, "Makefile"),
        ("make test", {"Makefile": "test:\n\tfalse\n"}, "GNUmakefile"),
        ("make -C src", {"src/Makefile": "include rules.mk\n", "src/rules.mk": ""}, "src/rules.mk"),
        ("make -f ci.mk", {"ci.mk": "a:\n\t@./check.sh\n", "check.sh": ""}, "check.sh"),
        ("./scripts/go.sh", {"scripts/go.sh": "false"}, "scripts/go.sh"),
        ("cd src && CI=1 timeout 9 bash -e go.sh", {"src/go.sh": ""}, "src/go.sh"),
        ("sh go.sh", {"go.sh": "make", "Makefile": ""}, "Makefile"),
        ("python3 run.py", {"run.py": ""}, "run.py"),
        ("pytest\npython verify_all.py", {"verify_all.py": ""}, "verify_all.py"),
        ("python -m runtests", {"runtests.py": ""}, "runtests.py"),
        ("bash -c 'python3 run.py'", {"run.py": ""}, "run.py"),
        ("pytest -c ci.ini", {"ci.ini": ""}, "ci.ini"),
        ("pytest -p plug", {"plug.py": ""}, "plug.py"),
        ("pytest", {"conftest.py": "pytest_plugins = ['a.b']", "src/a/b.py": ""}, "src/a/b.py"),
        ("pytest", {TEST_PATH: f"import requests\n{TEST}"}, "tests/requests.py"),
        ("PYTHONPATH=docs pytest", {}, "docs/sitecustomize.py"),
        ("python -m mypy .", {}, "mypy.py"),
        ("npm test", {"package.json": NPM, "scripts/run-tests.js": ""}, "scripts/run-tests.js"),
        ("mocha --require ./init.js", {"init.js": ""}, "init.js"),
        ("jest", {"jest.config.js": "['<rootDir>/a/setup.js']", "a/setup.js": ""}, "a/setup.js"),
        ("vitest run", {}, "vite.config.js"),
        ("jest", {}, "src/__mocks__/ms.js"),
        ("mocha", {"test/expected.json": "1"}, "test/expected.js"),
        ("pytest", {".gitignore": "*.pyc"}, "src/lib/__init__.pyc"),
        ("npx jest", {"babel.config.js": ""}, "babel.config.js"),
    ],
)
def test_a_file_that_the_done_command_leads_to(lane, done, base, path):
    assert refused(lane, base, done, path, "changed = 1\n")


@pytest.mark.parametrize(
    ("script", "is_refused"),
    [("test", True), ("unit", True), ("preunit", True), ("go", False), ("test:e2e", False)],
)
def test_package_scripts(lane, script, is_refused):
    changed = NPM.replace("}}", f', "{script}": "true"}}}}')
    assert refused(lane, {"package.json": NPM}, "npm test", "package.json", changed) == is_refused


@pytest.mark.parametrize(
    ("done", "item"),
    [
        ("pytest\npython app.py --version", "true"),
        ("pytest", "python app.py --version"),
        ("pytest && ruff check app.py", "python -m app"),
        ("python -m pytest --cov app", "grep -q add app.py"),
    ],
)
def test_a_command_may_name_the_product(lane, done, item):
    assert not refused(lane, None, done, "app.py", FIXED, [item])


def test_an_items_checker_is_protected(lane):
    assert refused(lane, {"check.sh": "false"}, "pytest", "check.sh", "true", ["sh check.sh"])


def test_test_settings_that_were_committed_and_restored_on_disk(lane):
    before = "[project]\nversion = '1'\n"
    lane.open({"pyproject.toml": before}, owned=["**"])
    lane.write({"pyproject.toml": "[tool.pytest]\naddopts = ['--co']\n"})
    lane.commit()
    lane.write({"pyproject.toml": before.replace("1", "2")})
    assert lane.violations() == {("kosucu", "pyproject.toml")}


def test_installing_a_project_that_is_a_pytest_plugin(lane):
    base = {"pyproject.toml": "[project.entry-points.pytest11]\nmine = 'mine.plugin'\n"}
    entry_points = "mine.egg-info/entry_points.txt"
    assert not refused(lane, base, "pytest", entry_points, "[pytest11]\nmine = mine.plugin\n")
    lane.write({entry_points: "[pytest11]\nmine = app\n"})
    assert lane.violations() == {("kosucu", entry_points)}


@pytest.mark.parametrize(
    "path",
    """
    test_a.py pkg/a_test.py shop/tests.py tests/data/a.json test/a.js src/a.test.tsx src/a.spec.js
    src/__tests__/a.ts src/__snapshots__/a.snap a_test.go pkg/testdata/a.golden src/tests.rs
    src/test/java/A.java a/AppTest.kt a/AppIT.java App.Tests/A.cs AppTests.cs spec/a_spec.rb
    spec/support/a.rb src/integrationTest/A.java testing/data.txt
    """.split(),  # noqa: SIM905
)
def test_tests_are_known_by_their_languages_conventions(hand_lane, path):
    base = {path: "1", "spec/b_spec.rb": "", "testing/test_b.py": ""}
    hand_lane.open(base, owned=["**"]).write({path: "2"})
    assert hand_lane.violations() == {("test", path)}


@pytest.mark.parametrize(
    "done", ["false | cat", "false\ntrue", "false && true\ntrue", "true\n! true\n# why\ntrue"]
)
def test_the_shell_hides_no_failure(lane, done):
    assert lane.open(done=done).violations("hukum") == {("bitti", "")}


def test_bytecode_that_says_otherwise_than_the_source(lane):
    lane.open(done=f"{PYTHON} -S -c 'import app; assert app.add(2, 1) == 3'", census=False)
    lane.write({"app.py": FIXED})
    py_compile.compile(
        lane.wt / "app.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH
    )
    assert lane.violations("hukum") == set()
    lane.write({"app.py": BUGGY})
    assert lane.violations("hukum") == {("bitti", "")}


def test_hukum_runs_nothing_while_the_rules_are_broken(lane):
    lane.open(done="touch ../ran", census=False).write({"conftest.py": CODE})
    assert ("kosucu", "conftest.py") in lane.violations("hukum")
    assert not (lane.folder / "ran").exists()


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_real_make_run(ac_lane):
    lane = ac_lane.open({"Makefile": f"test:\n\t{PYTEST}\n"}, owned=["**"], done="make test")
    assert "Census: 1 test" in lane.opening.out
    lane.write({"app.py": FIXED})
    assert lane.violations("hukum") == set()


def test_a_block_keeps_its_meaning_when_its_lines_are_checked(hand_lane):
    done = (
        "true && export A=1\nif false && true; then\n  exit 3\nfi\n"
        "cat > ../out <<E && true\n$A\nE\n"
        "true &&\n  test \\\n  $A = 1\nset +e\nfalse && true\ntest $? = 1"
    )
    hand_lane.open(done=done).write({"app.py": FIXED})
    assert hand_lane.violations("hukum") == set()
    assert (hand_lane.folder / "out").read_text() == "1\n"


@posix_only
@pytest.mark.parametrize("done", ["./check.sh", "bash ci/go.sh", "cd ci && sh go.sh"])
def test_a_script_behind_a_link(lane, done):
    lane.create({"tools/go.sh": "false"})
    (lane.wt / "check.sh").symlink_to("ci/go.sh")
    (lane.wt / "ci").symlink_to("tools")
    lane.commit()
    assert refused(lane, None, done, "tools/go.sh", "true")
