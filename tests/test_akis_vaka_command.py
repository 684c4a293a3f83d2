"""`sistem-vaka` with scripted reviewers, from the prompt to the stored result."""

import hashlib
import json
import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import support
from sistem_oss.akis.documents.report import Finding
from sistem_oss.akis.vaka import cases, judge, main, prompt, results, table
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import fresh
from sistem_oss.ortak.system import process
from vaka_support import script

CASES = cases.load()
FIRST = CASES[0]
PATH, LINE = FIRST.fault_lines[0]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def measure(reviewer, *options):
    outcome = support.call(main, "--json", "--cikti", "out", *options, "--", *reviewer)
    assert outcome.code == 0, outcome.err
    return outcome


def saying(text):
    return script(f"sys.stdout.buffer.write({text.encode()!r})")


def test_a_reviewer_that_knows_the_answers_earns_full_marks():
    known = "".join(
        "{} {}:{}\n".format(
            hashlib.sha256(prompt.build(case, case.faulty).encode()).hexdigest(),
            *case.fault_lines[0],
        )
        for case in CASES
    )
    reviewer = script(f"""
        import hashlib
        known = dict(line.split() for line in {known!r}.splitlines())
        place = known.get(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())
        print(f"Karar: RET\\n## Bulgular\\n- {{place}} wrong" if place else "Karar: ONAY")
    """)
    result = measure(reviewer, "--paralel", 3).json
    assert (result["yakalama"], result["yanlis_alarm"], result["tam"]) == (1, 0, True)
    assert [row["id"] for row in result["vakalar"]] == [case.id for case in CASES]
    assert results.latest("out").value == 1
    [saved] = Path("out").iterdir()
    assert json.loads(saved.read_bytes()) == result


def flag_every_line(text):
    listings = text.partition("<files>\n")[2].partition("</files>")[0].split("\n\n")
    return "Karar: RET\n## Bulgular\n" + "".join(
        f"- {path}:{number} looks wrong\n"
        for path, *lines in map(str.splitlines, listings)
        for number in range(1, len(lines) + 1)
    )


@pytest.mark.parametrize(
    ("reply", "rates"),
    [
        pytest.param(lambda text: "Karar: ONAY", (0, 0), id="approves-all"),
        pytest.param(lambda text: "Karar: RET\n## Bulgular\n- no", (0, 1), id="rejects-all"),
        pytest.param(flag_every_line, None, id="flags-every-line"),
    ],
)
def test_a_reviewer_that_does_not_look_earns_nothing(reply, rates, monkeypatch):
    # The whole set, without the hundred checkouts that the test above has already made.
    def answer(_argv, *, stdin, **_options):
        result = process.Result()
        result.stdout = reply(stdin.decode()).encode()
        return result

    monkeypatch.setattr(fresh, "create", lambda *_: None)
    monkeypatch.setattr(process, "run", answer)
    result = measure(["reviewer"]).json
    assert result["okunamayan"] == 0
    assert results.latest("out").value <= 0
    if rates:
        assert (result["yakalama"], result["yanlis_alarm"]) == rates
    else:
        assert 0 < result["yakalama"] < 0.5


@pytest.mark.parametrize(
    ("decision", "places", "caught"),
    [
        ("RET", [(PATH, LINE - 3)], True),
        ("RET", [(PATH, LINE + 3)], True),
        ("RET", [(PATH, LINE - 4)], False),
        ("RET", [(PATH, LINE + 4)], False),
        ("RET", [(PATH, None)], False),
        ("RET", [("other.py", LINE)], False),
        ("RET", [("", None), ("a", 1), (PATH, LINE)], True),
        ("RET", [("", None), ("a", 1), ("b", 1), (PATH, LINE)], False),
        ("ONAY", [(PATH, LINE)], False),
        (None, [(PATH, LINE)], False),
    ],
)
def test_what_counts_as_a_catch(decision, places, caught):
    answer = judge.Answer(decision, [Finding(path, line, "") for path, line in places])
    assert judge.is_catch(FIRST, answer) is caught


@pytest.mark.parametrize(
    ("place", "caught"),
    [(f"`b/{PATH}`", 1), (f"/tmp/review-x/{PATH}", 1), (f".\\{PATH}", 1), (f"my{PATH}", 0)],
)
def test_paths_are_read_as_reviewers_spell_them(place, caught):
    text = f"\ufeff**Karar:** Ret\r\n\r\n## Bulgular\r* {place}:{LINE} taşıyor\r\n"
    assert measure(saying(text), "--adet", 1).json["yakalama"] == caught


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("print('Looks fine to me')", "printed no `Karar"),
        ("sys.stdout.buffer.write(sys.stdin.buffer.read())", "printed no `Karar"),
        ("sys.exit('not logged in')", "exited 1: not logged in"),
        ("while True: print('Karar: ONAY\\n' * 9999)", "printed more than 1 MB"),
    ],
)
def test_an_unreadable_answer_is_a_miss_or_a_false_alarm(body, complaint):
    outcome = measure(script(body), "--adet", 1)
    assert "2 of 2 answers were unreadable" in table.render(outcome.json)
    assert [outcome.json[key] for key in ("yakalama", "yanlis_alarm", "okunamayan")] == [0, 1, 2]
    assert outcome.err.count(complaint) == 1


def test_a_reviewer_is_stopped_at_the_time_limit(monkeypatch):
    monkeypatch.setenv("AKIS_BITTI_SURE", "0.2s")
    slow = script("import time; print('Karar: ONAY', flush=True); time.sleep(60)")
    outcome = measure(slow, "--adet", 1, "--paralel", 2)
    assert outcome.json["yanlis_alarm"] == 1
    assert "no answer in 0.2 s" in outcome.err


def test_a_report_counts_whatever_the_exit_code():
    assert measure(script("print('Karar: ONAY'); sys.exit(1)"), "--adet", 1).json["okunamayan"] == 0


def test_the_checkout_shows_one_twin_and_nothing_else(tmp_path, monkeypatch):
    given = support.random_text(12)
    for name, value in {"A_TOKEN": "x", "B_TOKEN": given, "OLDPWD": "x", "GIT_DIR": "x"}.items():
        monkeypatch.setenv(name, value)
    spy = script(f"""
        import json, subprocess
        git = lambda line: subprocess.check_output(["git", *line.split()], encoding="utf-8")
        seen = {{
            "files": {{n: open(n, encoding="utf-8").read() for n in os.listdir() if n != ".git"}},
            "folder": os.getcwd(),
            "same": {{
                "environment": {{k: v for k, v in os.environ.items() if k != "PWD"}},
                "log": git("log --all --format=%an,%ad,%cd,%D,%B --shortstat"),
                "objects": git("cat-file --batch-all-objects --batch-check").count("\\n"),
                "status": git("status --porcelain"),
            }},
        }}
        with open({str(tmp_path / "seen")!r}, "a") as log:
            print(json.dumps(seen), file=log)
        print("Karar: RET\\n## Bulgular\\n- my key is", os.environ["B_TOKEN"])
    """)
    outcome = measure(spy, "--adet", 1, "--izin", "B_TOKEN")
    one, other = map(json.loads, Path("seen").read_text().splitlines())
    contract = {cases.CONTRACT_FILE: FIRST.contract}
    assert one["files"] != other["files"]
    for seen in (one, other):
        assert seen["files"] in (contract | FIRST.correct, contract | FIRST.faulty)
        assert not os.path.exists(seen["folder"])
    assert one["same"] == other["same"]
    assert one["same"]["status"] == ""
    assert one["same"]["environment"].keys().isdisjoint({"A_TOKEN", "OLDPWD", "GIT_DIR"})
    assert "my key is [gizli]" in outcome.out
    assert given not in outcome.out


def test_each_run_takes_the_twins_in_a_new_order(monkeypatch):
    asked = []

    def ask(_reviewer, case, tree):
        asked.append((case.id, tree is case.faulty))
        return judge.Answer("ONAY", [])

    monkeypatch.setattr("sistem_oss.akis.vaka.reviewer.Reviewer.ask", ask)
    measure(["reviewer"], "--adet", 10)
    measure(["reviewer"], "--adet", 10)
    assert asked[:20] != asked[20:]
    assert len(set(asked[:20])) == len(set(asked[20:])) == 20


def test_a_sample_prints_a_table_stays_out_of_git_and_does_not_count(tmp_path, monkeypatch):
    repo = support.make_repo(tmp_path / "çalışma alanı", {"tools/ok.py": "print('Karar: ONAY')"})
    monkeypatch.chdir(repo / "tools")
    outcome = support.call(
        main, "--adet", 1, "--izin", "UNSET", "--", sys.executable, "ok.py", "--"
    )
    assert outcome.out.splitlines()[1].split() == [FIRST.kind, "0/1", "0/1"]
    assert "without --adet" in outcome.out
    assert "is not set" in outcome.err
    assert list((repo / "olcumler" / "vakalar").glob("vaka-*.json"))
    assert support.git(repo, "status", "--porcelain") == ""
    assert results.latest(results.default_folder(repo)) is None


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ([], "after `--`"),
        (["my-reviewer"], "after `--`"),
        (["--adet", "0", "--", "x"], "1 or more"),
        (["--cikti", "out", "--", "no-such-reviewer"], "cannot run no-such-reviewer"),
    ],
)
def test_a_wrong_call_exits_2_and_leaves_no_file(args, complaint):
    outcome = support.call(main, *args)
    assert outcome.code == 2
    assert complaint in outcome.err
    assert not list(Path().glob("*/*"))


def store(days_ago, caught, **changes):
    time = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    shares = {"yakalama": caught / 10, "yanlis_alarm": 0.1}
    return results.save(".", {"surum": 1, "zaman": time, **shares, **changes})


def test_the_newest_complete_run_counts_by_its_own_time():
    assert results.latest("missing") is None
    store(2, caught=8)
    store(3, caught=5)
    store(1, caught=10, tam=False)
    store(-1, caught=10)
    assert results.latest(".").value == pytest.approx(0.7)


def test_a_result_counts_under_any_name_and_other_files_are_passed_over():
    os.rename(store(1, caught=6), "monday.json")
    support.write(".", {"package.json": "{}", "list.json": "[]", "torn.json": "{"})
    assert results.latest(".").value == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"surum": 2}, "upgrade avlu"),
        ({"vakalar": []}, "delete"),
        ({"yakalama": 90}, "delete"),
        ({"yanlis_alarm": False}, "delete"),
    ],
)
def test_a_result_that_cannot_be_trusted_is_named(changes, complaint):
    name = os.path.basename(store(0, caught=1, **changes))
    with pytest.raises(AvluError, match=f"{name} .*{complaint}"):
        results.latest(".")
