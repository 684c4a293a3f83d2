import io
import json
import os
import random
import subprocess
import sys
import time
from datetime import date, datetime

import pytest

from anlam_support import anlam, by_words, note
from sistem_oss.anlam.mcp import protocol
from sistem_oss.anlam.mcp.tools import Tools
from sistem_oss.anlam.search import Searcher
from sistem_oss.anlam.writing import compose
from sistem_oss.kasa import contents
from sistem_oss.kasa.note import parse
from sistem_oss.kasa.vault import Vault
from support import fake_key, posix_only, spawn, write

FACT = "The staging database listens on port 5432, and is restored from a backup every night."


@pytest.fixture
def yaz(tmp_path, monkeypatch):
    def run(title, text, *flags):
        data = text if isinstance(text, bytes) else text.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return anlam("yaz", tmp_path, f"--baslik={title}", "--json", *flags)

    return run


def states(vault):
    return {path: set(n.reasons) for path, n in contents.load(Vault(vault)).notes.items()}


def writer(vault, title):
    argv = [sys.executable, "-m", "sistem_oss.anlam", "yaz", "--vault", vault, "--baslik", title]
    return subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_a_fact_is_found_and_then_only_its_correction(tmp_path, yaz):
    first = yaz("Staging", FACT, "--etiket", "#db, on call").json["source"]
    written = parse(first, before := (tmp_path / first).read_text(encoding="utf-8"))
    assert (written.title, written.tags) == ("Staging", ["db", "on-call"])
    assert (written.date, written.values("yazan")) == (date.today().isoformat(), ["ajan"])
    assert by_words(tmp_path, "staging port") == [first]
    second = yaz("Staging", FACT.replace("5432", "6543"), "--yerine", first).json
    assert (second["yerine"], by_words(tmp_path, "staging port")) == (first, [second["source"]])
    assert (tmp_path / first).read_text(encoding="utf-8") == before
    assert yaz("Staging", "again", "--yerine", first).code == 2


def test_only_an_open_note_of_the_folder_can_be_superseded(tmp_path, yaz):
    write(tmp_path, {"plan.md": "x", "hafiza2/a.md": "x", "hafiza/b.md": note("x", private="yes")})
    names = ("plan.md", "hafiza/../plan.md", "[[plan]]", "hafiza2/a.md", "hafiza/b.md", "none")
    assert len({yaz("T", "text", "--yerine", name) for name in names}) == 1
    assert len(states(tmp_path)) == 3


@pytest.mark.parametrize(
    "title",
    ["../x", "a\n---\nvisibility: public", "private", "NUL", "#private (status:: retired)", "!?"],
)
def test_a_title_stays_a_title(tmp_path, yaz, title):
    source = yaz(title, "quince").json["source"]
    assert (os.path.dirname(source), states(tmp_path)) == ("hafiza", {source: set()})
    assert contents.load(Vault(tmp_path)).notes[source].title == " ".join(title.split())


def test_a_title_takes_no_name_from_a_superseded_page(tmp_path, yaz):
    pages = {"old.md": "alias:: Plan", "new.md": "supersedes:: [[Plan]]", "logseq/config.edn": ""}
    before = states(write(tmp_path, pages))
    source = yaz("Plan", "#+title: Plan").json["source"]
    assert (before["old.md"], states(tmp_path)) == ({"eskimis"}, before | {source: set()})


def test_no_text_adds_a_property():
    pieces = ["---", "---", "", "supersedes: plan.md", "supersedes:: plan.md", "status:: retired"]
    pieces += ["visibility: private", "```", "````", "~~~", "%>", "+++", "=======", "id:: x", "a"]
    rng, now = random.Random(1), compose.datetime(2026, 11, 7)
    for _ in range(500):
        text = "\n".join(["quince"][: rng.randrange(2)] + rng.choices(pieces, k=7) + ["end"])
        draft = compose.draft("T", text, [])
        written = parse("a.md", compose.content(draft, now, ""))
        assert list(written.fields) == ["title", "created", "yazan"], text
        assert (written.supersedes, written.reasons) == ([], {}), text
        assert draft.text in written.body


def test_a_private_tag_counts_and_the_answer_says_so(tmp_path, yaz):
    answer = yaz("Pay", "A raise in May. #private").json
    assert states(tmp_path) == {answer["source"]: {"yerel"}}
    assert "private" in answer["uyari"]


def test_secrets_reach_neither_the_file_nor_its_name(tmp_path, yaz):
    source = yaz(f"Key {fake_key(1)}", f"token {fake_key(2)}").json["source"]
    stored = (source + (tmp_path / source).read_text(encoding="utf-8")).lower()
    assert stored.count("[gizli]") == 2
    assert all(fake_key(n)[4:20].lower() not in stored for n in (1, 2))


@pytest.mark.parametrize(
    ("title", "text", "is_new"),
    [
        ("Staging", FACT, False),
        ("Database port", f"  {FACT.upper()[:-1].replace(' A ', ' ')}!\r\n", False),
        ("Staging", "Note: our " + FACT[4:].replace(", and is", " \u2014 and it is now"), False),
        ("Staging", FACT.replace(" every night", " each night").replace(" from a", ""), False),
        ("Staging", FACT.replace(" on port 5432", " on port"), True),
        ("Staging", FACT.replace("night", "week"), True),
        ("Staging", FACT.replace("night", "night and noon"), True),
        ("Staging", FACT.replace("is restored", "isn\u2019t restored"), True),
        ("Staging 2", FACT, True),
        ("Staging", FACT.replace("5432", "5433"), True),
        ("Staging", FACT.replace("is restored", "is not restored"), True),
    ],
)
def test_only_a_note_with_no_news_is_a_near_copy(tmp_path, yaz, title, text, is_new):
    write(tmp_path, {"db.md": f"# Staging\n\n{FACT}\n"})
    answer = yaz(title, text).json
    assert (answer["yeni"], answer["source"] != "db.md") == (is_new, is_new)


def test_leaving_out_a_negation_is_news(tmp_path, yaz):
    assert yaz("Staging", FACT.replace("is restored", "is never restored")).json["yeni"]
    assert yaz("Staging", FACT).json["yeni"]


def test_a_comment_mark_that_is_never_closed_hides_nothing(tmp_path, yaz):
    source = yaz("Marks", "A comment opens with\n<!--\nin the osprey wiki.").json["source"]
    assert by_words(tmp_path, "osprey") == [source]


def test_a_local_note_is_no_twin(tmp_path, yaz):
    write(tmp_path, {"db.md": note(FACT, private="true")})
    assert yaz("db", FACT).json["yeni"]


@pytest.mark.parametrize(
    ("files", "folder"),
    [
        ({"a.md": "x"}, "hafiza"),
        ({"a.md": "x", "notes/.keep": ""}, "hafiza"),
        ({"a.md": "x", "tasks/b.md": "x"}, "notes/hafiza"),
        ({"a.md": "x", "knowledge/b.md": "x"}, "notes/hafiza"),
        ({"a.md": "x", "beyin.py": ""}, "hafiza"),
        ({"a.md": "x", "avlu-kasa.toml": 'yazma_klasörü = "by\\\\agent/"'}, "by/agent"),
    ],
)
def test_the_folder_changes_no_other_note(tmp_path, yaz, files, folder):
    before = states(write(tmp_path, files))
    source = yaz("T", "quince").json["source"]
    assert (os.path.dirname(source), states(tmp_path)) == (folder, before | {source: set()})


@pytest.mark.parametrize(
    "settings",
    [
        *(f'yazma_klasoru = "{f}"' for f in ("notes/x", "../x", ".x", "Archive", "logseq/bak")),
        *(f'{key} = ["work"]' for key in ("klasor", "gonder", "yazma_klasoru")),
        'haric = ["hafiza"]',
    ],
)
def test_nothing_is_written_where_it_would_be_lost_or_do_harm(tmp_path, yaz, settings):
    refused = yaz("T", write(tmp_path, {"work/a.md": "x", "avlu-kasa.toml": settings}).name)
    assert (refused.code, "yazma_klasoru" in refused.err) == (2, True)
    assert [path.name for path in tmp_path.rglob("*.md")] == ["a.md"]


@posix_only
def test_no_link_leads_the_note_out_of_the_vault(tmp_path, tmp_path_factory, yaz):
    (tmp_path / "hafiza").symlink_to(outside := tmp_path_factory.mktemp("outside"))
    assert (yaz("T", "text").code, os.listdir(outside)) == (2, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("ş".encode("cp1254"), "UTF-8"), ("ş" * 500_000, "200,000")],
    ids=["empty", "encoding", "long"],
)
def test_bad_text_is_refused(tmp_path, yaz, text, cause):
    assert cause in yaz("T", text).err
    assert states(tmp_path) == {}


@pytest.mark.parametrize("may_write", [False, True])
def test_the_server_writes_only_if_asked_to(tmp_path, may_write):
    given = {"name": "yaz", "arguments": {"baslik": "T", "metin": "quince", "etiket": "a"}}
    messages = [("initialize", {}), ("tools/call", given)]
    lines = (json.dumps({"id": 1, "method": method, "params": p}) for method, p in messages)
    requests, replies = io.BytesIO("\n".join(lines).encode()), io.StringIO()
    with Searcher(Vault(tmp_path), for_model=True) as searcher:
        tools = Tools(searcher, may_write=may_write)
        protocol.serve(tools.offered(), tools.instructions, requests, replies)
    greeting, answer = map(json.loads, replies.getvalue().splitlines())
    assert ("yaz" in greeting["result"]["instructions"]) == ("result" in answer) == may_write
    assert len(states(tmp_path)) == may_write


@pytest.mark.slow
def test_eight_writers_lose_no_note_and_repeat_none(tmp_path):
    writers = [writer(tmp_path, "Fact") for _ in range(8)]
    for number, process in enumerate(writers):
        process.stdin.write(f"quince {min(number, 5)}")
        process.stdin.close()
    sources = set()
    for process in writers:
        with process:
            sources.add(process.stdout.read().strip())
    assert len(sources) == 6
    assert set(by_words(tmp_path, "quince")) == sources


@pytest.mark.slow
def test_a_killed_writer_leaves_no_half_note(tmp_path, yaz):
    folder = tmp_path / "hafiza"
    folder.mkdir()
    for number in range(8):
        before = set(os.listdir(folder))
        with writer(tmp_path, "Long") as process:
            process.stdin.write(f"{number} " + "word " * 30_000 + "end")
            process.stdin.close()
            while process.poll() is None and set(os.listdir(folder)) <= before:
                time.sleep(0)
            process.kill()
    assert all(path.read_text().endswith("end\n") for path in folder.glob("*.md"))
    assert yaz("After", "quince").json["source"] in by_words(tmp_path, "quince")


@posix_only
def test_a_full_disk_leaves_no_half_note(tmp_path):
    import resource

    failed = spawn(
        *("sistem_oss.anlam", "yaz", "--vault", tmp_path, "--baslik", "Long"),
        stdin="word " * 2000,
        env={"PYTHONDONTWRITEBYTECODE": "1", "COVERAGE_PROCESS_CONFIG": ""},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert (failed.code, "cannot write" in failed.err) == (2, True)
    assert os.listdir(tmp_path / "hafiza") == []


def test_plain_prose_of_any_length_is_saved_as_it_is():
    text = "The staging database listens on the usual port.\n" * 30
    saved = compose.content(compose.draft("Staging", text, []), datetime(2026, 1, 2), "")
    assert saved.endswith(f"---\n\n{text}")
