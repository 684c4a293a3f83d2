import itertools
import random
import unicodedata

import pytest
from pytest import approx

from kiyas.paired_simulation import simulate
from puanla_support import at_rank, judged
from sistem_oss.puanla.results import confidence, metrics, outcome

OLD = ["notes/old.md"]


def test_a_summary_worked_out_by_hand():
    summary = metrics.summary(
        [
            judged(at_rank(1)),
            judged(at_rank(3)),
            judged(at_rank(5), kind="anlam"),
            judged(at_rank(6), kind="anlam"),
            judged([]),
            judged(error="timeout"),
            judged([*OLD, "notes/a.md"], forbidden=OLD),
            judged(at_rank(5, *OLD), expected=[], forbidden=OLD),
            judged(at_rank(6, *OLD), expected=[], forbidden=OLD),
            judged(expected=[], forbidden=OLD, error="timeout"),
        ],
        5,
    )
    figures = {
        name: [summary[name][key] for key in ("n", "hit@1", "hit@3", "hit@k", "mrr")]
        for name in ("genel", "kelime", "anlam")
    }
    assert figures == {
        "genel": approx([6, 1 / 6, 3 / 6, 4 / 6, (1 + 1 / 3 + 1 / 5 + 1 / 6 + 1 / 2) / 6]),
        "kelime": approx([4, 1 / 4, 3 / 4, 3 / 4, (1 + 1 / 3 + 1 / 2) / 4]),
        "anlam": approx([2, 0, 0, 1 / 2, (1 / 5 + 1 / 6) / 2]),
    }
    assert summary["olumsuz"] == {"n": 3, "ihlal": 2}
    assert summary["hatali"] == 2
    assert summary["nedenler"] == {"hata": 2, "yasak_ihlal": 2, "sira_dusuk": 1, "aday_yok": 1}
    assert summary["asama"] is None


def test_an_empty_group_has_no_rates():
    group = metrics.summary([judged(at_rank(1))], 5)["anlam"]
    assert (group["n"], group["hit@k"], group["mrr"]) == (0, None, None)


@pytest.mark.parametrize(("k", "rank", "mrr"), [(1, 10, 0.1), (5, 11, 0), (20, 20, 0.05)])
def test_mrr_looks_ten_deep_or_to_k(k, rank, mrr):
    assert metrics.summary([judged(at_rank(rank), k=k)], k)["genel"]["mrr"] == mrr


def test_sources_count_once_in_any_spelling_and_keep_their_own():
    spelled = unicodedata.normalize("NFD", "Notes/ÇAY.md")
    got = judged(["b.md", "B.md", "b.md", spelled], expected=["z.md", "notes/çay.md"])
    assert (got.rank, got.sources) == (2, ["b.md", spelled])


@pytest.mark.parametrize(
    ("got", "reason"),
    [
        (judged(at_rank(5)), None),
        (judged(at_rank(7)), "sira_dusuk"),
        (judged(at_rank(None)), "aday_yok"),
        (judged(at_rank(None), candidates=["NOTES/A.md"]), "siralama"),
        (judged(at_rank(7), candidates=[]), "siralama"),
        (judged(at_rank(None), candidates=["b.md"]), "aday_yok"),
        (judged(["notes/a.md", *OLD], forbidden=OLD), "yasak_ihlal"),
        (judged(OLD, forbidden=OLD, error="x"), "hata"),
        (judged([], expected=[], forbidden=OLD), None),
    ],
)
def test_reason(got, reason):
    assert got.reason(5) == reason


def test_the_stage_summary_separates_retrieval_from_ranking():
    outcomes = [
        judged(at_rank(1), candidates=["notes/a.md"]),
        judged(at_rank(None), candidates=["notes/a.md"]),
        judged(at_rank(None), candidates=[]),
        judged(at_rank(1)),
    ]
    assert metrics.summary(outcomes, 5)["asama"] == approx({"n": 3, "tavan": 2 / 3, "hit@k": 1 / 3})


def test_repeats_keep_the_first_hit_and_any_violation_or_error():
    missed, leaked = judged([], forbidden=OLD), judged(["notes/a.md", *OLD], forbidden=OLD)
    merged = outcome.merge([missed, leaked])
    assert (merged.hit(5), merged.violates(5)) == (False, True)
    merged = outcome.merge([leaked, judged(forbidden=OLD, error="x")])
    assert (merged.hit(5), merged.error) == (False, "x")
    assert metrics.summary([merged], 5)["olumsuz"] == {"n": 1, "ihlal": 1}


def test_repeats_keep_the_highest_place_of_a_forbidden_note():
    tries = [judged(at_rank(rank, *OLD), forbidden=OLD) for rank in (8, 2, 9)]
    assert outcome.merge(tries).forbidden_rank == 2


def test_notes_past_the_depth_are_not_kept():
    got = judged(at_rank(11))
    assert (len(got.sources), got.rank) == (10, None)


def test_the_hit_interval_is_wilsons():
    assert confidence.interval([1] * 8 + [0] * 2) == approx((0.4902, 0.9433), abs=1e-4)
    assert confidence.interval([1] * 10) == approx((0.7225, 1), abs=1e-4)


@pytest.mark.parametrize("n", [10, 100])
def test_the_mrr_interval_holds_the_true_mean_95_times_in_100(n):
    rng = random.Random(n)
    values = [1] * 6 + [1 / 2, 1 / 3, 1 / 7, 0]
    intervals = [confidence.interval(rng.choices(values, k=n)) for _ in range(1000)]
    assert metrics.mean([low <= metrics.mean(values) <= high for low, high in intervals]) >= 0.93
    assert metrics.mean([high - low for low, high in intervals]) < 1.7 / n**0.5


def test_the_paired_test_equals_counting_every_choice_of_signs():
    rng = random.Random(1)
    for _ in range(30):
        steps = rng.choices([-6, -3, -1, 1, 2, 3, 4, 6], k=rng.randint(1, 8))
        totals = [abs(sum(signed)) for signed in itertools.product(*((s, -s) for s in steps))]
        seen = abs(sum(steps))
        tail = sum(1 if total > seen else 0.5 for total in totals if total >= seen) / len(totals)
        p_value = confidence.paired_p_value([0, *(step / 6 for step in steps)])
        assert p_value == approx(tail if seen else 1)


@pytest.mark.parametrize("n", [15, 100])
def test_equal_noisy_methods_differ_one_time_in_twenty(n):
    assert 0.03 <= simulate(n, 0, 600)[0] <= 0.07


def test_a_real_loss_is_detected():
    assert simulate(100, 2, 100)[0] >= 0.95
