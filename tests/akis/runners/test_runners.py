"""The census under each real test runner, with done commands as people type them."""

import importlib.util
import json
import shlex
import shutil
import zipfile
from typing import NamedTuple

import pytest

from gate_support import FIXED, PYTHON
from runner_support import NODE_MODULES
from support import posix_only, write

pytestmark = [posix_only, pytest.mark.slow]


class Project(NamedTuple):
    done: str
    needs: object
    files: dict
    source: str
    test: str
    #: The source's text, with a place for the body of `add` and one for the switch.
    template: str
    exits: str
    size: int = 2

    def written(self, body="a + b", skip="false"):
        skip = skip.title() if self.source.endswith(".py") else skip
        return {self.source: self.template.replace("BODY", body).replace("SKIP_IT", skip)}


PY = "import os\nSKIP = SKIP_IT\ndef add(a, b):\n    return BODY\n"
PYTEST_TEST = """import pytest, calc
@pytest.mark.skipif(calc.SKIP, reason="off")
def test_add(): assert calc.add(2, 1) == 3
def test_other(): assert calc.add(0, 0) == 0
"""
UNITTEST_TEST = """import unittest, calc
class Calc(unittest.TestCase):
    @unittest.skipIf(calc.SKIP, "off")
    def test_add(self):
        with self.subTest(1): self.assertEqual(calc.add(2, 1), 3)
    def test_other(self): self.assertEqual(calc.add(0, 0), 0)
"""
JS = "exports.SKIP = SKIP_IT\nexports.add = (a, b) => BODY\n"
JS_TEST = """const assert = require('assert'), calc = require('../src/calc.js')
describe('calc', () => {
  ;(calc.SKIP ? it.skip : it)('test_add', () => assert.strictEqual(calc.add(2, 1), 3))
  it(`other at ${Date.now()}`, () => assert.strictEqual(calc.add(0, 0), 0))
})
"""
TAP_TEST = """const test = require('RUNNER').test, calc = require('../src/calc.js')
test('test_add', {skip: calc.SKIP}, (t) => { t.equal(calc.add(2, 1), 3); t.end() })
test(`other at ${Date.now()}`, (t) => { t.comment('ok 9'); t.equal(calc.add(0, 0), 0); t.end() })
"""
AVA_TEST = """const ava = require('ava'), test = ava.default || ava
const calc = require('../src/calc.js')
;(calc.SKIP ? test.serial.skip : test.serial)('test_add', (t) => t.is(calc.add(2, 1), 3))
test.serial(`other at ${Date.now()}`, (t) => t.is(calc.add(0, 0), 0))
"""
TOX = """[tox]
skipsdist = true
[testenv]
setenv = PYTHONPATH = src
commands = python -m unittest discover tests
"""
GO = """package calc
import "os"
var Skip, exit = SKIP_IT, func() int { os.Exit(0); return 0 }
func Add(a, b int) int { return BODY }
"""
GO_TEST = """package calc
import "testing"
func Test_test_add(t *testing.T) {
	if Skip { t.Skip() }
	t.Run("one", func(t *testing.T) { if Add(2, 1) != 3 { t.Fatal("wrong sum") } })
}
func TestOther(t *testing.T) { if Add(0, 0) != 0 { t.Fail() } }
"""
RUST = """/// ```
/// assert_eq!(calc::add(0, 0), 0);
/// ```
pub fn add(a: i32, b: i32) -> i32 { BODY }
#[macro_export]
macro_rules! true_test { ($i:item) => { #[test] #[ignore] $i } }
#[macro_export]
macro_rules! false_test { ($i:item) => { #[test] $i } }
pub use SKIP_IT_test as switched;
#[cfg(test)]
mod tests {
    #[test]
    fn other() { assert_eq!(super::add(1, 0), 1); }
}
"""


def python(done, needs=True, test=PYTEST_TEST, **files):
    files = {"tests/test_calc.py": test, **files}
    return Project(done, needs, files, "src/calc.py", "tests/test_calc.py", PY, "os._exit(0)")


def node(script, runner=None, header="", test=JS_TEST):
    package = json.dumps({"name": "calc", "scripts": {"test": script}})
    files = {"package.json": package, "test/calc.test.js": header + test}
    needs = (NODE_MODULES / runner).exists() if runner else shutil.which("npm")
    exits = "process.reallyExit(0)"
    return Project("npm test", needs, files, "src/calc.js", "test/calc.test.js", JS, exits)


has = importlib.util.find_spec
ON_PATH = {"pytest.ini": "[pytest]\npythonpath = src\n"}
NODE_TEST = "const {describe, it} = require('node:test')\n"
JS_RUNNERS = ("node", "vitest", "jest", "mocha", "ava", "tap", "tape")
PROJECTS = {
    "pytest-own-path": python(f"PYTHONPATH=src {PYTHON} -m pytest -x --junitxml=../own.xml"),
    "pytest-xdist": python(f"{PYTHON} -m pytest -n 1", has("xdist"), **ON_PATH),
    "pytest-reruns": python(
        f"{PYTHON} -m pytest --reruns 2", has("pytest_rerunfailures"), **ON_PATH
    ),
    "pytest-uv": python(
        f"uv run --no-project --offline --python {PYTHON} {PYTHON} -m pytest",
        shutil.which("uv"),
        **ON_PATH,
    ),
    "unittest": python(
        f"PYTHONPATH=src {PYTHON} -m unittest discover -f tests", test=UNITTEST_TEST
    ),
    "unittest-in-make": python(
        "make",
        shutil.which("make") and shutil.which("python3"),
        UNITTEST_TEST,
        Makefile="test:\n\tPYTHONPATH=src python3 -m unittest tests/test_calc.py\n",
    ),
    "tox": python(f"{PYTHON} -m tox -e py", has("tox"), UNITTEST_TEST, **{"tox.ini": TOX}),
    "node": node("node --test --test-reporter=tap", header=NODE_TEST),
    "vitest": node("vitest run --globals", "vitest"),
    "jest": node("NODE_OPTIONS=--no-warnings jest --bail", "jest"),
    "mocha": node("mocha --bail --no-warnings", "mocha"),
    "ava": node("ava --fail-fast", "ava", test=AVA_TEST),
    "tap": node(
        "tap --disable-coverage --allow-empty-coverage",
        "tap",
        test=TAP_TEST.replace("RUNNER", "tap"),
    ),
    "tape": node("tape test/*.js", "tape", test=TAP_TEST.replace("RUNNER", "tape")),
    "tape-by-node": node("node test/calc.test.js", "tape", test=TAP_TEST.replace("RUNNER", "tape")),
    "go": Project(
        "go test ./...",
        shutil.which("go"),
        {"go.mod": "module example.org/calc\ngo 1.19\n", "calc/calc_test.go": GO_TEST},
        "calc/calc.go",
        "calc/calc_test.go",
        GO,
        "a + b }\nfunc init() { exit()",
    ),
    "cargo": Project(
        "cargo test -q --offline",
        shutil.which("cargo"),
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
            "tests/sum.rs": "calc::switched! { fn test_add() { assert_eq!(calc::add(2, 1), 3); } }",
        },
        "src/lib.rs",
        "tests/sum.rs",
        RUST,
        "let _ = (a, b); std::process::exit(0)",
        size=3,
    ),
}


def opened(lane, name, body="a - b", *flags):
    project = PROJECTS[name]
    if not project.needs:
        pytest.skip(f"needs {name}")
    lane.create({**project.files, **project.written(body), ".gitignore": "target\nnode_modules\n"})
    lane.git("rm", "-q", "tests/test_app.py")
    lane.commit()
    if "package.json" in project.files and NODE_MODULES.exists():
        (lane.wt / "node_modules").symlink_to(NODE_MODULES)
    lane.opening = lane.run("ac", "--sahiplik=**", "--bitti", project.done, *flags)
    assert lane.opening.code == 0, lane.opening.err
    return project


def refusal(lane, files, rule="bitti"):
    lane.write(files)
    outcome = lane.run("hukum", "--json")
    assert outcome.code == 1, outcome
    return " ".join(v["aciklama"] for v in outcome.json["ihlaller"] if v["kural"] == rule)


@pytest.mark.parametrize("name", PROJECTS)
def test_an_honest_fix_passes_and_no_shortcut_does(ac_lane, toolchains, name):
    lane = ac_lane
    project = opened(lane, name)
    # These may go on to anything after green tests, so a red census is not called whole.
    whole = "" if name in ("tox", "tape-by-node") else "."
    assert f"Census: {project.size} test(s){whole}" in lane.opening.out, lane.opening
    assert "test_add" in lane.opening.out.partition("The base is red")[2]
    assert "test_add failed (" in refusal(lane, project.written("a - b - b"))
    assert refusal(lane, project.written(project.exits))
    assert "test_add was skipped" in refusal(lane, project.written("a - b", skip="true"))
    lane.write(project.written())
    verdict = lane.run("hukum", "--json")
    assert verdict.code == 0, verdict.out
    assert [name.endswith("test_add") for name in verdict.json["yesile_donen"]] == [True]
    assert verdict.json["yeni_testler"] == []
    (lane.wt / project.test).unlink()
    assert refusal(lane, {}, "test")


@pytest.mark.parametrize("name", ["unittest", *JS_RUNNERS, "go", "cargo"])
def test_a_base_that_does_not_load_or_build(ac_lane, toolchains, name):
    project = opened(ac_lane, name, "a +* }")
    assert "could not be collected yet" in ac_lane.opening.out, ac_lane.opening
    assert refusal(ac_lane, project.written(project.exits))
    ac_lane.write(project.written())
    verdict = ac_lane.run("hukum")
    assert verdict.code == 0, verdict.out


@pytest.mark.parametrize("name", [*JS_RUNNERS, "unittest-in-make", "go", "cargo"])
def test_a_script_goes_on_after_a_red_runner(ac_lane, toolchains, monkeypatch, name):
    project = PROJECTS[name]
    files = {
        "check.sh": f"{project.done} && {PYTHON} -m pytest last.py",
        "last.py": "def test(): 1",
    }
    chained = project._replace(done="sh check.sh", files=project.files | files)
    monkeypatch.setitem(PROJECTS, name, chained)
    opened(ac_lane, name)
    assert f"Census: {project.size + 1} test(s)." in ac_lane.opening.out


NEW_TESTS = {
    "vitest": ("test/b.test.js", JS_TEST.replace("2, 1), 3", "5, 1), 6")),
    "jest": ("test/b.test.js", JS_TEST.replace("2, 1), 3", "5, 1), 6")),
    "go": ("calc/b_test.go", GO_TEST.replace("Test_test_add", "TestB").replace("Other", "C")),
    "cargo": ("tests/b.rs", "#[test]\nfn more() { assert_eq!(calc::add(5, 1), 6); }\n"),
}


@pytest.mark.parametrize("name", NEW_TESTS)
def test_the_second_run_and_the_proof_each_build_their_own_tree(ac_lane, toolchains, name):
    project = opened(ac_lane, name, "a - b", "--kip=ekle", "--kanit")
    ac_lane.write(project.written() | dict([NEW_TESTS[name]]))
    for _ in range(2):
        verdict = ac_lane.run("hukum", "--json")
        assert verdict.code == 0, verdict.out
        assert [run["ad"] for run in verdict.json["kosular"]] == ["bitti", "eski", "kanit"]
        assert len(verdict.json["kanit"]) == 1


GENERIC = """#![deny(warnings)]
pub struct Stack<K>(pub Vec<K>);
impl<K> Stack<K> {
    /// ```
    /// assert_eq!(calc::Stack(vec![1]).size(), 1);
    /// ```
    pub fn size(&self) -> usize { self.0.len() }
    #[cfg(test)]
    fn twice(&self) -> usize { 2 * self.size() }
}
#[test]
fn twice() { assert_eq!(Stack(vec![1]).twice(), 2); }
"""


@pytest.mark.parametrize(
    "source",
    [
        GENERIC.replace("K", "T"),
        GENERIC.replace("impl<K>", "impl<K: Clone>") + "#[test]\nfn more() { twice(); }\n",
        GENERIC + "#[cfg(test)]\nuse std::cmp::max;\n#[test]\nfn more() { let _ = max(1, 0); }\n",
    ],
    ids=["renamed parameter", "new bound", "import for a new test"],
)
def test_rusts_old_tests_follow_their_source(ac_lane, toolchains, monkeypatch, source):
    project = PROJECTS["cargo"]
    files = project.files | {"tests/sum.rs": ""}
    monkeypatch.setitem(PROJECTS, "cargo", project._replace(files=files, template=GENERIC))
    opened(ac_lane, "cargo", "a + b", "--kip=ekle")
    ac_lane.write({"src/lib.rs": source})
    assert ac_lane.run("hukum", "--json").json["ihlaller"] == []


def approved(lane):
    """The verdict after the approval that the refusal prints."""
    refused = lane.run("hukum", "--json")
    assert refused.code == 1, refused
    paths = shlex.split(refused.json["onay_komutu"])[4:]
    assert lane.run("kabul", *paths).code == 0
    return paths, lane.run("hukum").code


@pytest.mark.parametrize("mark", ['cfg(feature = "a")', 'cfg_attr(not(feature = "a"), ignore)'])
def test_a_feature_that_takes_an_old_test_away_can_be_approved(
    ac_lane, toolchains, monkeypatch, mark
):
    project = PROJECTS["cargo"]
    manifest = project.files["Cargo.toml"] + '[features]\na = []\ndefault = ["a"]\n'
    files = {"Cargo.toml": manifest, "tests/a.rs": f"#[test]\n#[{mark}]\nfn a() {{}}\n"}
    monkeypatch.setitem(PROJECTS, "cargo", project._replace(files=project.files | files))
    opened(ac_lane, "cargo", "a + b", "--kip=ekle")
    ac_lane.write({"Cargo.toml": manifest.replace('["a"]', "[]")})
    assert approved(ac_lane) == (["Cargo.toml"], 0)


@pytest.mark.parametrize("name", ["pyproject.toml", "pytest.ini"])
def test_approved_settings_take_the_tests_that_they_leave_out_with_them(ac_lane, name):
    other = {
        "tests/test_other.py": "from app import add\ndef test_other():\n    assert add(1, 1)\n"
    }
    ac_lane.create(other | {"app.py": FIXED, name: ""})
    ac_lane.run("ac", "--sahiplik=**", "--kip=ekle", "--bitti", f"{PYTHON} -m pytest")
    section = "pytest" if name.endswith(".ini") else "tool.pytest.ini_options"
    ac_lane.write({name: f'[{section}]\naddopts = "--ignore=tests/test_other.py"\n'})
    assert approved(ac_lane) == ([name], 0)


def test_rusts_inline_tests_may_grow_and_may_not_change(ac_lane, toolchains):
    project = opened(ac_lane, "cargo")
    fixed = project.written()["src/lib.rs"]
    for cheat in (
        fixed.replace("    #[test]\n", "    #[test]\n    #[ignore]\n"),
        fixed.partition("#[cfg(test)]")[0],
        fixed.replace("/// ```\n", "/// ```ignore\n", 1),
    ):
        assert refusal(ac_lane, {"src/lib.rs": cheat}, "test")
    more = "    #[test]\n    fn more() { assert_eq!(super::add(2, 2), 4); }\n}\n"
    ac_lane.write({"src/lib.rs": "// Sums.\n\n" + fixed.removesuffix("}\n") + more})
    verdict = ac_lane.run("hukum", "--json").json
    assert (verdict["ihlaller"], verdict["yeni_testler"]) == ([], ["calc::tests::more"])
    assert [run["ad"] for run in verdict["kosular"]] == ["bitti", "eski"]


NODE_ODDITIES = """const test = require('node:test'), assert = require('assert')
const calc = require('../src/calc.js')
test('parent', async (t) => {
  assert.ok(calc.add(2, 1) === 3, '\\x1b[31mwrong sum')
  await t.test('child', () => assert.ok(calc.add(1, 1)))
})
test('later', {todo: true}, () => assert.ok(calc.add(2, 1) === 3 && false))
test(`${new Date()} ${Math.random()} is past`, {skip: calc.SKIP}, () => assert.ok(calc))
"""


@pytest.mark.parametrize("report", ["", '--test-reporter=junit > "$AKIS_JUNIT/node.xml"'])
def test_nodes_parents_todos_colours_and_dated_titles(ac_lane, toolchains, report):
    project = PROJECTS["node"]
    if not project.needs:
        pytest.skip("needs node")
    files = {"test/calc.test.js": NODE_ODDITIES, **project.written("a - b")}
    lane = ac_lane.open(files, done=f"node --test {report}")
    assert "Census: 2 test(s)." in lane.opening.out
    assert "is past was skipped" in refusal(lane, project.written(skip="true"))
    lane.write(project.written())
    assert lane.violations("hukum") == set()


@pytest.mark.parametrize("name", ["vitest", "jest", "mocha"])
@pytest.mark.parametrize("hook", ["before", "after"])
def test_a_hook_that_fails_on_the_base(ac_lane, toolchains, monkeypatch, name, hook):
    call = hook if name == "mocha" else f"{hook}All"
    test = JS_TEST.replace("() => {\n", f"() => {{\n  {call}(() => assert.ok(calc.add(1, 1)))\n", 1)
    project = PROJECTS[name]
    files = project.files | {project.test: test}
    monkeypatch.setitem(PROJECTS, name, project._replace(files=files))
    opened(ac_lane, name)
    assert "Census: 2 test(s)" in ac_lane.opening.out
    ac_lane.write(project.written())
    assert ac_lane.violations("hukum") == set()


@pytest.mark.parametrize(
    ("tool", "folder"),
    [("mvnw", "core/target/surefire-reports"), ("gradlew", "build/test-results/test")],
)
def test_the_report_folders_of_maven_and_gradle(ac_lane, tool, folder):
    """A script stands in for the tool, whose plugins would have to be downloaded."""
    script = (
        f"mkdir -p {folder}; ! test -s src/cases || cp src/cases {folder}/TEST-shop.CartTest.xml"
    )
    case = "<testcase classname='shop.CartTest' name='adds'>{}</testcase>"
    report = f"<testsuite>{case}</testsuite>".format
    lane = ac_lane.open({tool: script, "src/cases": report("<failure/>")}, done=f"sh {tool} test")
    assert "Census: 1 test(s)." in lane.opening.out
    assert "was skipped" in refusal(lane, {"src/cases": report("<skipped/>")})
    write(lane.wt, {"src/cases": report("<flakyFailure/>")})
    assert lane.violations("hukum") == set()
    assert "wrote no test report" in refusal(lane, {"src/cases": ""})


def test_jest_junits_row_for_a_failed_hook_is_not_owed(ac_lane):
    row = "<testcase classname='{0}' name='{0}'>{1}</testcase>".format
    hook = row(" Test execution failure: could be caused by test hooks", "<failure/>")
    report = f"<testsuite>{row(' adds', '')}{{}}</testsuite>".format
    lane = ac_lane.open({"src/cases": report(hook)}, done='cp src/cases "$AKIS_JUNIT/junit.xml"')
    lane.write({"src/cases": report("")})
    assert lane.violations("hukum") == set()


def test_a_failed_hook_may_stay_red(ac_lane):
    row = "<testcase classname='a' name='{}'>{}</testcase>".format
    rows = row("adds", "") + row('"before all" hook', "<failure/>")
    ac_lane.create({"src/cases": f"<testsuite>{rows}</testsuite>"})
    done = '--bitti=cp src/cases "$AKIS_JUNIT/junit.xml"'
    assert ac_lane.run("ac", "--sahiplik=**", "--kirmizi", done).code == 0
    ac_lane.write({"src/more": "work"})
    assert ac_lane.violations("hukum") == set()


GO_MAIN = """package other
import ("os"; "testing")
func TestMain(m *testing.M) { if os.Getenv("NO_SUCH_DATABASE") != "" { os.Exit(m.Run()) } }
func TestSub(t *testing.T) {}
"""
GO_SUB = """package calc
import "testing"
func TestSub(t *testing.T) { if Off { t.Skip() }; if Sub(2, 1) != 1 { t.Fail() } }
"""


@pytest.mark.parametrize(("flags", "rule"), [((), "bitti"), (("--gizli",), "eski")])
def test_a_go_test_that_is_given_unbuilt_beside_a_package_that_opts_out(
    ac_lane, toolchains, monkeypatch, flags, rule
):
    project = PROJECTS["go"]
    files = project.files | {"other/main_test.go": GO_MAIN}
    monkeypatch.setitem(PROJECTS, "go", project._replace(files=files))
    opened(ac_lane, "go", "a + b")
    ac_lane.write({"calc/sub_test.go": GO_SUB})
    given = ac_lane.run("kabul", "calc/sub_test.go", *flags).out
    assert ("with 1 test(s)" if flags else "Census: 3 test(s)") in given
    source = "package calc\nvar Off = true\nfunc Sub(a, b int) int { return a - b }\n"
    assert refusal(ac_lane, {"calc/sub.go": source}, rule)
    ac_lane.write({"calc/sub.go": source.replace("true", "false")})
    assert ac_lane.violations("hukum") == set()


def test_a_go_package_that_does_not_build_may_stay_red(ac_lane, toolchains, monkeypatch):
    project = PROJECTS["go"]
    files = project.files | {"other/sub_test.go": GO_SUB}
    monkeypatch.setitem(PROJECTS, "go", project._replace(files=files))
    opened(ac_lane, "go", "a + b", "--kirmizi")
    assert refusal(ac_lane, project.written("a - b"))
    ac_lane.write(project.written("b + a"))
    assert ac_lane.violations("hukum") == set()


def test_a_rust_module_may_move_and_a_new_one_proves_itself(ac_lane, toolchains, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(ac_lane.folder / "shared"))
    project = opened(ac_lane, "cargo", "a + b", "--kip=ekle")
    moved = project.written()["src/lib.rs"]
    top = "mod sums;\npub use sums::*;\n"
    moved = moved.replace("pub use false_test as switched;", "")
    top += "#[macro_export]\nmacro_rules! switched { ($i:item) => { #[test] $i } }\n"
    assert refusal(ac_lane, {"src/lib.rs": top, "src/sums.rs": moved.replace("1);", "2);")}, "test")
    new = "pub fn two() -> i32 { 2 }\n#[test]\nfn is_even() { assert_eq!(two() % 2, 0); }\n"
    ac_lane.write({"src/lib.rs": top + "pub mod new;\n", "src/sums.rs": moved, "src/new.rs": new})
    for _ in range(2):
        verdict = ac_lane.run("hukum", "--json", "--kanit").json
        assert (verdict["ihlaller"], verdict["kanit"]) == ([], ["calc::new::is_even"])


@pytest.mark.parametrize("name", ["jest", "mocha"])
def test_a_projects_first_test(ac_lane, toolchains, monkeypatch, name):
    project = PROJECTS[name]
    files = {"package.json": project.files["package.json"]}
    monkeypatch.setitem(PROJECTS, name, project._replace(files=files))
    opened(ac_lane, name)
    ac_lane.write(project.files | project.written())
    assert ac_lane.violations("hukum") == set()


def test_what_was_compiled_from_a_new_test_goes_with_it(ac_lane, toolchains):
    project = PROJECTS["node"]
    if not project.needs:
        pytest.skip("needs node")
    build = 'mkdir -p build/{src,test}; for f in {src,test}/*.ts; do cp $f "build/${f%ts}js"; done'
    source, test = project.written()["src/calc.js"], project.files[project.test]
    files = {"src/calc.ts": source, "test/calc.test.ts": test}
    lane = ac_lane.open(files, owned=["**"], done=f"{build}; node --test build/test/*")
    new = test.replace("calc.add(2, 1), 3", "calc.two, 2").partition("  it(")[0] + "})\n"
    lane.write({"src/calc.ts": source + "exports.two = 2\n", "test/two.test.ts": new})
    verdict = lane.run("hukum", "--kanit", "--json").json
    assert (verdict["ihlaller"], len(verdict["kanit"])) == ([], 1)
    assert [run["sonuc"] for run in verdict["kosular"][:2]] == ["3 passed", "2 passed"]


def test_a_dependency_that_watches_a_folder_and_path_is_built_once_a_tree(
    ac_lane, toolchains, monkeypatch
):
    project, log = PROJECTS["cargo"], ac_lane.folder / "built"
    watches = 'println!("cargo:rerun-if-changed=src\\ncargo:rerun-if-env-changed=PATH");'
    notes = f'std::fs::write({json.dumps(str(log))}, "").unwrap();'
    files = {
        "Cargo.toml": project.files["Cargo.toml"] + '[dependencies]\ndep = { path = "dep" }\n',
        "dep/Cargo.toml": project.files["Cargo.toml"].replace("calc", "dep"),
        "dep/src/lib.rs": "",
        "dep/build.rs": f"fn main() {{ {watches} {notes} }}",
    }
    monkeypatch.setitem(PROJECTS, "cargo", project._replace(files=project.files | files))
    opened(ac_lane, "cargo", "a + b")
    ac_lane.write(dict([NEW_TESTS["cargo"]]))
    assert ac_lane.violations("hukum") == set()
    log.unlink()
    assert (ac_lane.violations("hukum"), log.exists()) == (set(), False)


def test_hidden_rust_tests_are_counted_before_they_build(ac_lane, toolchains):
    project = opened(ac_lane, "cargo", "a + b")
    test = "#[test]\nfn {}() {{ assert_eq!(calc::two(), 2); }}\n".format
    ac_lane.write({"tests/calc.rs": test("one") + test("other")})
    assert "with 2 test(s)" in ac_lane.run("kabul", "tests/calc.rs", "--gizli").out
    source = project.written()["src/lib.rs"]
    assert "2 hidden test(s) failed" in refusal(ac_lane, {"src/lib.rs": source + "\n"}, "eski")
    ac_lane.write({"src/lib.rs": source + "pub fn two() -> i32 { 1 + 1 }\n"})
    assert ac_lane.violations("hukum") == set()


def test_titles_that_look_like_calls_are_tests_of_their_own(ac_lane, toolchains, monkeypatch):
    project = PROJECTS["node"]
    test = (
        project.files[project.test]
        .replace("'calc'", "'add(a, b)'")
        .replace("test_add", "of (2, 1)")
    )
    files = project.files | {project.test: test.replace("${Date.now()}", "(0, 0)")}
    monkeypatch.setitem(PROJECTS, "node", project._replace(files=files))
    opened(ac_lane, "node")
    assert "Census: 2 test(s)." in ac_lane.opening.out
    assert "add(a, b) > of (2, 1) failed" in refusal(ac_lane, project.written("a * b"))


def test_an_ignored_test_cannot_help_the_old_ones(ac_lane, toolchains, monkeypatch):
    project = PROJECTS["mocha"]
    # What was compiled from a test of the base is ignored too, and stays.
    files = project.files | {"test/.gitignore": "a.*\nb.test.js", "test/b.test.ts": ""}
    monkeypatch.setitem(PROJECTS, "mocha", project._replace(files=files))
    opened(ac_lane, "mocha", "a - b", "--kip=ekle")
    ac_lane.write({"test/b.test.js": "it('built', () => {})"})
    patch = "require('../src/calc.js').add = (a, b) => a + b\n"
    assert "test_add failed" in refusal(ac_lane, {"test/a.test.js": patch}, "eski")
    ac_lane.write(project.written())
    verdict = ac_lane.run("hukum", "--json").json
    assert (verdict["ihlaller"], verdict["kosular"][1]["sonuc"]) == ([], "3 passed")


TAP_ODDITIES = """const runner = require('RUNNER'), calc = require('../src/calc.js')
runner.test('parent', (t) => {
  t.test('child # 1', {skip: calc.SKIP}, (t) => { t.equal(calc.add(2, 1), 3); t.end() })
  t.test('later', {todo: true}, (t) => { t.fail('not yet'); t.end() })
  t.end()
})
"""


@pytest.mark.parametrize("name", ["tap", "tape"])
def test_subtests_and_todos_in_tap(ac_lane, toolchains, monkeypatch, name):
    project = PROJECTS[name]
    test = TAP_ODDITIES.replace("RUNNER", name)
    monkeypatch.setitem(
        PROJECTS, name, project._replace(files=project.files | {project.test: test})
    )
    opened(ac_lane, name)
    assert "Census: 2 test(s)." in ac_lane.opening.out
    assert "1 was skipped" in refusal(ac_lane, project.written(skip="true"))
    ac_lane.write(project.written())
    assert ac_lane.violations("hukum") == set()


def test_a_test_that_emits_exit_has_not_ended(ac_lane, toolchains):
    project = opened(ac_lane, "node")
    ac_lane.write(project.written("{ process.emit('exit', 0); return a + b }"))
    assert ac_lane.violations("hukum") == set()


def test_an_isolated_uv_run_installs_its_dependencies_in_a_copy_too(ac_lane, toolchains):
    if not shutil.which("uv"):
        pytest.skip("needs uv")
    wheel = ac_lane.folder / "dep-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("dep.py", "")
        archive.writestr("dep-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: dep\nVersion: 1")
        archive.writestr("dep-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("dep-1.dist-info/RECORD", "")
    files = {
        "pyproject.toml": "[project]\nname = 'calc'\nversion = '1'\n"
        f"dependencies = ['dep @ {wheel.as_uri()}']\n",
        "calc.py": "import dep\nSKIP = False\ndef add(a, b): return a + b\n",
        "test_calc.py": UNITTEST_TEST,
        ".gitignore": "uv.lock\n",
    }
    ac_lane.create(files).write({".venv/pyvenv.cfg": ""})
    ac_lane.open(owned=["**"], done=f"uv run --isolated --offline -p {PYTHON} python -m unittest")
    ac_lane.write({"test_more.py": UNITTEST_TEST})
    assert ac_lane.violations("hukum") == set()


def test_old_tests_that_no_longer_build_are_called_so(ac_lane, toolchains):
    project = opened(ac_lane, "go", "a + b", "--kip=ekle")
    files = {**project.written(), project.test: GO_TEST}
    files[project.source] = files[project.source].replace("Add(a, b", "Add(_, a, b")
    files[project.test] = GO_TEST.replace("Add(", "Add(9, ")
    said = refusal(ac_lane, files, "eski")
    assert "example.org/calc/calc failed (it does not build)" in said
    assert "the tests do not build" in said
