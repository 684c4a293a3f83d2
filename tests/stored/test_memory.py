"""A vector cache with its folder choice, a question set and a result, as avlu 0.1 wrote them."""

import shutil
from pathlib import Path

import pytest

from anlam_support import anlam, by_words, found, provider_fixture  # noqa: F401
from puanla_support import read_rows
from sistem_oss.puanla import ayir, cli, karne, uret
from support import call

STORED = Path(__file__).with_name("memory")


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
