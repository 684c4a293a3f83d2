"""A repository for `kos` and `kur` to work in, and the events that an agent would send."""

import io
import json
from pathlib import Path
from typing import NamedTuple

import pytest

from gate_support import FIXED, gate
from support import git, write

# Much quicker than pytest, for tests that are not about the census.
DONE = "grep -q 'b + a' app.py"
FIX = "cp $FILES/fixed app.py"


class Repo:
    def __init__(self, root, monkeypatch):
        self.root = root
        self.outside = write(root.parent / "files", {"fixed": FIXED})
        self._monkeypatch = monkeypatch
        monkeypatch.chdir(root)
        monkeypatch.setenv("FILES", str(self.outside))
        monkeypatch.setenv("XDG_STATE_HOME", str(root.parent / "state"))

    def git(self, *args):
        return git(self.root, *args)

    def write(self, files):
        write(self.root, files)

    def kos(self, script, *flags, name="fix", done=DONE):
        return gate(*kos_arguments(script, *flags, name=name, done=done))

    def lanes(self):
        return {lane["ad"]: lane for lane in gate("seritler", "--json").json["seritler"]}

    def worktree(self, name="fix"):
        return Path(self.lanes()[name]["wt"])

    def send(self, event, *flags, agent="claude"):
        """Send one event as `kur`'s hooks get it."""
        data = json.dumps({"cwd": str(self.root), "session_id": "s", **event}).encode()
        self._monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return gate("kanca", "--ajan", agent, *(flags or [f"--bitti={DONE}"]))

    def hook(self, event, *flags, agent="claude"):
        outcome = self.send(event, *flags, agent=agent)
        assert outcome.code == (2 if outcome.err else 0), outcome
        assert "internal error" not in outcome.out + outcome.err
        reply = outcome.json if outcome.out else {}
        asked = reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
        return Answer(outcome.err, reply.get("systemMessage", ""), asked)


class Answer(NamedTuple):
    block: str = ""
    tell: str = ""
    ask: str = ""


def kos_arguments(script, *flags, name="fix", done=DONE):
    return ["kos", name, "--gorev=Fix add", f"--bitti={done}", *flags, "--", "bash", "-c", script]


@pytest.fixture
def repo(ac_lane, monkeypatch):
    return Repo(ac_lane.create().wt, monkeypatch)
