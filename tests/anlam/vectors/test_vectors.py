"""Vectors are bought once, kept through any failure, and ranked as an exact scan would."""

import contextlib
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from anlam_support import (  # noqa: F401
    Reply,
    anlam,
    by_words,
    embedding,
    found,
    many_notes,
    note,
    on_a_full_disk,
    provider_fixture,
    records,
)
from sistem_oss.anlam.vectors import bit_index
from sistem_oss.anlam.vectors.file import VectorFile
from support import posix_only, spawn, write

CACHE = ".tmp/beyin-anlam"


def saved(vault):
    return anlam("durum", vault, "--json").json["vektor"]


def test_the_score_is_the_cosine_of_the_best_chunk(tmp_path, provider):
    section = "## Garage\n\nThe automobile needs oil. " + "Oil is oil. " * 20
    write(tmp_path, {"a.md": note(f"# A\n\n{'Birds sing. ' * 90}\n\n{section}", project="p")})
    anlam("dizin", write(tmp_path, {"b.md": "car"}))
    (record,) = records(tmp_path, "car oil", "--project", "p")
    query, chunk = embedding("car oil", 96), embedding(f"A {section}", 96)
    cosine = sum(map(float.__mul__, query, chunk)) / math.hypot(*query) / math.hypot(*chunk)
    assert (record["score"], record["satir"]) == (pytest.approx(cosine, abs=1e-5), 10)


def test_only_new_text_is_bought(tmp_path, provider):
    first, second = ("## One\n\n" + "First part. " * 30, "## Two\n\n" + "Second part. " * 30)
    anlam("dizin", write(tmp_path, {"a.md": f"{first}\n\n{second}", "empty.md": ""}))
    assert len(provider.texts) == 3
    (tmp_path / "a.md").unlink()
    write(tmp_path, {"moved/b.md": note(f"{first}\n\n{second}", tags="x"), "copy.md": first})
    assert set(found(tmp_path, "first part")[:2]) == {"moved/b.md", "copy.md"}
    write(tmp_path, {"moved/b.md": f"{first}\n\n{second} More."})
    assert "1 note(s) lack vectors" in anlam("ara", tmp_path, "part").err
    provider.requests.clear()
    assert anlam("dizin", tmp_path, "--json").json == {"not": 3, "parca": 4, "yeni": 1}
    assert len(provider.texts) == 1


def test_a_dry_run_foretells_the_real_one_and_leaves_nothing(tmp_path, provider):
    told = anlam("dizin", write(tmp_path, many_notes(70)), "--kuru", "--json").json
    assert provider.requests == [] and not (tmp_path / ".tmp").exists()
    anlam("dizin", tmp_path)
    sent = (len(provider.texts), sum(map(len, provider.texts)), len(provider.requests))
    assert (told["parca"], told["karakter"], told["cagri"]) == sent
    assert "0 chunks, 0 characters, in 0 calls" in anlam("dizin", tmp_path, "--kuru").out


def test_search_by_meaning_says_when_dizin_is_needed(tmp_path, provider):
    outcome = anlam("ara", write(tmp_path, {"a.md": "x"}), "q")
    assert outcome.code == 2 and "dizin" in outcome.err and provider.requests == []
    anlam("dizin", tmp_path)
    assert "dizin" in anlam("ara", write(tmp_path, {"a.md": "y"}), "q").err
    (tmp_path / "a.md").unlink()
    assert anlam("dizin", tmp_path).code == 0 and found(tmp_path, "q") == []


def finish_and_check(vault, provider, total):
    """A second run buys exactly what the first did not save."""
    kept = saved(vault)
    assert 0 < kept < total
    provider.script = lambda request: None
    provider.requests.clear()
    assert anlam("dizin", vault).code == 0
    assert len(provider.texts) == total - kept
    for n in (0, total // 2, total - 1):
        assert records(vault, f"n{n} {many_notes(total)[f'n{n}.md']}")[0]["score"] > 0.9999


def test_running_out_of_budget_keeps_what_was_bought(tmp_path, provider):
    provider.first(None, Reply(402, {"detail": "empty"}))
    assert "are saved" in anlam("dizin", write(tmp_path, many_notes(200))).err
    finish_and_check(tmp_path, provider, 200)


def test_searches_work_during_dizin_and_a_kill_loses_nothing(tmp_path, provider):
    stalled, release = threading.Semaphore(0), threading.Event()

    def stall(request):
        if len(provider.requests) > 1 and len(request.texts) > 1:
            stalled.release()
            release.wait(60)

    provider.script = stall
    argv = [sys.executable, "-m", "sistem_oss.anlam", "dizin", "--vault", tmp_path]
    write(tmp_path, many_notes(128))
    with subprocess.Popen(argv) as process:
        try:
            assert all(stalled.acquire(timeout=60) for _ in range(3))
            assert found(tmp_path, "n1 word1")[0] == by_words(tmp_path, "word1")[0] == "n1.md"
        finally:
            process.kill()
    release.set()
    finish_and_check(tmp_path, provider, 128)


@posix_only
def test_a_full_disk_tears_only_the_last_row(tmp_path, provider):
    provider.dimensions = 1000
    outcome = on_a_full_disk(170_000, "dizin", "--vault", write(tmp_path, many_notes(60)))
    assert outcome.code == 2 and "cannot write" in outcome.err
    finish_and_check(tmp_path, provider, 60)


@pytest.mark.parametrize(
    ("start", "end", "fill"),
    [(0.5, 1, b"\0"), (0, 0.5, b"\0"), (0.301, 0.305, b"\0"), (0.2, 0.6, b"\x7f\xc1\xff")],
    ids=["second-half", "first-half", "inside-one-vector", "noise"],
)
def test_damage_is_named_and_only_what_was_lost_is_bought(tmp_path, provider, start, end, fill):
    provider.script = lambda request: Reply(
        200, {"data": [{"embedding": [x + 0.2 for x in embedding(t, 96)]} for t in request.texts]}
    )
    anlam("dizin", write(tmp_path, many_notes(40)))
    expected = records(tmp_path, "word3 topic3")
    (path,) = (tmp_path / CACHE).glob("*.bin")
    content = bytearray(path.read_bytes())
    start, end = int(start * len(content)), int(end * len(content))
    content[start:end] = (fill * len(content))[: end - start]
    path.write_bytes(content)
    lost = 40 - saved(tmp_path)
    assert 1 <= lost <= (end - start) // 400 + 2
    for outcome in (anlam("durum", tmp_path), anlam("ara", tmp_path, "word3")):
        assert f"{path.name} is damaged: {lost} of 40" in outcome.err
    assert anlam("dizin", tmp_path, "--json").json["yeni"] == lost
    assert (anlam("durum", tmp_path).err, saved(tmp_path)) == ("", 40)
    assert [r["score"] for r in records(tmp_path, "word3 topic3")] == [r["score"] for r in expected]


def test_a_folder_choice_is_kept_although_the_run_fails(tmp_path, provider, monkeypatch):
    write(tmp_path, {"work/a.md": "osprey", "diary/b.md": "CANARY"})
    with monkeypatch.context() as patch:
        patch.delenv("NEBIUS_API_KEY")
        assert anlam("dizin", tmp_path, "--klasor", "work").code == 2
    assert anlam("dizin", tmp_path).code == 0 and "CANARY" not in provider.everything


def test_where_nothing_can_be_saved_nothing_is_bought(tmp_path, provider):
    outcome = anlam("dizin", write(tmp_path, {"a.md": "x", ".tmp": "a file"}))
    assert outcome.code == 2 and ".tmp" in outcome.err and provider.requests == []


@contextlib.contextmanager
def read_only_copy(vault):
    """Permissions do not bind root, who so becomes nobody for a while."""
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(vault, folder, dirs_exist_ok=True)
        for path in [Path(folder), *Path(folder).rglob("*")]:
            path.chmod(0o555)
        os.seteuid(user or 65534)
        try:
            yield Path(folder)
        finally:
            os.seteuid(user)


@posix_only
def test_a_read_only_vault_is_searched_in_every_mode(tmp_path, provider):
    anlam("dizin", write(tmp_path, many_notes(9)))
    modes = [("--sozcuk",), ("--karma",), ()]
    expected = [records(tmp_path, "word3", *mode) for mode in modes]
    next((tmp_path / CACHE).glob("*.bit")).unlink()
    with read_only_copy(tmp_path) as copy:
        assert [records(copy, "word3", *mode) for mode in modes] == expected
        assert "Permission denied" in anlam("dizin", copy).err


def test_two_runs_at_once_buy_each_vector_once(tmp_path, provider):
    args = ("dizin", "--vault", write(tmp_path, many_notes(150)))
    provider.script = lambda request: threading.Event().wait(0.05) and None
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda _: spawn("sistem_oss.anlam", *args), "ab"))
    assert [outcome.code for outcome in outcomes] == [0, 0], outcomes
    assert len(provider.texts) == saved(tmp_path) == 150


def test_each_model_keeps_its_own_vectors_and_chunk_size(tmp_path, provider, monkeypatch):
    provider.use("openai")
    write(tmp_path, {"a.md": " ".join(f"word{n}" for n in range(100))})
    with monkeypatch.context() as patch:
        patch.setenv("BEYIN_ANLAM_PARCA", "200")
        anlam("dizin", tmp_path)
    small = saved(tmp_path)
    monkeypatch.setenv("BEYIN_ANLAM_MODEL", "org/large:latest")
    provider.dimensions = 200
    assert anlam("dizin", tmp_path, "--json").json["yeni"] == 1 < small
    header = json.loads((tmp_path / CACHE / "vektorler-openai.json").read_bytes())
    assert (header["surum"], header["model"], header["boyut"]) == (1, "org/large:latest", 200)
    monkeypatch.setenv("BEYIN_ANLAM_MODEL", "small")
    assert anlam("dizin", tmp_path, "--json").json == {"not": 1, "parca": small, "yeni": 0}
    write(tmp_path, {"b.md": "new"})
    for outcome in (anlam("ara", tmp_path, "q"), anlam("dizin", tmp_path)):
        assert outcome.code == 2 and "200 dimensions" in outcome.err
    assert saved(tmp_path) == small


@pytest.mark.parametrize("pattern", ["vektorler.json", "*.bin", "baglam.json"])
def test_a_paid_file_of_an_unknown_format_is_refused_and_kept(tmp_path, provider, pattern):
    provider.use("gemini" if pattern == "baglam.json" else "nebius")
    anlam("dizin", write(tmp_path, {"a.md": "x"}))
    (path,) = (tmp_path / CACHE).glob(pattern)
    path.write_text('{"surum": 2}')
    outcome = anlam("dizin", write(tmp_path, {"b.md": "y"}))
    assert outcome.code == 2 and path.name in outcome.err and path.read_text() == '{"surum": 2}'


def test_everything_but_the_vectors_can_be_deleted_or_damaged(tmp_path, provider):
    anlam("dizin", write(tmp_path, many_notes(20)))
    expected = records(tmp_path, "word3")
    (tmp_path / CACHE / "sozcuk.sqlite").unlink()
    next((tmp_path / CACHE).glob("*.bit")).write_bytes(b"junk")
    assert records(tmp_path, "word3") == expected


def test_the_fast_scan_finds_what_an_exact_one_does(tmp_path, provider, monkeypatch):
    rng = random.Random(8)
    centres = [[rng.gauss(0.5, 1) for _ in range(256)] for _ in range(30)]
    points = [[x + rng.gauss(0, 1) for x in centres[n % 30]] for n in range(1220)]
    points = [[x / length for x in point] for point in points for length in [math.hypot(*point)]]
    provider.use("openai")
    provider.script = lambda request: Reply(
        200, {"data": [{"embedding": points[int(text.split()[-1])]} for text in request.texts]}
    )
    # The second run extends the sketch of the first.
    for numbers in (range(701), range(701, 1200)):
        anlam("dizin", write(tmp_path, {f"{n}.md": str(n) for n in numbers}))
    reads, original = [], VectorFile.vector
    monkeypatch.setattr(VectorFile, "vector", lambda *args: reads.append(1) or original(*args))
    for query in range(1200, 1210):
        exact = sorted(range(1200), key=lambda n: math.dist(points[n], points[query]))[:10]
        assert found(tmp_path, str(query)) == [f"{n}.md" for n in exact]
    assert len(reads) < 10 * 200


def test_planes_add_up_as_numbers_do():
    rng = random.Random(9)
    for _ in range(50):
        planes = [(rng.getrandbits(70), rng.randrange(3)) for _ in range(rng.randrange(60))]
        tally, rows = bit_index._Tally(), rng.getrandbits(70)
        for plane, digit in planes:
            tally.add(plane, digit)
        sums = [sum((plane >> row & 1) << digit for plane, digit in planes) for row in range(70)]
        expected = sorted((r for r in range(70) if rows >> r & 1), key=lambda r: (-sums[r], -r))
        assert list(bit_index._descending(tally.digits(), rows)) == expected
