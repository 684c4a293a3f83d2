"""The hooks that `kur` of version 0.2.0 installed, and the backup that it made."""

import hashlib
import json
import os
import shlex
from pathlib import Path

import pytest

from gate_support import GUTTED, TEST_PATH, gate
from sistem_oss.akis.agents.adapters import AGENTS
from support import write

STORED = Path(__file__).parent / "hooks"


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_they_still_judge_a_turn(repo, name):
    events, hooks = AGENTS[name].events, json.loads((STORED / f"{name}.json").read_text())["hooks"]

    def send(event):
        _, _, *flags = shlex.split(hooks[event][0]["hooks"][0]["command"])
        return repo.hook({"hook_event_name": event}, *flags, agent=name)

    send(events.prompt)
    repo.write({TEST_PATH: GUTTED})
    send(events.prompt)
    assert f"[test] {TEST_PATH}" in send(events.stop).block


@pytest.mark.parametrize("is_renewed", [False, True])
def test_removing_them_brings_the_old_file_back(repo, is_renewed):
    def digest(path):
        return hashlib.sha256(os.fsencode(path)).hexdigest()

    path, original = repo.root / AGENTS["claude"].settings, (STORED / "claude.backup").read_bytes()
    repo.write({AGENTS["claude"].settings: (STORED / "claude.json").read_bytes()})
    place = (
        f"depolar/{repo.root.name}-{digest(repo.root / '.git')[:10]}/ayarlar/{digest(path)[:16]}"
    )
    write(repo.root.parent / "state/avlu", {place: original})
    if is_renewed:
        assert gate("kur", "claude", "--bitti=true").code == 0
        assert "/opt/avlu" not in path.read_text()
    assert gate("kur", "claude", "--kaldir").code == 0 and path.read_bytes() == original
