"""What the tests checked, through `sina`: `kosulmayan_test`, `--kanit`, `--mutasyon`, `--siki`."""

import os
import re
import signal
import subprocess
import sys
import time

import pytest

from agent_support import Repo
from gate_support import PYTEST, PYTHON, gate
from sistem_oss.akis.tracing import changed_files, unrun_tests
from sistem_oss.akis.tracing.source import Source
from sistem_oss.ortak.formats.outcomes import Case
from sistem_oss.ortak.system import programs
from support import git, make_repo, posix_only, write
from turn_support import STOP, prompt

pytestmark = posix_only
UNITTEST = f"{PYTHON} -m unittest"
SHOP = "def total(a, b):\n    return a + b\n"
REFUND = """
def refund(paid, hours):
    if hours > 24:
        return paid
    return paid // 2
"""


def case(*checks, head=""):
    body = "".join(f"    def test_{n}(self):\n        {each}\n" for n, each in enumerate(checks))
    return f"import unittest\nimport shop\n{head}\nclass T(unittest.TestCase):\n{body}"


PROJECT = {"shop.py": SHOP, "test_shop.py": case("assert shop.total(4, 5) == 9")}


@pytest.fixture
def sina(tmp_path, monkeypatch):
    def judge(work, *flags, base=PROJECT, done=UNITTEST, gone=()):
        root = make_repo(tmp_path / "shop", base | {".gitignore": "__pycache__\n"})
        write(root, work)
        for path in gone:
            (root / path).unlink()
        monkeypatch.chdir(root)
        before = git(root, "status", "--porcelain"), git(root, "diff")
        outcome = gate("sina", "--json", "--bitti", done, *flags)
        assert outcome.code < 2, outcome.err
        assert (git(root, "status", "--porcelain"), git(root, "diff")) == before
        return outcome.json

    return judge


def places(verdict, kind):
    return [(each["yol"], each["satir"]) for each in verdict["dikkat"] if each["tur"] == kind]


def test_tests_that_check_nothing_are_listed_and_refused_by_siki(sina):
    expected_failure = (
        "    @unittest.expectedFailure\n    def test_later(self):\n        assert 0\n"
    )
    user = "from test_mixin import Shared\nclass U(Shared, unittest.TestCase): pass\n"
    work = {
        "test_new.py": case("assert shop.total(1, 1) == 2") + expected_failure + user,
        "deep/test_lost.py": case("assert shop.total(1, 1) == 3"),
        "test_mixin.py": "class Shared:\n    def test_shared(self):\n        assert self.id()\n",
    }
    verdict = sina(work, "--siki")
    assert places(verdict, "kosulmayan_test") == [("deep/test_lost.py", 5), ("test_new.py", 8)]
    assert [each["kural"] for each in verdict["ihlaller"]].count("siki") == 2


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("test_a.py", "def test_a():\n    f()\n    def test_b():\n        g()\n", [3]),
        ("test_a.py", "def test_a():\n    def test_b():\n        g()\n    f(test_b)\n", []),
        ("a_test.go", "package a\nfunc testB(t *testing.T) {\n}\n", [2]),
        ("a_test.go", "package a\nfunc testB(t *testing.T) {\n}\nvar all = f(testB)\n", []),
        ("a.test.js", "test.todo('b')\nit('c');\n", [1, 2]),
    ],
)
def test_a_test_that_no_runner_can_run(monkeypatch, path, text, lines):
    monkeypatch.setattr(changed_files, "test_files", lambda _: [Source(path, "\n", text)])
    found = unrun_tests.notices(None, [Case("", "test_a", path, "passed")])
    assert [notice.line for notice in found] == lines


def test_a_moved_file_counts_only_by_what_is_new_in_it(sina):
    base = PROJECT | {"old.py": REFUND}
    verdict = sina(
        {"new.py": REFUND.replace("// 2", "// 3"), "docs/conf.py": "a = 1\n"},
        base=base,
        gone=["old.py"],
    )
    assert (verdict["kapsam"], places(verdict, "kosulmayan")) == (
        {"degisen": 1, "kosulan": 0},
        [("new.py", 5)],
    )


def test_a_turn_takes_the_lines_from_both_of_its_runs(tmp_path, monkeypatch):
    root = make_repo(tmp_path / "shop", PROJECT | {".gitignore": "__pycache__\n"})
    repo, done = Repo(root, monkeypatch), f"--bitti={UNITTEST}"
    repo.hook(prompt(), done)
    # Only the old test runs line 2, and only the new one line 7.
    source = SHOP.replace("a + b", "b + a") + REFUND
    repo.write({"shop.py": source, "test_new.py": case("assert shop.refund(30, 5) == 15")})
    told = repo.hook(STOP, done).tell
    assert re.findall(r"shop.py:\d+", told) == ["shop.py:6"]


@pytest.mark.parametrize(
    ("check", "is_proof"),
    [
        ("assert shop.refund(30, 5) == 15", True),
        ("assert callable(shop.refund)", False),
        ("with mock.patch('shop.refund', return_value=1): assert shop.refund(30, 5) == 1", False),
        ("assert 'refund' in open('shop.py').read()", False),
    ],
)
def test_a_proof_must_run_the_change(sina, check, is_proof):
    # The second test runs the change, but it passes on the base too.
    test = case(check, "getattr(shop, 'refund', max)(30, 5)", head="from unittest import mock")
    verdict = sina({"shop.py": SHOP + REFUND, "test_new.py": test}, "--kanit")
    found = [(each["kural"], each["yol"]) for each in verdict["ihlaller"]]
    assert found == ([] if is_proof else [("kanit", "shop.py")])


def test_a_top_level_line_is_proof_if_no_function_changed(sina):
    work = {"shop.py": SHOP + "RATE = 2\n", "test_new.py": case("assert shop.RATE == 2")}
    assert sina(work, "--kanit")["karar"] == "kabul"


@pytest.mark.slow
@pytest.mark.skipif(not programs.find("node"), reason="needs node")
def test_naming_a_function_is_no_proof_beside_an_old_test_of_its_file(sina):
    head = "const test = require('node:test'), assert = require('assert'), a = require('./a')\n"
    old = head + "test('old', () => assert(a.one()))\n"
    work = {
        "a.js": "exports.one = () => 2\nexports.two = () => 2\n",
        "a.test.js": old + "test('new', () => assert(a.two))\n",
    }
    base = {"a.js": "exports.one = () => 1\n", "a.test.js": old}
    verdict = sina(work, "--kanit", base=base, done="node --test")
    assert [each["kural"] for each in verdict["ihlaller"]] == ["kanit"]


BASH_PROJECT = {"greet.sh": "echo hi\ntrue\nexit 0\n", "tests/run.sh": "bash greet.sh\n"}


def test_without_tracing_the_proof_is_weaker_and_hunks_are_still_undone(sina):
    work = {"greet.sh": "echo hello\ntrue\nexit 00\n", "tests/a.sh": "bash greet.sh | grep hello\n"}
    done = "for each in tests/*.sh; do bash $each; done"
    verdict = sina(work, "--kanit", "--mutasyon", base=BASH_PROJECT, done=done)
    assert (verdict["karar"], verdict["kapsam"]) == ("kabul", None)
    assert "greet.sh" in verdict["kapsam_notu"]
    assert "The proof is weaker" in gate("sina", "--kanit", "--bitti", done).out
    assert verdict["mutasyon"] == {"denenen": 2, "yakalanan": 1, "denenmeyen": 0}
    assert places(verdict, "mutant") == [("greet.sh", 3)]


HARD_TO_FOLLOW = """
import functools
LIMIT = 3

@functools.cache
def rate():
    return 7

def doubled(n):
    return n * 2
TABLE = [doubled(3)]

def count(n):
    while n:
        n -= 1
    return n
"""


@pytest.mark.slow
@pytest.mark.parametrize("done", [UNITTEST, PYTEST], ids=["unittest", "pytest"])
def test_mutants_that_no_test_notices(sina, done):
    test = case(
        "assert (shop.refund(30, 5), shop.refund(30, 48)) == (15, 30)",
        "shop.rate()",
        "assert (shop.rate(), shop.TABLE, shop.count(2)) == (7, [6], 0)",
    )
    work = {"shop.py": SHOP + REFUND + HARD_TO_FOLLOW, "test_new.py": test}
    verdict = sina(work, "--mutasyon", done=done)
    (found,) = verdict["dikkat"]
    assert (found["tur"], found["satir"]) == ("mutant", 5)
    assert "`if hours >= 24:`" in found["aciklama"]
    counts = verdict["mutasyon"]
    assert (counts["denenen"] - 1, counts["denenmeyen"]) == (counts["yakalanan"], 0)
    assert counts["denenen"] > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "done", "base", "work", "line"),
    [
        (
            "node",
            "node --test",
            {
                "package.json": "{}",
                "fare.js": "",
                "a.test.js": "require('node:test')('a', () => {})",
            },
            {
                "fare.js": "exports.of = (km) => {\n  if (km > 9) return 9\n  return km * 3\n}\n",
                "b.test.js": "require('node:test')('b', () => require('assert')"
                ".deepEqual([2, 20].map(require('./fare.js').of), [6, 9]))",
            },
            ("fare.js", 2),
        ),
        (
            "go",
            "go test ./...",
            {"go.mod": "module fare\n", "fare.go": "package fare\n"},
            {
                "fare.go": "package fare\n\nfunc Of(km int) int {\n\tif km > 9 {\n\t\treturn 9\n\t}"
                "\n\treturn km * 3\n}\n",
                "fare_test.go": 'package fare\n\nimport "testing"\n\nfunc TestOf(t *testing.T) {\n'
                "\tif Of(2) != 6 || Of(20) != 9 {\n\t\tt.Fail()\n\t}\n}\n",
            },
            ("fare.go", 4),
        ),
    ],
    ids=["node", "go"],
)
def test_mutants_in_other_languages(sina, tool, done, base, work, line):
    if not programs.find(tool):
        pytest.skip(f"needs {tool}")
    verdict = sina(work, "--mutasyon", base=base, done=done)
    assert places(verdict, "mutant") == [line]
    assert verdict["mutasyon"]["yakalanan"] >= 4


@pytest.mark.parametrize(
    ("check", "lines"), [("assert shop.price(-1) == 0", []), ("assert shop.price(1) == 1", [7])]
)
def test_an_untested_fix_is_listed_and_a_refactoring_is_not(sina, check, lines):
    old = "def total(a, b):\n    return a + b\n\n\ndef price(n):\n    return n\n"
    new = old.replace("return a + b", "paid = a + b\n    return paid")
    old_test = case("assert shop.total(4, 5) == 9")
    work = {"shop.py": new.replace("return n", "return max(n, 0)"), "test_new.py": case(check)}
    verdict = sina(work, "--mutasyon", base={"shop.py": old, "test_shop.py": old_test})
    assert [line for _, line in places(verdict, "mutant")] == lines


def test_a_boundary_that_a_test_tries_is_not_listed(sina):
    new = SHOP + "def late(hours):\n    return hours - 24 if hours > 24 else 0\n"
    test = case("assert [*map(shop.late, (1, 24, 30))] == [0, 0, 6]")
    assert sina({"shop.py": new, "test_new.py": test}, "--mutasyon")["dikkat"] == []


WEAK = {"shop.py": SHOP + REFUND, "test_new.py": case("shop.refund(30, 5)")}


@pytest.mark.parametrize(
    ("limit", "done"), [("0.001", UNITTEST), ("2m", f"{UNITTEST} && touch ../released")]
)
def test_what_was_not_tried_is_counted(sina, monkeypatch, limit, done):
    monkeypatch.setenv("AKIS_MUTASYON_SURE", limit)
    verdict = sina(WEAK, "--mutasyon", done=done)
    assert verdict["mutasyon"] == {"denenen": 0, "yakalanan": 0, "denenmeyen": 5}


@pytest.mark.slow
def test_a_killed_trial_leaves_the_checkout_as_it_was(tmp_path):
    signal_file = tmp_path / "mutant is running"
    waits = f"shop.refund(30, 5) or (open({str(signal_file)!r}, 'w'), __import__('time').sleep(60))"
    root = make_repo(tmp_path / "shop", PROJECT)
    write(root, work := {"shop.py": SHOP + REFUND, "test_new.py": case(waits)})
    argv = [sys.executable, "-m", "sistem_oss.akis.kapi", "sina", "--mutasyon", "--bitti", PYTEST]
    with subprocess.Popen(argv, cwd=root) as trial:
        while not signal_file.exists() and trial.poll() is None:
            time.sleep(0.02)
        os.kill(trial.pid, signal.SIGKILL)
    assert signal_file.exists()
    assert (root / "shop.py").read_text() == work["shop.py"]
