"""`dizin` remembers the provider outside the vault, and never its key."""

import json
import shutil
import subprocess
import sys

import pytest

from anlam_support import KEY, Reply, anlam, found, many_notes, provider_fixture  # noqa: F401
from support import write

VARIABLES = ("SAGLAYICI", "URL", "MODEL", "ANAHTAR", "BAGLAM")


@pytest.fixture
def vault(tmp_path, monkeypatch, provider):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("NEBIUS_API_KEY")
    provider.use("openai")
    return write(tmp_path / "vault", {"car.md": "A red car.", "tea.md": "Brew tea."})


def new_shell(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(f"BEYIN_ANLAM_{name}", raising=False)


def test_a_later_command_needs_no_variables(vault, monkeypatch, provider):
    assert anlam("dizin", vault).code == 0
    new_shell(monkeypatch)
    assert found(vault, "automobile")[0] == "car.md"
    assert anlam("dizin", write(vault, {"new.md": "Heron."}), "--json").json["yeni"] == 1
    assert anlam("durum", vault, "--json").json["adres"] == f"{provider.address}/v1"
    (stored,) = (vault.parent / "state").rglob("saglayicilar/*")
    assert KEY not in stored.read_text()


def test_variables_win_and_a_failed_run_changes_nothing(vault, monkeypatch, provider):
    anlam("dizin", vault)
    new_shell(monkeypatch)
    monkeypatch.setenv("BEYIN_ANLAM_MODEL", "other")
    provider.first(Reply(404, {"error": "no such model"}))
    assert anlam("dizin", vault).code == 2 and provider.requests[-1].body["model"] == "other"
    new_shell(monkeypatch)
    assert anlam("durum", vault, "--json").json["model"] == "small"
    monkeypatch.setenv("BEYIN_ANLAM_SAGLAYICI", "gemini")
    assert "googleapis" in anlam("durum", vault, "--json").json["adres"]


def test_a_run_that_stops_halfway_is_remembered(vault, monkeypatch, provider):
    provider.script = lambda request: Reply(402, {}) if len(provider.requests) > 1 else None
    assert anlam("dizin", write(vault, many_notes(40))).code == 2
    new_shell(monkeypatch)
    assert anlam("durum", vault, "--json").json["saglayici"] == "openai"


def test_no_file_of_a_vault_chooses_where_notes_go(vault, monkeypatch, provider):
    anlam("dizin", vault)
    new_shell(monkeypatch)
    copy = shutil.copytree(vault, vault.with_name("copy"))
    shutil.copytree(vault.parent / "state", copy / ".tmp/beyin-anlam", dirs_exist_ok=True)
    assert json.loads((copy / ".tmp/beyin-anlam/vektorler-openai.json").read_text())["model"]
    provider.requests.clear()
    assert anlam("dizin", write(copy, {"new.md": "Heron."})).code == 2
    assert anlam("ara", copy, "car").code == 2 and provider.requests == []


def test_the_server_needs_no_variables_and_says_when_notes_lack_vectors(vault, monkeypatch):
    def ask():
        call = {"name": "ara", "arguments": {"soru": "automobile"}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        session = json.dumps({**message, "method": "initialize"}) + "\n" + json.dumps(message)
        argv = [sys.executable, "-m", "sistem_oss.anlam", "mcp", "--vault", vault]
        reply = subprocess.check_output(argv, input=f"{session}\n".encode()).splitlines()[-1]
        return json.loads(json.loads(reply)["result"]["content"][0]["text"])

    anlam("dizin", vault)
    new_shell(monkeypatch)
    assert ask()["yontem"] == "karma" and "uyari" not in ask()
    write(vault, {"new.md": "Heron."})
    assert "1 note(s) have no vectors" in ask()["uyari"]
