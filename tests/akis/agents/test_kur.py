"""`kur` and its settings files, and the hooks that `kos --ajan` gives each agent."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest

from agent_support import DONE, FIX
from gate_support import FIXED, GUTTED, TEST_PATH, gate
from sistem_oss.akis.agents.adapters import AGENTS, hook_command
from sistem_oss.akis.agents.adapters.installation import Installation
from support import commit, git, posix_only, write

each_agent = pytest.mark.parametrize("agent", AGENTS.values(), ids=list(AGENTS))
OWN_HOOK = {"hooks": [{"type": "command", "command": 'sistem-kapi kanca "$JOB" "$LANE"'}]}


def kur(agent, *flags):
    return gate("kur", agent.name, *(flags or [f"--bitti={DONE}"]))


def send(hooks, name, **event):
    """Run the hook as an agent would, with nothing on PATH but the system's programs."""
    return subprocess.run(
        hooks[name][-1]["hooks"][0]["command"],
        shell=True,
        input=json.dumps({"hook_event_name": name, **event}),
        env={**os.environ, "PATH": os.defpath},
        capture_output=True,
        text=True,
    )


def reason(agent, answer):
    """Why the hook blocked, read as the agent reads it."""
    if agent.name != "copilot":
        assert answer.returncode == 2
        return answer.stderr
    reply = json.loads(answer.stdout)
    reply = reply.get("hookSpecificOutput", reply)
    assert answer.returncode == 0
    assert reply.get("decision") == "block" or reply["permissionDecision"] == "deny"
    return reply.get("reason") or reply["permissionDecisionReason"]


@posix_only
@each_agent
def test_the_installed_hooks_judge_a_turn_and_can_be_removed(repo, agent):
    done = kur(agent)
    assert done.code == 0 and str(repo.root / agent.settings) in done.out and "trust" in done.out
    assert repo.git("status", "-s") == ""
    hooks = json.loads((repo.root / agent.settings).read_text())["hooks"]
    assert send(hooks, agent.events.prompt).returncode == 0
    repo.write({TEST_PATH: GUTTED})
    stop = send(hooks, agent.events.stop)
    assert f"[test] {TEST_PATH}" in reason(agent, stop)
    assert kur(agent, "--kaldir").code == 0
    assert not (repo.root / agent.settings).parent.exists()
    assert not (repo.root / ".git/info/exclude").read_text()
    assert "nothing was changed" in kur(agent, "--kaldir").out


@each_agent
def test_existing_settings_survive(repo, agent):
    settings = {"ad": "Işık", "hooks": {agent.events.stop: [OWN_HOOK], "Other": []}, "z": [1]}
    original = b"\xef\xbb\xbf" + json.dumps(settings, indent="\t").replace("\n", "\r\n").encode()
    path = write(repo.root, {agent.settings: original}) / agent.settings
    assert kur(agent).code == 0
    once = json.loads(path.read_bytes())
    assert once["ad"] == "Işık" and once["hooks"][agent.events.stop][0] == OWN_HOOK
    assert (
        kur(agent).code == 0 and len(json.loads(path.read_bytes())["hooks"][agent.events.stop]) == 2
    )
    assert kur(agent, "--kaldir").code == 0 and path.read_bytes() == original
    kur(agent)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"later": True}))
    kur(agent, "--kaldir")
    assert json.loads(path.read_bytes()) == settings | {"later": True}


COMMENTED = """// mine
{
    "url": "https://a.example/*x*/", /* kept */
    "huge": 1e400 // last
}
"""


def test_comments_and_numbers_stay_as_they_are_written(repo):
    agent = AGENTS["gemini"]
    path = write(repo.root, {agent.settings: COMMENTED}) / agent.settings
    assert kur(agent).code == 0
    assert path.read_text().startswith(COMMENTED.replace("1e400", "1e400,").removesuffix("}\n"))
    path.write_text(path.read_text() + "// later\n")
    assert kur(agent, "--kaldir").code == 0 and path.read_text() == COMMENTED + "// later\n"
    repo.write({AGENTS["claude"].settings: COMMENTED})
    assert "while it has comments" in kur(AGENTS["claude"]).err


@pytest.mark.parametrize("order", [["kanca", "sir"], ["sir", "kanca"]])
def test_two_sets_of_hooks_live_side_by_side(repo, order):
    agent, original = AGENTS["claude"], '{"hooks":{},"key":"made-up"}'
    path = write(repo.root, {agent.settings: original}) / agent.settings
    sets = {name: Installation(agent, name, str(repo.root)) for name in ("kanca", "sir")}
    for name in (*sets, *sets):
        sets[name].install(agent.lane_hooks(hook_command.line("claude", name=name), 1))
    assert len(json.loads(path.read_text())["hooks"]["Stop"]) == 2
    (backup,) = repo.root.parent.glob("state/**/ayarlar/*")
    assert os.name == "nt" or not backup.stat().st_mode & 0o077
    assert sets[order[0]].remove() and not sets[order[0]].commands()
    assert f" {order[1]} --ajan" in sets[order[1]].commands()["Stop"]
    assert sets[order[1]].remove() and path.read_text() == original and not backup.exists()


def test_a_file_that_the_user_has_added_to_stays_ignored(repo):
    agent = AGENTS["claude"]
    kur(agent)
    path = repo.root / agent.settings
    path.write_text(json.dumps(json.loads(path.read_text()) | {"env": {"KEY": "made-up"}}))
    assert kur(agent, "--kaldir").code == 0
    assert "made-up" in path.read_text() and repo.git("status", "-s") == ""


@pytest.mark.parametrize("content", [b'{"a": 1,}', b"/* {}", b"[]", b'{"hooks": 1}', b"\xff"])
@pytest.mark.parametrize("flags", [[], ["--kaldir"]])
def test_a_file_that_cannot_be_read_is_named_and_left_alone(repo, content, flags):
    agent = AGENTS["gemini"]
    path = write(repo.root, {agent.settings: content}) / agent.settings
    done = kur(agent, *flags)
    assert done.code == 2 and str(path) in done.err and path.read_bytes() == content


def test_a_setting_that_turns_hooks_off_is_named(repo):
    repo.write({AGENTS["claude"].settings: '{"disableAllHooks": true}'})
    assert "disableAllHooks" in kur(AGENTS["claude"]).err


@each_agent
def test_in_a_linked_worktree_the_hooks_go_where_the_agent_reads_them(repo, monkeypatch, agent):
    linked = repo.outside / "linked"
    repo.git("worktree", "add", "-q", linked)
    monkeypatch.chdir(linked / "src")
    assert kur(agent).code == 0
    assert (
        (linked if agent.name in ("gemini", "copilot") else repo.root) / agent.settings
    ).exists()
    assert (linked / ".codex").is_dir() == (agent.name == "codex")


def test_without_a_test_command_nothing_is_installed(repo):
    repo.git("rm", "-rq", "tests", "app.py", "src")
    done = gate("kur", "claude")
    assert done.code == 2 and "--bitti" in done.err and not (repo.root / ".claude").exists()


STAND_IN = f"""#!{sys.executable}
import json, os, pathlib, subprocess, sys
seen = {{"argv": sys.argv[1:], "env": dict(os.environ)}}
for name in filter(os.path.exists, (".gemini/settings.json", ".github/hooks/avlu.json")):
    seen["file"] = json.loads(pathlib.Path(name).read_text())
pathlib.Path(os.environ["FILES"], "seen").write_text(json.dumps(seen))
subprocess.run(["bash", "-c", "{FIX}; git add -A"])
"""


@posix_only
@each_agent
def test_kos_starts_each_agent_with_its_hooks_and_only_its_own_key(repo, monkeypatch, agent):
    commit(repo.root, {".gemini/settings.json": '{"theme":  "mine"}'})
    (write(repo.outside, {agent.name: STAND_IN}) / agent.name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{repo.outside}{os.pathsep}{os.environ['PATH']}")
    keys = {"claude": "ANTHROPIC_API_KEY", "codex": "CODEX_API_KEY", "gemini": "GEMINI_API_KEY"}
    keys["copilot"] = "COPILOT_GITHUB_TOKEN"
    for key in keys.values():
        monkeypatch.setenv(key, "made-up")
    flags = ["--gorev=Fix add", f"--bitti={DONE}", "--sahiplik=app.py", "--model=m"]
    assert gate("kos", "fix", *flags, "--ajan", agent.name).code == 0
    assert repo.git("diff", "--name-only", "main", "avlu/fix") == "app.py"
    assert git(repo.worktree(), "status", "-s") == ""
    seen = json.loads((repo.outside / "seen").read_text())
    assert seen["env"].keys() & keys.values() == {keys[agent.name]} and "m" in seen["argv"]
    hooks = {
        "claude": lambda: json.loads(seen["argv"][-1]),
        "codex": lambda: tomllib.loads(
            "\n".join(a for a in seen["argv"] if a.startswith("hooks."))
        ),
        "gemini": lambda: seen["file"],
        "copilot": lambda: seen["file"],
    }[agent.name]()["hooks"]
    tool = {"tool_name": "Write", "tool_input": {"file_path": TEST_PATH, "content": ""}}
    before = send(hooks, agent.events.before_tool, cwd=str(repo.worktree()), **tool)
    assert re.search(r"^\[test\]", reason(agent, before), re.M)
    assert send(hooks, agent.events.stop).returncode == 0


def test_codex_keeps_the_key_that_its_own_provider_names(repo, monkeypatch):
    config = 'model_provider = "own"\n[model_providers.own]\nenv_key = "OWN_KEY"\n'
    monkeypatch.setenv("CODEX_HOME", str(write(repo.outside, {"config.toml": config})))
    assert AGENTS["codex"].keys() == ["OWN_KEY"]


def test_every_flag_is_passed_on_to_the_hooks(repo):
    flags = ["--kirmizi", "--siki", "--mutasyon", "--kanit", "--izin=DB_PASSWORD", "--kip=kilitli"]
    assert kur(AGENTS["claude"], f"--bitti={DONE}", *flags).code == 0
    line = Installation(AGENTS["claude"], "kanca", str(repo.root)).commands()["Stop"]
    assert set(flags) <= set(line.split())
    repo.hook({"hook_event_name": "UserPromptSubmit"})
    repo.write({"app.py": FIXED})
    assert "[kanit]" in repo.hook({"hook_event_name": "Stop"}, f"--bitti={DONE}", *flags[3:]).block
