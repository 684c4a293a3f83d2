"""What a run prints and writes, and the checks against what it wrote earlier."""

import copy
import json
import re
from pathlib import Path

import pytest

from puan_support import plugin, project_fixture  # noqa: F401
from sistem_oss.puan.result import verify
from sistem_oss.puan.result.badge import endpoint
from sistem_oss.puan.result.document import make_result
from support import fake_key, spawn


def stored(name):
    return json.loads(Path(name).read_text("utf-8"))


def test_a_first_run_explains_itself_and_leaves_the_tree_clean(project):
    code, out, err = project.run()
    assert (code, err) == (0, "")
    assert out.count("ölçüm yok") == 15
    assert "Score: 2.2/100" in out
    assert re.findall(r"\d\. \+([\d.]+)", out) == ["22.2", "12.2", "11.1"]
    assert "--baslat" in out
    assert project.git("status", "--porcelain") == ""
    [saved] = (project.root / "olcumler").glob("*.json")
    assert stored(saved)["commit"] == project.git("rev-parse", "HEAD")


def test_a_real_process_in_a_subfolder_and_the_c_locale_gives_the_same_rows(project):
    project.commit({"alt klasör/ş.bak": "x"})
    env = {"LC_ALL": "C"}
    outcome = spawn("sistem_oss.puan", "--json", env=env, cwd=project.root / "alt klasör")
    assert outcome.json["olcutler"] == project.score()["olcutler"]


def test_a_folder_of_the_users_is_not_hidden_from_git(project, monkeypatch):
    project.commit({"mine/a": "x"})
    for name, hidden in (("mine", False), ("new", True)):
        monkeypatch.setenv("SISTEM_OSS_OLCUM", name)
        project.score()
        assert len(list(Path(name).glob("puan-*.json"))) == 1
        assert Path(name, ".gitignore").exists() == hidden


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--dogrula"], "--rozet writes it"),
        (["--gerileme"], "--rozet writes it"),
        (["--dogrula", "--rozet"], "needs a measuring run"),
        (["--html", "gone/page.html"], "does not exist"),
        (["--avlu", ""], "need a file name"),
    ],
)
def test_a_wrong_call_exits_2_before_measuring(project, args, message):
    code, out, err = project.run(*args)
    assert (code, out, message in err) == (2, "", True)


def test_outside_a_repository_it_says_how_to_make_one(project, monkeypatch):
    monkeypatch.chdir(project.home)
    code, _, err = project.run()
    assert (code, "git init" in err) == (2, True)


def edits(node, path=()):
    """Every way to change one value, drop one item, or repeat one."""
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            original = copy.copy(node)
            if isinstance(node, list):
                for items in ([], [node[key]] * 2):
                    node[key : key + 1] = items
                    yield (*path, key)
                    node[:] = original
            value = node[key]
            is_figure = isinstance(value, int | float)
            for changed in (not value, value + 1, value + 0.001) if is_figure else ("x", 1):
                node[key] = changed
                yield (*path, key)
            node[key] = value
            yield from edits(value, (*path, key))


def test_every_single_edit_fails_the_check(project):
    project.commit({"a.bak": "x"})
    project.configure(plugin("print('{\"v\": 50}')"))
    assert project.score("--rozet") == stored("PUAN.json")
    score, badge = stored("PUAN.json"), stored("rozet.json")
    assert verify.disagreements(score, badge, project.workspace().config.definition) == []
    count = 0
    for document in (score, badge):
        for path in edits(document):
            if path[0] not in ("surum", "zaman", "commit"):
                assert verify.disagreements(score, badge, None), path
                count += 1
    assert count > 500


@pytest.mark.parametrize(
    ("name", "old", "new", "field"),
    [
        ("PUAN.json", '"ham": 12', '"ham": 13', "ham is 13"),
        ("PUAN.json", '"hedef": 90', '"hedef": 80', "[oss_kapsam].hedef is 80, but esikler.json"),
        ("PUAN.json", '"deger": 50', '"deger": 60', "[mine].deger"),
        ("PUAN.json", '"deger": 50', '"deger": 5', "[mine].puan"),
        ("PUAN.json", '"acik": true', '"acik": false', "kapi.acik"),
        ("rozet.json", "12/100", "99/100", "rozet.json: message"),
        ("avlu.toml", "hedef = 10", "hedef = 20", "[mine].hedef is 10, but avlu.toml"),
        ("avlu.toml", "[[olcut]]", "tanim_surumu = 2\n[[olcut]]", "tanim_surumu"),
    ],
)
def test_dogrula_names_the_field(project, name, old, new, field):
    project.configure(plugin("print('{\"v\": 50}')"))
    project.score("--rozet")
    project.write({name: Path(name).read_text("utf-8").replace(old, new)})
    code, out, _ = project.run("--dogrula")
    assert (code, field in out) == (1, True)


def test_a_result_that_adds_up_still_may_not_repeat_a_row_or_open_a_failed_gate(project):
    honest = project.score()
    rows, gate = honest["olcutler"], honest["kapi"]
    for forged_rows, forged_gate, fault in (
        (rows + rows[12:13], gate, "an id twice"),
        (rows, gate | {"hata": "gitleaks was not found"}, "kapi.acik"),
    ):
        forged = make_result(forged_rows, forged_gate, time="", commit=None, definition_version=1)
        [found] = verify.disagreements(forged, endpoint(forged["puan"]), None)
        assert fault in found


def test_dogrula_runs_nothing_and_accepts_a_reformatted_file(project, monkeypatch):
    project.commit({"a": fake_key()})
    project.configure(plugin())
    project.score("--rozet")
    text = json.dumps(stored("PUAN.json"), sort_keys=True, indent=4)
    project.write({"PUAN.json": "\ufeff" + re.sub(r"\.0(?=,|\n)", "", text).replace("\n", "\r\n")})
    monkeypatch.setenv("PATH", "")
    assert project.run("--dogrula", "--json").json == {"surum": 1, "gecerli": True, "hatalar": []}
    assert project.run("--dogrula").out.endswith("agree: 0/100\n")
    project.write({"PUAN.json": text.replace('"surum": 3', '"surum": 4')})
    code, _, err = project.run("--dogrula")
    assert (code, "surum 4" in err) == (2, True)


@pytest.mark.parametrize("at_root", ["", plugin(id="usual"), "broken"], ids=len)
def test_a_result_measured_with_another_file_verifies_with_and_without_it(project, at_root):
    project.write({"avlu.toml": at_root, "other.toml": plugin()})
    assert project.score("--rozet", "--avlu", "other.toml")["baska_avlu"]
    assert project.run("--dogrula").code == 0
    assert project.run("--dogrula", "--avlu", "other.toml").code == 0
    project.write({"other.toml": plugin(hedef=5)})
    assert project.run("--dogrula", "--avlu", "other.toml").code == 1


def test_rozet_refuses_an_easier_definition_until_it_is_announced(project):
    project.configure(plugin())
    project.score("--rozet")
    project.commit()
    badge = Path("rozet.json").read_bytes()
    Path("PUAN.json").unlink()
    for text, reason in ((plugin(hedef=5), "hedef was loosened"), ("", "mine was dropped")):
        project.configure(text)
        outcome = project.run("--rozet", "--json")
        assert (outcome.code, reason in outcome.err, reason in outcome.json["hata"]) == (
            1,
            True,
            True,
        )
        assert (Path("PUAN.json").exists(), Path("rozet.json").read_bytes()) == (False, badge)
    project.configure(plugin(hedef=20))
    assert project.run("--rozet").code == 0
    project.configure("tanim_surumu = 2\n" + plugin(hedef=5))
    assert project.score("--rozet")["tanim_surumu"] == 2
    for text in ("{", '{"surum": 1}'):
        project.commit({"PUAN.json": text})
        code, _, err = project.run("--rozet")
        assert (code, "the committed PUAN.json" in err) == (2, True)


def test_gerileme_lists_fallen_and_lost_metrics_apart(project):
    project.configure(plugin())
    project.score("--rozet")
    before = Path("PUAN.json").read_bytes()
    project.commit({"LICENSE": "MIT"})
    assert project.run("--gerileme").code == 0
    project.configure(plugin("pass"))
    assert project.run("--gerileme").code == 1
    project.commit({"a.bak": "x"})
    code, out, _ = project.run("--gerileme", "--rozet")
    assert (code, Path("PUAN.json").read_bytes()) == (1, before)
    assert re.search(r"Fallen.*\n  - bakim_gecici: 2 to 1.6.*\nNo longer measured:\n  - mine", out)
    project.configure(plugin())
    assert project.run("--gerileme").code == 1


def test_the_committed_files_count_the_secrets_and_do_not_say_where(project):
    project.commit({"leaky.txt": fake_key()})
    assert "leaky.txt" in project.run("--rozet", "--html", "page").out
    [saved] = Path("olcumler").glob("*.json")
    assert "leaky.txt" in saved.read_text("utf-8")
    assert "leaky.txt" not in Path("PUAN.json").read_text("utf-8") + Path("page").read_text("utf-8")
    assert stored("PUAN.json")["kapi"]["bulgu_sayisi"] == 1
    assert project.run("--dogrula").code == 0


def test_both_reports_name_the_repository(project):
    assert project.run("--html", "page").out.startswith("avlu score of repo at ")
    assert "<h1>repo: avlu score</h1>" in Path("page").read_text("utf-8")


def test_gerileme_fails_on_a_closed_gate(project):
    project.score("--rozet")
    project.commit({"a": fake_key()})
    outcome = project.run("--gerileme", "--json")
    assert (outcome.code, outcome.json["puan"], "gate is closed" in outcome.err) == (1, 0, True)


def test_the_page_stands_alone_shows_the_trend_and_keeps_text_as_text(project):
    hostile = "<script>\x1b[2J"
    project.configure(plugin(id=hostile, ad=hostile, alan=hostile))
    assert "\x1b" not in project.run("--html", "page").out
    assert "<circle" not in Path("page").read_text("utf-8")
    project.write({"olcumler/puan-1.json": "{"})
    outcome = project.run("--html", "page", "--yenile")
    page = Path("page").read_text("utf-8")
    assert (page.count("<circle"), page.count('class="row"')) == (2, 18)
    assert not re.search(r"<script|\x1b|src=|href=|url\(|https?:", page)
    assert "&lt;script&gt;" in page
    assert "passed over" in outcome.err
    assert "sets neither" in outcome.err


def test_while_the_gate_is_closed_the_first_step_is_to_open_it(project):
    project.commit({"a": fake_key()})
    assert "1. +2.2 (kapi) Open the secret gate" in project.run().out
