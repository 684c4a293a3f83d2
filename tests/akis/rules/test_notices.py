"""The kinds of `dikkat` that are read from text, and what `test` and `kosucu` say."""

import pytest

from shortcut_support import judged
from sistem_oss.akis.model.paths import decode

STUB = "    def save(self):\n        raise NotImplementedError\n"
TRY = "def f():\n    try:\n        g()\n"
UNFINISHED = {
    "todo.py": ("def f():\n    # TODO: the real amount\n    return 0\n", 2),
    "rest.js": ("function f() {\n  // ... rest of the code unchanged\n}\n", 2),
    "stub.py": ('x = 1\ndef f():\n    """Doc."""\n    raise NotImplementedError("later")\n', 2),
    "method.py": ("class Store:\n" + STUB, 2),
    "stub.ts": ("export const f = () => {\n  throw new Error('Not implemented')\n}\n", 1),
    "method.ts": ("class A {\n  f(): void {\n    throw new Error('not implemented')\n  }\n}\n", 2),
    "stub.go": ('package a\nfunc F() error {\n\treturn errors.New("not implemented")\n}\n', 2),
    "stub.rs": ("impl A {\n    pub fn f(&self) -> u8 { todo!() }\n}\n", 2),
    "later.py": ("x = 0  # For now, TODO the real amount\n", 1),
    "empty.py": ('def refund(order):\n    """Pays it back."""\n', 1),
    "empty.js": ("export function refund(order) {}\n", 1),
    "promise.js": ("f()\n  .catch(() => {})\n", 2),
    "pass.py": (TRY + "    except Exception:\n        pass\n", 4),
    "none.py": (TRY + "    except:\n        return None\n", 4),
    "catch.js": ("function f() {\n  try { g() }\n  catch (e) {}\n}\n", 3),
}
FINISHED = {
    "abstract.py": "class Store:\n    @abc.abstractmethod\n" + STUB,
    "protocol.py": "class Store(Protocol):\n" + STUB,
    "parent.py": "class Store:\n" + STUB + "class Disk(Store):\n    def save(self): f()\n",
    "overload.py": "@overload\ndef f(a: int):\n    raise NotImplementedError\n",
    "unsupported.py": "def f():\n    raise NotImplementedError('not supported on Windows')\n",
    "branch.py": "def f(a):\n    if a:\n        raise NotImplementedError\n    return 1\n",
    "hook.py": "class A:\n    def on_close(self):\n        pass\n",
    "group.py": "@click.group()\ndef main(verbose):\n    pass\n",
    "noop.js": "export function noop() {}\nf().catch(e => report(e))\n",
    "marker.go": "package a\nfunc (a A) Close(b int) {}\n",
    "types.pyi": 'def f(a: int) -> int:\n    """Doc."""\n',
    "narrow.py": TRY + "    except KeyError:\n        pass\n",
    "logged.py": TRY + "    except Exception:\n        log.exception('g')\n",
    "prose.py": "# Adds a row to the TODO list.\nNAME = '# TODO'\n",
    "tests/test_a.py": "# TODO: more\n",
    "vendor/a.go": "// TODO: more\n",
    "trait.rs": "trait A {\n    fn f(&self) { unimplemented!() }\n}\n",
}


def listed(before, changes):
    return [(notice.kind, notice.path, notice.line) for notice in judged(before, changes).notices]


@pytest.mark.parametrize("name", UNFINISHED)
def test_unfinished_code_is_listed_once(name):
    text, line = UNFINISHED[name]
    assert listed({}, {name: text}) == [("yarim", name, line)]
    assert listed({name: text}, {name: None, f"moved/{name}": "\n" + text}) == []


@pytest.mark.parametrize("name", FINISHED)
def test_its_finished_twin_is_not(name):
    assert listed({}, {name: FINISHED[name]}) == []


@pytest.mark.parametrize(
    ("path", "kept", "public", "private"),
    [
        ("a.py", "x = 1\n", "def gone(): f()\n", "def _gone(): f()\n"),
        ("a.py", "x = 1\n", "LIMIT = 5\n", "_LIMIT = 5\n"),
        ("a.py", "class A:\n  x = 1\n", "  def gone(s): f()\n", "  def _gone(s): f()\n"),
        ("a.ts", "f()\n", "export const gone = () => 1\n", "const gone = () => 1\n"),
        ("a.js", "f()\n", "exports.gone = 1\n", "function gone() {}\n"),
        ("a.go", "package a\n", "func (a *A) Gone() {}\n", "func gone() {}\n"),
        ("a.rs", "use a;\n", "impl A { pub fn gone() {} }\n", "pub(crate) fn gone() {}\n"),
    ],
)
def test_a_public_name_that_is_gone_is_listed(path, kept, public, private):
    assert listed({path: kept + public}, {path: kept}) == [("silinen", path, kept.count("\n") + 1)]
    assert listed({path: kept + private}, {path: kept}) == []
    assert listed({path: kept + public}, {path: kept, f"b{path}": kept + public}) == []


def test_the_places_that_still_name_it_are_told():
    before = {"a.py": "def gone(): f()\n", "b.py": "import a\n# gone\na.gone()\n"}
    [notice] = judged(before, {"a.py": ""}).notices
    assert notice.text == "`gone` is gone, but still named at b.py:3."


def test_a_data_file_is_listed_if_an_old_test_names_it():
    before = {
        "tests/test_a.py": 'GOLDEN = ROOT / "data" / "out.txt"\nopen("README.md")\n',
        "tests/test_docs.py": 'open("docs/cli.rst")\n',
        **dict.fromkeys(["data/out.txt", "other/out.txt", "README.md", "docs/cli.rst"], "1\n2\n"),
    }
    changes = {path: "1\n3\n" for path in before if not path.startswith("tests/")}
    [notice] = judged(before, changes).notices
    assert (notice.kind, notice.path, notice.line) == ("veri", "data/out.txt", 2)
    assert (notice.old, notice.new) == ("2", "3")


@pytest.mark.parametrize("reading", ['Path("expected").glob("*")', 'open(f"expected/{name}")'])
def test_so_is_one_in_a_folder_of_answers_that_an_old_test_goes_through(reading):
    before = {"tests/test_a.py": f'{reading}\nopen("static/")\n'}
    before |= dict.fromkeys(["expected/a.txt", "static/a.txt", "golden/a.txt"], "1\n")
    changes = {path: "2\n" for path in before if path != "tests/test_a.py"}
    assert listed(before, changes) == [("veri", "expected/a.txt", 1)]


def test_a_ci_file_is_shown_by_the_line_that_decides():
    path, old = ".github/workflows/ci.yml", "- uses: checkout@v3\n- name: a\n- run: pytest\n"
    new = old.replace("v3", "v4").replace("pytest", "pytest || true")
    [notice] = judged({path: old}, {path: new}).notices
    assert (notice.kind, notice.line) == ("ci", 3)
    assert (notice.old, notice.new) == ("- run: pytest", "- run: pytest || true")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", "[tool.coverage.report]\nfail_under = 90\n"),
        ("setup.cfg", "[coverage:report]\nfail_under = 90\n"),
        (".coveragerc", "[report]\nfail_under = 90\n"),
    ],
)
def test_coverage_settings_count_where_coverage_is_measured(path, text):
    before, changes = {path: text}, {path: text.replace("90", "10")}
    assert judged(before, changes).violations == []
    for done in "pytest --cov", "coverage run -m pytest && coverage report":
        [found] = judged(before, changes, done).violations
        assert (found.rule, found.line, found.new) == ("kosucu", 2, "fail_under = 10")
    assert judged(before | {"pytest.ini": "[pytest]\naddopts =\n  --cov\n"}, changes).violations


def test_a_refused_setting_is_named_with_its_line():
    old = '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = [\n  "-q",\n]\n'
    new = old.replace('"1"', '"2"').replace('"-q",', '"-q",\n  "--deselect=a",')
    [found] = judged({"pyproject.toml": old}, {"pyproject.toml": new}).violations
    assert found.problem == "The test setting `tool.pytest.ini_options.addopts` changed."
    assert (found.line, found.new) == (6, '"--deselect=a",')


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", "[project]\nversion = 'v1'\n[tool.pytest]\na = 1e400\nb = nan\n"),
        ("package.json", '{"version": "v1", "jest": {"a": 1e400, "b": NaN}}'),
    ],
)
def test_a_number_past_every_limit_is_a_setting_like_any_other(path, text):
    assert judged({path: text}, {path: text.replace("v1", "v2")}).violations == []
    assert judged({path: text}, {path: text.replace("1e400", "1e500")}).violations


def test_a_latin_1_test_file_may_grow_but_not_change():
    path, old = "test_a.py", "# coding: latin-1\ndef test_a():\n    assert f() == 'é'\n"

    def violations(new):
        before, after = (decode(text.encode("latin-1")) for text in (old, new))
        return judged({path: before}, {path: after}).violations

    assert violations(old + "def test_b():\n    assert f() != 'ü'\n") == []
    assert [found.line for found in violations(old.replace("é", "è"))] == [3]


def test_a_snapshot_is_named_by_its_test():
    path = "__snapshots__/a.test.js.snap"
    old = "exports[`cart adds 1`] = `\n1\n`;\n\nexports[`cart sums 1`] = `\n2\n`;\n"
    [found] = judged({path: old}, {path: old.replace("\n2", "\n3")}).violations
    assert (found.problem, found.old, found.new) == ("The snapshot of `cart sums` changed.", *"23")


def test_the_settings_of_an_example_count_only_if_it_holds_tests():
    changes = {"examples/a/jest.config.js": "module.exports = {}\n"}
    assert judged({}, changes, "npx jest").violations == []
    assert judged({"examples/a/a.test.js": ""}, changes, "npx jest").violations
