"""Vector caches, vault choices, question sets and results, as avlu 0.1 and 0.2 wrote them."""

import os
import shutil
import zlib
from pathlib import Path

import pytest

from anlam_support import anlam, by_words, found, provider_fixture  # noqa: F401
from puanla_support import read_rows
from sistem_oss.puanla import ayir, cli, karne, uret
from support import call, write

STORED = Path(__file__).with_name("memory")
SECOND = STORED / "0.2"


@pytest.fixture
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    shutil.copytree(tmp_path / "cache", tmp_path / "vault/.tmp/beyin-anlam")
    return tmp_path


@pytest.mark.parametrize("name", ["nebius", "gemini"])
def test_no_vector_is_bought_again_and_the_folder_choice_holds(stored, provider, name):
    provider.use(name)
    provider.dimensions = 48
    vault = stored / "vault"
    assert found(vault, "nightly backup goes to cold storage")[0] == "work/backups.md"
    provider.requests.clear()
    assert anlam("dizin", vault, "--json").json == {"not": 4, "parca": 6, "yeni": 0}
    assert provider.requests == []
    assert by_words(vault, "dentist") == []


def test_the_folder_choice_then_outlives_the_cache(stored):
    assert by_words(stored / "vault", "demlik") == ["work/cay.md"]
    shutil.rmtree(stored / "vault/.tmp")
    assert by_words(stored / "vault", "dentist") == []


def test_the_questions_and_the_result_serve_every_command(stored):
    vault, questions = ("--vault", stored / "vault"), stored / "sorular.jsonl"
    (result,) = (stored / "sonuclar").iterdir()
    flags = ("--sorular", questions, "--sonuclar", result.parent, "--karsilastir", "--json")
    compared = call(cli.main, *vault, *flags).json["karsilastirma"]
    assert (compared["dosya"], compared["n"], compared["once"]["mrr"]) == (result.name, 6, 0.9)
    graded = call(karne.main, *vault, "--puan-sonucu", result, "--json").json["notlar"]
    assert sum(row["sinyaller"]["bulunan"] for row in graded) == 5
    assert call(ayir.main, "--sorular", questions, "--sonuc", result).code == 0
    assert [row["set"] for row in read_rows(questions)] == ["gerileme"] * 6


def test_the_generated_set_can_be_made_anew(stored):
    assert (
        call(uret.main, "--vault", stored / "vault", "--cikti", stored / "sorular.jsonl").code == 0
    )


@pytest.mark.parametrize("has_cache", [True, False])
def test_the_choices_of_the_second_release_hold(tmp_path, monkeypatch, has_cache):
    monkeypatch.setenv("XDG_STATE_HOME", str(state := tmp_path / "state"))
    vault = shutil.copytree(STORED / "vault", tmp_path / "notes")
    place = zlib.crc32(os.fsencode(os.path.normcase(vault.resolve())))
    write(state, {f"avlu/kasalar/notes-{place:08x}.json": (SECOND / "kasa.json").read_bytes()})
    if has_cache:
        write(vault, {".tmp/beyin-anlam/ayarlar.json": (SECOND / "ayarlar.json").read_bytes()})
    assert (by_words(vault, "demlik"), by_words(vault, "dentist")) == (["work/cay.md"], [])
    assert "never sent" in anlam("durum", vault, "--neden", "work/cay.md").out
    assert all(map(is_closed, (state / "avlu", vault / ".tmp/beyin-anlam")))


def test_a_result_in_the_old_default_folder_is_still_compared_with(tmp_path):
    vault = shutil.copytree(STORED / "vault", tmp_path / "notes")
    (result,) = SECOND.glob("2*.json")
    old = write(vault / "araclar/beyin-puan/sonuclar", {result.name: result.read_bytes()})
    write(old, {".gitignore": "*\n"})
    flags = ("--sorular", SECOND / "sorular.jsonl", "--klasor", "work", "--karsilastir", "--json")
    compared = call(cli.main, "--vault", vault, *flags).json["karsilastirma"]
    assert (compared["dosya"], compared["kaybedilen"]) == (result.name, [])
    (new,) = vault.glob(".tmp/beyin-puan/sonuclar/*.json")
    assert all(map(is_closed, (old, new, new.parent)))


def is_closed(path):
    return os.name != "posix" or not path.stat().st_mode & 0o077
