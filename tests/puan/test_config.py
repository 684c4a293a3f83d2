import sys

import pytest

from puan_support import plugin, project_fixture  # noqa: F401
from sistem_oss.puan import config


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[hafza]", "hafza; did you mean hafiza?"),
        ("[hafiza]\nvalut = 'a'", "hafiza.valut; did you mean vault?"),
        ("vault = 'a'", "belongs under [hafiza]"),
        ("[oss]\nagirlik = 50", "oss.agirlik; use kapsam"),
        ("[oss]\ntanim_surumu = 2", "at the top"),
        ("hafiza = 3", "hafiza must be a table"),
        ("[hafiza]\nvault = ' '", "hafiza.vault must be text"),
        ("[hafiza]\nvault = 'a'\nVault = 'b'", "hafiza.vault is set twice"),
        ("[hafiza]\nyontem = 'magic'", "hafiza.yontem must be one of"),
        ("[hafiza]\nyontem = 'sozcuk'\nara = ['x', '{soru}']", "keep one"),
        ("[hafiza]\nara = ['x']", "hafiza.ara must pass the question"),
        ("[hafiza]\nyontem = 'komut'\nsorular = 'a'", "needs hafiza.ara"),
        ("[guvenlik]\nkapi = 'python hook.py'", "guvenlik.kapi must be a list"),
        ("[guvenlik]\nkapi = []", "guvenlik.kapi must be a list"),
        ('[guvenlik]\nkapi = ["a\\u0000"]', "guvenlik.kapi must be a list"),
        ("[teslim]\nurun = '.'", "teslim.urun must be a list"),
        ("[teslim]\nurun = [1]", "each item of teslim.urun"),
        ("[kapi]\ntarayici = 'none'", "kapi.tarayici"),
        ("tanim_surumu = true", "tanim_surumu"),
        ("[akis]\nbiti = 'make test'", "akis.biti; did you mean bitti?"),
        (plugin(cikis_kodlari=1), "cikis_kodlari must be a list"),
        ("tanim_surumu = 0", "tanim_surumu"),
        ("[hafıza]", "line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("[olcut]\nid = 'a'", "[[olcut]]"),
        ("[[olcut]]\nid = 'a'", "olcut[a].alan is missing"),
        (plugin(id=3), "olcut[1].id"),
        (plugin(id="OSS_ci"), "taken by a built-in metric"),
        (plugin() * 2, "taken by an earlier"),
        (plugin(agirlk=1), "did you mean agirlik?"),
        *[
            (plugin(agirlik=weight), "olcut[mine].agirlik")
            for weight in (0, -1, True, "3", 10**400)
        ],
        (plugin().replace("hedef = 10", "hedef = nan"), "olcut[mine].hedef"),
        (plugin().replace("taban = 0", "taban = -inf"), "olcut[mine].taban"),
        (plugin(taban=10), "taban and hedef must differ"),
        (plugin(taban=-1e308, hedef=1e308), "taban and hedef must differ"),
        *[(plugin(zaman_asimi=seconds), "zaman_asimi") for seconds in (0, 86_401)],
        ("#" * (config.SIZE_LIMIT + 1), "larger than the limit"),
        ("# ç".encode("cp1254"), "not UTF-8"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else None,
)
def test_a_broken_configuration_exits_2_naming_the_key(project, text, named):
    project.configure(text)
    code, out, err = project.run("--json")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert named in err
    assert "avlu.toml" in err
    assert not (project.root / "olcumler").exists()


def test_a_missing_file_that_was_named_exits_2(project):
    outcome = project.run("--avlu", "other.toml")
    assert (outcome.code, "other.toml" in outcome.err) == (2, True)


def test_spelling_and_line_ends_change_nothing(project):
    clean = "[kapi]\ntarayici = 'yerlesik'\n" + plugin(alan="Bakım")
    project.configure(clean)
    expected = project.workspace().config
    typed = clean.replace("[kapi]", "[Kapi]").replace("'yerlesik'", "' Yerleşik '")
    typed = typed.replace("agirlik", '"Ağırlık"').replace("Bak\\u0131m", "bakim")
    project.configure("\ufeff" + typed.replace("\n", " \r\n\r\n"))
    assert project.workspace().config == expected
    assert expected.plugins[0].command[0] == sys.executable


def test_the_gates_table_is_accepted_and_changes_nothing(project):
    project.configure("[akis]\nbitti = 'make test'\nhazirlik = 'make'\nkip = 'x'\nmuaf = ['a']")
    assert project.workspace().config == config.empty(str(project.root))


def test_paths_start_at_the_files_folder(project):
    project.write({"a/b.toml": "[hafiza]\nvault = '../v'\nsorular = '~/q'"})
    loaded = config.load("a/b.toml")
    assert loaded.path("hafiza.vault") == str(project.root / "v")
    assert loaded.path("hafiza.sorular") == str(project.home / "q")
