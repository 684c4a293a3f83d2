"""Nothing that is kept from a model has any effect on what it is told."""

import json
import random

import pytest

from anlam_support import KEY, anlam, by_words, note, provider_fixture  # noqa: F401
from sistem_oss.anlam import conditions, results
from sistem_oss.anlam.mcp import oku
from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError
from support import fake_key, random_text, write

WORDS = "osprey ospreys ospray heron salmon river fishladder fish ladder remove delete ve and iş"
NAMES = ["osprey", "heron", "a/heron", "a/river", "b/river", "nick"]
WAYS_TO_KEEP = [
    {"visibility": "private"},
    {"remote_allowed": "no"},
    {"status": "retired"},
    {"trust": "untrusted"},
    {"generated": "true"},
]


def told(root, requests, mode="sozcuk"):
    """The answers as MCP has them, without the counts of what was left out."""
    answers = []
    with Searcher(Vault(root), for_model=True) as searcher:
        for request in requests:
            query = Query(
                request.get("soru", ""), request.get("proje"), conditions.to_filter(request)
            )
            document = results.search(searcher, query, mode, 3).document
            document.pop("disarida", None)
            answers.append(document)
    return answers


def pages(root):
    def read(name):
        try:
            return oku.read(searcher.index, name, None, None, 1)
        except AvluError as error:
            return str(error)

    with Searcher(Vault(root), for_model=True) as searcher:
        return [read(f"[[{name}]]") for name in [*NAMES, "river"]]


def random_note(rng, **fields):
    def words(count):
        return " ".join(rng.choices(WORDS.split(), k=count))

    links = (f"[[{rng.choice([*NAMES, 'river'])}|{words(2)}]]" for _ in range(2))
    fields |= rng.choice([{}, {"aliases": "[nick]"}, {"id": "heron"}, {"project": words(1)}])
    body = f"# {words(2)}\n{words(rng.randint(1, 9))} #{words(1)}\n## {words(1)}\n{' '.join(links)}"
    return note(body, date=f"2026-01-0{rng.randint(1, 9)}", bird=words(1), **fields)


def random_request(rng):
    word = rng.choice(WORDS.split())
    condition = rng.choice(
        [
            *[{}] * 5,
            {"etiket": [word]},
            {"ozellik": [f"bird={word}"]},
            {"haric": [word]},
            {"aynen": [word]},
            {"proje": word},
            {"sonra": "2026-01-05"},
            {"yol": ["a"]},
        ]
    )
    typed = [*WORDS.split(), "herno", "salmonriver", "is"]
    return {"soru": " ".join(rng.sample(typed, rng.choice([0, 1, 2, 3, 12]))), **condition}


@pytest.mark.parametrize("seed", range(12))
def test_a_local_or_hidden_note_changes_no_answer(tmp_path, provider, seed):
    rng = random.Random(seed)
    names = rng.sample(NAMES, len(NAMES))
    shown = {f"{name}.md": random_note(rng) for name in names[:4]}
    kept = {f"{name}.md": random_note(rng, **rng.choice(WAYS_TO_KEEP)) for name in names[4:]}
    kept |= {f"{folder}/heron.md": random_note(rng) for folder in ("archive", "private")}
    alone, beside = write(tmp_path / "alone", shown), write(tmp_path / "beside", shown)
    requests = [random_request(rng) for _ in range(12)]
    mode = "sozcuk" if seed % 4 else "karma"
    if seed % 2 == 0:
        # Here the notes are open at first, so the cache has seen them as such.
        write(beside, {path: random_note(rng) for path in kept})
    for root in (alone, beside) if seed % 2 == 0 else ():
        assert anlam("dizin", root).code == 0
    write(beside, kept)
    assert told(beside, requests, mode) == told(alone, requests, mode)
    assert pages(beside) == pages(alone)


PLACES = {
    "body": ("a.md", "The wifi.\npassword: {}\nAsk Ada."),
    "aside": ("a.md", "The wifi.\npassword: %% since May %% {}\nAsk Ada."),
    "aside in a sentence": ("a.md", "The wifi password is %% since May %% {}\nAsk Ada."),
    "tags": ("a.md", "The wifi.\n<b>password</b>: <code>{}</code>\nAsk Ada."),
    "property": ("a.md", "---\npassword: {}\ntitle: Wifi\n---\nThe wifi."),
    "field": ("a.md", "password:: {}\n\nThe wifi."),
    "title": ("a.md", "# Wifi password: {}\nThe wifi."),
    "heading": ("a.md", "The wifi.\n## DB_PASSWORD={}\nAsk Ada."),
    "link": ("a.md", "The wifi. [[b|the password: {} here]]"),
    "file name": ("wifi password={} old.md", "The wifi."),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_guess_at_a_masked_value_cannot_be_told_from_a_wrong_one(tmp_path, place):
    guess, other = f"Qz7{random_text(13, 1)}", f"Xk4{random_text(9, 2)}-{random_text(7, 3)}"
    requests = [
        {"soru": "wifi password"},
        *({"soru": text} for text in (guess, guess[:4], guess[:-1], f"wifi {guess}")),
        *({name: [guess]} for name in ("aynen", "haric", "etiket")),
        {"aynen": [f"password {guess}"]},
        {"ozellik": [f"password={guess}"]},
        {"yol": [f"*{guess[:3]}*"]},
    ]
    answers = []
    for value in (guess, other):
        path, text = (part.format(value) for part in PLACES[place])
        root = write(tmp_path / value, {path: text, "b.md": "The router."})
        documents = told(root, requests)
        assert len(documents[0]["records"]) >= 1
        answers.append(json.dumps(documents).replace(path, "path"))
        assert path in by_words(root, value) and path in by_words(root, "", "--aynen", value)
    assert answers[0] == answers[1]


@pytest.mark.parametrize("secret", [fake_key(), KEY], ids=["shape", "own-key"])
def test_a_key_matches_nothing_whoever_made_the_index(tmp_path, monkeypatch, secret):
    assert by_words(write(tmp_path, {"a.md": f"Found {secret} there."}), secret) == ["a.md"]
    monkeypatch.setenv("NEBIUS_API_KEY", KEY)
    nothing, also_nothing, note_found = told(
        tmp_path, [{"soru": secret}, {"aynen": [secret]}, {"soru": "found"}]
    )
    assert nothing["records"] == also_nothing["records"] == []
    assert note_found["records"][0]["kesit"] == "Found [gizli] there."
    assert secret not in anlam("ara", tmp_path, "found", "--sozcuk").out


@pytest.mark.parametrize(
    "text",
    [
        "# Wifi %% {}\nmore %%\nThe router.",
        '---\ndescription: "wifi %% {} %%"\n---\n',
        "---\nload: 100%%\n---\nThe wifi %% {} %%",
        "The wifi.\n%%\ntitle:: {}\n%%",
        "The wifi.\n%% #{} %%",
        "---\n# owner: {0}\ntitle: Ada's wifi # {0}'s\nnote: | # {0}\n  text\n#{0}\n---\nThe wifi.",
        "The wifi ![[#^b]]\n\n%%\n\n{} ^b\n\n%%",
        "1. ```\n   x\n   ```\n\nThe wifi {} #private\n\n1. ```\n   y\n   ```",
    ],
)
def test_an_aside_gives_a_model_no_title_fact_or_snippet(tmp_path, provider, text):
    root = write(tmp_path, {"a.md": text.format("osprey")})
    assert anlam("dizin", root).code == 0
    shown, *guesses = told(root, [{"soru": "wifi"}, {"soru": "osprey"}, {"etiket": ["osprey"]}])
    with Searcher(Vault(root), for_model=True) as searcher:
        page = [] if "#private" in text else oku.read(searcher.index, "a.md", None, None, 1)
    assert "osprey" not in json.dumps([shown, page]) + str(provider.texts)
    assert [guess["records"] for guess in guesses] == [[], []]


def test_the_terminal_still_filters_by_a_tag_in_an_aside(tmp_path):
    root = write(tmp_path, {"a.md": "The wifi.\n%% #osprey %%"})
    assert by_words(root, "", "--etiket", "osprey") == ["a.md"]


@pytest.mark.parametrize(
    "name", ["plan 2", "Copy of plan", "plan_backup", "plan-DESKTOP-4F2K9QX", "Backup/may/plan"]
)
def test_a_likely_copy_is_held_back_only_if_it_has_the_text_of_its_note(tmp_path, name):
    def listed():
        return [record["source"] for record in told(tmp_path, [{}])[0]["records"]]

    text = "See the doctor at the harbour clinic every week in spring."
    write(tmp_path, {"plan.md": text, f"{name}.md": text.replace("week", "month")})
    assert len(listed()) == 2
    write(tmp_path, {"plan.md": note(text, private="true")})
    assert listed() == []
    write(tmp_path, {f"{name}.md": "Dig the beds in autumn."})
    assert listed() == [f"{name}.md"]
