"""PUAN.json and rozet.json as avlu 0.1 wrote them, gate open and closed, and as 0.2 did."""

import shutil
from pathlib import Path

import pytest

from puan_support import project_fixture  # noqa: F401

STORED = Path(__file__).with_name("score")


def restore(project, gate):
    """The repository as it was measured."""
    shutil.copytree(STORED / gate, project.root, dirs_exist_ok=True)
    shutil.copy(STORED / "avlu.toml", project.root)
    project.commit({"LICENSE": "MIT", "a.bak": "x"})


@pytest.mark.parametrize(("gate", "score"), [("open", "7.8"), ("closed", "0"), ("second", "7.8")])
def test_it_verifies_and_an_edit_is_still_noticed(project, gate, score):
    restore(project, gate)
    code, out, _ = project.run("--dogrula")
    assert (code, out.endswith(f"agree: {score}/100\n")) == (0, True)
    text = Path("PUAN.json").read_text("utf-8")
    project.write({"PUAN.json": text.replace('"deger": 0.5', '"deger": 0.6')})
    assert project.run("--dogrula").code == 1


def test_gerileme_compares_with_it(project):
    restore(project, "open")
    assert project.run("--gerileme").code == 0
    project.commit({"b.bak": "x"})
    code, out, _ = project.run("--gerileme")
    assert (code, "bakim_gecici: 1.6 to 1.2 points" in out) == (1, True)


@pytest.mark.parametrize("gate", ["open", "closed", "second"])
def test_it_stays_in_the_trend_and_rozet_replaces_it(project, gate):
    restore(project, gate)
    project.write({"olcumler/puan-2020.json": Path("PUAN.json").read_bytes()})
    project.score("--rozet", "--html", "page")
    assert Path("page").read_text("utf-8").count("<circle") == 2
    assert project.run("--dogrula").code == 0
