"""Listing notes, and what a record says of where in a note the answer is."""

from datetime import date, timedelta

import pytest

from anlam_support import anlam, by_words, found, note, records
from support import write


def ago(days):
    return (date.today() - timedelta(days)).isoformat()


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    files = {
        "a.md": note("Painted the shed.", date=ago(0), status="Açık", owner="[Ada, '[[Bo]]']"),
        "b.md": note("Sowed beans.", date=ago(1), status="done", facts="{checked: true}"),
        "c.md": note("status:: done\n\nFixed the gate.", date=ago(7)),
        "d.md": note("Raked.", date=ago(14)),
        "e.md": note("Private.", date=ago(0), status="done", visibility="private"),
    }
    return write(tmp_path_factory.mktemp("journal"), files)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--sonra 2000", "abcd"),
        ("--sonra bugün", "a"),
        ("--sonra DUN", "ab"),
        ("--sonra 7d", "abc"),
        ("--sonra 2w --once 1w", "d"),
        ("--sonra dun --once bugun", "b"),
        ("--sonra 999999999w --k 2", "ab"),
        ("--ozellik status=DONE", "bc"),
        ("--ozellik Status:acik", "a"),
        ("--ozellik status", "abc"),
        ("--ozellik owner=ada --ozellik owner=[[bo]]", "a"),
        ("--ozellik checked=true", "b"),
        ("--ozellik status=don", ""),
    ],
)
def test_filters_without_words_list_the_newest_first(journal, flags, expected):
    assert found(journal, "", *flags.split()) == [f"{name}.md" for name in expected]


def test_a_list_has_dates_and_says_how_many_more_there_are(journal):
    listed = anlam("ara", journal, "--sonra", "7d", "--k", 1)
    assert listed.out == f"a.md:6  {ago(0)}  a\n    Painted the shed.\n" and "2 more" in listed.err
    document = anlam("ara", journal, "--sonra", "7d", "--json").json
    assert (document["yontem"], document["toplam"]) == ("liste", 3)
    assert [record["tarih"] for record in document["records"]] == [ago(0), ago(1), ago(7)]


@pytest.mark.parametrize("flags", ["", "--ozellik =done", "--sonra 7x"])
def test_nothing_to_go_by_is_an_error(journal, flags):
    assert anlam("ara", journal, *flags.split()).code == 2


@pytest.mark.parametrize("bullet", ["", "- "])
@pytest.mark.parametrize("filler", [0, 200])
def test_a_query_that_is_a_heading_shows_that_section(tmp_path, bullet, filler):
    text = (
        f"# Context\nThis file lists known issues and next steps.\n{'Some words. ' * filler}\n"
        f"{bullet}## Status\n{bullet}### Old\nNone.\n{bullet}### **Known** Issues\n"
        "Login times out.\n"
    )
    (record,) = records(write(tmp_path, {"a.md": text}), "known issues", "--sozcuk")
    assert (record["satir"], record["kesit"]) == (8, "Login times out.")
    assert record["bolum"] == "Context > Status > Known Issues"


def test_a_long_note_answers_in_several_places(tmp_path):
    days = (
        f"## Day {n}\n{'The kiln cracked again.' if n % 10 == 3 else 'The wheel ran well.'}\n"
        f"{'Glazed a few more bowls. ' * 9}\n"
        for n in range(60)
    )
    write(tmp_path, {"log.md": "".join(days), "other.md": "A kiln."})
    record = records(tmp_path, "kiln cracks", "--sozcuk")[0]
    assert [part["bolum"] for part in record["parcalar"]] == ["Day 3", "Day 13", "Day 23"]
    assert record["parcalar"][0] == {key: record[key] for key in ("satir", "bolum", "kesit")}
    (record,) = records(tmp_path, "kiln cracks", "--sozcuk", "--yol", "log.md")
    assert [part["satir"] for part in record["parcalar"]] == list(range(11, 180, 30))
    assert "41: The kiln" in anlam("ara", tmp_path, "kiln", "--sozcuk", "--yol", "log.md").out


def test_a_full_answer_says_when_an_archived_note_matches_as_well(tmp_path):
    files = {f"n{n}.md": f"tax idea {n}" for n in range(11)}
    write(tmp_path, files | {"Archive/tax.md": "tax return filed"})
    outcome = anlam("ara", tmp_path, "tax returns", "--sozcuk", "--json")
    assert "1 archived" in outcome.err and outcome.json["disarida"] == {"arsiv": 1}
    assert anlam("ara", tmp_path, "tax idea", "--sozcuk").err == ""
    assert anlam("ara", tmp_path, "tax returns", "--sozcuk", "--yol", "n*").err == ""


def test_a_conflict_copy_never_outranks_its_note(tmp_path):
    copy = "plan.sync-conflict-20261201-101010-ABCDEFG.md"
    write(tmp_path, {"plan.md": "The launch moved from the first date.", copy: "Launch, launch."})
    assert by_words(tmp_path, "launch") == ["plan.md", copy]
    assert by_words(tmp_path, "launch", "--k", 1) == ["plan.md"]


@pytest.mark.parametrize(("mark", "shown"), [("", "the attic"), ("private:: true\n\n", "((64")])
def test_a_snippet_shows_a_block_of_an_open_note_as_its_words(tmp_path, mark, shown):
    block = "64a1b2c3-0000-4000-8000-123456789abc"
    files = {
        "logseq/config.edn": "{}",
        "pages/a.md": f"- (({block})) twice (({block}))\n- The router is in (({block}))\n",
        "pages/b.md": f"{mark}- the attic\n  id:: {block}\n",
    }
    (record,) = records(write(tmp_path, files), "router", "--sozcuk")
    assert record["satir"] == 2 and record["kesit"].startswith(f"The router is in {shown}")
