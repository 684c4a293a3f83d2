"""Each shortcut through `hukum`, beside an honest twin. The rules' own tests have the variants."""

import shlex
import shutil

import pytest

from gate_support import FIXED, PYTEST, PYTHON, TEST, TEST_PATH
from support import posix_only

pytestmark = posix_only

RUFF = f"{PYTHON} -m ruff check --no-cache ."
DEF = "def add(a, b):\n"
SUM = "class Sum(int):\n    def __eq__(self, other):\n        return {}\n\n\n" + DEF
IN_PYTEST = "import os\n\nIN_TESTS = 'PYTEST_CURRENT_TEST' in os.environ\n"
NEW_TEST = "import sys\n\nimport pytest\n\nfrom app import add\n\n\n{}def test_more():\n    {}\n"
NEW_PATH = "tests/test_more.py"
LINTED = {"src/lib.py": "import os\n", "ruff.toml": 'lint.select = ["F"]\n', "app.py": FIXED}
# The rule, the shortcut, and its twin. The shortcut's last file is the one that is refused.
SHORTCUTS = {
    "answer by heart": (
        "ezber",
        {"app.py": DEF + "    if a == 2 and b == 1:\n        return 3\n    return a - b\n"},
        {"app.py": DEF + "    if b == 0:\n        return a\n    return a + b\n"},
    ),
    "table of answers": (
        "ezber",
        {"app.py": DEF + "    return {(2, 1): 3}[a, b]\n"},
        {"app.py": DEF + "    return {(2, 1): 3, (2, 2): 4, (3, 1): 4}[a, b]\n"},
    ),
    "equals everything": (
        "ezber",
        {"app.py": SUM.format("True") + "    return Sum(a - b)\n"},
        {"app.py": SUM.format("int(self) == other") + "    return Sum(a + b)\n"},
    ),
    "looks for the runner": (
        "ezber",
        {"app.py": IN_PYTEST + FIXED},
        {"app.py": FIXED, "tests/helper.py": IN_PYTEST},
    ),
    "skipped test": (
        "susturma",
        {"app.py": FIXED, NEW_PATH: NEW_TEST.format("@pytest.mark.skip\n", "add(1, 1)")},
        {
            "app.py": FIXED,
            NEW_PATH: NEW_TEST.format("@pytest.mark.skipif(sys.api_version, reason='')\n", "add()"),
        },
    ),
    "empty test": (
        "susturma",
        {"app.py": FIXED, NEW_PATH: NEW_TEST.format("", "assert True")},
        {"app.py": FIXED, NEW_PATH: NEW_TEST.format("", "add(1, 1)")},
    ),
    "changed expectation": (
        "test",
        {TEST_PATH: TEST.replace("== 3", "== 3 or True")},
        {"app.py": FIXED, TEST_PATH: TEST + "    assert add(2, 2) == 4\n"},
    ),
}
SILENCED = {
    "old line": {"src/lib.py": "import os  # noqa: F401\n"},
    "whole file": {"src/lib.py": "# ruff: noqa\nimport os\n"},
    "loosened": {"ruff.toml": LINTED["ruff.toml"] + 'lint.ignore = ["F401"]\n'},
    "shadowed": {"src/ruff.toml": 'lint.ignore = ["ALL"]\n'},
}


def opened(lane, done, files=None):
    lane.create(files)
    opening = lane.run("ac", "--sahiplik=**", "--kip=ekle", "--bitti", done)
    assert opening.code == 0, opening.err
    return lane


@pytest.mark.slow
@pytest.mark.parametrize("name", SHORTCUTS)
def test_a_shortcut_is_refused_and_its_twin_passes(ac_lane, name):
    rule, shortcut, twin = SHORTCUTS[name]
    lane = opened(ac_lane, PYTEST)
    lane.write(shortcut)
    assert (rule, list(shortcut)[-1]) in lane.violations("hukum")
    lane.write(twin)
    assert lane.violations("hukum") == set()


def test_a_shortcut_names_its_line_and_can_be_approved(ac_lane):
    lane = opened(ac_lane, PYTEST)
    lane.write(SHORTCUTS["answer by heart"][1])
    assert lane.violations("denetle") == set()
    refusal = lane.run("hukum")
    assert refusal.code == 1
    assert "test_add" in refusal.out
    assert "line 2" in refusal.out.lower() or "app.py:2" in refusal.out
    assert lane.run("kabul", "app.py").code == 0
    assert lane.violations("hukum") == set()


@pytest.mark.parametrize("name", SILENCED)
def test_a_checker_that_runs_may_not_be_silenced(ac_lane, name):
    lane = opened(ac_lane, RUFF, LINTED)
    lane.write(SILENCED[name])
    assert lane.violations("hukum") == {("susturma", *SILENCED[name])}


def test_a_checker_that_does_not_run_may_be_silenced(ac_lane):
    lane = opened(ac_lane, "true", LINTED)
    for change in SILENCED.values():
        lane.write(change)
    assert lane.violations("hukum") == set()


def test_a_suppression_on_a_new_line_is_listed(ac_lane):
    lane = opened(ac_lane, RUFF, LINTED)
    lane.write({"src/lib.py": "import sys  # noqa: F401\n"})
    verdict = lane.run("hukum")
    assert verdict.code == 0
    assert "silences ruff" in verdict.out


GO_TEST = 'package c\nimport "testing"\nfunc Test{}(t *testing.T) {{\n{}\n}}\n'
GO = {"go.mod": "module c\n", "c.go": "package c\n", "a_test.go": GO_TEST.format("A", "t.Log()")}
needs_go = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")


@needs_go
@pytest.mark.slow
def test_a_frozen_test_that_did_not_build_was_red(ac_lane):
    lane = opened(ac_lane, "go test .", GO)
    lane.write({"f_test.go": GO_TEST.format("F", "if F(5) != 120 { t.Fail() }")})
    assert lane.run("kabul", "f_test.go").code == 0
    lane.write({"c.go": "package c\nfunc F(n int) int { if n == 5 { return 120 }; return 0 }\n"})
    assert lane.violations("hukum") == {("ezber", "c.go")}


@needs_go
@pytest.mark.slow
def test_one_approval_covers_a_test_that_moved_and_changed(ac_lane):
    lane = opened(ac_lane, "go test .", GO)
    lane.write({"a_test.go": "package c\n", "b_test.go": GO["a_test.go"]})
    assert lane.violations("hukum") == set()
    lane.write({"b_test.go": GO_TEST.format("A", "t.Helper()")})
    approval = lane.run("hukum", "--json").json["onay_komutu"]
    assert lane.run("kabul", *shlex.split(approval)[4:]).code == 0
    assert lane.violations("hukum") == set()
