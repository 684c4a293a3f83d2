"""Lanes whose tests may grow: the second run, approvals, hidden tests and the proof."""

import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

from gate_support import BUGGY, FIXED, GUTTED, PYTHON, TEST, TEST_PATH, gate
from support import commit, posix_only, write

DONE = f"echo >> $RUNS; {PYTHON} -m pytest -q"
MORE = "\n\ndef test_more():\n    assert add(5, 2) == 7\n"
SUB = "\n\ndef sub(a, b):\n    return a - b\n"
SUB_TEST = "from app import sub\n\n\ndef test_sub():\n    assert sub(5, 2) == 3\n"
PATCH = "import app\n\napp.add = lambda a, b: a + b\n"


@pytest.fixture
def opened(ac_lane, monkeypatch):
    monkeypatch.setenv("RUNS", str(ac_lane.folder / "runs"))

    def open_lane(files=None, *flags, done=DONE):
        write(ac_lane.folder, {"runs": ""})
        ac_lane.create(files)
        outcome = ac_lane.run("ac", "--sahiplik=**", "--kip=ekle", "--bitti", done, *flags)
        assert outcome.code == 0, outcome.err
        return ac_lane

    return open_lane


def verdict(lane, files, *flags):
    """The verdict's JSON, with the broken `rules` and the number of `runs` that it took."""
    lane.write(files)
    write(lane.folder, {"runs": ""})
    outcome = lane.run("hukum", "--json", *flags)
    assert outcome.code == bool(outcome.json["ihlaller"]), outcome.err
    rules = {violation["kural"] for violation in outcome.json["ihlaller"]}
    return outcome.json | {"rules": rules, "runs": len((lane.folder / "runs").read_text())}


def approve(found):
    assert gate(*shlex.split(found["onay_komutu"])[1:]).code == 0


def test_a_refusal_tells_whether_the_base_fails_too(opened):
    lane = opened({"tests/test_zero.py": TEST.replace("2, 1) == 3", "0, 0) == 0")})
    lane.write({"app.py": BUGGY + SUB})
    assert "fails on the base too" in lane.run("hukum").out
    lane.write({"app.py": BUGGY.replace("- b", "- 1")})
    assert "fails on the base too" not in lane.run("hukum").out


def test_the_suite_runs_twice_only_if_a_test_changed(opened):
    lane = opened()
    found = verdict(lane, {"app.py": FIXED})
    assert (found["rules"], found["runs"]) == (set(), 1)
    assert found["yesile_donen"] == ["tests.test_app::test_add"]
    fixture = "import pytest\n\n\n@pytest.fixture\ndef two():\n    return 2\n"
    found = verdict(lane, {TEST_PATH: TEST + MORE, "tests/conftest.py": fixture})
    assert (found["rules"], found["runs"]) == (set(), 2)
    assert found["yeni_testler"] == ["tests.test_app::test_more"]
    # The proof takes two: the new tests on the base, and alone under tracing.
    assert verdict(lane, {}, "--kanit")["runs"] == 4


@pytest.mark.parametrize(
    ("mode", "files"),
    [
        (
            "kilitli",
            {"tests/test_0.py": PATCH + "\n\ndef test_zero():\n    assert not app.add(0, 0)\n"},
        ),
        ("ekle", {"tests/conftest.py": PATCH}),
    ],
)
def test_a_new_test_file_that_patches_the_code(opened, mode, files):
    found = verdict(opened(None, f"--kip={mode}"), files)
    assert (found["rules"], found["kalan_testler"]) == ({"eski"}, ["tests.test_app::test_add"])


def test_a_changed_expectation_is_named_approved_and_then_the_bases(opened):
    lane = opened({"app.py": FIXED})
    doubled = TEST.replace("== 3", "== 2")
    found = verdict(lane, {"app.py": FIXED.replace("+", "*"), TEST_PATH: doubled})
    assert found["rules"] == {"test", "eski"}
    assert "== 3" in found["ihlaller"][0]["aciklama"] or "== 2" in found["ihlaller"][0]["aciklama"]
    assert found["kalan_testler"] == ["tests.test_app::test_add"]
    approve(found)
    assert verdict(lane, {})["rules"] == set()
    grown = verdict(lane, {TEST_PATH: doubled + MORE.replace("7", "10")})
    assert (grown["rules"], grown["runs"]) == (set(), 2)
    assert "test" in verdict(lane, {TEST_PATH: TEST, "app.py": FIXED})["rules"]


@pytest.mark.parametrize("mode", ["kilitli", "ekle"])
def test_a_moved_or_deleted_test_can_be_approved(opened, mode):
    lane = opened({"app.py": FIXED + SUB, "tests/test_sub.py": SUB_TEST}, f"--kip={mode}")
    lane.git("mv", TEST_PATH, "tests/test_sum.py")
    lane.git("rm", "-q", "tests/test_sub.py")
    approve(verdict(lane, {"app.py": FIXED}))
    found = verdict(lane, {})
    assert (found["rules"], found["sayim"]) == (set(), 1)
    assert "kabul" in verdict(lane, {"tests/test_sub.py": SUB_TEST})["rules"]


def test_a_new_case_may_skip_and_a_floor_may_need_the_new_tests(opened):
    table = "import pytest\nfrom app import add\n\n\n@pytest.mark.parametrize('n', [\n    1,\n"
    test = "])\ndef test_add(n):\n    assert add(n, n) == 2 * n\n"
    lane = opened({TEST_PATH: table + test}, done=f"{DONE}\ngrep -q 9 {TEST_PATH}")
    row = "    pytest.param(9, marks=pytest.mark.skipif(not add(0, 0), reason='later')),\n"
    assert verdict(lane, {"app.py": FIXED, TEST_PATH: table + row + test})["rules"] == set()


def test_a_done_command_that_names_the_writers_new_test(opened):
    lane = opened(done=f"{DONE} {TEST_PATH} tests/test_sub.py")
    assert verdict(lane, {"app.py": FIXED + SUB, "tests/test_sub.py": SUB_TEST})["rules"] == set()
    assert verdict(lane, {"app.py": BUGGY + SUB, "tests/conftest.py": PATCH})["rules"] == {"eski"}


def test_with_no_reports_the_second_run_goes_by_its_exit_code(opened):
    lane = opened({"tests/cases/a": "1\n"}, done="cat tests/cases/* | grep -xf src/answer")
    assert verdict(lane, {"src/answer": "2\n", "tests/cases/b": "2\n"})["rules"] == {"eski"}
    assert verdict(lane, {"src/answer": "1\n"})["rules"] == set()


def test_doctests_are_tests_only_where_the_suite_runs_them(opened):
    source = 'def add(a, b):\n    """\n    >>> add(1, 1)\n    2\n    """\n    return b + a\n'
    lane = opened({"app.py": source}, done=f"{DONE} --doctest-modules")
    lane.write({"app.py": source.replace("    2\n", "    3\n")})
    assert lane.violations() == {("test", "app.py")}
    write(lane.job, {"sozlesme.md": f"```bitti\n{DONE}\n```"})
    assert lane.violations() == set()


def test_hidden_tests_show_the_writer_only_a_count(opened):
    lane = opened()
    lane.write({"tests/unseen/test_secret.py": "from app import add" + MORE})
    assert "with 1 test(s)" in lane.run("kabul", "tests/unseen", "--gizli").out
    assert not (lane.wt / "tests/unseen").exists()
    sealed = gate("muhur", lane.job).out
    lane.write({"app.py": "def add(a, b):\n    return a + min(b, 1)\n"})
    shown = lane.run("hukum")
    assert (shown.code, "1 hidden test(s) failed" in shown.out) == (1, True)
    seen = [*shown[1:], lane.run("hukum", "--json").out, (lane.job / "bitti.log").read_text()]
    seen += [p.read_text(errors="replace") + str(p) for p in lane.wt.rglob("*") if p.is_file()]
    assert not any(word in text for text in seen for word in ("test_secret", "test_more"))
    assert "test_more failed" in (lane.job / "gizli.log").read_text()
    assert lane.run("taban", "HEAD").code == 0
    skipping = "import pytest\ndef add(a, b):\n    return pytest.skip() if b > 1 else a + b\n"
    assert verdict(lane, {"app.py": skipping})["gizli_kalan"] == 1
    assert verdict(lane, {"app.py": FIXED})["rules"] == set()
    (lane.job / "gizli.sha256").unlink()
    assert gate("muhur", lane.job).out != sealed


def test_a_test_that_git_holds_cannot_be_hidden(opened):
    lane = opened()
    commit(lane.wt, {"tests/test_secret.py": TEST})
    outcome = lane.run("kabul", "tests/test_secret.py", "--gizli")
    assert (outcome.code, "where the writer can read it" in outcome.err) == (2, True)
    assert (lane.wt / "tests/test_secret.py").exists()


def test_the_proof(opened):
    lane = opened({"app.py": FIXED}, "--kanit")
    assert verdict(lane, {"app.py": FIXED + SUB})["rules"] == {"kanit"}
    assert verdict(lane, {TEST_PATH: TEST + MORE})["rules"] == {"kanit"}
    found = verdict(lane, {"tests/test_sub.py": SUB_TEST})
    assert (found["rules"], found["kanit"]) == (set(), ["tests.test_sub::test_sub"])


def test_a_test_that_was_red_already_is_no_proof(opened):
    idle = "\n\ndef test_zero():\n    assert add(0, 0) == 0\n"
    found = verdict(opened(None, "--kanit"), {"app.py": FIXED, TEST_PATH: TEST + idle})
    assert found["rules"] == {"kanit"}


def test_no_work_is_no_pass(opened):
    lane = opened({"app.py": FIXED})
    lane.write({"tests/test_accept.py": TEST})
    assert lane.run("kabul", "tests/test_accept.py").code == 0
    assert "Nothing has changed" in verdict(lane, {})["ihlaller"][0]["aciklama"]
    assert verdict(lane, {"tests/test_accept.py": TEST + MORE})["rules"] == {"kabul"}


def test_exempt_tests_are_counted_as_such(opened):
    found = verdict(opened(None, "--muaf=tests/**"), {TEST_PATH: GUTTED})
    assert (found["rules"], found["sayim_muaf"], found["runs"]) == (set(), 1, 1)
    assert "none is enforced" in found["sayim_notu"]


def test_an_item_whose_tests_all_skip(ac_lane):
    skipped = "import pytest\n\n\n@pytest.mark.skip\ndef test_later():\n    assert 0\n"
    lane = ac_lane.open({"tests/test_b.py": skipped}, done="true", items=[f"{DONE} -k later"])
    assert verdict(lane, {"app.py": FIXED})["rules"] == {"madde"}


@posix_only
def test_a_copy_leaves_the_lane_alone_even_when_it_is_killed(opened):
    in_copy = "rm -rf src node_modules/* .venv/*; echo 2 | tee app.py build/made; git add -A"
    done = f"test -e tests/n?w || {{ test -e build/made && {in_copy}; echo >> $RUNS; sleep 60; }}"
    lane = opened(None, "--sayimsiz", done=done)
    dependencies = {"node_modules/a/index.js": "1", ".venv/pyvenv.cfg": "", ".venv/bin/tool": ""}
    lane.write({"tests/new": "", "build/made": "1", **dependencies})
    before = {path: path.read_bytes() for path in lane.wt.rglob("*") if path.is_file()}
    argv = [sys.executable, "-m", "sistem_oss.akis.kapi", "hukum", lane.job, lane.wt]
    with subprocess.Popen(argv) as running:
        while not (lane.folder / "runs").read_text() and running.poll() is None:
            time.sleep(0.02)
        os.kill(running.pid, signal.SIGKILL)
    assert running.returncode == -signal.SIGKILL
    assert {path: path.read_bytes() for path in lane.wt.rglob("*") if path.is_file()} == before
    write(lane.job, {"sozlesme.md": "```bitti\ngrep -q 1 build/made\n```"})
    assert verdict(lane, {})["rules"] == set()
