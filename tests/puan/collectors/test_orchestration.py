"""The reviewer, the ledger and delivery."""

import pytest

from puan_support import assert_unmeasured, days_ago, json_lines, project_fixture  # noqa: F401
from sistem_oss.akis.lane import ledger
from sistem_oss.akis.vaka import results
from support import commit, git, make_repo


def save_cases(folder, caught, false_alarms, age=0, complete=True, command=()):
    shares = {"yakalama": caught / 10, "yanlis_alarm": false_alarms / 10, "komut": command}
    folder.mkdir(parents=True, exist_ok=True)
    results.save(folder, {"surum": 1, "zaman": days_ago(age), "tam": complete, **shares})


@pytest.mark.parametrize(("caught", "alarms", "points"), [(9, 0, 6), (8, 2, 3), (10, 10, 0)])
def test_a_reviewer_earns_by_catches_less_false_alarms(project, caught, alarms, points):
    save_cases(project.root / "olcumler" / "vakalar", caught, alarms)
    assert project.row("akis_reviewer")["puan"] == pytest.approx(points)


def test_a_reviewer_without_a_fresh_whole_result_is_unmeasured(project):
    assert_unmeasured(project.row("akis_reviewer"), "no complete result", "[orkestrasyon]")
    project.configure("[orkestrasyon]\nvakalar = 'out'\nkos = ['./no-such-reviewer']")
    save_cases(project.root / "out", 10, 0, complete=False)
    save_cases(project.root / "out", 10, 0, age=-1)
    save_cases(project.root / "out", 10, 0, age=7.1)
    assert_unmeasured(project.row("akis_reviewer"), "has expired", "--yenile")
    save_cases(project.root / "out", 10, 0)
    assert project.row("akis_reviewer")["puan"] == 6
    assert_unmeasured(project.row("akis_reviewer", refresh=True), "cannot run", "kos")


def test_a_trial_of_another_reviewer_changes_nothing(project):
    project.configure("[orkestrasyon]\nvakalar = 'out'\nkos = ['mine']")
    save_cases(project.root / "out", 6, 0, age=1, command=["mine"])
    save_cases(project.root / "out", 10, 0, command=["other"])
    assert project.row("akis_reviewer")["deger"] == 0.6


def lane_errors(project, *runs):
    rows = ({"zaman": days_ago(age), "serit": "a", "sonuc": outcome} for age, outcome in runs)
    project.write({"ledger": json_lines(rows)})
    project.configure("[orkestrasyon]\ndefter = 'ledger'")
    return project.row("akis_hata")


def test_only_this_weeks_errors_count_and_a_violation_is_none(project):
    assert lane_errors(project, (0, "temiz"), (1, "ihlal"), (8, "hata"), (-1, "hata"))["puan"] == 4
    row = lane_errors(project, *[(0, "temiz")] * 4, (6, "hata"), (9, "temiz"), (-1, "temiz"))
    assert (row["deger"], row["puan"]) == (0.2, 1.6)


def test_the_ledger_of_kos_needs_no_setting(project):
    for outcome in ("temiz", "hata"):
        ledger.append(ledger.of_repository(str(project.root)), "a", outcome)
    assert project.row("akis_hata")["deger"] == 0.5
    assert "Orkestrasyon" not in project.run("--baslat", "--json").json["disinda"]


def test_a_ledger_without_runs_is_unmeasured(project):
    assert_unmeasured(project.row("akis_hata"), "no ledger", "defter")
    assert_unmeasured(lane_errors(project), "no run", "--defter")
    assert_unmeasured(lane_errors(project, (-1, "temiz")), "no run", "--defter")
    assert_unmeasured(lane_errors(project, (8, "temiz")), "has expired", "--defter")
    assert_unmeasured(lane_errors(project, (0, "fine")), "ledger:1", "defter")


def delivery(project, product, infrastructure):
    project.configure(f"[teslim]\nurun = {product}\naltyapi = {infrastructure}")
    return project.row("teslim_oran")


def written(days):
    return {"GIT_AUTHOR_DATE": days_ago(days)}


def test_delivery_counts_this_weeks_commits_once(project):
    tools = make_repo(project.home / "tools", {"a": "1"})
    commit(tools, env=written(8))
    commit(tools, env=written(-1))
    assert delivery(project, [".", "."], ["~/tools"])["puan"] == pytest.approx(7 * 2 / 3)
    project.write({".git/info/exclude": "avlu.toml"})
    project.git("switch", "-qc", "side")
    project.commit(env=written(6))
    project.git("switch", "-q", "main")
    assert delivery(project, ["."], ["~/tools"])["puan"] == 7
    project.git("merge", "-q", "--no-ff", "-m", "merge", "side")
    assert delivery(project, ["."], ["~/tools"])["deger"] == 0.5


def test_a_folder_counts_the_commits_that_touch_it(project):
    project.commit({"app/a": "1"})
    project.commit({"ci/a": "1", "old/a": "1"}, env=written(30))
    assert delivery(project, ["app"], ["ci"])["deger"] == 0
    assert_unmeasured(delivery(project, ["old"], ["app"]), "no product commit", "Commit")


def test_delivery_needs_both_lists_readable(project):
    git(project.home, "init", "-q", "empty")
    (project.root / "untracked").mkdir()
    assert_unmeasured(project.row("teslim_oran"), "urun lists no", "[teslim]")
    assert_unmeasured(delivery(project, ["."], []), "altyapi lists no", "[teslim]")
    assert_unmeasured(delivery(project, ["."], [".", "gone"]), "git failed", "[teslim]")
    for folder in ("~/empty", "untracked"):
        assert_unmeasured(delivery(project, ["."], [folder]), "has no commits", "[teslim]")


def test_a_folder_that_sistem_vaka_made_keeps_the_scores_out_of_git_too(project, monkeypatch):
    monkeypatch.setenv("SISTEM_OSS_OLCUM", "new")
    results.prepare_default_folder(str(project.root))
    project.score()
    assert project.git("status", "--porcelain") == ""
