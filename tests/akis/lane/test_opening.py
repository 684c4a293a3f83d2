"""What `ac` and `taban` say, and what they refuse to store."""

import pytest

from gate_support import FIXED, PYTEST, TEST, TEST_PATH, gate
from support import commit, git, posix_only, spawn, write

REPORT = "<testsuite><testcase classname='a' name='b'/></testsuite>"
COPY_REPORT = 'cp src/report.xml "$AKIS_JUNIT"'


def test_ac_says_what_it_protects(ac_lane):
    lane = ac_lane.create({"check.sh": "exit 1"})
    out = lane.run("ac", "--sahiplik=src", "--sahiplik=scr/**", "--bitti=bash check.sh").out
    assert "1 test file(s), which may not change, and the runner's set-up (check.sh)" in out
    assert "The base is red" in out
    assert "scr/** matches no file" in out and "src matches" not in out


def test_a_failed_set_up_leaves_nothing_behind(ac_lane, monkeypatch):
    monkeypatch.chdir(main := ac_lane.create().wt)
    opening = ("ac", "../job", "../lane", "--sahiplik=src")
    assert gate(*opening, "--hazirlik=touch made; false").code == 2
    assert [path.name for path in ac_lane.folder.iterdir()] == ["wt"]
    assert len(git(main, "worktree", "list").splitlines()) == 1
    assert gate(*opening).code == 0


@pytest.mark.parametrize("report", [REPORT[:-5], "<testsuite><</testsuite>"])
def test_a_report_that_cannot_be_read_replaces_no_census(ac_lane, report):
    lane = ac_lane.open({"src/report.xml": REPORT}, done=COPY_REPORT)
    before = {path: path.read_bytes() for path in lane.job.iterdir()}
    assert lane.run("taban", commit(lane.wt, {"src/report.xml": report})).code == 2
    assert {path: path.read_bytes() for path in lane.job.iterdir()} == before


@posix_only
def test_a_full_temporary_folder_gives_no_empty_census(ac_lane):
    import resource

    many = "import pytest\n@pytest.mark.parametrize('n', range(400))\ndef test_n(n): assert n >= 0"
    lane = ac_lane.create({TEST_PATH: many})
    outcome = spawn(
        "sistem_oss.akis.kapi",
        *("ac", lane.job, lane.wt, "--sahiplik=src", "--bitti", PYTEST),
        env={"PYTHONDONTWRITEBYTECODE": "1", "COVERAGE_PROCESS_CONFIG": ""},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)),
    )
    assert (outcome.code, "temporary folder" in outcome.err) == (2, True), outcome


def test_the_census_goes_past_a_red_run_joined_by_and(ac_lane):
    second = "import lib\n\n\ndef test_value():\n    assert lib.VALUE == 2\n"
    done = f"PYTHONPATH=. {PYTEST} tests && PYTHONPATH=src {PYTEST} integ"
    lane = ac_lane.open({"integ/test_b.py": second}, done=done)
    assert "Census: 2 test(s)." in lane.opening.out
    lane.write({"app.py": FIXED, "src/lib.py": "import os\nos._exit(0)\n"})
    assert lane.violations("hukum") == {("bitti", "")}


def test_a_test_that_fails_in_its_body_and_its_teardown_is_one_test(ac_lane):
    fixture = (
        "import pytest\n@pytest.fixture(autouse=True)\ndef f():\n    yield\n    assert add(1, 1)\n"
    )
    lane = ac_lane.open({TEST_PATH: TEST + fixture}, done=PYTEST)
    assert "Census: 1 test(s)." in lane.opening.out
    lane.write({"app.py": FIXED})
    assert lane.violations("hukum") == set()


def test_after_a_rebase_the_advice_is_taban(lane):
    lane.open().git("checkout", "-qb", "work")
    lane.git("checkout", "-q", "main")
    newer = commit(lane.wt, {TEST_PATH: TEST + "\n\ndef test_more():\n    assert add(0, 0) == 0\n"})
    lane.git("rebase", "-q", "main", "work")
    out = lane.run("denetle").out
    assert f"sistem-kapi taban {lane.job} {lane.wt} {newer[:12]}" in out and "git show" not in out


def test_files_that_only_look_like_runner_set_up_or_tests(lane):
    package = {"shop/__init__.py": "", "shop/rules.py": "from shop import test_files\n"}
    lane.open(package | {"shop/test_files.py": "", "shop/test_cart.py": ""}, owned=["**"])
    marker = '"""More tests."""\nfrom __future__ import annotations\n'
    lane.write({"shop/test_files.py": "X = 1\n", "tests/sub/__init__.py": marker})
    assert lane.violations() == set()
    lane.write({"shop/rules.py": "from shop import test_cart\n", "shop/test_cart.py": "X = 1\n"})
    assert lane.violations() == {("test", "shop/test_cart.py")}


def test_a_mode_that_was_typed_by_hand(hand_lane):
    lane = hand_lane.open()
    lane.write({TEST_PATH: TEST + "# more\n"})
    write(lane.job, {"kip.txt": "\ufeff EKLE\r\n"})
    assert lane.violations() == set()
    write(lane.job, {"kip.txt": "ekl"})
    assert lane.run("denetle").code == 2
