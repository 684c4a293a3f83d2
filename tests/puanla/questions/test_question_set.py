import json
import random
import unicodedata

import pytest

from puanla_support import Bench, json_lines, question
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puanla.questions import question_set
from support import write

CLEAN = json_lines([question("q1", ["notes/Çay.md"], set="gerileme"), question("q2", proje="p")])


def load(tmp_path, content):
    loaded = question_set.load(write(tmp_path, {"q.jsonl": content}) / "q.jsonl")
    return [one._replace(line=0) for one in loaded]


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", " \n\t\n"),
        CLEAN.rstrip(),
        CLEAN.replace("notes/", "notes\\\\"),
        CLEAN.replace("notes/", " ./notes//"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace('["notes/a.md"]', '"notes/a.md"'),
        CLEAN.replace('["notes/a.md"]', '["notes/a.md", "NOTES/A.md"]'),
        CLEAN.replace('"tur": "kelime"', '"Tür": " KELİME"').replace("gerileme", "Gerileme"),
        CLEAN.replace('"q1", "soru"', '"q1", "proje": "", "yasak": null, "not": 1, "soru"'),
    ],
)
def test_everyday_variants_read_the_same(tmp_path, variant):
    assert load(tmp_path, variant) == load(tmp_path, CLEAN)


def without(name):
    return {key: value for key, value in question("q").items() if key != name}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (question("q1"), "already used on line 1"),
        *((without(name), f'"{name}" is missing') for name in ("id", "soru", "beklenen", "tur")),
        ('{"id": "q", ', "not valid JSON"),
        ("[1]", "not a JSON object"),
        (question("q", []), '"beklenen" is empty'),
        (question("q", [3]), "must be a note's path"),
        (question("q", ["notes\new.md"]), "lone backslash"),
        (question("q", yasak=["Notes/A.md"]), "in both"),
        (question("q", soru=" "), "must be text"),
        (question("q", soru="a\0"), "NUL"),
        (question("q", soru="a" * 10_001), "limit of 10,000"),
        (question("q", tur="word"), "kelime or anlam"),
        (question("q", set="x"), "gerileme or yetenek"),
        (question("q", yerel="no"), "true or false"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_stops_everything_and_is_named(tmp_path, line, cause):
    bench = Bench(tmp_path)
    text = line if isinstance(line, str) else json.dumps(line)
    write(bench.root, {"sorular.jsonl": f"{CLEAN}\n{text}\n"})
    done = bench.run(*bench.tool({}))
    assert done.code == 2
    assert "sorular.jsonl:4" in done.err and cause in done.err
    assert not bench.calls() and not bench.folder.exists()


def test_an_empty_or_oversized_file_is_refused(tmp_path):
    with pytest.raises(AvluError, match="no questions"):
        load(tmp_path, "\n")
    with open(tmp_path / "big.jsonl", "wb") as file:
        file.truncate(question_set.FILE_LIMIT + 1)
    with pytest.raises(AvluError, match="limit of 64 MB"):
        question_set.load(tmp_path / "big.jsonl")


def test_any_value_in_any_field_is_read_or_refused_by_line(tmp_path):
    rng = random.Random(0)
    values = [None, True, 0, 1.5, "", " ", "a", "\ud800", [], [[]], [None], ["a"], {}, {"a": 1}]
    names = [*question("q"), "yasak", "proje", "set", "yerel", "uretilmis", "dayanak"]
    for _ in range(300):
        row = question("q") | {name: rng.choice(values) for name in rng.sample(names, 2)}
        try:
            [read] = load(tmp_path, json.dumps(row))
        except AvluError as error:
            assert "q.jsonl:1" in str(error)
        else:
            assert read.fingerprint and (read.expected or read.forbidden)
