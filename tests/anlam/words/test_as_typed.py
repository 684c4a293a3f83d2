"""Words are found as people type them."""

import pytest

from anlam_support import by_words, records
from support import write

NOTES = {
    "c": "In C a pointer holds an address. C has no bounds checks, nor has vitamin C.",
    "cpp": "In C++17 prefer a smart pointer, which frees its object when the scope ends.",
    "sharp": "In (C#) a pointer is allowed only inside an unsafe block of the program.",
    "new": "We moved the firmware to v2.7.4, and to python3.12.1 on 9.10.2026.",
    "other": "We moved the firmware to 3.1.12.",
    "stray": "Bed 2 has 7 rows, and 4 of 3 or 12 have 1.",
    "arabic": "زرعنا الطماطم بالحديقة وخيار",
    "hebrew": "שתלנו את העגבניות בגינה",
    "slip": "Greenhouse thermostat for the kiln. Термостат. Use the login page of the water tank.",
}


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    files = {f"n{chr(97 + n) * 3}.md": text for n, text in enumerate(NOTES.values())}
    return write(tmp_path_factory.mktemp("vault"), files)


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("c", ["C pointers"]),
        ("cpp", ["C++", "c++ pointers"]),
        ("sharp", ["C#", "c# pointers"]),
        ("new", ["2.7.4", "V2.7.4", "2.7", '"3.12.1"', "python 3.12", "2026"]),
        ("other", ["3.1.12", "v3.1.12"]),
        ("arabic", ["طماطم", "حديقة", "الحديقه", "الخيار"]),
        ("hebrew", ["עגבניות", "גינה", "הגינה"]),
        ("slip", ["grenhouse", "rgeenhouse", "thhermostat", "rhermostat", "kln", "трмостат"]),
        ("slip", ["log in", "watertank"]),
    ],
)
def test_the_note_with_the_word_comes_first(vault, name, queries):
    for query in queries:
        assert by_words(vault, query)[:1] == [f"n{chr(97 + list(NOTES).index(name)) * 3}.md"], query


def test_a_word_that_the_vault_has_is_not_corrected(tmp_path):
    write(tmp_path, {"a.md": "A planet.", "b.md": "A planer.", "c.md": "Ticket ab1235."})
    assert by_words(tmp_path, "slaner")[0] == "b.md"
    write(tmp_path, {"d.md": "A slaner."})
    assert by_words(tmp_path, "slaner") == ["d.md"]
    assert by_words(tmp_path, "ab2235") == []


def test_what_a_reader_does_not_see_is_not_found(tmp_path):
    text = (
        "A [heron](https://x.test/osprey) %% salmon %% ![otter](o.png)\n```\n<!-- beaver -->\n```"
    )
    write(tmp_path, {"a.md": text})
    assert by_words(tmp_path, "osprey salmon otter") == []
    assert by_words(tmp_path, "heron") == by_words(tmp_path, "beaver") == ["a.md"]


def test_the_snippet_shows_the_word_that_was_meant(tmp_path):
    write(tmp_path, {"a.md": "The first line says nothing of it.\nThe thermostat is set low."})
    assert records(tmp_path, "htermostat", "--sozcuk")[0]["satir"] == 2


def test_irregular_forms_are_found_and_a_synonym_alone_finds_nothing(tmp_path):
    write(tmp_path, {"a.md": "The children wrote it.", "b.md": "Remove it."})
    assert by_words(tmp_path, "writes") == by_words(tmp_path, "child") == ["a.md"]
    assert by_words(tmp_path, "delete") == []


def test_a_title_is_shown_without_its_markup(tmp_path):
    write(tmp_path, {"a.md": '# [Osprey](o.md)<a name="top"></a>\nIt dives\\.'})
    (record,) = records(tmp_path, "osprey", "--sozcuk")
    assert (record["baslik"], record["kesit"]) == ("Osprey", "It dives.")


def test_a_property_is_the_snippet_only_where_the_body_lacks_the_word(tmp_path):
    write(tmp_path, {"a.md": "---\nauthor: Kelly\nbird: osprey\n---\nAn osprey."})
    assert records(tmp_path, "kelly", "--sozcuk")[0]["kesit"] == "author: Kelly"
    assert records(tmp_path, "osprey", "--sozcuk")[0]["kesit"] == "An osprey."
