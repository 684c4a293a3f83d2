"""The word index is never stale, and survives whatever happens to its file."""

import contextlib
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from anlam_support import (
    anlam,
    by_words,
    many_notes,
    note,
    on_a_full_disk,
    provider_fixture,  # noqa: F401
    records,
)
from sistem_oss.anlam.index import postings, reading, refresh, stamps
from sistem_oss.anlam.index.database import Database
from sistem_oss.anlam.index.filters import Filter
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.kasa.vault import Vault
from support import posix_only, spawn, write

INDEX = ".tmp/beyin-anlam/sozcuk.sqlite"


@pytest.fixture
def settled(monkeypatch):
    """Stamps count at once, as they do for notes that are not brand new."""
    monkeypatch.setattr(stamps.Stamps, "_is_racy", lambda self, stamp: False)


def random_note(rng, words, names):
    other = rng.choice([*names, "nick", "id7", "a/1", "../2.md"])
    link = rng.choice(["", f"[[{other}|{rng.choice(words).strip()} nest]]", f"[river]({other})"])
    fields = rng.choice(
        [
            *[{}] * 4,
            {"supersedes": other},
            {"aliases": "[nick]"},
            {"id": "id7"},
            {"visibility": "private"},
            {"remote_allowed": "no"},
            {"status": "retired"},
        ]
    )
    return note(" ".join([*rng.choices(words, k=12), link]), **fields)


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_index_answers_as_a_new_one_does(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(refresh, "_SPARE_NUMBERS", 30)
    monkeypatch.setattr(reading, "_BATCH_BYTES", 300)
    rng = random.Random(seed)
    words = ["osprey", "ospreys", "heron", "salmon", "river", "nest", "\n# bank\n"]
    names = ["0", "1", "2", "3"]
    write(tmp_path, {"0.md": "osprey"})

    def answers(index):
        with Searcher(index.vault) as searcher:
            searcher.index = index
            queries = [Query(word, None, Filter(archive=True)) for word in words]
            found = [
                [(h.source, h.score) for h in a.hits] for a in searcher.search(queries, "sozcuk", 9)
            ]
            return found, index.table.held_back, index.problems

    for _ in range(70):
        for _ in range(rng.choice([1, 1, 3])):
            path = f"{rng.choice(['', '', 'a/'])}{rng.choice(names)}.md"
            write(
                tmp_path, {path: random_note(rng, words, names) if rng.random() > 0.05 else b"\xfd"}
            )
            if rng.random() < 0.15:
                (tmp_path / path).unlink()
        if rng.random() < 0.1:
            write(tmp_path, {".gitignore": rng.choice(["a/", "1.md", ""])})
        vault = Vault(tmp_path)
        if any(b"\xfd" in path.read_bytes() for path in tmp_path.rglob("*.md")):
            # Only the old index remembers what an unreadable note superseded.
            answers(Index(vault))
        else:
            assert answers(Index(vault)) == answers(Index(vault, in_memory=True))


@pytest.mark.parametrize("ending", ["deleted", "private", "not UTF-8"])
def test_a_note_that_is_gone_leaves_no_word_in_the_files(tmp_path, monkeypatch, ending):
    def connect(*args, connect=sqlite3.connect, **options):
        # Debian's SQLite zeroes what it frees. Most builds do not.
        connection = connect(*args, **options)
        connection.execute("PRAGMA secure_delete = OFF")
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect)
    by_words(write(tmp_path, many_notes(300)), "word1")
    for version in ("quokka", "wombat"):
        text = f"# {version}title\n{version} [[n1|{version}link]] #{version}tag"
        write(tmp_path, {"n7.md": note(text, aliases=f"[{version}alias]", project=version)})
        assert "n7.md" in by_words(tmp_path, version)
    if ending == "deleted":
        (tmp_path / "n7.md").unlink()
    else:
        hidden = note(text, aliases="[wombatalias]", visibility="private")
        write(tmp_path, {"n7.md": hidden if ending == "private" else b"\xfd"})
    assert by_words(tmp_path, "word8")[0] == "n8.md"
    stored = b"".join(path.read_bytes() for path in (tmp_path / INDEX).parent.iterdir())
    assert b"word8" in stored
    assert not re.findall(rb"quok|womb|word7(?!\d)", stored)


@posix_only
@pytest.mark.parametrize("command", [("ara", "osprey", "--sozcuk"), ("durum",), ("dizin",)])
def test_the_cache_is_for_the_owner_alone_and_so_becomes_an_older_one(tmp_path, provider, command):
    def open_to_others():
        return [path.name for path in [cache, *stored] if path.stat().st_mode & 0o077]

    provider.use("gemini")
    assert anlam("dizin", write(tmp_path, {"a.md": "osprey"})).code == 0
    cache = (tmp_path / INDEX).parent
    stored = list(cache.iterdir())
    assert len(stored) >= 6 and open_to_others() == []
    for path in [cache, *stored]:
        path.chmod(0o755)
    assert anlam(command[0], tmp_path, *command[1:]).code == 0 and open_to_others() == []


def test_a_large_first_index_is_the_same_on_one_core_and_on_several(tmp_path, monkeypatch):
    write(tmp_path, {**many_notes(40), "links.md": "[[n3|topic3]] [[n38|topic3 too]]"})
    expected = records(tmp_path, "topic3", "--sozcuk")
    shutil.rmtree(tmp_path / ".tmp")
    monkeypatch.setattr(reading, "_BYTES_A_WORKER", 100)
    monkeypatch.setattr(reading, "_BATCH_BYTES", 200)
    monkeypatch.setattr(reading.parallel, "cores", lambda: 3)
    assert records(tmp_path, "topic3", "--sozcuk") == expected


def test_an_unchanged_vault_is_not_read_again(tmp_path, monkeypatch, settled):
    by_words(write(tmp_path, many_notes(20)), "word3")
    read, original = [], Vault.read
    monkeypatch.setattr(Vault, "read", lambda self, path: read.append(path) or original(self, path))
    assert by_words(tmp_path, "word3", "--k", 1) == read == ["n3.md"]
    write(tmp_path, {"n4.md": "osprey"})
    assert by_words(tmp_path, "osprey") == ["n4.md"]
    assert set(read) == {"n3.md", "n4.md"}


def test_stamps_are_the_same_where_folders_cannot_be_opened(tmp_path, monkeypatch, settled):
    def as_on_windows(place, names):
        (tmp_path / "n1.md").unlink()
        raise PermissionError

    def by_path():
        with contextlib.closing(Database(None)) as database:
            database.begin_writing()
            return stamps.Stamps(*stamps.take(vault)).changes(database, ()).changed

    vault = Vault(write(tmp_path, many_notes(3)))
    expected = {**by_path(), "n1.md": stamps.UNKNOWN}
    monkeypatch.setattr(stamps, "_stamps_by_descriptor", as_on_windows)
    assert by_path() == expected


def test_an_edit_within_one_tick_of_the_clock_is_seen(tmp_path, monkeypatch):
    second = time.time_ns() // 10**9 * 10**9
    monkeypatch.setattr(stamps, "_STAMP", lambda status: (second, second, 6))
    by_words(write(tmp_path, {"a.md": "osprey"}), "osprey")
    assert by_words(write(tmp_path, {"a.md": "salmon"}), "salmon") == ["a.md"]


def test_a_note_made_private_behind_its_stamp_is_not_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(stamps, "_STAMP", lambda status: (1, 1, 1))
    write(tmp_path, {"a.md": "osprey osprey", "b.md": "osprey and other words"})
    assert by_words(tmp_path, "osprey", "--k", 1) == ["a.md"]
    write(tmp_path, {"a.md": note("osprey osprey", visibility="private")})
    assert by_words(tmp_path, "osprey", "--k", 1) == ["b.md"]


def test_a_note_made_private_while_the_index_is_updated_is_left_out(tmp_path, monkeypatch, settled):
    by_words(write(tmp_path, {"a.md": "osprey"}), "osprey")
    original = refresh.links.texts
    hidden = {"a.md": note("osprey", visibility="private")}
    # The note changes after the update has judged the vault, while it indexes the new link.
    monkeypatch.setattr(refresh.links, "texts", lambda *a: write(tmp_path, hidden) and original(*a))
    assert by_words(write(tmp_path, {"b.md": "[[a|osprey]]"}), "osprey") == ["b.md"]
    assert anlam("durum", tmp_path, "--json").json["nedenler"] == {"ozel": 1}


def test_a_private_notes_words_are_not_stored(tmp_path):
    write(tmp_path, {"a.md": note("# Osprey\n[[b|salmon]]", visibility="private"), "b.md": "x"})
    assert by_words(tmp_path, "osprey salmon") == []
    stored = (tmp_path / INDEX).read_bytes().lower()
    assert b"osprey" not in stored and b"salmon" not in stored
    assert (tmp_path / INDEX).with_name(".gitignore").read_text() == "*\n"


def test_a_skipped_note_is_named_every_time_and_an_emptied_vault_is_fine(tmp_path, settled):
    write(tmp_path, {"a.md": "osprey", "latin.md": "osprey ışık".encode("cp1254")})
    for _ in range(2):
        outcome = anlam("ara", tmp_path, "osprey", "--sozcuk")
        assert outcome.out.startswith("a.md") and "latin.md:1 is not UTF-8" in outcome.err
    for path in tmp_path.glob("*.md"):
        path.unlink()
    assert anlam("ara", tmp_path, "osprey", "--sozcuk") == (0, "", "no note matches\n")


def test_a_note_that_could_not_be_opened_is_tried_again(tmp_path, monkeypatch, settled):
    def refuse(self, path):
        raise PermissionError(13, "Permission denied", path)

    with monkeypatch.context() as patch:
        patch.setattr(Vault, "read", refuse)
        assert "a.md: Permission denied" in anlam("durum", write(tmp_path, {"a.md": "osprey"})).err
    assert by_words(tmp_path, "osprey") == ["a.md"]


def test_dizin_remembers_the_folders(tmp_path):
    write(tmp_path, {"notes/a.md": "osprey", "daily/b.md": "osprey", "beyin.py": ""})
    assert by_words(tmp_path, "osprey", "--klasor", "daily") == ["daily/b.md"]
    assert anlam("dizin", tmp_path, "--sozcuk", "--kuru", "--klasor", ".").code == 0
    assert by_words(tmp_path, "osprey") == ["notes/a.md"]
    assert anlam("dizin", tmp_path, "--sozcuk", "--klasor", ".", "--json").json == {"not": 2}
    assert len(by_words(tmp_path, "osprey")) == 2


def test_a_damaged_index_is_built_again(tmp_path, settled):
    expected = records(write(tmp_path, many_notes(30)), "topic3", "--sozcuk")
    rng = random.Random(6)
    whole = (tmp_path / INDEX).read_bytes()
    damaged = [b"junk" * 999, whole[: len(whole) // 2], whole.replace(b"n3.md", b"n4.md")]
    for page in range(0, len(whole), 4096):
        damaged.append(whole[:page] + rng.randbytes(4096) + whole[page + 4096 :])
    for content in damaged:
        (tmp_path / INDEX).write_bytes(content)
        assert records(tmp_path, "topic3", "--sozcuk") == expected


def test_damage_to_the_words_never_shows_a_hidden_note(tmp_path, settled):
    files = {"a.md": "osprey", "b.md": note("x", visibility="private"), "c.md": "x"}
    by_words(write(tmp_path, files), "osprey")
    with contextlib.closing(sqlite3.connect(tmp_path / INDEX)) as database, database:
        row = postings.first_row(2, postings.BODY)
        database.execute("INSERT INTO words (rowid, text) VALUES (?, 'osprey')", [row])
    assert by_words(tmp_path, "osprey") == ["a.md"]


def test_an_index_of_another_version_is_built_again(tmp_path):
    by_words(write(tmp_path, {"a.md": "osprey"}), "osprey")
    with contextlib.closing(sqlite3.connect(tmp_path / INDEX)) as database:
        database.executescript("PRAGMA user_version = 99; DELETE FROM words")
    assert by_words(tmp_path, "osprey") == ["a.md"]


def test_search_works_where_nothing_can_be_saved(tmp_path):
    write(tmp_path, {"a.md": "osprey", ".tmp": "a file in the folder's place"})
    outcome = anlam("ara", tmp_path, "osprey", "--sozcuk")
    assert outcome.code == 0 and outcome.out.startswith("a.md") and "cannot save" in outcome.err
    outcome = anlam("dizin", tmp_path, "--sozcuk")
    assert outcome.code == 2 and outcome.err.count("cannot save") == 1


@posix_only
def test_a_full_disk_leaves_the_index_whole(tmp_path):
    by_words(write(tmp_path, many_notes(5)), "word1")
    size = os.path.getsize(tmp_path / INDEX)
    write(tmp_path, {"new.md": " ".join(f"{n}osprey" for n in range(9000))})
    outcome = on_a_full_disk(size, "ara", "77osprey", "--sozcuk", "--vault", tmp_path)
    assert outcome.out.startswith("new.md") and "cannot save" in outcome.err
    with contextlib.closing(sqlite3.connect(tmp_path / INDEX)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert by_words(tmp_path, "77osprey")[0] == "new.md"


def test_a_kill_at_any_moment_leaves_a_usable_index(tmp_path):
    rng = random.Random(7)
    argv = [sys.executable, "-m", "sistem_oss.anlam", "dizin", "--sozcuk", "--vault", tmp_path]
    journal = tmp_path / f"{INDEX}-journal"
    for turn in range(3):
        write(tmp_path, {name: f"{text} {turn}turn" for name, text in many_notes(300).items()})
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not journal.exists():
                time.sleep(0.001)
            time.sleep(rng.random() * 0.01)
            process.kill()
        assert len(by_words(tmp_path, f"{turn}turn", "--k", 999)) == 300


def test_simultaneous_first_searches_agree(tmp_path):
    args = ("ara", "word7", "--sozcuk", "--k", 1, "--vault", write(tmp_path, many_notes(300)))
    with ThreadPoolExecutor(4) as pool:
        outcomes = set(pool.map(lambda _: spawn("sistem_oss.anlam", *args), range(4)))
    assert outcomes == {(0, "n7.md:1  n7\n    Entry word7 about topic0.\n", "")}


@pytest.mark.parametrize(
    ("name", "searched", "reason"),
    [
        ("NOTES/open.md", True, None),
        ("local", True, "yerel"),
        ("notes/old.md", False, "eskimis"),
        ("notes/made.md", False, "uretilmis"),
        ("notes/latin.md", False, "atlandi"),
        ("outside.md", True, "secilmemis"),
        ("notes/.hidden.md", False, "okunmaz"),
        ("notes/a.txt", False, "okunmaz"),
    ],
)
def test_durum_says_why(tmp_path, name, searched, reason):
    files = {
        "notes/open.md": note("", supersedes="old"),
        "notes/local.md": note("", remote_allowed="no"),
        "notes/made.md": note("", generated="true"),
        "notes/latin.md": b"\xfd",
    }
    write(
        tmp_path,
        files
        | dict.fromkeys(["notes/old.md", "outside.md", "notes/.hidden.md", "notes/a.txt"], ""),
    )
    verdict = anlam("durum", tmp_path, "--neden", name, "--json").json
    assert (verdict["aranir"], verdict["gonderilir"]) == (searched, not reason)
    assert list(verdict["nedenler"]) == ([reason] if reason else [])


def test_durum_in_words(tmp_path):
    write(tmp_path, {"a.md": note("x", supersedes="b"), "b.md": ""})
    assert "2: 1 searched, 1 may be sent\nheld back  1 superseded" in anlam("durum", tmp_path).out
    assert "a.md supersedes it" in anlam("durum", tmp_path, "--neden", tmp_path / "b.md").out
    assert anlam("durum", tmp_path, "--neden", "c.md").code == 2
