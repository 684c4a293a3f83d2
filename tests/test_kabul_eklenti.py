"""Plugins, and the equality rule: they add rows and change nothing else."""

import json

import pytest

from puan_support import assert_unmeasured, by_id, iban, plugin, project_fixture, python  # noqa: F401
from support import ROOT, fake_key, has_ended, posix_only


def timeless(scored):
    return {**scored, "zaman": None}


def test_a_file_that_sets_nothing_gives_the_identical_result(project):
    project.commit({"LICENSE": "MIT", "a.py": "import os\n"})
    without = timeless(project.score())
    for text in ("", "# nothing\n[hafiza]\n[kapi]\n"):
        project.configure(text)
        assert timeless(project.score()) == without
    (project.root / "avlu.toml").unlink()
    assert project.run("--baslat", "--json").json["dosya"].endswith("avlu.toml")
    started = project.score()
    assert (started["puan"], started["olcutler"]) == (without["puan"], without["olcutler"])


def test_a_plugin_may_list_the_exit_codes_that_it_accepts(project):
    source = "print('{\"v\": 5}'); raise SystemExit(3)"
    project.configure(plugin(source, cikis_kodlari=[0, 3]) + plugin(id="b", cikis_kodlari=[1]))
    assert [row["deger"] for row in project.score()["olcutler"][17:]] == [5, None]


def test_a_plugin_adds_its_row_and_weight_and_cannot_reach_a_built_in_row(project):
    project.commit({"LICENSE": "MIT"})
    # The suite is slow, so a plugin that ran before or beside it would take its file away.
    source = "import time; time.sleep(0.2); open('LICENSE'); print('1 passed')"
    suite = f"[guvenlik]\ntest = {python(source)}\n"
    project.configure(suite)
    without = project.score()
    project.configure(suite + plugin("import os; os.remove('LICENSE'); print('{\"v\": 5}')"))
    scored = project.score()
    assert scored["olcutler"][:-1] == without["olcutler"]
    row = scored["olcutler"][-1]
    assert (row["id"], row["ad"], row["deger"], row["puan"]) == ("mine", "mine", 5, 5)
    assert (scored["ham"], scored["normalizasyon"]) == (without["ham"] + 5, 100)
    assert scored["profil"]["Mine"] == {"agirlik": 10, "puan": 50, "olculen": 10}


def test_the_example_works_from_any_folder(project):
    row = project.score("--avlu", ROOT / "ornek" / "avlu.toml")["olcutler"][-1]
    assert row["id"] == "ornek_oran"
    assert 0 < row["deger"] <= 1


def test_each_failing_plugin_is_unmeasured_and_harms_no_other_row(project):
    failures = {
        "while True: print('x' * 9999)": "printed more than 4 MB",
        "print('{\"v\": 5}'); raise SystemExit('no disk')": "exited 1: no disk",
        "print('five')": "not one JSON document",
        "print('[' * 99999)": "not one JSON document",
        "": "not one JSON document",
        "print('{\"w\": 5}')": "no field v",
        "print(5)": "no field v",
    }
    for value in ("NaN", "-Infinity", "1e999", "true", "null", '"5"', "[5]", "9" * 400):
        failures[f"print('{{\"v\": {value}}}')"] = "not a finite number"
    entries = [plugin(source, id=f"p{n}") for n, source in enumerate(failures)]
    absent = plugin(id="absent").replace("{python}", "./no-such-program")
    project.configure("".join([*entries, absent, plugin()]))
    rows = project.score()["olcutler"][17:]
    for row, reason in zip(rows, [*failures.values(), "cannot run"], strict=False):
        assert_unmeasured(row, reason, "exit 0 with JSON")
    assert (len(rows), rows[-1]["puan"]) == (len(failures) + 2, 5)


@posix_only
@pytest.mark.parametrize(
    ("ending", "value"),
    [("time.sleep(60)", None), ("print('{\"v\": 5}')", 5)],
    ids=["hangs", "ends"],
)
def test_no_process_outlives_a_plugin(project, ending, value):
    source = (
        "import os, time\n"
        "if child := os.fork():\n"
        "    with open('pids', 'w') as f: f.write(f'{child} {os.getpid()}')\n"
        f"    {ending}\n"
        "else: time.sleep(60)"
    )
    project.configure(plugin(source, zaman_asimi=30 if value else 0.7))
    row = by_id(project.score())["mine"]
    assert (row["deger"], "time limit" in row["aciklama"]) == (value, not value)
    assert all(map(has_ended, (project.root / "pids").read_text().split()))


def test_a_plugin_gets_its_words_as_typed_and_only_the_secrets_that_it_names(project, monkeypatch):
    monkeypatch.setenv("A_TOKEN", "1")
    monkeypatch.setenv("B_TOKEN", "1")
    source = (
        "import json, os; assert len('$HOME;*') == 7; assert os.path.exists('here.toml');"
        "print(json.dumps({'a': [0, sum(n + '_TOKEN' in os.environ for n in 'AB')]}))"
    )
    project.write({"sub/here.toml": plugin(source, alan_yolu="a.1", izin=["A_TOKEN"])})
    assert by_id(project.score("--avlu", "sub/here.toml"))["mine"]["deger"] == 1


def test_a_complaint_brings_neither_a_secret_nor_the_home_path_into_the_result(project):
    said = f"{project.home / 'x'} {str(project.home)!r} {fake_key()}"
    project.configure(plugin(f"raise SystemExit({said!r})"))
    scored = project.score()
    assert "exited 1: ~" in by_id(scored)["mine"]["aciklama"]
    assert fake_key() not in json.dumps(scored)
    assert project.home.parent.name not in json.dumps(scored)


def test_a_plugins_complaint_reaches_no_result_with_a_secret_in_it(project, monkeypatch):
    monkeypatch.setenv("A_TOKEN", "open sesame")
    source = f"import os; raise SystemExit(os.environ['A_TOKEN'] + ' for {iban()}')"
    project.configure(plugin(source, izin=["A_TOKEN"]))
    assert "exited 1: [gizli] for [gizli]." in by_id(project.score())["mine"]["aciklama"]
