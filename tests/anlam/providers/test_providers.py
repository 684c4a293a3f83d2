import json
import time
from email.utils import formatdate
from urllib.parse import urlsplit

import pytest

from anlam_support import (  # noqa: F401
    KEY,
    Reply,
    anlam,
    embedding,
    found,
    many_notes,
    provider_fixture,
)
from sistem_oss.anlam.providers import http
from support import write

NOTES = {"garage.md": "The automobile needs oil.", "pond.md": "# Heron\n\nA heron fishes."}


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(http.time, "sleep", asked.append)
    return asked


def test_nebius_wire_format(tmp_path, provider):
    anlam("dizin", write(tmp_path, NOTES))
    assert found(tmp_path, "car") == ["garage.md", "pond.md"]
    documents, query = provider.requests
    assert (documents.path, documents.body["model"]) == (
        "/v1/embeddings",
        "Qwen/Qwen3-Embedding-8B",
    )
    assert documents.headers["Authorization"] == f"Bearer {KEY}"
    assert documents.texts == [NOTES["pond.md"], "garage\n\n" + NOTES["garage.md"]]
    assert query.texts[0].startswith("Instruct: ") and query.texts[0].endswith("\nQuery:car")


def test_gemini_wire_format_and_context(tmp_path, provider):
    provider.use("gemini")
    anlam("dizin", write(tmp_path, {"garage.md": NOTES["garage.md"]}))
    assert found(tmp_path, "car") == ["garage.md"]
    context, documents, query = provider.requests
    assert context.path == "/v1beta/models/gemini-3.5-flash-lite:generateContent"
    assert documents.path == "/v1beta/models/gemini-embedding-2:batchEmbedContents"
    assert documents.headers["x-goog-api-key"] == KEY
    assert documents.body["requests"][0]["outputDimensionality"] == 1536
    assert documents.texts == [f"title: garage | text: Bağlam: It is apt.\n\n{NOTES['garage.md']}"]
    assert query.texts == ["task: search result | query: car"]
    saved = json.loads((tmp_path / ".tmp/beyin-anlam/baglam.json").read_bytes())
    assert list(saved["baglam"].values()) == ["It is apt."]


@pytest.mark.parametrize(
    "reply",
    [{"promptFeedback": {"blockReason": "SAFETY"}}, {"candidates": [{"content": {}}]}, None],
)
def test_gemini_without_a_context(tmp_path, provider, monkeypatch, reply):
    provider.use("gemini")
    provider.first(Reply(200, reply)) if reply else monkeypatch.setenv("BEYIN_ANLAM_BAGLAM", "0")
    assert anlam("dizin", write(tmp_path, {"a.md": "x"})).code == 0
    assert provider.texts == ["title: a | text: x"] and len(provider.requests) == 1 + bool(reply)


def test_context_sentences_are_not_bought_twice(tmp_path, provider):
    provider.use("gemini")
    provider.first(None, Reply(403, {}))
    assert anlam("dizin", write(tmp_path, NOTES)).code == 2
    assert anlam("dizin", tmp_path, "--kuru", "--json").json["cagri"] == 2
    assert anlam("dizin", tmp_path).code == 0
    assert sum("generateContent" in request.path for request in provider.requests) == 3


def test_a_local_server_needs_no_key_and_may_send_lists(tmp_path, provider, monkeypatch):
    provider.use("openai")
    monkeypatch.delenv("BEYIN_ANLAM_ANAHTAR")
    provider.script = lambda r: Reply(
        200, {"data": [{"embedding": embedding(t, 50)} for t in r.texts]}
    )
    anlam("dizin", write(tmp_path, NOTES))
    assert found(tmp_path, "car")[0] == "garage.md"
    assert provider.requests[-1].body == {
        "model": "small",
        "input": ["car"],
        "encoding_format": "base64",
    }
    assert "Authorization" not in provider.requests[-1].headers


def quota(*details):
    return Reply(429, {"error": {"message": "slow down", "details": list(details)}})


@pytest.mark.parametrize(
    ("reply", "delay"),
    [
        (lambda: Reply(429, {"detail": "x"}, [("Retry-After", 7)]), 7),
        (lambda: Reply(503, b"", [("Retry-After", formatdate(time.time() + 31))]), 30),
        (lambda: quota({"@type": "google.rpc.RetryInfo", "retryDelay": "15.5s"}), 15.5),
        (lambda: quota(), 0),
        (lambda: Reply(529, b"<html>"), 0),
        (lambda: Reply(0, b""), 0),
        (lambda: Reply(200, b'{"da', [("Content-Length", 99)]), 0),
    ],
    ids=["seconds", "date", "retry-info", "no-details", "overload", "dropped", "cut-short"],
)
def test_a_retry_waits_as_long_as_the_server_asks(tmp_path, provider, waits, reply, delay):
    provider.first(reply())
    assert anlam("dizin", write(tmp_path, NOTES)).code == 0
    assert waits == [pytest.approx(delay, rel=0.2, abs=0.01)]


def vectors(*values):
    return Reply(200, {"data": [{"index": n, "embedding": v} for n, v in enumerate(values)]})


@pytest.mark.parametrize(
    ("reply", "message", "calls"),
    [
        (Reply(402, {"detail": "empty"}), "no budget", 1),
        (Reply(400, {"error": {"message": "no", "reason": "API_KEY_INVALID"}}), "check the key", 1),
        (Reply(400, {"error": {"message": "API key expired"}}), "check the key", 1),
        (Reply(400, {"error": {"message": "here", "status": "FAILED_PRECONDITION"}}), "here\n", 1),
        (quota({"violations": [{"quotaId": "RequestsPerDay"}]}), "daily quota", 1),
        (Reply(429, b"", [("Retry-After", 9999)]), "wait 9999 s", 1),
        (Reply(503, b"down"), "503: down", 5),
        (Reply(500, b"broken"), "broken; try again later", 6),
        (Reply(200, {"error": "no model loaded"}), "no model loaded", 1),
        (Reply(200, b"<html>"), "not JSON", 1),
        (Reply(200, []), "malformed", 1),
        (Reply(200, {"data": [{"index": 0, "embedding": [1]}] * 2}), "malformed", 1),
        (vectors([1, 0]), "1 vectors for 2 texts", 1),
        (vectors([1, 0], [1]), "different lengths", 1),
        (vectors([1, 0], [0, 0]), "malformed", 2),
        (vectors([1, 0], [float("nan"), 1]), "malformed", 2),
        (vectors([1, 0], ["a", None]), "malformed", 1),
        (vectors([1, 0], "not base64"), "malformed", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_is_named_and_saves_nothing(tmp_path, provider, reply, message, calls):
    provider.script = lambda request: reply
    outcome = anlam("dizin", write(tmp_path, NOTES))
    assert (outcome.code, outcome.err.count("\n"), len(provider.requests)) == (2, 1, calls)
    assert message in outcome.err
    assert anlam("durum", tmp_path, "--json").json["vektor"] == 0


def test_one_refused_chunk_does_not_hold_up_the_others(tmp_path, provider):
    refusal = Reply(500, {"error": {"message": "input is too large to process"}})
    provider.script = lambda request: refusal if "word3 " in str(request.texts) else None
    outcome = anlam("dizin", write(tmp_path, many_notes(50)))
    assert outcome.code == 2 and "n3.md" in outcome.err and "BEYIN_ANLAM_PARCA" in outcome.err
    assert anlam("durum", tmp_path, "--json").json["vektor"] == 49


@pytest.mark.parametrize("fault", ["500", "zero"])
def test_chunks_that_upset_the_server_cost_only_themselves(tmp_path, provider, fault):
    def script(request):
        if "upset" not in str(request.texts):
            return None
        if fault == "500":
            return Reply(500, {"error": {"message": "unsupported value: NaN"}})
        return vectors(*([0] * 96 for _ in request.texts))

    provider.script = script
    write(tmp_path, many_notes(40) | {f"bad{n}.md": f"upset {n}" for n in range(9)})
    outcome = anlam("dizin", tmp_path)
    assert outcome.code == 2 and "bad0.md" in outcome.err and "bad8.md" in outcome.err
    assert anlam("durum", tmp_path, "--json").json["vektor"] == 40


def test_the_context_of_a_note_that_turned_private_is_forgotten(tmp_path, provider):
    provider.use("gemini")
    anlam("dizin", write(tmp_path, {"a.md": "osprey", "b.md": "heron"}))
    anlam("dizin", write(tmp_path, {"a.md": "osprey #private"}))
    assert (tmp_path / ".tmp/beyin-anlam/baglam.json").read_text().count("It is apt.") == 1


def test_a_server_that_refuses_everything_is_left_alone(tmp_path, provider):
    provider.script = lambda request: Reply(422, {"detail": "no such model"})
    assert "no such model" in anlam("dizin", write(tmp_path, many_notes(100))).err
    assert len(provider.requests) < 20


def test_https_goes_through_the_users_proxy_unless_it_is_local(monkeypatch):
    monkeypatch.setenv("https_proxy", "127.0.0.1:3128")
    monkeypatch.setenv("no_proxy", "other.invalid")
    # A connection is made only by its first request.
    address = urlsplit("https://host.invalid/v1")
    assert http._connection(address, is_local=False).port == 3128
    assert http._connection(address, is_local=True).port == 443


def test_https_to_a_server_that_speaks_http(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("BEYIN_ANLAM_URL", provider.address.replace("http", "https"))
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.2)
    outcome = anlam("dizin", write(tmp_path, NOTES))
    assert outcome.code == 2 and provider.requests == []


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("BEYIN_ANLAM_SAGLAYICI", "other"),
        ("BEYIN_ANLAM_PARCA", "5"),
        ("BEYIN_ANLAM_PARCA", "big"),
        ("BEYIN_ANLAM_MODEL", ""),
        ("BEYIN_ANLAM_URL", "127.0.0.1:x"),
        ("BEYIN_ANLAM_ANAHTAR", "two\nlines"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, provider, monkeypatch, variable, value):
    provider.use("openai")
    monkeypatch.setenv(variable, value)
    outcome = anlam("dizin", write(tmp_path, NOTES))
    assert outcome.code == 2 and variable in outcome.err and provider.requests == []


def test_a_failing_context_model_is_named_with_the_way_around_it(tmp_path, provider):
    provider.use("gemini")
    provider.first(Reply(404, {"error": {"message": "no such model"}}))
    outcome = anlam("dizin", write(tmp_path, {"a.md": "text"}))
    assert outcome.code == 2 and "BEYIN_ANLAM_BAGLAM=0" in outcome.err
