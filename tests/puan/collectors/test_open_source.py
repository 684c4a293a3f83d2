import json
import os
import venv

import pytest

from puan_support import assert_unmeasured, project_fixture, python  # noqa: F401
from sistem_oss.puan.collectors.open_source import ci, coverage_run

GREEN = {"test (ubuntu-latest)": "success", "test (windows-latest)": "success"}
QUICKSTART = {"quickstart": "success"}


def run(jobs, minute=0, labels=(), **keys):
    listed = {
        "status": "completed",
        "headSha": f"sha{minute}",
        "workflowName": "ci",
        "event": "push",
    }
    jobs = [{"name": name, "conclusion": end, "labels": labels} for name, end in jobs.items()]
    return listed | {"createdAt": f"2026-01-01T00:0{minute}:00Z", "jobs": jobs} | keys


def ci_rows(project, *runs, default="trunk"):
    """A gh whose default branch is `default`, and whose runs are all on trunk."""
    listed = [{"databaseId": number, **each} for number, each in enumerate(runs)]
    project.program(
        "gh",
        f"""import sys
runs, args = {[json.dumps(each) for each in listed]}, sys.argv[1:]
if args[0] == "repo": print('{{"defaultBranchRef": {{"name": "{default}"}}}}')
elif args[0] == "api": print(runs[int(args[1].split("/")[-2])])
elif args[1] == "view": print(runs[int(args[2])])
else: print("[%s]" % ",".join(runs * (args[args.index("--branch") + 1] == "trunk")))
""",
    )
    return list(project.rows("oss_ci").values())


def test_ci_reads_every_workflow_of_the_newest_finished_commit(project):
    rows = ci_rows(
        project,
        run({}, 4, status="in_progress"),
        run({}, 3, event="pull_request"),
        run({"quickstart": "failure"}, 1, workflowName="old"),
        run(QUICKSTART, 2, workflowName="docs"),
        run(GREEN, 2),
    )
    assert [row["puan"] for row in rows] == [7, 4]


def test_a_commit_whose_tests_still_run_is_not_judged_by_its_other_workflows(project):
    running = [run({}, 2, status="in_progress"), run(QUICKSTART, 2, workflowName="docs")]
    nightly = run({}, 3, status="queued", headSha="sha1")
    rows = ci_rows(project, nightly, *running, run(GREEN, 1))
    assert [row["puan"] for row in rows] == [7, 0]


def test_a_clone_knows_its_default_branch(project):
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert ci_rows(project, run(GREEN), default="wrong")[0]["puan"] == 7


@pytest.mark.parametrize(
    ("jobs", "values"),
    [
        (GREEN | {"Windows 3.13": "failure"}, [1, 0]),
        (GREEN | {"linux release": "skipped", "quickstart (3.11)": "success"}, [2, 1]),
        ({"linux": "cancelled", "windows": "skipped", "quickstart": "failure"}, [0, 0]),
        ({"darwin": "success", "not-quickstart": "success"}, [0, 0]),
    ],
)
def test_a_system_is_green_when_all_of_its_jobs_are(jobs, values):
    readings = ci.judge([ci.Job(*job) for job in jobs.items()], "sha")
    assert [reading.value for reading in readings] == values


def test_the_runners_labels_tell_the_system_before_the_name_does(project):
    ubuntu = run({"Python 3.12": "success", "windows docs": "success"}, labels=["ubuntu-24.04"])
    assert "Windows not run, Linux green" in ci_rows(project, ubuntu)[0]["aciklama"]
    same_name = run({"Python 3.12": "success"}, labels=["ubuntu-24.04"])
    same_name["jobs"] += run({"Python 3.12": "failure"}, labels=["windows-2025"])["jobs"]
    assert "Windows red, Linux green" in ci_rows(project, same_name)[0]["aciklama"]
    own_runner = run(GREEN, labels=["self-hosted"])
    assert ci_rows(project, own_runner)[0]["deger"] == 2


def test_the_advice_for_ci_names_everything_that_is_missing(project):
    def steps():
        return [row["adim"] for row in project.rows("oss_ci").values()]

    assert all("--ornek-ci" in step and "to GitHub" in step for step in steps())
    project.git("remote", "add", "origin", "../elsewhere")
    project.commit({".github/workflows/a.yml": "runs-on: ubuntu-latest  # no windows yet"})
    assert ["tests on Windows;" in steps()[0], "named quickstart" in steps()[1]] == [True, True]
    project.commit({"go.mod": "module a", "a_test.go": "package a"})
    assert [project.run("--ornek-ci").code for _ in range(2)] == [0, 2]
    project.commit()
    assert steps() == ["Run gh auth login, or set GH_TOKEN."] * 2
    assert "go test" in (project.root / ".github/workflows/avlu.yml").read_text("utf-8")


@pytest.mark.parametrize(
    ("sources", "advice"),
    [(["go.mod", "a.go", "b.go"], "-coverprofile"), (["Makefile", "a.c"], "gcovr")],
)
def test_a_helper_script_does_not_make_a_python_project(project, sources, advice):
    project.commit(dict.fromkeys([*sources, "tests/helper.py"], "x"))
    assert_unmeasured(project.row("oss_kapsam"), "no coverage report", advice)
    assert ("bakim_lint" in str(project.run("--baslat", "--json").json)) == (advice == "gcovr")


def test_ci_without_an_answer_is_unmeasured(project, monkeypatch):
    for row in project.rows("oss_ci").values():
        assert_unmeasured(row, "logged out", "gh auth login")
    for row in ci_rows(project, run(GREEN, status="queued")):
        assert_unmeasured(row, "no CI run has finished on trunk", "workflow")
    for source, reason in (
        ("raise SystemExit('no remote')", "no remote"),
        ("print([1])", "be read"),
    ):
        project.program("gh", source)
        assert_unmeasured(project.row("oss_quickstart"), reason, "gh run list")
    monkeypatch.setattr(ci, "find_program", lambda *_: None)
    assert_unmeasured(project.row("oss_ci"), "gh was not found", "Install")


def test_the_four_things_that_a_stranger_looks_for(project):
    project.commit({"LICENSE.txt": "MIT", "NOTICE": " \n", "src/notice.py": "x", "license.py": "x"})
    project.write({"CONTRIBUTING.md": "untracked"})
    project.git("tag", "nightly")
    assert project.row("oss_dosyalar")["puan"] == 1.25
    project.commit({"NOTICE": "avlu"})
    project.git("tag", "v0.1.0")
    assert project.row("oss_dosyalar")["puan"] == 5
    project.git("rm", "-rq", ".")
    assert_unmeasured(project.row("oss_dosyalar"), "tracks no files", "Add")


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        *[(p, True) for p in ("docs/development/contributing.rst", ".github/CONTRIBUTING.md")],
        *[(p, True) for p in ("doc/en/contributing/index.rst", "docs/contribute.mdx")],
        *[(p, False) for p in ("vendor/x/CONTRIBUTING.md", "docs/contributors.md")],
    ],
)
def test_a_contributing_guide_may_lie_anywhere_in_the_docs(project, path, counts):
    project.commit({path: "Send patches."})
    assert project.row("oss_dosyalar")["deger"] == counts


def coverage_json(covered, total=100):
    totals = {"covered_lines": covered, "num_statements": total, "percent_covered": 99}
    return json.dumps({"totals": totals})


def from_report(project, text):
    project.configure("[oss]\nkapsam = 'out/report'")
    project.write({"out/report": text})
    return project.row("oss_kapsam")


@pytest.mark.parametrize(
    "text",
    [
        coverage_json(70),
        "mode: set\na.go:1.1,2.2 7 1\na.go:3.1,4.2 3 0\na.go:1.1,2.2 7 0\n",
        '<?xml version="1.0"?><coverage lines-valid="10"\n lines-covered="7" line-rate="1"/>',
        f"<coverage line-rate='0.7'>{'<line />' * 10}</coverage>",
        "SF:a\r\nLH:1\r\nLF:4\r\nBRF:9\r\nend_of_record\r\nSF:b\nLF:6\nLH:6\nend_of_record\n",
        "SF:a\n" + "".join(f"DA:{n},{max(0, n - 3)}\n" for n in range(1, 11)) + "end_of_record",
    ],
)
def test_each_report_format_gives_line_coverage(project, text):
    row = from_report(project, text)
    assert (row["deger"], row["puan"]) == (70, 3)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        "LH:5\nLF:5",
        '<coverage lines-valid="1" lines-covered="1">',
        coverage_json(0, 0),
        coverage_json(101),
    ],
)
def test_a_broken_or_empty_report_is_unmeasured(project, text):
    assert_unmeasured(from_report(project, text), "report", "[oss]")


def test_a_report_counts_while_it_is_newer_than_the_sources(project):
    assert_unmeasured(project.row("oss_kapsam"), "no coverage report", "[oss]")
    project.commit({"a.js": "1"})
    project.write({"coverage.json": coverage_json(90)})
    later = os.path.getmtime("coverage.json") + 5
    project.commit({"a.test.js": "1"})
    for name in ("README.md", "a.test.js"):
        os.utime(name, (later, later))
    assert project.row("oss_kapsam")["puan"] == 6
    os.utime("a.js", (later, later))
    assert_unmeasured(project.row("oss_kapsam"), "older than the sources", "renew")


def test_without_a_report_the_tests_run_once_for_each_tree(project, monkeypatch):
    test = "import a\ndef test_a(): assert a.x"
    project.commit({"a.py": "x = 1\n", "lib/unused.py": "y = 1\n", "tests/test_a.py": test})
    assert project.row("oss_kapsam")["deger"] == 50
    assert project.git("status", "--porcelain") == ""
    monkeypatch.setattr(coverage_run.commands, "find_program", lambda *_: None)
    monkeypatch.setattr(coverage_run.importlib.util, "find_spec", lambda _: None)
    project.commit({"PUAN.json": "{}"})
    assert project.row("oss_kapsam")["deger"] == 50
    assert_unmeasured(project.row("oss_kapsam", refresh=True), "not found", "pip install")
    project.write({"a.py": "x = 2\n"})
    assert_unmeasured(project.row("oss_kapsam"), "not found", "pip install")


def test_the_projects_own_environment_needs_no_coverage_of_its_own(project):
    venv.create(project.home / "env", symlinks=os.name == "posix")
    project.commit({".gitignore": ".venv", "a.py": "x = 1", "test_a.py": "import a"})
    (project.home / "env").rename(project.root / ".venv")
    assert_unmeasured(project.row("oss_kapsam"), "No module named 'pytest'", "python -m pytest")


def test_a_project_that_uses_unittest_needs_no_pytest(project):
    test = "import unittest, a\nclass A(unittest.TestCase):\n    def test_a(self): pass"
    project.commit({".gitignore": ".venv", "a.py": "x = 1", "b.py": "y = 1", "test_a.py": test})
    venv.create(project.root / ".venv", symlinks=os.name == "posix")
    assert project.row("oss_kapsam")["deger"] == 50


def test_any_command_can_write_the_report_and_tests_do_not_count(project):
    lcov = "SF:a.js\nLF:4\nLH:3\nend_of_record\nSF:test/a.js\nLF:9\nLH:9\nend_of_record\n"
    project.write({"lcov.info": lcov})
    os.utime("lcov.info", (1, 1))
    source = "import shutil; shutil.copyfile('lcov.info', r'{klasor}/lcov.info')"
    project.configure(f"[oss]\ntest = {python(source)}")
    assert project.row("oss_kapsam")["deger"] == 75
    project.configure(f"[oss]\ntest = {python('import gone')}")
    assert_unmeasured(project.row("oss_kapsam"), "No module named 'gone'", "correct test")


@pytest.mark.slow
def test_settings_that_measure_only_the_tests_are_set_aside(project):
    settings = "[run]\nsource = renamed, tests"
    tree = {"a.py": "x = 1", "tests/test_a.py": "def test_a(): import a", ".coveragerc": settings}
    project.commit(tree)
    assert project.row("oss_kapsam")["deger"] == 100


def test_tests_that_all_fail_give_no_coverage(project):
    tests = "import a\ndef test_a(): assert 0"
    project.commit({"a.py": "x = 1", "test_a.py": tests, ".coveragerc": "[run]\nbranch = true"})
    assert_unmeasured(project.row("oss_kapsam"), "no test passed", "pytest")


def test_a_test_that_scores_its_own_repository_starts_no_endless_chain(project, monkeypatch):
    project.commit({"test_a.py": "x = 1"})
    monkeypatch.setenv("_AVLU_MEASURING_COVERAGE", str(project.root))
    assert_unmeasured(project.row("oss_kapsam"), "started by the tests", "[oss]")
