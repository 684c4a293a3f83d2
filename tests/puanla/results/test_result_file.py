import json
import random
from datetime import datetime

import pytest

from puanla_support import at_rank, judged, write_result
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results import comparison, result_file
from support import write

OLD = ["notes/old.md"]


def asked(id, expected=("notes/a.md",), forbidden=(), text=None):
    return Question(id, text or id, None, list(expected), list(forbidden), "kelime")


def test_outcomes_come_back_as_they_were_and_can_be_judged_at_another_k(tmp_path):
    outcomes = [judged([*at_rank(3), *OLD], forbidden=OLD, k=1), judged(error="x", candidates=[])]
    result = result_file.read(write_result(tmp_path / "r.json", outcomes, k=1))
    assert result.outcomes == outcomes
    assert result.outcomes[0].hit(5) and result.outcomes[0].violates(5)


def test_results_are_ordered_by_their_own_time_and_bad_ones_are_named(tmp_path, capsys):
    write_result(tmp_path / "2026-11-07-0930.json", [], zaman="2026-11-07T09:30:00+03:00")
    write_result(tmp_path / "2026-11-07-0800-b.json", [], zaman="2026-11-07T08:00:00+00:00")
    write_result(tmp_path / "2026-11-08-0000.json", [], surum=2)
    write(tmp_path, {"2026-11-09-0000.json": "{", "karne-2026-11-07.json": "{}"})
    found = [result.path for result in result_file.newest_first(tmp_path)]
    assert found == [str(tmp_path / f"2026-11-07-{name}.json") for name in ("0800-b", "0930")]
    complaints = capsys.readouterr().err
    assert "unknown surum 2" in complaints and "11-09" in complaints and "karne" not in complaints
    assert not list(result_file.newest_first(tmp_path / "missing"))


def test_runs_at_the_same_moment_get_different_names(tmp_path):
    now = datetime(2026, 11, 7, 9, 30)
    with (
        result_file.reserved(tmp_path, now, "a") as one,
        result_file.reserved(tmp_path, now, "a") as two,
    ):
        assert one.endswith("2026-11-07-0930-a.json") and two.endswith("2026-11-07-0930-a-2.json")


def test_a_damaged_result_is_refused_or_still_usable(tmp_path):
    rng = random.Random(0)
    path = write_result(tmp_path / "r.json", [judged(at_rank(2), forbidden=OLD)])
    whole = path.read_text()
    for _ in range(300):
        document = json.loads(whole)
        part = rng.choice([document, document["sorular"][0]])
        key = rng.choice(list(part))
        part[key] = rng.choice([None, True, -1, 1.5, "x", [], [1], {}, {"a": 1}, "drop"])
        if part[key] == "drop":
            del part[key]
        path.write_text(json.dumps(document))
        try:
            result = result_file.read(path)
        except AvluError as error:
            assert "r.json" in str(error)
        else:
            assert all(got.reason(5) != "" for got in result.judged_by([asked("q")]).values())


def compare(tmp_path, before, questions, now, k=5, **keys):
    previous = result_file.read(write_result(tmp_path / "r.json", before, **keys))
    return comparison.with_previous([previous], questions, now, k)


def test_only_shared_answered_unchanged_questions_are_compared_at_todays_k(tmp_path):
    ranks = {"won": (4, 1), "lost": (2, 4), "same": (1, 1), "reworded": (1, None)}
    before = [judged(at_rank(old), id=id) for id, (old, _) in ranks.items()]
    now = [judged(at_rank(new), id=id) for id, (_, new) in ranks.items()]
    before += [judged(id="e1", error="x"), judged(at_rank(1), id="e2"), judged([], id="gone")]
    now += [judged(at_rank(1), id="e1"), judged(id="e2", error="x"), judged([], id="new")]
    questions = [asked(got.id, text="other" if got.id == "reworded" else None) for got in now]
    compared = compare(tmp_path, before, questions, now, k=3)
    assert (compared["n"], compared["kazanilan"], compared["kaybedilen"]) == (3, ["won"], ["lost"])
    assert compared["once"] == pytest.approx({"hit@k": 2 / 3, "mrr": 1.75 / 3, "ihlal": 0})
    assert compared["simdi"] == pytest.approx({"hit@k": 2 / 3, "mrr": 2.25 / 3, "ihlal": 0})
    assert compared["karar"] == "gurultu"


def test_another_project_is_another_query(tmp_path):
    now = [judged(at_rank(1))]
    assert compare(tmp_path, now, [asked("q")._replace(project="p")], now) is None


def test_changed_labels_apply_to_both_runs(tmp_path):
    sources = ["notes/b.md", *OLD]
    before = [judged(sources, forbidden=OLD)]
    now = [judged(sources, expected=["notes/b.md"])]
    compared = compare(tmp_path, before, [asked("q", ["notes/b.md"])], now)
    assert compared["once"] == compared["simdi"] == {"hit@k": 1, "mrr": 1, "ihlal": 0}


def test_a_deeper_run_gains_nothing_by_its_depth(tmp_path):
    compared = compare(
        tmp_path, [judged(at_rank(15))], [asked("q")], [judged(at_rank(15), k=20)], 20
    )
    assert (compared["k"], compared["kazanilan"], compared["simdi"]["mrr"]) == (10, [], 0)


@pytest.mark.parametrize(("old", "new", "verdict"), [(1, None, "kotu"), (3, 1, "iyi")])
def test_a_steady_change_is_more_than_noise(tmp_path, old, new, verdict):
    before, now = ([judged(at_rank(rank), id=id) for id in "abcdefgh"] for rank in (old, new))
    assert compare(tmp_path, before, list(map(asked, "abcdefgh")), now)["karar"] == verdict


def test_an_interrupted_or_unrelated_result_is_no_baseline(tmp_path):
    now = [judged(at_rank(1))]
    assert compare(tmp_path, now, [asked("q")], now, kesildi=True) is None
    assert compare(tmp_path, [judged([], id="other")], [asked("q")], now) is None


def test_a_row_is_taken_at_its_word_where_its_sources_do_not_show_all(tmp_path):
    row = {"id": 7, "beklenen": ["notes/a.md"], "yasak": OLD, "kaynaklar": [], "sira": 3}
    path = write_result(tmp_path / "r.json", [], sorular=[{**row, "ihlal": True}])
    [outcome] = result_file.read(path).judged_by([asked("7", forbidden=OLD)]).values()
    assert (outcome.rank, outcome.reason(5)) == (3, "yasak_ihlal")


def test_a_result_with_no_version_is_not_blamed_on_the_release(tmp_path):
    with pytest.raises(AvluError, match="the key 'surum' is missing"):
        result_file.read(write(tmp_path, {"r.json": '{"sorular": []}'}) / "r.json")
