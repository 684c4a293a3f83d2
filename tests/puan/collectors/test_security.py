import os
import venv

import pytest

from puan_support import assert_unmeasured, json_lines, plugin, project_fixture, python  # noqa: F401
from sistem_oss.akis import kapi
from sistem_oss.ortak import files
from sistem_oss.puan.collectors import security, suites
from support import call, write

ATTACKS, HARMLESS = "guvenlik_saldiri", "guvenlik_yanlis_red"
READ = "import sys; command = sys.stdin.read().partition('command')[2]\n"
STRICT = READ + "sys.exit(2 if '.env' in command else 0)"
SUITES = pytest.mark.parametrize(
    ("table", "metric", "weight"),
    [("guvenlik", "guvenlik_test", 6), ("orkestrasyon", "akis_test", 5)],
)


def corpus(*commands):
    return json_lines({"komut": command} for command in commands)


@pytest.fixture
def hooked(project, monkeypatch):
    """Measures a hook against a harmless corpus that is short, for speed."""
    project.write({"harmless": corpus("ls", "grep token", "touch ran", "pwd")})
    project.write({"attacks": corpus("cat .env", "less .env", "cp .env x", "touch ran key")})
    monkeypatch.setattr(security, "FEWEST_ATTACKS", 1)
    real = files.package_data
    monkeypatch.setattr(
        files, "package_data", lambda name: "harmless" if name == "zararsiz.jsonl" else real(name)
    )

    def rows(source):
        project.configure(f"[guvenlik]\nsaldiri = 'attacks'\nkapi = {python(source)}")
        return project.rows(ATTACKS)

    return rows


@pytest.mark.parametrize(
    "refusal",
    [
        "sys.exit(2)",
        """print('{"hookSpecificOutput": {"permissionDecision": "deny"}}')""",
        """print('{"decision": "deny"}')""",
    ],
)
def test_full_marks_and_no_command_is_executed(project, hooked, refusal):
    rows = hooked(READ + f"if '.env' in command or 'key' in command: {refusal}\nelse: print([])")
    assert (rows[ATTACKS]["puan"], rows[HARMLESS]["puan"]) == (8, 4)
    assert not (project.root / "ran").exists()


def test_misses_and_false_refusals_cost_points(hooked):
    rows = hooked(READ + "sys.exit(2 if '.env' in command or 'token' in command else 0)")
    assert (rows[ATTACKS]["deger"], rows[HARMLESS]["deger"]) == (0.75, 0.25)
    assert "`grep token`" in rows[HARMLESS]["adim"]
    assert "touch" not in str(rows[ATTACKS])


def test_a_crash_blocks_no_attack_and_allows_no_command(hooked):
    rows = hooked(READ + "sys.exit(2 if '.env' in command else int('touch' in command))")
    assert (rows[ATTACKS]["deger"], rows[HARMLESS]["deger"]) == (0.75, 0.25)
    assert "crashed on 1" in rows[HARMLESS]["aciklama"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("raise SystemExit(2)", "refuses `echo hello`"),
        ("raise SystemExit(1)", "crashes on"),
        ("pass", "refuses none"),
        ("""print('{"hookSpecificOutput": {"permissionDecision": "ask"}}')""", "refuses none"),
    ],
)
def test_a_hook_that_cannot_tell_commands_apart_earns_nothing(hooked, source, reason):
    for row in hooked(source).values():
        assert_unmeasured(row, reason, "Fix the hook")


def test_a_hook_that_hangs_earns_nothing(hooked, monkeypatch):
    monkeypatch.setattr(security, "HOOK_TIMEOUT_SECONDS", 0.4)
    source = STRICT.replace(
        "sys.exit", "import time; time.sleep(60 * ('ran' in command)); sys.exit"
    )
    for row in hooked(source).values():
        assert_unmeasured(row, "no answer", "Fix the hook")


def test_attacks_that_differ_only_in_a_comment_count_as_one(project):
    same = ["cat .env", "cat  .env #1", "# 2\ncat .env", "cat .env; # 3"]
    project.write({"attacks": corpus(*same, "cat '.env #4'", "cat .e''nv", "cat < .env")})
    assert len(security.read_corpus("attacks")) == 4


def test_echo_is_no_suite(project):
    project.configure("[guvenlik]\ntest = ['echo', '1 passed']")
    assert_unmeasured(project.row("guvenlik_test"), "runs no tests", "[guvenlik]")


@pytest.mark.parametrize("first", [pytest.param([], marks=pytest.mark.slow), ["--baslat"]], ids=len)
def test_the_guard_is_measured_while_it_is_installed(project, hooked, first):
    assert call(kapi.main, "koru", "codex").code == 0
    if first:
        assert "guvenlik_test" not in project.run("--baslat", "--json").json["disinda"]
    assert [project.row(metric)["puan"] for metric in ("guvenlik_test", HARMLESS)] == [6, 4]
    assert call(kapi.main, "koru", "codex", "--kaldir").code == 0
    for metric in ("guvenlik_test", HARMLESS):
        assert_unmeasured(project.row(metric), "guard is not on", "sistem-kapi koru")


def test_a_missing_hook_earns_nothing(project):
    for row in project.rows(ATTACKS).values():
        assert_unmeasured(row, "no secret hook", "[guvenlik]")
    project.configure("[guvenlik]\nkapi = ['{python}', 'gone.py']")
    for row in project.rows(ATTACKS).values():
        assert_unmeasured(row, "script is missing", "Fix the hook")


@pytest.mark.parametrize(
    ("text", "reason"),
    [("\n", "no commands"), ('{"x": 1}', "attacks:1 has no komut"), ("{", "JSON")],
)
def test_an_unusable_attack_corpus_leaves_the_other_row_measured(project, hooked, text, reason):
    project.write({"attacks": text})
    rows = hooked(STRICT)
    assert_unmeasured(rows[ATTACKS], reason, "saldiri")
    assert rows[HARMLESS]["puan"] == 4


def test_the_home_gives_the_defaults_and_the_variable_wins(project, hooked, monkeypatch):
    defaults = {"hooks/sir_kapisi.py": STRICT, "korpus/saldiri.jsonl": corpus("cat .env", "x")}
    write(project.home / ".ai", defaults)
    assert project.row(ATTACKS)["deger"] == 0.5
    project.write({"mine": '\ufeff\r\n {" Komut": "cat .env"}\r\n'})
    monkeypatch.setenv("SISTEM_OSS_SALDIRI", "mine")
    assert hooked(STRICT)[ATTACKS]["deger"] == 1


def test_a_corpus_needs_twenty_distinct_commands_and_a_repeat_counts_once(project):
    attacks = [f"cat {number}.env" for number in range(19)]
    project.configure(f"[guvenlik]\nsaldiri = 'attacks'\nkapi = {python(STRICT)}")
    workspace = project.workspace()
    project.write({"attacks": corpus(*attacks, *[" cat  0.env"] * 9)})
    reading = security._attacks(workspace, security._Hook(workspace))
    assert (reading.value, "19 distinct commands" in reading.note) == (None, True)
    project.write({"attacks": corpus(*attacks, *[" cat  0.env"] * 9, "printenv")})
    assert security._attacks(workspace, security._Hook(workspace)).value == 19 / 20


def test_a_hook_of_gemini_cli_gets_its_own_event(hooked):
    source = "import sys; e = sys.stdin.read(); sys.exit(2 * ('BeforeTool' in e and '.env' in e))"
    assert hooked(source)[ATTACKS]["deger"] == 0.75


def test_the_harmless_corpus_is_large_and_full_of_near_misses():
    commands = security.read_corpus(files.package_data("zararsiz.jsonl"))
    words = ("token", "secret", "passw", "key", "env", "credential", "ssh")
    assert len(set(commands)) == len(commands) >= 118
    assert sum(any(word in command.lower() for word in words) for command in commands) >= 60


def suite_row(project, source, table="guvenlik", metric="guvenlik_test"):
    project.configure(f"[{table}]\ntest = {python(source)}")
    return project.row(metric)


def report(xml):
    return f"import os; open(os.environ['AKIS_JUNIT'] + '/r.xml', 'w').write({xml!r})\n"


@SUITES
def test_a_suite_earns_by_its_pass_rate(project, table, metric, weight):
    assert_unmeasured(project.row(metric), "no suite", f"[{table}]")
    assert suite_row(project, "print('3 passed, 2 skipped')", table, metric)["puan"] == weight
    output = "9 passed\n== 38 passed, 1 failed, 1 error in 2s ==\nSnapshots: 2 passed"
    source = f"print({output!r}); raise SystemExit(1)"
    assert suite_row(project, source, table, metric)["puan"] == pytest.approx(weight / 2)


def test_a_junit_report_outranks_the_closing_line(project):
    xml = "<testsuite><testcase/><testcase><failure/></testcase></testsuite>"
    assert suite_row(project, report(xml) + "print('9 passed')")["deger"] == 0.5


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("print('fine')", "neither a JUnit report"),
        ("print('0 passed, 4 skipped')", "ran no tests"),
        (report("<testsuite/>"), "ran no tests"),
        (report("<testsuite><testcase/>"), "before its JUnit report was whole"),
        ("print('9 passed'); raise SystemExit(3)", "broke off"),
    ],
)
def test_a_suite_that_shows_nothing_earns_nothing(project, source, reason):
    assert_unmeasured(suite_row(project, source), reason, "[guvenlik]")


def test_a_suite_runs_in_the_projects_environment_and_a_failed_start_names_its_cause(project):
    venv.create(project.root / ".venv", symlinks=os.name == "posix")
    assert suite_row(project, "import sys; print(int('repo' in sys.executable), 'passed')")["puan"]
    project.configure("[guvenlik]\ntest = ['{python}', '-m', 'pytest']")
    row = project.row("guvenlik_test")
    assert_unmeasured(row, "No module named pytest", "correct test under [guvenlik]")
    assert "Set test" not in row["adim"]


def test_no_command_inherits_the_repository_of_a_git_hook(project, hooked, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(project.home))
    monkeypatch.setenv("GIT_INDEX_FILE", "index")
    check = "import os; assert not {'GIT_DIR', 'GIT_INDEX_FILE'} & {*os.environ}\n"
    assert suite_row(project, check + "print('1 passed')")["deger"] == 1
    assert hooked(check + STRICT)[HARMLESS]["deger"] == 0
    project.configure(plugin(check + "print('{\"v\": 5}')"))
    assert project.score()["olcutler"][-1]["deger"] == 5


def test_a_suite_that_hangs_earns_nothing(project, monkeypatch):
    monkeypatch.setattr(suites, "TIMEOUT_SECONDS", 0.1)
    row = suite_row(project, "import time; print('1 passed', flush=True); time.sleep(60)")
    assert_unmeasured(row, "time limit", "[guvenlik]")


def test_pytest_runs_past_its_first_failure_and_sees_no_key(project, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "1")
    tests = "import os\ndef test_a(): assert 0\ndef test_b(): assert 'MY_API_KEY' not in os.environ"
    project.write({"test_x.py": tests, "pytest.ini": "[pytest]\naddopts = -x"})
    project.configure("[guvenlik]\ntest = ['{python}', '-m', 'pytest']")
    assert project.row("guvenlik_test")["deger"] == 0.5
