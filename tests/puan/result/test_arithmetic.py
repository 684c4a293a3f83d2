import random

import pytest

from sistem_oss.puan import measure
from sistem_oss.puan.result import arithmetic, badge, baseline, document

FROZEN = """
hafiza_gerileme 8 0.8 1       hafiza_yetenek 8 0 0.8        hafiza_olumsuz 4 3 0
guvenlik_test 6 0.9 1         guvenlik_saldiri 8 0.5 0.98   guvenlik_yanlis_red 4 0.1 0
akis_test 5 0.9 1             akis_reviewer 6 0.3 0.9       akis_hata 4 0.3 0.05
teslim_oran 7 2 0.5           bakim_lint 3 20 0             bakim_skill 3 5 0
bakim_gecici 2 5 0            oss_ci 7 0 2                  oss_kapsam 6 50 90
oss_quickstart 4 0 1          oss_dosyalar 5 0 4
"""


def metric(weight=10, floor=0, target=10, name="m", area="A"):
    return {
        "id": name,
        "ad": name,
        "alan": area,
        "agirlik": weight,
        "taban": floor,
        "hedef": target,
    }


def test_the_weights_and_thresholds_are_frozen():
    metrics = document.built_in_metrics()
    words = [str(m[key]) for m in metrics for key in ("id", "agirlik", "taban", "hedef")]
    assert words == FROZEN.split()


def test_each_metric_has_one_collector():
    collected = [name for collector in measure.BUILT_IN for name in collector.ids]
    assert sorted(collected) == sorted(m["id"] for m in document.built_in_metrics())


@pytest.mark.parametrize(
    ("floor", "target", "value", "points"),
    [
        *[(2, 6, value, points) for value, points in ((1, 0), (2, 0), (3, 2.5), (6, 10), (9, 10))],
        *[(6, 2, value, points) for value, points in ((9, 0), (6, 0), (3, 7.5), (2, 10), (-1, 10))],
        (6, 2, None, 0),
        (-1e308, 0, 1e308, 10),
    ],
)
def test_a_metric_earns_along_a_clamped_line(floor, target, value, points):
    assert arithmetic.earned(metric(10, floor, target), value) == points


def test_an_unmeasured_row_keeps_its_weight():
    rows = [
        document.make_row(metric(10, name="a"), 5, "", "step"),
        document.make_row(metric(20, name="b"), None, "", "step"),
        document.make_row(metric(10, name="c", area="B"), 10, "", "step"),
    ]
    expected = {
        "puan": 37.5,
        "ham": 15,
        "normalizasyon": 40,
        "olculen_puan": 75,
        "olcum_yok": ["b"],
        "profil": {
            "A": {"agirlik": 30, "puan": 16.7, "olculen": 10},
            "B": {"agirlik": 10, "puan": 100, "olculen": 10},
        },
    }
    assert arithmetic.totals(rows, True) == expected
    assert arithmetic.totals(rows, False) == expected | {"puan": 0}
    assert [row["adim"] for row in rows] == ["step", "step", None]


def test_a_better_value_never_lowers_the_score():
    chance = random.Random(0)
    metrics = document.built_in_metrics()

    def score(shares):
        values = [
            s and m["taban"] + s * (m["hedef"] - m["taban"])
            for m, s in zip(metrics, shares, strict=True)
        ]
        rows = [document.make_row(m, v, "", "") for m, v in zip(metrics, values, strict=True)]
        return arithmetic.totals(rows, True)["puan"]

    for _ in range(50):
        shares = [chance.choice([None, chance.uniform(-1, 2)]) for _ in metrics]
        better = [(share or 0) + chance.random() for share in shares]
        assert 0 <= score(shares) <= score(better) <= 100
    assert (score([None] * 17), score([1] * 17)) == (0, 100)


@pytest.mark.parametrize(
    ("score", "shown", "colour"),
    [
        *[(0, 0, "red"), (34.6, 35, "red"), (59.9, 59, "red"), (60, 60, "yellow")],
        *[(84.9, 84, "yellow"), (85, 85, "green"), (99.9, 99, "green"), (100, 100, "green")],
    ],
)
def test_the_badge_claims_nothing_that_was_not_reached(score, shown, colour):
    expected = {"schemaVersion": 1, "label": "avlu", "message": f"{shown}/100", "color": colour}
    assert badge.endpoint(score) == expected


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ((10, 0, 10), (10, 0, 10), None),
        ((10, 0, 10), (10, 1, 11), None),
        ((10, 10, 0), (10, 9, -1), None),
        ((10, 0, 10), (10, -1, 10), "taban was loosened"),
        ((10, 0, 10), (10, 0, 9), "hedef was loosened"),
        ((10, 10, 0), (10, 11, 0), "taban was loosened"),
        ((10, 10, 0), (10, 10, 1), "hedef was loosened"),
        ((10, 0, 10), (10, 20, 10), "changed direction"),
        ((10, 0, 10), (11, 0, 10), "agirlik changed"),
        ((10, 0, 10), (9, 0, 10), "agirlik changed"),
    ],
)
def test_only_tightening_goes_unremarked(old, new, complaint):
    changes = list(baseline.loosened([metric(*old)], [metric(*new), metric(name="added")]))
    assert [complaint in change for change in changes] == ([True] if complaint else [])
