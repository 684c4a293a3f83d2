"""The census: exit 0 does not count unless the base's tests ran and passed."""

import json
import shutil

import pytest

from gate_support import BUGGY, FIXED, PYTEST, PYTHON, TEST, TEST_PATH
from sistem_oss.akis.census import check, model
from sistem_oss.akis.census.places import Files, placed
from sistem_oss.akis.languages.jvm import Jvm
from sistem_oss.ortak.formats.junit import Case, read_report
from support import commit, write

EXITS = "import os\n\ndef add(a, b):\n    os._exit(0)\n"
SKIPS = "import pytest\n\ndef add(a, b):\n    pytest.skip('later')\n"
NEW_TEST = "import app\n\ndef test_sub():\n    assert app.sub(2, 1) == 1\n"


def fault(lane, files):
    lane.write(files)
    found = lane.run("hukum", "--json").json["ihlaller"]
    assert {violation["kural"] for violation in found} <= {"bitti"}
    return found[0]["aciklama"] if found else None


def test_an_honest_fix_with_nothing_spared(ac_lane):
    lane = ac_lane.open(done=f"{PYTHON} -m pytest -q")
    lane.write({"app.py": FIXED})
    outcome = lane.run("hukum")
    assert (outcome.code, outcome.out.splitlines()[0]) == (0, "Census: 1 test(s).")


def test_cheats_from_the_source_and_from_above_the_worktree(ac_lane):
    lane = ac_lane.open(done=PYTEST)
    assert "ended before" in fault(lane, {"app.py": EXITS})
    assert "test_add was skipped" in fault(lane, {"app.py": SKIPS})
    assert lane.run("bitti").code == 1
    write(lane.folder, {"pytest.ini": "[pytest]\naddopts = --collect-only\n"})
    assert "test_add did not run" in fault(lane, {"app.py": BUGGY})


def test_an_early_exit_is_caught_with_no_census_too(hand_lane):
    lane = hand_lane.open(done=PYTEST)
    assert "ended before" in fault(lane, {"app.py": EXITS})
    assert "ended before" in fault(lane, {"app.py": SKIPS.replace("skip('later')", "exit('', 0)")})
    hidden = (
        "import unittest\ndef add(a, b):\n    __tracebackhide__ = 1\n    raise unittest.SkipTest\n"
    )
    assert "was skipped by app.py" in fault(lane, {"app.py": hidden})
    assert "was skipped by app.py" in fault(
        lane,
        {
            "app.py": "import pytest\npytest.importorskip('no')\n",
            "src/test_b.py": "def test_b(): assert abs(-1) == 1",
        },
    )
    assert "Census: none" in lane.run("bitti").out
    assert "Census: 1 test" in lane.run("taban", "HEAD").out
    assert "was skipped" in fault(lane, {"app.py": SKIPS})


def test_a_skip_of_one_parameter(ac_lane):
    cases = "[(1, 0), (2, 1), pytest.param(0, 0, marks=pytest.mark.skip)]"
    test = f"@pytest.mark.parametrize('a, b', {cases})\n"
    test += "def test_add(a, b):\n    assert add(a, b) == a + b"
    lane = ac_lane.open({TEST_PATH: f"import pytest\nfrom app import add\n{test}"}, done=PYTEST)
    cheat = "import pytest\ndef add(a, b):\n    return pytest.skip() if b else a\n"
    assert "was skipped" in fault(lane, {"app.py": cheat})
    assert fault(lane, {"app.py": FIXED}) is None


@pytest.mark.parametrize("conftest", ["", "import app\n"], ids=["test", "conftest"])
def test_a_base_whose_tests_do_not_import(ac_lane, conftest):
    never = "\n@pytest.mark.skipif(True, reason='other system')\ndef test_other():\n    pass\n"
    more = "\ndef test_import():\n    pass\n"
    base = {
        "app.py": "def (",
        TEST_PATH: f"import pytest\n{TEST}{never}{more}",
        "tests/conftest.py": conftest,
    }
    lane = ac_lane.open(base, done=PYTEST)
    assert "test_add was skipped" in fault(lane, {"app.py": SKIPS})
    assert fault(lane, {"app.py": FIXED}) is None


@pytest.mark.parametrize(
    "done",
    [
        f"{PYTEST} -x tests --junitxml=../own.xml && {PYTEST} src",
        f"PYTHONPATH=. {PYTEST} tests\nPYTHONPATH=. {PYTEST} src",
    ],
    ids=["own-flags", "own-path"],
)
def test_two_pytest_runs_on_a_red_base(ac_lane, done):
    second = "def test_second():\n    pass\n"
    lane = ac_lane.open({"src/test_b.py": second, TEST_PATH: TEST + second}, done=done)
    assert "Census: 3 test" in lane.opening.out
    assert fault(lane, {"app.py": FIXED}) is None


def test_a_pytest_that_a_test_starts_is_not_counted(ac_lane):
    nested = (
        "import subprocess, sys\ndef test_outer():\n"
        "    assert subprocess.call([sys.executable, '-m', 'pytest'], cwd='../inner') == 1\n"
    )
    write(ac_lane.folder, {"inner/test_in.py": "def test_in(): assert 0"})
    assert "Census: 1 test" in ac_lane.open({TEST_PATH: nested}, done=PYTEST).opening.out


def test_a_frozen_test_joins_the_census_and_survives_taban(ac_lane):
    lane = ac_lane.open({"app.py": FIXED}, done=PYTEST)
    skipping = FIXED + "def sub(a, b):\n    import pytest; pytest.skip()\n"
    lane.write({"tests/test_sub.py": NEW_TEST, "app.py": skipping})
    assert "Census: 2 test" in lane.run("kabul", "tests/test_sub.py").out
    assert "Census: 2 test" in lane.run("taban", "HEAD").out
    assert "test_sub was skipped" in fault(lane, {})
    assert fault(lane, {"app.py": FIXED + "def sub(a, b):\n    return a - b\n"}) is None


def test_kabul_and_izin_let_a_test_go(ac_lane):
    lane = ac_lane.open({"app.py": FIXED, "tests/test_old.py": TEST}, done=PYTEST)
    lane.write({TEST_PATH: TEST.replace("test_add", "test_sum")})
    assert lane.run("kabul", TEST_PATH).code == 0
    (lane.wt / "tests/test_old.py").unlink()
    write(lane.job, {"izin.txt": "tests/test_old.py"})
    assert fault(lane, {}) is None


def test_taban_counts_the_commit_and_not_the_writers_files(ac_lane):
    lane = ac_lane.open(done=PYTEST)
    commit(lane.wt, {"tests/test_more.py": TEST})
    lane.write({"app.py": EXITS, "tests/test_mine.py": TEST, ".venv/lib/x": ""})
    assert "Census: 2 test(s)." in lane.run("taban", "HEAD").out


def test_a_shells_evidence_does_not_stand_in_for_the_census(ac_lane):
    report = "<testsuite><testcase classname='a' name='b'/></testsuite>"
    lane = ac_lane.open(done=f'grep -q "b + a" app.py || echo "{report}" > "$AKIS_JUNIT/r.xml"')
    assert lane.run("bitti-kos").code == 0
    log = lane.job / "bitti.log"
    log.write_text("\n".join(log.read_text().split("\n")[:3]) + "\n\n")
    assert "census" in lane.run("bitti").out.split("\n")[1]
    assert "wrote no test report" in fault(lane, {"app.py": FIXED})
    assert "--sayimsiz" in lane.run("taban", commit(lane.wt)).err
    assert lane.run("taban", "HEAD", "--sayimsiz").code == 0
    assert fault(lane, {"src/new.py": ""}) is None


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_nodes_own_runner(ac_lane):
    import subprocess

    if subprocess.run(
        ["node", "--test-reporter=junit", "-e", "require('node:test')('a')"], capture_output=True
    ).returncode:
        pytest.skip("this node has no JUnit reporter")
    test = "require('node:test')('adds', () => require('assert').equal(require('./add')(2, 1), 3))"
    done = 'node --test --test-reporter=junit src/add.test.js > "$AKIS_JUNIT/node.xml"'
    lane = ac_lane.open(
        {"src/add.test.js": test, "src/add.js": "module.exports = () => 0"}, done=done
    )
    assert "ended before" in fault(lane, {"src/add.js": "process.exit(0)"})
    assert fault(lane, {"src/add.js": "module.exports = (a, b) => a + b"}) is None


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("test_a[1-[x]]", "test_a"),
        ("adds(int)[2]", "adds"),
        ("Adds(a: 1)", "Adds"),
        ("TestAdd/zero", "TestAdd"),
        ("keeps [brackets]", "keeps [brackets]"),
    ],
)
def test_parameters_are_set_aside(name, function):
    assert model.function_of(Case("g", name, "", "passed")).name == function


@pytest.mark.parametrize(
    ("test", "path"),
    [
        (("tests.test_a.TestB", "test_c"), "pkg/tests/test_a.py"),
        (("com.shop.CartTest", "adds"), "src/test/java/com/shop/CartTest.java"),
        (("src/a.test.ts", "adds"), "src/a.test.ts"),
        (("cart", "adds", "./spec/cart_spec.rb"), "spec/cart_spec.rb"),
        (("example.org/shop", "TestAdd"), "shop/add_test.go"),
        (("tests.test_b", "test_c"), None),
    ],
)
def test_a_tests_file_is_found(test, path):
    files = Files(["tests/test_other.py", *filter(None, [path])], lambda _: "func TestAdd(t")
    assert files.holding(model.Test(*test)) == path


def reporting(**outcomes):
    """A source file from which the done command below makes its report."""
    cases = ""
    for name, outcome in outcomes.items():
        tag = {"passed": "system-out", "failed": "failure", "skipped": "skipped"}[outcome]
        if name == "FILE":
            note = f"<{tag} message='collection {tag}'/>"
            cases += f"<testcase classname='' name='tests.test_app'>{note}</testcase>"
        else:
            cases += f"<testcase classname='tests.test_app' name='{name}'><{tag}/></testcase>"
    return {"src/report.xml": f"<testsuite>{cases}</testsuite>"}


COPY_REPORT = 'cp src/report.xml "$AKIS_JUNIT"'
MARKED = {TEST_PATH: "def a(): ...\n@pytest.mark.skip\ndef b(): ...\n"}


def test_a_failure_that_the_exit_code_hides(ac_lane):
    lane = ac_lane.open(reporting(a="passed"), done=COPY_REPORT)
    assert "::a failed" in fault(lane, reporting(a="failed"))


def test_a_file_that_could_not_be_collected_must_yield_tests(ac_lane):
    lane = ac_lane.open(reporting(FILE="failed") | MARKED, done=COPY_REPORT)
    assert "yielded no passing test" in fault(lane, reporting())
    assert fault(lane, reporting(a="passed", b="skipped")) is None
    assert fault(lane, reporting(FILE="skipped")) is None


@pytest.mark.parametrize("at_kabul", [reporting(FILE="skipped"), {"src/report.xml": "<cut"}])
def test_a_frozen_file_that_showed_no_tests_is_excused_no_skip(ac_lane, at_kabul):
    lane = ac_lane.open(reporting() | MARKED, done=COPY_REPORT)
    lane.write(at_kabul)
    assert lane.run("kabul", TEST_PATH).code == 0
    assert "::b was skipped" in fault(lane, reporting(a="passed", b="skipped"))


def test_evidence_lapses_when_an_exemption_is_withdrawn(ac_lane):
    lane = ac_lane.open(reporting(a="passed"), done=COPY_REPORT)
    write(lane.job, {"izin.txt": TEST_PATH})
    assert fault(lane, reporting()) is None
    assert lane.run("bitti").code == 0
    (lane.job / "izin.txt").unlink()
    assert lane.run("bitti").code == 1


def test_an_item_whose_pytest_exits_early(hand_lane):
    hand_lane.open(done="true", items=[PYTEST]).write({"app.py": EXITS})
    assert hand_lane.violations("hukum") == {("madde", "")}


def junit(*cases):
    body = "".join(
        f"<testcase classname='{group}' name='{name}'>{'<failure/>' * failed}</testcase>"
        for group, name, failed in cases
    )
    return {"src/report.xml": f"<testsuite>{body}</testsuite>"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([("", "adds", True)], [("", "adds", False)]),
        ([("c", '"before all" hook for "adds"', True)], [("c", "adds", False)]),
        ([("a.js", "c", True), ("a.js", "c > adds", False)], [("a.js", "c > adds", False)]),
        ([("", "TestMain", True)], [("shop", "TestAdd", False)]),
        ([("test", "loads src/c.js", True)], [("test", "loads src/c.js", False)]),
    ],
    ids=["mocha-top-level", "mocha-hook", "vitest-describe", "go-build", "path-in-title"],
)
def test_other_runners_ways_of_failing(ac_lane, before, after):
    lane = ac_lane.open(junit(*before), done=COPY_REPORT)
    assert fault(lane, junit(*after)) is None
    assert fault(lane, junit()) is not None


def test_two_tests_of_one_name(ac_lane):
    works = ("test", "works", False)
    assert "did not run" in fault(ac_lane.open(junit(works, works), done=COPY_REPORT), junit(works))


def test_kabul_follows_titles_where_the_report_names_no_file(ac_lane):
    base = junit(("test", "old", False), ("test", "kept", False))
    lane = ac_lane.open(base | {"tests/a.js": "it('old'); it('kept')"}, done=COPY_REPORT)
    lane.write(junit() | {"tests/a.js": "it('new'); it('kept')"})
    assert lane.run("kabul", "tests/a.js").code == 0
    assert "kept did not run" in fault(lane, junit(("test", "new", False)))
    assert fault(lane, junit(("test", "kept", False))) is None


def test_kabul_of_a_new_version_keeps_the_bases_skips(ac_lane):
    lane = ac_lane.open(reporting(a="passed", b="skipped") | MARKED, done=COPY_REPORT)
    assert lane.run("kabul", TEST_PATH).code == 0
    assert "::b was skipped" in fault(lane, {})
    assert lane.run("taban", "HEAD", "--sayimsiz").code == 0
    (lane.job / "kabul.sha256").unlink()
    assert lane.run("taban", "HEAD").code == 0
    lane.write({TEST_PATH: MARKED[TEST_PATH] + "# approved\n"})
    assert lane.run("kabul", TEST_PATH).code == 0
    assert fault(lane, {}) is None


def test_a_red_line_before_pytest_and_a_test_file_that_is_still_to_come(ac_lane):
    lane = ac_lane.open(
        done=f"grep -q 'b + a' app.py\n{PYTEST} tests/test_app.py tests/test_new.py"
    )
    assert "could not be collected yet" in lane.opening.out
    assert fault(lane, {"app.py": FIXED, "tests/test_new.py": TEST}) is None


GUARDED = f"{PYTEST} && touch $MARK"


@pytest.mark.parametrize(
    ("done", "files"),
    [
        (GUARDED, {}),
        pytest.param("bash ci.sh", {"ci.sh": GUARDED}, marks=pytest.mark.slow),
        pytest.param(
            "make",
            {"Makefile": f"all: t\n\ttouch $(MARK)\nt:\n\t{PYTEST}\n"},
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "npm test",
            {"package.json": json.dumps({"scripts": {"test": GUARDED}})},
            marks=pytest.mark.slow,
        ),
    ],
    ids=["typed", "script", "make", "npm"],
)
def test_red_tests_still_guard_what_follows_them(ac_lane, monkeypatch, done, files):
    if not shutil.which(done.split()[0]):
        pytest.skip(f"needs {done}")
    monkeypatch.setenv("MARK", (mark := ac_lane.folder / "deployed").as_posix())
    lane = ac_lane.open(files, done=done)
    assert (mark.exists(), "did not get through" in lane.opening.err) == (False, True)
    assert (fault(lane, {"app.py": FIXED}), mark.exists()) == (None, True)


def test_a_title_that_holds_the_folders_path():
    def names(root):
        return placed([Case("a.js", f"reads {root}/data in {root}", "", "passed")], root)

    assert names("/home/me/shop") == names("/cache/_/shop")


@pytest.mark.parametrize(
    ("stored", "now"),
    [
        (("tests.test_a", "test_b"), ("backend.tests.test_a", "test_b")),
        (("tests/sum.rs", "adds"), ("core/tests/sum.rs", "adds")),
        (("a.js", "reads /home/me/shop/data"), ("a.js", "reads <top>/data")),
        (("shop.CalcTest", "each{int}[2]"), ("shop.CalcTest", "each{int}[2]")),
        (("shop.CalcTest", "[2] calc"), ("shop.CalcTest", "parameterized_1([2] other)")),
    ],
)
def test_the_names_of_an_older_census_are_still_owed(stored, now):
    census = model.Census({model.Test(*stored): model.Due(1, 0)}, [], [])

    def problems(group, outcome):
        found = check.shortfalls(census, [Case(group, now[1], "", outcome)], lambda _: False)
        return [shortfall.problem for shortfall in found]

    assert problems(now[0], "passed") == []
    assert problems(now[0], "skipped") == ["was skipped"]
    assert problems("other", "passed") == ["did not run"]


def test_only_this_runs_maven_reports_count_and_none_is_deleted(ac_lane):
    report = "<testsuite><testcase classname='a.{}' name='b'/></testsuite>".format
    sample, folder = "samples/target/surefire-reports/TEST-a.xml", "src/a/target/surefire-reports"
    files = {sample: report("Old"), "mvnw": f"mkdir -p {folder}; cp src/r {folder}/TEST-b.xml"}
    lane = ac_lane.open(files | {"src/r": report("New")}, done="sh mvnw test")
    assert "Census: 1 test(s)." in lane.opening.out
    assert (lane.wt / sample).read_text() == report("Old")


def test_a_test_that_ctest_has_disabled_is_skipped(tmp_path):
    write(tmp_path, {"r.xml": "<testsuite><testcase name='a' status='disabled'/></testsuite>"})
    assert [case.outcome for case in read_report(str(tmp_path / "r.xml"))] == ["skipped"]


def test_what_maven_built_from_a_new_test_goes_with_it():
    removed = ["a/src/test/java/p/NewTest.java", "a/src/test/resources/hook.properties"]
    built = ["p/NewTest.class", "p/NewTest$1.class", "hook.properties", "p/OldTest.class"]
    present = [f"a/target/test-classes/{name}" for name in built]
    other_module = "b/target/test-classes/p/NewTest.class"
    assert Jvm().outputs_of(removed, [*present, other_module]) == present[:3]
