"""The profile, and the badge that shows its basis."""

import json
from pathlib import Path

import pytest

from puan_support import plugin, project_fixture  # noqa: F401

PROFILE = "[profil]\ndisinda = ['hafiza', 'Güvenlik', 'bakim_lint']\n"


def badge():
    return json.loads(Path("rozet.json").read_bytes())


def test_a_profile_adds_a_score_and_changes_no_other(project):
    plain = project.score()
    assert (plain["profil_puani"], plain["yerlesik_puan"], plain["disinda"]) == (2.2, 2.2, [])
    project.configure(PROFILE)
    scored = project.score("--rozet")
    for key in ("puan", "ham", "normalizasyon", "profil", "olcutler", "yerlesik_puan"):
        assert scored[key] == plain[key]
    assert (scored["profil_puani"], len(scored["disinda"])) == (round(100 * 2 / 49, 1), 7)
    assert badge()["message"] == "4/100 profile, 2/100 built-in"
    assert project.run("--dogrula").code == 0


def test_the_advice_leaves_out_what_does_not_apply(project):
    project.configure(PROFILE)
    text = project.run("--html", "page").out
    for report in (text, Path("page").read_text("utf-8")):
        assert "leaves out: Hafıza, Güvenlik, bakim_lint." in " ".join(report.split())
        assert not any(word in report for word in ("[hafiza]", "[guvenlik]", "linter"))
    assert "1. +22.4 (oss_ci, oss_quickstart)" in text


def test_a_heavy_plugin_cannot_pass_for_the_score(project):
    project.configure(plugin(agirlik=9000, hedef=5))
    assert project.score("--rozet")["puan"] == 99
    assert (badge()["message"], badge()["color"]) == ("99/100 with plugins, 2/100 built-in", "red")
    project.write({"rozet.json": json.dumps(badge() | {"message": "99/100"})})
    assert project.run("--dogrula").code == 1


def test_a_closed_gate_zeroes_every_score(project, monkeypatch):
    monkeypatch.setenv("GITLEAKS", "no-such-gitleaks")
    project.configure(PROFILE)
    scored = project.score()
    assert [scored[key] for key in ("puan", "profil_puani", "yerlesik_puan")] == [0, 0, 0]


def test_narrowing_a_committed_profile_must_be_announced(project):
    project.configure(PROFILE)
    project.score("--rozet")
    project.commit()
    narrower = PROFILE.replace("'bakim_lint'", "'bakim_lint', 'oss_ci'")
    project.configure(narrower)
    assert "disinda" in project.run("--dogrula").out
    code, _, err = project.run("--rozet")
    assert (code, "now leaves out oss_ci." in err) == (1, True)
    for allowed in ("tanim_surumu = 2\n" + narrower, PROFILE.replace("'hafiza', ", "")):
        project.configure(allowed)
        assert project.run("--rozet").code == 0


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["Hafza"], "did you mean hafiza?"),
        (["Hafıza", "Güvenlik", "Orkestrasyon", "Teslim", "Bakım", "OSS hazırlığı"], "no metric"),
        ("Hafıza", "must be a list"),
    ],
)
def test_a_wrong_profile_exits_2(project, names, message):
    project.configure(f"[profil]\ndisinda = {json.dumps(names)}")
    code, _, err = project.run()
    assert (code, message in err) == (2, True)
