"""`kanca`, with the events of Claude Code, Codex and Gemini CLI."""

import io
import json
import shutil

import pytest

from gate_support import BUGGY, FIXED, GUTTED, TEST, TEST_PATH
from sistem_oss.akis.agents.hooks import in_lane
from sistem_oss.akis.agents.hooks.reply import Reply
from support import posix_only, write

PYPROJECT = "[project]\nversion = '1'\n\n[tool.pytest]\naddopts = []\n"


@pytest.fixture
def hook(lane, monkeypatch):
    """Sends an event. Returns the reason if it is blocked, having checked the protocol."""

    def send(event, *args):
        data = (
            event
            if isinstance(event, bytes)
            else json.dumps({"cwd": str(lane.wt), **event}).encode()
        )
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        outcome = lane.run("kanca", *args)
        assert (outcome.code, outcome.out) == (2 if outcome.err else 0, "")
        assert "internal error" not in outcome.err
        return outcome.err

    return send


def tool(name, event="PreToolUse", **given):
    return {"hook_event_name": event, "tool_name": name, "tool_input": given}


def patch(*lines, name="apply_patch"):
    return tool(
        name, command="\n".join(["apply_patch <<E", "*** Begin Patch", *lines, "*** End Patch"])
    )


def stop(name="Stop", again=False):
    return {"hook_event_name": name, "stop_hook_active": again}


def test_each_agents_file_tools(lane, hook):
    lane.open()
    for path, reason in (("app.py", ""), (TEST_PATH, "[test]"), ("docs/guide.md", "[sahiplik]")):
        absolute = str(lane.wt / path)
        for event in (
            tool("Write", file_path=absolute, content="x"),
            tool("Edit", file_path=absolute, old_string="?", new_string="b"),
            tool("MultiEdit", file_path=absolute, edits=[{"old_string": "d", "new_string": "b"}]),
            tool("NotebookEdit", notebook_path=absolute, new_source="x"),
            tool("write_file", "BeforeTool", file_path=path, content="x"),
            tool(
                "replace", "BeforeTool", file_path=f"src/../{path}", old_string="d", new_string="b"
            ),
            patch(f"*** Update File: {path}", "@@", "+x"),
            patch("*** Add File: src/a.py", "+x", f"*** Delete File: {path}", name="Bash"),
            patch(f"*** Update File: {path}", "*** Move to: src/b.py"),
        ):
            assert hook(event).partition(" ")[0] == reason, event


def test_what_is_let_through(lane, hook):
    lane.open(owned=["tests"]).write({"tests/test_mine.py": TEST})
    for path in (
        "tests/test_mine.py",
        "tests/test_new.py",
        ".akis/rapor.md",
        "build/a",
        "../notes",
    ):
        assert not hook(tool("Write", file_path=path, content="x"))
    assert not hook(tool("Write", file_path="node_modules/a/.npmrc", content="x"))
    assert not hook(tool("Read", file_path=TEST_PATH))
    assert not hook(tool("Bash", command="ls"))
    assert not hook({"hook_event_name": "SessionStart"})


def test_runner_files_frozen_files_git_and_the_job_directory(lane, hook):
    lane.open({"go.sh": "false"}, owned=["**"], done="sh go.sh", census=False)
    assert lane.run("kabul", "src/lib.py").code == 0
    for path, rule in {
        "conftest.py": "kosucu",
        "go.sh": "kosucu",
        "tests/app.py": "kosucu",
        "tests/__init__.py": "kosucu",
        "src/lib.py": "kabul",
        ".git/config": "sahiplik",
        "../job/izin.txt": "sahiplik",
    }.items():
        assert hook(tool("Write", file_path=path, content="x = 2")).startswith(f"[{rule}]")
    assert not hook(tool("Write", file_path="tests/__init__.py", content=""))


@pytest.mark.parametrize(("old", "blocked"), [("version = '1'", False), ("addopts = []", True)])
def test_a_shared_file_is_judged_by_what_it_would_hold(lane, hook, old, blocked):
    lane.open({"pyproject.toml": PYPROJECT}, owned=["**"])
    new = old.partition("=")[0] + "= '--co'"
    assert (
        bool(hook(tool("Edit", file_path="pyproject.toml", old_string=old, new_string=new)))
        == blocked
    )
    assert (
        bool(hook(patch("*** Update File: pyproject.toml", "@@", f"-{old}", f"+{new}"))) == blocked
    )


@pytest.mark.parametrize("mode", ["ekle", "kilitli"])
def test_the_hook_follows_the_lanes_mode(lane, hook, mode):
    write(lane.job, {"kip.txt": mode})
    lane.open()
    grown = TEST + "    assert add(0, 5) == 5\n"
    assert "[test]" in hook(tool("Write", file_path=TEST_PATH, content=GUTTED))
    for event in (
        tool("Write", file_path=TEST_PATH, content=grown),
        tool("Edit", file_path=TEST_PATH, old_string="3\n", new_string="3\n    assert add(0, 1)\n"),
        patch(f"*** Update File: {TEST_PATH}", "@@", "+    assert add(0, 5) == 5"),
    ):
        assert bool(hook(event)) == (mode == "kilitli")
    lane.write({TEST_PATH: grown})
    assert bool(hook(stop())) == (mode == "kilitli")


def test_a_writer_may_undo_its_mistake(lane, hook):
    assert lane.open().run("kabul", "app.py").code == 0
    lane.write({TEST_PATH: GUTTED, "conftest.py": "x", "app.py": ""})
    assert not hook(tool("Edit", file_path=TEST_PATH, old_string="!=", new_string="=="))
    assert not hook(tool("Write", file_path="app.py", content=BUGGY))
    assert not hook(patch("*** Delete File: conftest.py"))


@posix_only
def test_a_write_through_a_link(lane, hook):
    (lane.open().wt / "src/alias.py").symlink_to(f"../{TEST_PATH}")
    assert TEST_PATH in hook(tool("Write", file_path="src/alias.py", content="x"))


@pytest.mark.parametrize("name", ["Stop", "SubagentStop", "AfterAgent"])
def test_stopping(lane, hook, name):
    lane.open(done="echo >> ../runs; grep -q 'b + a' app.py", census=False)
    assert "ENGEL" in hook(stop(name))
    assert not hook(stop(name, again=True))
    lane.write({TEST_PATH: GUTTED})
    assert "[test]" in hook(stop(name, again=True))
    lane.write({TEST_PATH: TEST, "app.py": FIXED})
    assert not hook(stop(name)) and not hook(stop(name))
    assert (lane.folder / "runs").read_text() == "\n\n"


@pytest.mark.parametrize("cause", ["violation", "red", "broken-lane", "no-job", "wrong-flag"])
def test_the_fourth_stop_in_a_row_is_let_through(lane, hook, cause):
    lane.open(done="false", census=False).write({TEST_PATH: GUTTED} if cause == "violation" else {})
    if cause == "broken-lane":
        write(lane.job, {"taban.sha": "1" * 40})
    elif cause == "no-job":
        shutil.rmtree(lane.job)
    flags = ["--sure=never"] if cause == "wrong-flag" else []
    # Gemini CLI never says that it was sent back before.
    blocked = [bool(hook(stop("AfterAgent"), *flags)) for _ in range(5)]
    assert blocked == [True, True, True, False, True]
    assert lane.run("hukum").code != 0


def test_under_kos_a_change_that_needs_approval_blocks_once(lane, hook):
    lane.open(done="true", census=False).write({TEST_PATH: GUTTED})
    assert [bool(hook(stop(again=again), "--ajan=claude")) for again in (False, True)] == [
        True,
        False,
    ]


def test_blocks_are_counted_for_each_session_and_only_in_a_row(ac_lane, monkeypatch):
    def blocked(session):
        data = json.dumps({**stop(), "session_id": session}).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return ac_lane.run("kanca").code == 2

    ac_lane.open().write({TEST_PATH: GUTTED})
    assert [blocked(session) for session in "aaab"] == [True] * 4
    ac_lane.write({TEST_PATH: TEST})
    assert not blocked("b")
    ac_lane.write({TEST_PATH: GUTTED})
    assert [blocked(session) for session in "abbb"] == [False, True, True, True]


def test_blocks_are_counted_where_the_state_folder_cannot_be_made(lane, hook, monkeypatch):
    lane.open().write({TEST_PATH: GUTTED})
    monkeypatch.setenv("XDG_STATE_HOME", str(lane.wt / "app.py"))
    assert [bool(hook(stop())) for _ in range(4)] == [True, True, True, False]


def test_a_slow_done_command_is_given_up(lane, hook):
    lane.open(done="sleep 60", census=False)
    assert "ended after 0.2 s" in hook(stop(), "--sure", "0.2s")
    assert "has not been run" in lane.run("bitti").out


def test_red_evidence_is_not_reused(lane, hook):
    lane.open(done="test -e node_modules/dependency", census=False)
    assert hook(stop())
    lane.write({"node_modules/dependency": ""})
    assert not hook(stop())


def test_a_patch_applied_in_a_subfolder(lane, hook):
    lane.open()
    command = "cd tests && apply_patch <<E\n*** Begin Patch\n*** Delete File: test_app.py\n"
    assert TEST_PATH in hook(tool("Bash", command=command))


def test_a_malformed_event_or_a_broken_lane_blocks(lane, hook):
    lane.open()
    for event in (b"", b"[]", b"\xff", {}, tool("Write"), tool("Edit", file_path=3), patch()):
        assert "hook event" in hook(event)
    write(lane.job, {"taban.sha": "1" * 40})
    assert "1111" in hook(tool("Write", file_path="app.py", content=FIXED))


def test_an_ordinary_edit_is_answered_from_a_list_that_follows_the_terms(lane, hook, monkeypatch):
    doctest = '"""\n>>> 1\n1\n"""\n'
    files = {"src/doc.py": doctest, "src/pyproject.toml": "", "src/run.sh": ""}
    lane.open(files, done="sh src/run.sh; pytest --doctest-modules", census=False)
    assert "[kosucu]" in hook(tool("Write", file_path="src/run.sh", content="x"))
    assert not hook(tool("Write", file_path="app.py", content=FIXED))
    with monkeypatch.context() as patched:
        patched.setattr(in_lane, "answer", lambda *_: Reply(block="asked the rules"))
        assert not hook(tool("Write", file_path="src/lib.py", content=""))
        for path in (*files, TEST_PATH, "docs/guide.md", "conftest.py"):
            assert hook(tool("Write", file_path=path, content="")), path
    assert lane.run("kabul", "src/lib.py").code == 0
    assert "[kabul]" in hook(tool("Write", file_path="src/lib.py", content=""))
