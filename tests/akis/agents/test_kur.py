"""`kur` and its settings files, and the hooks that `kos --ajan` gives each agent."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest

from agent_support import DONE, FIX
from gate_support import GUTTED, TEST_PATH, gate
from sistem_oss.akis.agents.adapters import AGENTS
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
    assert stop.returncode == 2 and f"[test] {TEST_PATH}" in stop.stderr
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
    own = {agent.events.stop: [OWN_HOOK]}
    assert json.loads(path.read_bytes()) == settings | {"hooks": own, "later": True}


@pytest.mark.parametrize("content", [b'{"a": 1,}', b"// note\n{}", b"[]", b'{"hooks": 1}', b"\xff"])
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
    assert ((linked if agent.name == "gemini" else repo.root) / agent.settings).exists()
    assert (linked / ".codex").is_dir() == (agent.name == "codex")


def test_without_a_test_command_nothing_is_installed(repo):
    repo.git("rm", "-rq", "tests", "app.py", "src")
    done = gate("kur", "claude")
    assert done.code == 2 and "--bitti" in done.err and not (repo.root / ".claude").exists()


STAND_IN = f"""#!{sys.executable}
import json, os, pathlib, subprocess, sys
seen = {{"argv": sys.argv[1:], "env": dict(os.environ)}}
if os.path.exists(".gemini/settings.json"):
    seen["file"] = json.loads(pathlib.Path(".gemini/settings.json").read_text())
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
    }[agent.name]()["hooks"]
    tool = {"tool_name": "Write", "tool_input": {"file_path": TEST_PATH, "content": ""}}
    before = send(hooks, agent.events.before_tool, cwd=str(repo.worktree()), **tool)
    assert before.returncode == 2 and re.search(r"^\[test\]", before.stderr, re.M)
    assert send(hooks, agent.events.stop).returncode == 0


def test_codex_keeps_the_key_that_its_own_provider_names(repo, monkeypatch):
    config = 'model_provider = "own"\n[model_providers.own]\nenv_key = "OWN_KEY"\n'
    monkeypatch.setenv("CODEX_HOME", str(write(repo.outside, {"config.toml": config})))
    assert AGENTS["codex"].keys() == ["OWN_KEY"]
