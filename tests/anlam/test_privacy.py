"""Nothing that is held back reaches a provider or a result, in any mode."""

import pytest

from anlam_support import KEY, Reply, anlam, found, many_notes, note, provider_fixture  # noqa: F401
from support import fake_key, random_text, write

MODES = [(), ("--sozcuk",), ("--karma",)]
DEAD = {
    ".gitignore": "ignored.md",
    "private.md": note("osprey CANARY", visibility="private"),
    "untrusted.md": note("osprey CANARY", trust="untrusted"),
    "retired.md": note("osprey CANARY", status="retired"),
    "archive/old.md": "osprey CANARY",
    "superseded.md": "osprey CANARY",
    "generated.md": note("osprey CANARY", generated="true"),
    ".trash/t.md": "osprey CANARY",
}
LOCAL = {
    "receipts/r.md": "osprey CANARY",
    "flag.md": note("osprey CANARY", private="true"),
    "tag.md": "osprey CANARY #özel",
    "Private/folder.md": "osprey CANARY",
    "ignored.md": "osprey CANARY [[open|CANARY]]",
    "page.mdx": "osprey CANARY",
    "local.md": note("osprey CANARY [[open|CANARY]]", remote_allowed="false"),
    "sensitive.md": note("osprey CANARY", sensitivity="sensitive"),
}
OPEN = {"open.md": note("An osprey.", supersedes="superseded")}


@pytest.mark.parametrize("name", ["nebius", "gemini", "openai"])
def test_only_open_notes_are_sent_and_only_live_ones_found(tmp_path, provider, name):
    provider.use(name)
    assert anlam("dizin", write(tmp_path, DEAD | LOCAL | OPEN)).code == 0
    assert found(tmp_path, "osprey") == ["open.md"]
    for mode in MODES[1:]:
        assert set(found(tmp_path, "osprey", *mode)) == {"open.md", *LOCAL}
    assert "An osprey." in provider.everything and "CANARY" not in provider.everything


@pytest.mark.parametrize("name", ["nebius", "gemini"])
def test_secrets_are_masked_wherever_they_stand(tmp_path, provider, monkeypatch, name):
    provider.use(name)
    monkeypatch.setenv("BEYIN_ANLAM_PARCA", "100")
    lines = [random_text(64, seed) for seed in range(6)]
    pem = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *lines, "-----END " + "PRIVATE KEY-----"])
    secrets = [fake_key(seed) for seed in range(10, 14)]
    files = {
        f"{secrets[0]}.md": "x",
        "b.md": f"password: <!-- since May --> {lines[0][:16]}",
        "a.md": note(
            f"## {secrets[1]}\n{pem}\n\n{'w ' * 40}{secrets[2]}\n\n{KEY}", title=secrets[3]
        ),
    }
    assert anlam("dizin", write(tmp_path, files)).code == 0
    assert "[gizli]" in provider.everything
    for secret in [*secrets, *lines, lines[0][:16], KEY]:
        assert secret[-12:] not in provider.everything


@pytest.mark.parametrize("secret", [fake_key(), KEY], ids=["shape", "own-key"])
def test_a_query_with_a_secret_is_never_sent(tmp_path, provider, secret):
    anlam("dizin", write(tmp_path, OPEN))
    provider.requests.clear()
    refused = anlam("ara", tmp_path, f"osprey {secret}")
    assert refused.code == 2 and "secret" in refused.err and secret not in refused.err
    fused = anlam("ara", tmp_path, f"osprey {secret}", "--karma", "--json").json
    assert fused["degraded"] is True and fused["records"][0]["source"] == "open.md"
    assert provider.requests == []


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize(
    "change",
    [
        {"a.md": note("osprey", visibility="private")},
        {"a.md": note("osprey", status="eski")},
        {"new.md": note("", supersedes="a")},
        None,
    ],
    ids=["private", "retired", "superseded", "deleted"],
)
def test_a_note_is_gone_the_moment_that_it_dies(tmp_path, provider, mode, change):
    anlam("dizin", write(tmp_path, {"a.md": "osprey", "b.md": "an osprey nests"}))
    assert "a.md" in found(tmp_path, "osprey", *mode)
    write(tmp_path, change) if change else (tmp_path / "a.md").unlink()
    assert found(tmp_path, "osprey", *mode) == ["b.md"]


def test_a_note_made_local_loses_its_vectors(tmp_path, provider):
    anlam("dizin", write(tmp_path, {"a.md": "osprey", "b.md": "heron"}))
    write(tmp_path, {"a.md": note("osprey", remote_allowed="no")})
    assert found(tmp_path, "osprey") == ["b.md"]


def test_a_note_made_private_during_dizin_is_not_sent(tmp_path, provider):
    body = "CANARY comes last, since it is the longest."
    write(tmp_path, {**many_notes(40), "z.md": body})
    hidden = {"z.md": note(body, visibility="private")}
    provider.script = lambda request: write(tmp_path, hidden) and None
    assert anlam("dizin", tmp_path).code == 0
    assert len(provider.texts) == 40 and "CANARY" not in provider.everything


@pytest.mark.parametrize("name", ["nebius", "gemini", "openai"])
def test_the_key_is_in_no_output_and_no_file(tmp_path, provider, name):
    provider.use(name)
    outcomes = [anlam("dizin", write(tmp_path, OPEN))]
    provider.script = lambda request: Reply(401, {"detail": f"bad key {KEY}"})
    write(tmp_path, {"b.md": f"osprey {KEY}"})
    outcomes += [anlam("dizin", tmp_path), anlam("ara", tmp_path, "osprey")]
    outcomes += [anlam("ara", tmp_path, "osprey", "--karma"), anlam("durum", tmp_path, "--json")]
    assert [outcome.code for outcome in outcomes] == [0, 2, 2, 0, 0]
    assert "check the key" in outcomes[1].err and KEY not in str(outcomes)
    for path in (tmp_path / ".tmp").rglob("*.*"):
        assert KEY.encode() not in path.read_bytes()


@pytest.mark.parametrize("name", ["nebius", "gemini"])
@pytest.mark.parametrize(
    "host", ["host.invalid", "127.0.0.1.invalid", "localhost.invalid", "127.0.0.1@host.invalid"]
)
def test_a_paid_providers_address_can_only_become_loopback(
    tmp_path, provider, monkeypatch, name, host
):
    provider.use(name)
    monkeypatch.setenv("BEYIN_ANLAM_URL", f"http://{host}/v1")
    # A dry run checks the settings too, and calls nothing even if the check is broken.
    outcome = anlam("dizin", write(tmp_path, OPEN), "--kuru")
    assert outcome.code == 2 and "BEYIN_ANLAM_URL must" in outcome.err


def test_a_redirect_is_not_followed(tmp_path, provider):
    provider.first(Reply(307, b"", [("Location", f"{provider.address}/elsewhere")]))
    outcome = anlam("dizin", write(tmp_path, OPEN))
    assert outcome.code == 2 and "redirect" in outcome.err and len(provider.requests) == 1


def test_with_no_key_nothing_is_called(tmp_path, provider, monkeypatch):
    anlam("dizin", write(tmp_path, OPEN))
    provider.requests.clear()
    monkeypatch.delenv("NEBIUS_API_KEY")
    write(tmp_path, {"new.md": "heron"})
    for outcome in (anlam("ara", tmp_path, "osprey"), anlam("dizin", tmp_path)):
        assert outcome.code == 2 and "NEBIUS_API_KEY" in outcome.err and "--sozcuk" in outcome.err
    assert provider.requests == []
