import json

import pytest

from anlam_support import Reply, anlam, many_notes, note, provider_fixture  # noqa: F401
from sistem_oss.anlam import fusion
from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.kasa.vault import Vault
from support import fake_key, write

NOTES = {"both.md": "car car", "meaning.md": "automobile parts", "words.md": "cars are sold here"}


def karma(vault, *flags):
    outcome = anlam("ara", vault, "car", "--karma", "--json", *flags)
    assert outcome.code == 0 and outcome.json["yontem"] == "karma"
    scores = {record["source"]: record["score"] for record in outcome.json["records"]}
    return scores, outcome.json.get("degraded")


def beyin_printing(*sources, stale=0):
    reply = {"records": [{"source": source} for source in sources], "stale_count": stale}
    return {"beyin.py": f"print({json.dumps(reply)!r})"}


def test_the_arithmetic():
    words, vectors = {1: 9.0, 2: 5.0, 3: 1.0}, {3: 0.8, 4: 0.4}
    by_rank = {3: 1 / 63 + 1 / 61, 1: 1 / 61, 2: 1 / 62, 4: 1 / 62}
    assert list(fusion.reciprocal_rank(words, vectors).items()) == list(by_rank.items())
    assert fusion.weighted_sum(words, vectors) == pytest.approx({1: 0.7, 2: 0.35, 3: 0.3, 4: 0})
    assert fusion.weighted_sum({1: 2.0}, {}) == {1: 0.7}


def test_each_provider_has_its_default_fusion(tmp_path, provider):
    anlam("dizin", write(tmp_path, NOTES))
    by_rank = {"both.md": 2 / 61, "words.md": 1 / 62}
    assert karma(tmp_path, "--k", 2) == (pytest.approx(by_rank, abs=1e-6), None)
    summed = karma(tmp_path, "--fuzyon", "toplam")
    assert summed[0]["both.md"] == 1 and set(summed[0]) == set(NOTES)
    provider.use("openai")
    anlam("dizin", tmp_path)
    assert karma(tmp_path) == summed


def test_without_vectors_or_a_provider_words_answer_alone(tmp_path, provider):
    scores, degraded = karma(write(tmp_path, NOTES))
    assert (list(scores), degraded, provider.requests) == (["both.md", "words.md"], True, [])
    anlam("dizin", tmp_path)
    provider.script = lambda request: Reply(503, b"")
    assert karma(tmp_path) == (scores, True)


def test_beyin_is_the_word_side_but_cannot_bring_back_a_dead_note(tmp_path, provider):
    dead = {"archive/a.md": "car", "p.md": note("car", visibility="private")}
    script = beyin_printing(*dead, "../outside.md", "", "MEANING.md", "meaning.md")
    anlam("dizin", write(tmp_path, NOTES | dead | script))
    scores, degraded = karma(tmp_path, "--fuzyon", "toplam")
    assert (list(scores), degraded) == (["meaning.md", "both.md", "words.md"], None)
    assert karma(tmp_path, "--project", "other") == ({}, None)


@pytest.mark.parametrize("script", [{"beyin.py": "raise SystemExit(1)"}, beyin_printing(stale=2)])
def test_the_built_in_search_stands_in_for_a_failed_or_stale_beyin(tmp_path, provider, script):
    anlam("dizin", write(tmp_path, NOTES))
    scores, _ = karma(tmp_path)
    assert karma(write(tmp_path, script)) == (scores, True)


def test_many_queries_go_in_batches_and_fail_one_by_one(tmp_path, provider):
    provider.dimensions = 2000
    anlam("dizin", write(tmp_path, many_notes(40)))
    provider.requests.clear()
    queries = [Query(f"n{n} word{n}") for n in range(40)]
    with Searcher(Vault(tmp_path)) as searcher:
        answers = list(searcher.search(queries, "anlam", 1))
        assert [a.hits[0].source for a in answers] == [f"n{n}.md" for n in range(40)]
        assert len(provider.requests) == 2
        provider.script = lambda r: Reply(400, b"too long") if "LONG" in str(r.texts) else None
        mixed = [Query("word1"), Query("LONG"), Query(fake_key()), Query(" "), Query("word2")]
        answers = list(searcher.search(mixed, "anlam", 1))
    assert [(len(a.hits), bool(a.error)) for a in answers] == [
        (1, 0),
        (0, 1),
        (0, 1),
        (0, 0),
        (1, 0),
    ]
