import json

import pytest

from puan_support import assert_unmeasured, days_ago, json_lines, project_fixture, python  # noqa: F401
from support import write

IDS = ("hafiza_gerileme", "hafiza_yetenek", "hafiza_olumsuz")
OTHERS = [f"other{n}.md" for n in range(9)]


def asked(name, rank, **keys):
    sources = [*OTHERS[: rank - 1], "a.md"]
    return {"id": "q", "set": name, "beklenen": ["a.md"], "kaynaklar": sources, **keys}


def negative(rank, **keys):
    return asked("gerileme", rank, beklenen=[], yasak=["a.md"], **keys)


PERFECT = [asked("gerileme", 5), asked("yetenek", 1), negative(6)]
POOR = [asked("gerileme", 6), asked("yetenek", 6), negative(5)]


def stored(rows, age=0, **keys):
    document = {"surum": 1, "zaman": days_ago(age), "yontem": "sozcuk", "k": 10, "sorular": rows}
    return json.dumps(document | keys)


def measured(project, *results, settings=""):
    project.write({f"out/2020-01-01-000{n}.json": text for n, text in enumerate(results)})
    project.configure(f"[hafiza]\nsonuclar = 'out'\n{settings}")
    return list(project.rows(IDS[0]).values())


def values(rows):
    return [row["deger"] for row in rows]


def test_full_marks(project):
    assert [row["puan"] for row in measured(project, stored(PERFECT, age=6.9))] == [8, 8, 4]


def test_hits_and_violations_are_judged_at_five_whatever_k_was(project):
    rows = [*[asked("gerileme", 1)] * 8, *PERFECT, *POOR, *[asked("yetenek", 9)] * 3]
    found = measured(project, stored([*rows, asked(None, 1)]))
    assert values(found) == [0.9, 0.2, 1]
    assert [row["puan"] for row in found] == pytest.approx([4, 2, 8 / 3])


def test_an_error_is_a_miss_or_a_violation(project):
    errors = [{**row, "hata": "private words"} for row in PERFECT]
    found = measured(project, stored(PERFECT + errors))
    assert values(found) == [0.5, 0.5, 1]
    assert "private words" not in str(found)


@pytest.mark.parametrize(
    "newer",
    [stored(PERFECT, age=-1), stored(PERFECT, tam=False), stored(PERFECT, yontem="anlam"), "{"],
    ids=["future", "incomplete", "other-method", "damaged"],
)
def test_only_a_complete_past_run_of_the_live_method_counts(project, newer):
    found = measured(project, stored(POOR, age=1), newer, settings="yontem = 'sozcuk'")
    assert values(found) == [0, 0, 1]


def test_with_no_method_named_the_newest_result_counts_by_its_own_time(project):
    found = measured(project, stored(POOR, yontem="anlam"), stored(PERFECT, age=1))
    assert values(found) == [0, 0, 1]


def test_absent_and_expired_results(project):
    for row in project.rows(IDS[0]).values():
        assert_unmeasured(row, "no vault", "[hafiza]")
    for row in measured(project):
        assert_unmeasured(row, "no complete result", "[hafiza]")
    for row in measured(project, stored(PERFECT, age=7.1)):
        assert_unmeasured(row, "has expired", "--yenile")


def test_an_empty_set_is_unmeasured(project):
    regression, capability, negatives = measured(project, stored([asked(None, 1)]))
    assert_unmeasured(regression, "no question in the set gerileme", "sistem-ayir")
    assert_unmeasured(capability, "no question in the set yetenek", "sistem-ayir")
    assert_unmeasured(negatives, "no negative question", "yasak")


def test_a_search_that_finds_nothing_earns_nothing_for_showing_nothing(project):
    found = measured(project, stored([{**row, "kaynaklar": []} for row in PERFECT]))
    assert values(found) == [0, 0, None]


def test_a_row_says_that_its_questions_were_generated_or_skipped(project):
    found = measured(project, stored([{**PERFECT[0], "uretilmis": True}, *PERFECT[1:]], atlanan=2))
    assert ["generated" in row["aciklama"] for row in found] == [True, False, False]
    assert "2 local questions skipped" in found[0]["aciklama"]


def test_the_vault_comes_from_the_variable_and_then_from_the_home(project, monkeypatch):
    name = "araclar/beyin-puan/sonuclar/2020-01-01-0000.json"
    write(project.home, {f"beyin/{name}": stored(POOR), f"other/{name}": stored(PERFECT)})
    assert project.row(IDS[0])["deger"] == 0
    monkeypatch.setenv("BEYIN_VAULT", str(project.home / "other"))
    assert project.row(IDS[0])["deger"] == 1


def test_any_search_command_is_run_only_by_yenile(project):
    question = {"id": "q", "soru": "x", "beklenen": ["a.md"], "tur": "kelime", "set": "yetenek"}
    project.write({"v/a.md": "x", "q.jsonl": json_lines([question])})
    search = python('print(\'{"records": [{"source": "a.md"}]}\') # {soru}')
    project.configure(f"[hafiza]\nvault = 'v'\nsorular = 'q.jsonl'\nara = {search}")
    assert_unmeasured(project.row(IDS[1]), "no complete result for komut", "--yenile")
    assert project.row(IDS[1], refresh=True)["puan"] == 8
    project.write({"q.jsonl": "broken"})
    assert_unmeasured(project.row(IDS[1], refresh=True), "q.jsonl:1", "[hafiza]")
