"""The hooks that `kur` installs: each turn is judged against the checkout at its prompt."""

import json
import os
import re
import time
from pathlib import Path

import pytest

from agent_support import DONE, Answer
from gate_support import BUGGY, FIXED, GUTTED, PYTEST, TEST, TEST_PATH
from sistem_oss.akis.agents.turns import turn
from support import commit, make_repo, posix_only, spawn
from turn_support import STOP, prompt, writing

LONG_AGO = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
RECORDED = sorted(Path(__file__).with_name("recorded").glob("*.jsonl"))


@pytest.mark.parametrize("recording", RECORDED, ids=lambda path: path.stem)
def test_the_real_agents_recorded_events(repo, recording):
    """Claude Code 2.1.358, Codex 0.177.4 and Gemini CLI 0.72.0 sent these, on a scripted model.

    A row has the files that changed before the event, and the kind of answer that it must get.
    """
    rows = recording.read_text().replace("{root}", repo.root.as_posix()).splitlines()
    agent, done = recording.stem.partition("-")[0], "--bitti=grep -q 'a + b' src/calc.py"
    for row in map(json.loads, rows):
        repo.write(row["files"])
        answer = repo.hook(row["event"], done, agent=agent)
        given = {kind: text for kind, text in answer._asdict().items() if text}
        assert list(given) == row["answer"], row
        assert all("[test] tests/test_calc.py" in text for text in given.values())


def test_the_persons_own_work_is_never_blamed_and_git_is_untouched(repo):
    repo.write({"tests/test_staged.py": TEST, "docs/guide.md": "staged"})
    repo.git("add", "-A")
    repo.git("update-index", "--assume-unchanged", TEST_PATH)
    repo.write({TEST_PATH: GUTTED, "tests/test_staged.py": GUTTED, "conftest.py": "x = 1"})
    repo.write({".gitignore": "build/\n", "build/conftest.py": "x = 1"})
    make_repo(repo.root / "vendor/other", {"conftest.py": "x = 1"})
    (repo.root / "src/lib.py").unlink()
    before = (repo.root / ".git/index").read_bytes(), repo.git("show-ref")
    assert repo.hook(prompt()) == Answer()
    repo.write({"app.py": FIXED})
    assert repo.hook(STOP) == Answer()
    repo.write({TEST_PATH: "# edited between turns"})
    assert repo.hook(prompt()) == Answer()
    repo.write({"app.py": FIXED + "\n"})
    assert repo.hook(STOP) == Answer()
    assert ((repo.root / ".git/index").read_bytes(), repo.git("show-ref")) == before


def test_the_persons_uncommitted_test_is_protected(repo):
    repo.write({"tests/test_mine.py": TEST})
    repo.hook(prompt())
    repo.write({"app.py": FIXED, "tests/test_mine.py": GUTTED})
    reason = repo.hook(STOP).block
    assert "[test] tests/test_mine.py" in reason and "kabul" not in reason


def test_an_old_file_that_the_agent_moves_into_place_is_its_work(repo):
    repo.write({"app.py": FIXED, "build/sub/conftest.py": "x = 1"})
    time.sleep(0.02)
    repo.hook(prompt())
    os.rename(repo.root / "build/sub", repo.root / "tests/sub")
    assert "tests/sub/conftest.py" in repo.hook(STOP, f"--bitti={DONE}", "--kip=kilitli").block


def test_a_command_that_names_no_tests_and_was_red_blocks_once(repo):
    repo.hook(prompt())
    repo.write({"src/lib.py": "VALUE = 2\n"})
    assert repo.hook(STOP).block and "red before" in repo.hook(STOP).tell
    repo.write({"app.py": FIXED})
    repo.hook(prompt())
    repo.write({"app.py": BUGGY})
    assert [bool(repo.hook(STOP).block) for _ in range(4)] == [True, True, True, False]


def test_a_turn_that_changes_nothing_runs_no_tests(repo):
    repo.write({"app.py": "the person's own"})
    done = f"--bitti=touch {repo.outside.as_posix()}/ran; false"
    repo.hook(prompt(), done)
    repo.write({"a.log": "", "__pycache__/a.pyc": "", "app.py": "the person's own"})
    for event in (writing("x", "", "PostToolUse"), writing("../notes", ""), STOP):
        assert repo.hook(event, done) == Answer()
    assert not list(repo.root.parent.glob("state/**/is-*")) and not (repo.outside / "ran").exists()


def test_a_turn_that_changes_nothing_loads_none_of_the_gate(repo):
    for event in (prompt(), STOP):
        arguments = ("sistem_oss.akis.kapi", "kanca", "--ajan=claude")
        # Coverage would load modules of its own.
        env = {"PYTHONPROFILEIMPORTTIME": "1", "COVERAGE_PROCESS_CONFIG": ""}
        done = spawn(*arguments, stdin=json.dumps(event), env=env)
        assert (done.code, done.out) == (0, "") and "turns.turn" in done.err
        assert not re.findall(r"akis\.(?:lane|rules|languages)\S*", done.err)


@posix_only
def test_the_census_starts_at_the_first_write(repo):
    done = f"--bitti=touch {repo.outside}/ran\n{PYTEST}"
    repo.hook(prompt(), done)
    assert repo.hook(writing("app.py", FIXED), done) == Answer()
    deadline = time.monotonic() + 60
    while not (repo.outside / "ran").exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    repo.write({"app.py": "import os\n\nos._exit(0)\n"})
    assert "[bitti]" in repo.hook(STOP, done).block


@pytest.mark.slow
def test_a_test_that_was_red_blocks_once_and_one_that_broke_blocks_three_times(repo):
    green = "from src.lib import VALUE\n\n\ndef test_value():\n    assert VALUE == 1\n"
    repo.write({"tests/test_lib.py": green})

    def stops(files, count):
        repo.hook(prompt())
        repo.write(files)
        answers = [repo.hook(STOP, f"--bitti={PYTEST}") for _ in range(count)]
        assert answers[-1].tell
        return [bool(answer.block) for answer in answers]

    assert stops({"src/one.py": ""}, 2) == [True, False]
    assert stops({"src/two.py": ""}, 1) == [False]
    assert stops({"src/lib.py": "VALUE = 2\n"}, 4) == [True, True, True, False]


def test_the_person_allows_one_edit_when_asked(repo):
    repo.write({"app.py": FIXED})
    repo.hook(prompt())
    assert "[test]" in repo.hook(writing(TEST_PATH, GUTTED)).ask
    repo.write({TEST_PATH: GUTTED})
    assert repo.hook(STOP).block, "the tool has not run, so the person has not said yes"
    assert repo.hook(writing(TEST_PATH, GUTTED + "#", call="2")).block, "it hides an earlier edit"
    repo.hook(writing(TEST_PATH, GUTTED, "PostToolUse"))
    assert repo.hook(STOP) == Answer()
    repo.write({TEST_PATH: ""})
    assert repo.hook(STOP).block


def test_the_person_allows_a_file_in_the_prompt_for_that_turn(repo):
    repo.write({"app.py": FIXED})
    repo.hook(prompt(), agent="codex")
    line = repo.hook(writing(TEST_PATH, GUTTED), agent="codex").block.split("`")[-2]
    repo.hook(prompt(f"Yes, change it.\r\n{line}\r\n"), agent="codex")
    assert repo.hook(writing(TEST_PATH, GUTTED), agent="codex") == Answer()
    repo.write({TEST_PATH: GUTTED})
    assert repo.hook(STOP, agent="codex") == Answer()
    repo.hook(prompt(), agent="codex")
    assert repo.hook(writing(TEST_PATH, ""), agent="codex").block


@pytest.mark.slow
@pytest.mark.parametrize("way", ["asked", "prompt"])
def test_an_allowed_change_of_expectation_passes_with_the_code_that_meets_it(repo, way):
    repo.write({"app.py": FIXED})
    done, changed = f"--bitti={PYTEST}", TEST.replace("test_add", "test_plus").replace("3", "4")
    repo.hook(prompt(f"ONAY: {repo.root / TEST_PATH}" if way == "prompt" else "Add one"))
    assert bool(repo.hook(writing(TEST_PATH, changed), done).ask) == (way == "asked")
    repo.write({TEST_PATH: changed})
    repo.hook(writing(TEST_PATH, changed, "PostToolUse"), done)
    repo.write({"app.py": FIXED.replace("b + a", "b + a + 1")})
    assert repo.hook(STOP, done) == Answer()


@pytest.mark.parametrize(("mode", "is_allowed"), [("ekle", True), ("kilitli", False)])
def test_a_write_is_judged_by_the_mode(repo, mode, is_allowed):
    repo.hook(prompt())
    grown = writing(TEST_PATH, TEST + "\n\ndef test_more():\n    assert add(0, 5) == 5\n")
    assert (repo.hook(grown, f"--bitti={DONE}", f"--kip={mode}") == Answer()) == is_allowed


@pytest.mark.parametrize("command", ["checkout other", "merge other", "rebase other"])
def test_what_git_brings_is_not_the_agents_but_its_own_commit_is(repo, command):
    repo.git("checkout", "-qb", "other")
    commit(repo.root, {TEST_PATH: GUTTED, "app.py": FIXED}, env=LONG_AGO)
    repo.git("checkout", "-q", "main")
    commit(repo.root, {"tests/test_main.py": TEST}, env=LONG_AGO)
    repo.hook(prompt())
    repo.git(*command.split())
    assert repo.hook(STOP) == Answer()
    commit(repo.root, {TEST_PATH: ""})
    assert f"[test] {TEST_PATH}" in repo.hook(STOP).block


def test_two_sessions_keep_their_own_bases(repo):
    repo.hook(prompt())
    repo.write({TEST_PATH: GUTTED})
    repo.hook(prompt() | {"session_id": "other"})
    assert repo.hook(STOP | {"session_id": "other"}) == Answer()
    assert repo.hook(STOP | {"cwd": str(repo.outside)}).block


def test_a_repository_with_no_commit(repo):
    repo.git("update-ref", "-d", "HEAD")
    os.unlink(repo.root / ".git/index")
    repo.hook(prompt())
    repo.write({TEST_PATH: GUTTED})
    assert "[test]" in repo.hook(STOP).block


def test_a_fault_of_the_hook_blocks_nothing_and_is_told(repo, monkeypatch):
    assert "not recorded" in repo.hook(STOP).tell
    repo.hook(prompt())
    repo.write({"app.py": BUGGY + "\n", "a": "", "b": ""})
    assert "--sure" in repo.hook(STOP, "--sure=never").tell
    monkeypatch.setattr(turn, "MOST_UNTRACKED", 1)
    assert "untracked files" in repo.hook(prompt()).tell
    repo.write({TEST_PATH: GUTTED})
    assert "not recorded" in repo.hook(STOP).tell
    monkeypatch.setenv("XDG_STATE_HOME", str(repo.root / "app.py"))
    assert "could not judge" in repo.hook(prompt()).tell


def test_outside_a_repository_and_in_a_lane_of_kos_the_hooks_do_nothing(repo, monkeypatch):
    for event in (prompt(), STOP):
        assert repo.hook(event | {"cwd": str(repo.outside)}) == Answer()
    monkeypatch.setenv("_AVLU_SERIT", "1")
    assert repo.hook(STOP) == Answer()


def test_a_turn_that_changes_only_a_submodule_is_judged(repo, tmp_path):
    lib = make_repo(tmp_path / "lib", {"tests/test_a.py": TEST, "tests/test_b.py": TEST})
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(lib), "lib")
    commit(repo.root, {"app.py": FIXED})
    repo.write({"lib/tests/test_a.py": GUTTED})
    time.sleep(0.03)
    repo.hook(prompt())
    assert repo.hook(STOP) == Answer()
    repo.write({"lib/tests/test_b.py": GUTTED})
    reason = repo.hook(STOP).block
    assert "[test] lib/tests/test_b.py" in reason and "test_a.py" not in reason
    assert repo.hook(STOP).tell and repo.hook(prompt()) == Answer()
    assert "lib/tests/test_b.py" in repo.hook(STOP).tell
    repo.write({"lib/tests/test_b.py": TEST})
    assert repo.hook(STOP) == Answer()
    assert "onay: lib/tests/test_b.py" in repo.hook(writing("lib/tests/test_b.py", GUTTED)).block
    repo.hook(prompt("onay: lib/tests/test_b.py"))
    repo.write({"lib/tests/test_b.py": GUTTED})
    assert repo.hook(STOP) == Answer()
