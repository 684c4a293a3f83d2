"""What the second run and the proof make of unusual done commands, and what they keep secret."""

import os
import shlex

import pytest

from gate_support import BUGGY, FIXED, PYTHON, TEST, TEST_PATH, gate
from support import posix_only

DONE = f"{PYTHON} -m pytest -q"
SUB = "\n\ndef sub(a, b):\n    return a - b\n"
SUB_TEST = "from app import sub\n\n\ndef test_sub():\n    assert sub(5, 2) == 3\n"
UNIT = "import unittest, app\nclass T(unittest.TestCase):\n    def test_a(self): app.add(1, 1)\n"


def opened(lane, files=None, done=DONE):
    lane.create(files)
    outcome = lane.run("ac", "--sahiplik=**", "--kip=ekle", "--bitti", done)
    assert outcome.code == 0, outcome.err
    return lane


def rules(lane, files, *flags):
    lane.write(files)
    return {rule for rule, _ in lane.violations("hukum", *flags)}


def test_a_test_script_may_grow_and_its_exit_code_counts(ac_lane):
    script = "import app\nassert app.add(2, 1) == 3\n"
    done = f"{DONE} tests/test_other.py && PYTHONPATH=. {PYTHON} {TEST_PATH}"
    lane = opened(ac_lane, {TEST_PATH: script, "tests/test_other.py": "def test(): 1\n"}, done)
    patched = script.replace("assert", "app.__dict__.update(add=int.__add__)\nassert")
    assert rules(lane, {TEST_PATH: patched}) == {"eski"}
    assert rules(lane, {"app.py": FIXED, TEST_PATH: script + "assert app.add(4, 4)\n"}) == set()


@pytest.mark.parametrize(
    ("done", "files"),
    [
        (f"{PYTHON} -m unittest tests.test_new", {"tests/test_new.py": UNIT}),
        (f"{DONE} tests/new", {"tests/new/test_sub.py": SUB_TEST}),
        (f"{DONE} {TEST_PATH}::test_sub", {TEST_PATH: TEST + SUB_TEST}),
    ],
    ids=["module", "folder", "function"],
)
def test_a_done_command_that_asks_for_a_test_yet_to_be_written(ac_lane, done, files):
    assert rules(opened(ac_lane, done=done), {"app.py": FIXED + SUB, **files}) == set()


def test_one_approval_covers_the_fixture_that_a_changed_test_needs(ac_lane):
    lane = opened(ac_lane, {"app.py": FIXED})
    fixture = "import pytest\n\n\n@pytest.fixture\ndef three():\n    return 3\n"
    changed = TEST.replace("test_add()", "test_add(three)").replace("== 3", "== three")
    lane.write({TEST_PATH: changed, "tests/conftest.py": fixture})
    assert gate(*shlex.split(lane.run("hukum", "--json").json["onay_komutu"])[1:]).code == 0
    assert rules(lane, {}) == set()


def test_an_import_alone_is_no_proof(ac_lane):
    lane = opened(ac_lane, {"app.py": FIXED})
    imports = TEST.replace("import add", "import add, sub")
    assert rules(lane, {"app.py": FIXED + SUB, TEST_PATH: imports}, "--kanit") == {"kanit"}
    assert rules(lane, {TEST_PATH: imports + "    assert sub(3, 1) == 2\n"}, "--kanit") == set()


@posix_only
def test_a_hidden_test_leaves_no_trace_where_the_writer_looks(ac_lane, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setenv("XDG_CACHE_HOME", str(temporary))
    lane = opened(ac_lane)
    hidden = "def test_unseen(tmp_path):\n    assert tmp_path\n"
    lane.write({"tests/unseen/test_unseen.py": hidden, ".pytest_cache/v/cache/nodeids": "unseen"})
    lane.write({"tests/unseen/__pycache__/test_unseen.pyc": hidden})
    assert lane.run("kabul", "tests/unseen/test_unseen.py", "--gizli").code == 0
    tells = "import glob\ndef add(a, b):\n    assert not glob.glob('tests/u*/*')[:1], "
    lane.write({"app.py": tells + "glob.glob('tests/u*/*')\n    return a + b\n"})
    shown = lane.run("hukum", "--json")
    assert "test_add failed" in shown.out
    places = [path for top in (lane.wt, temporary) for path in top.rglob("*")]
    seen = [os.fsencode(p) + (p.read_bytes() if p.is_file() else b"") for p in places]
    assert not [text[:200] for text in (shown.out.encode(), *seen) if b"test_unseen" in text]
    assert not [path for path in places if path.name == "unseen"]


@pytest.mark.parametrize(
    ("path", "cause"), [("tests/test_b.py", "runs no test in"), ("app.py", "is source")]
)
def test_what_could_not_work_as_a_hidden_test_is_refused(ac_lane, path, cause):
    lane = opened(ac_lane, done=f"{DONE} {TEST_PATH}")
    lane.write({path: BUGGY + TEST})
    outcome = lane.run("kabul", path, "--gizli")
    assert (outcome.code, cause in outcome.err, (lane.wt / path).exists()) == (2, True, True)


def test_no_part_of_a_key_in_a_failure_is_shown(ac_lane):
    key = "ghp_" + "aB3dE5gH7j" * 3 + "K9mN1p"
    lane = opened(ac_lane)
    parts = f"'x ' * 85 + {key[:4]!r} + {key[4:]!r}"
    lane.write({"app.py": f"KEY = {parts}\n{chr(10) * 9}def add(a, b):\n    raise OSError(KEY)\n"})
    shown = lane.run("hukum")
    assert "test_add failed (OSError: x x" in shown.out
    assert key[:12] not in shown.out + (lane.job / "bitti.log").read_text()


def test_a_test_file_that_git_ignores_is_the_writers_too(ac_lane):
    lane = opened(ac_lane, {".gitignore": "*_local.py\n"})
    patch = "import app\napp.add = int.__add__\n"
    assert rules(lane, {"app.py": BUGGY + SUB, "tests/test_0_local.py": patch}) == {"eski"}
    assert rules(lane, {"app.py": FIXED + SUB, "tests/test_0_local.py": SUB_TEST}) == set()


def test_an_approval_lets_go_of_the_tests_that_a_shared_file_made(ac_lane):
    shared = "class Shared:\n    def test_a(self): assert self\n"
    user = "from shared import Shared\nclass TestIt(Shared): pass\n"
    files = {"tests/shared.py": shared + "    def test_b(self): assert self\n", TEST_PATH: user}
    lane = opened(ac_lane, files)
    lane.write({"tests/shared.py": shared})
    assert "1 test(s) no longer exist" in lane.run("kabul", "tests/shared.py").err
    assert rules(lane, {}) == set()


@pytest.mark.parametrize(
    ("path", "loader"),
    [("page.py", "DocTestSuite('page')"), ("page.rst", "DocFileSuite('page.rst')")],
)
@pytest.mark.parametrize("is_loaded", [True, False])
def test_doctests_that_a_test_loads_may_not_change(ac_lane, path, loader, is_loaded):
    page = '"""\n>>> 1 + 2\n3\n\n"""\n'
    test = f"import doctest\ndef load_tests(*_):\n    return doctest.{loader}\n" * is_loaded
    ac_lane.create({path: page, "tests/test_more.py": test})
    ac_lane.run("ac", "--sahiplik=**", "--kip=ekle", "--sayimsiz", "--bitti=python -m unittest")
    ac_lane.write({path: page.replace("3", "4")})
    assert ac_lane.run("denetle").code == int(is_loaded)


def test_a_readme_among_the_tests_may_change_unless_a_test_needs_it(ac_lane):
    notes, fixture = "tests/README.md", "tests/fixtures/README.md"
    test = f"import app\ndef test_a():\n    assert str(app.add(2, 1)) in open({notes!r}).read()\n"
    lane = opened(ac_lane, {notes: "It is 3.", fixture: "a", TEST_PATH: test})
    assert rules(lane, {"app.py": FIXED, notes: "The sum is 3."}) == set()
    assert rules(lane, {"app.py": BUGGY, notes: "It is 1."}) == {"eski"}
    assert rules(lane, {"app.py": FIXED, notes: "It is 3.", fixture: "b"}) == {"test"}


def test_a_module_may_move_with_its_doctests(ac_lane):
    source = 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n'
    lane = opened(ac_lane, {"src/a.py": source}, f"{DONE} --doctest-modules src")
    lane.git("mv", "src/a.py", "src/b.py")
    assert rules(lane, {}) == set()


def test_a_document_whose_examples_the_suite_runs(ac_lane):
    page = "# Sums\n\n```\n>>> from app import add\n>>> add(2, 1)\n3\n\n```\n"
    lane = opened(ac_lane, {"README.md": page}, f"{DONE} --doctest-glob='*.md' README.md")
    assert "test" in rules(lane, {"README.md": page.replace("\n3", "\n1")})
    patch = page.replace(">>> add", ">>> globals().update(add=int.__add__)\n>>> add")
    assert rules(lane, {"README.md": patch}) & {"test", "eski"}
    grown = page.replace("Sums", "Adding") + "\n>>> add(4, 4)\n8\n"
    assert rules(lane, {"app.py": FIXED, "README.md": grown}) == set()


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        ("# Sums", "# Adding", set()),
        ("1, 1), 2", "1, 1), 3", {("test", "README.md")}),
        ("```rust", "```rust,ignore", {("test", "README.md")}),
    ],
)
def test_a_readme_that_a_crate_includes(ac_lane, old, new, broken):
    page = "# Sums\n\n```rust\nassert_eq!(calc::add(1, 1), 2);\n```\n"
    files = {"README.md": page, "src/lib.rs": '#![doc = include_str!("../README.md")]\n'}
    lane = ac_lane.open(files, owned=["**"])
    lane.write({"README.md": page.replace(old, new)})
    assert lane.violations() == broken


@pytest.mark.parametrize(
    ("source", "module", "uses"),
    [
        ("src/index.js", "src/ab-test.js", "module.exports = require('./ab-test')\n"),
        ("src/lib.rs", "src/ab_test.rs", "pub mod ab_test;\n"),
    ],
)
def test_a_new_module_with_a_tests_name_stays_in_the_second_run(ac_lane, source, module, uses):
    lane = opened(ac_lane, {source: ""}, f"test -e {module[:-1]}?")
    assert rules(lane, {module: "", source: "\n"}) == {"eski"}
    assert rules(lane, {source: uses}) == set()


def test_a_test_that_was_approved_is_still_a_proof_and_a_frozen_one_is_none(ac_lane):
    lane = ac_lane.open({"app.py": FIXED}, done=DONE)
    lane.write({"tests/test_given.py": SUB_TEST})
    assert lane.run("kabul", "tests/test_given.py").code == 0
    assert rules(lane, {"app.py": FIXED + SUB}, "--kanit") == {"kanit"}
    lane.write({TEST_PATH: TEST + SUB_TEST})
    assert lane.run("kabul", TEST_PATH).code == 0
    assert rules(lane, {}, "--kanit") == set()


def test_a_hidden_version_of_a_test_that_runs_as_a_script(ac_lane):
    lane = opened(
        ac_lane, {TEST_PATH: UNIT + "unittest.main()"}, f"PYTHONPATH=. {PYTHON} {TEST_PATH}"
    )
    lane.write({TEST_PATH: f"{UNIT}    def test_b(self): assert app.add(1, 1)\nunittest.main()"})
    assert "with 2 test(s)" in lane.run("kabul", TEST_PATH, "--gizli").out
    assert rules(lane, {"app.py": BUGGY + SUB}) == {"eski"}
    assert rules(lane, {"app.py": FIXED}) == set()


@pytest.mark.parametrize(("done", "broken"), [("nox", {("kosucu", "noxfile.py")}), (DONE, set())])
def test_a_noxfile_counts_only_where_nox_runs(ac_lane, done, broken):
    lane = ac_lane.open({"noxfile.py": ""}, owned=["**"], done=done, census=False)
    lane.write({"noxfile.py": "import nox\n"})
    assert lane.violations() == broken
