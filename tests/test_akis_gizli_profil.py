import json
import os
import re
import string
import subprocess
import sys

import pytest

from gate_support import gate
from sistem_oss.akis import gizli, profil
from sistem_oss.akis.lane import ledger
from sistem_oss.akis.model import durations
from sistem_oss.ortak.errors import AvluError
from support import fake_key, needs_git, random_text, spawn, write

HEX = "0123456789abcdef"


@pytest.mark.parametrize(
    "name", ["API_KEY", "gh_token", "MySecret", "DB_PASSWORD", "AWS_CREDENTIALS", "SSH_AUTH_SOCK"]
)
def test_a_secret_name(name):
    given = {name: "/tmp/x"}
    assert gizli.temizle(given) == {}
    assert gizli.temizle(given, [name]) == given == {name: "/tmp/x"}


def test_secret_values():
    values = [fake_key(), f"--header {fake_key()}", "host=db password=hunter22"]
    for seed in range(40):
        values += [random_text(32, seed), random_text(32, seed, HEX)]
        values.append(random_text(40, seed, string.ascii_letters + string.digits + "/+"))
    assert [value for value in values if gizli.temizle({"SETTING": value})] == []


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("postgres:me:hunter22@db/shop", "postgres:me@db/shop"),
        ("postgres:me:p@s/s#@db:5/shop?sslmode=require", "postgres:me@db:5/shop?sslmode=require"),
        ("redis::hunter22@db/0", "redis:db/0"),
        ("jdbc:mysql:db/shop?password=hunter22&user=me", "jdbc:mysql:db/shop?user=me"),
        ("sqlserver:db;user=me;pwd=hunter22", "sqlserver:db;user=me"),
        ("https:KEY@git.invalid/a.git", "https:git.invalid/a.git"),
        ("https:api.invalid/v2/KEY", "https:api.invalid/gizli"),
        ("mongodb:me:hunter22@localhost,db/shop", "mongodb:me@localhost,db/shop"),
        ("postgres:me:hunter22@/shop?host=db", "postgres:me@/shop?host=db"),
        ("postgres:me:hunter22@localhost.invalid/a", "postgres:me@localhost.invalid/a"),
        ("postgres:me:hunter22@localhost:5432/shop", None),
        ("postgres:me:hunter22@[::1]/shop", None),
        ("postgres:me:hunter22@/shop?host=/run/db", None),
    ],
)
def test_a_url_keeps_its_host_and_one_to_this_machine_everything(given, kept):
    def url(text):
        return re.sub("^((jdbc:)?[a-z]+:)", r"\1//", text).replace("KEY", fake_key())

    for name in ("DATABASE_URL", "AUTH_DB_URI", "BROKER"):
        assert gizli.temizle({name: url(given)}) == {name: url(kept or given)}
        assert gizli.withheld({name: url(given)}) == ([name] if kept else [])
        assert gizli.withheld({name: url(given)}, [name]) == []
    assert gizli.temizle({"HOOK_SECRET": url(given)}) == {}


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("host=db password='hunter 22' dbname=shop", "host=db dbname=shop"),
        ("Server=db,1433;User Id=me;Password=hunter22;", "Server=db,1433;User Id=me"),
        ("Host=localhost;Database=shop;Password=hunter22", None),
    ],
)
def test_so_does_a_connection_string(given, kept):
    for name in ("DATABASE_DSN", "ConnectionStrings__Shop"):
        assert gizli.temizle({name: given}) == {name: kept or given}


def test_what_stays():
    environment = {
        "PATH": f"/nix/store/{random_text(32).lower()}-git/bin:/usr/bin",
        "VIRTUAL_ENV": f"C:\\Users\\a\\{random_text(32)}",
        "CFLAGS": f"-O2 -I/opt/{random_text(32)}/include",
        "LC_ALL": "LC_CTYPE=tr_TR.UTF-8;LC_NUMERIC=C;LC_MEASUREMENT=en_US.UTF-8",
        "COMMIT": random_text(40, 1, HEX),
        "COMMIT_256": random_text(64, 1, HEX),
        "BRANCH": "feature/PROJ-1234-add-the-login-page-v2",
        "HOST": "x86_64-conda-linux-gnu-gcc-13",
        "CLASS": "org.example.AbstractSingletonProxyFactoryBean",
        "URL": "https://me@example.invalid:8080/a/b?c=d",
        "GIT_AUTHOR_NAME": "a",
        "TOKENIZERS_PARALLELISM": "false",
    }
    assert gizli.temizle(environment) == environment


@needs_git
def test_git_still_works_and_loses_only_its_secret_settings():
    settings = {"http.extraHeader": "Authorization: Basic " + random_text(12), "user.name": "kept"}
    environment = {**os.environ, "GIT_CONFIG_COUNT": "2"}
    for number, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    listed = subprocess.check_output(
        ["git", "config", "-l"], env=gizli.temizle(environment), text=True
    )
    assert "user.name=kept" in listed and "Basic" not in listed


def test_the_command_keeps_its_input_and_exit_code():
    script = "import os; print(input(), [n for n in os.environ if 'SHOP' in n]); exit(7)"
    env = {"SHOP_KEY": "a", "SHOP_TOKEN": "b"}
    args = ("gizli", "--izin", "SHOP_KEY", "--", sys.executable, "-c", script)
    assert spawn("sistem_oss.akis.kapi", *args, env=env, stdin="hi") == (7, "hi ['SHOP_KEY']\n", "")
    assert spawn("sistem_oss.akis.kapi", "gizli", "--", "no-such-program").code == 2
    assert gate("gizli", "--").code == 2


def test_no_reviewer_shares_the_writers_company():
    table = profil.profiller()
    for writer in filter(lambda p: p.secilebilir, table):
        reviewers = profil.reviewer_adaylari(writer.ad)
        assert reviewers
        assert all(
            r.firma != writer.firma and r.secilebilir and "reviewer" in r.roller for r in reviewers
        )
    assert len(profil.profil_tablosu().splitlines()) == len(table) + 1


def test_the_users_own_table(tmp_path, monkeypatch):
    table = gate("profil", "--json").json
    first = table["profiller"][0]
    table["profiller"] = [
        first | {"ad": "a", "firma": "X"},
        first | {"ad": "b", "firma": "x"},
        first | {"ad": "c", "firma": "y"},
        first | {"ad": "off", "firma": "z", "secilebilir": False},
    ]
    monkeypatch.setenv("AKIS_PROFILLER", str(write(tmp_path, {"p": json.dumps(table)}) / "p"))
    assert [p["ad"] for p in gate("profil", "A", "--reviewer", "--json").json["profiller"]] == ["c"]
    assert gate("profil", "c", "--json").json["firma"] == "y"
    assert "may not be selected" in gate("profil", "off").err
    assert "is unknown" in gate("profil", "opus").err
    assert gate("profil", "--reviewer").code == 2
    for key, value in {
        "efor": "max",
        "roller": "yazici",
        "firma": 3,
        "secilebilir": "no",
        "x": 1,
    }.items():
        write(tmp_path, {"p": json.dumps({"profiller": [first | {key: value}]})})
        assert "profile 1" in gate("profil").err


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), (" 15M", 900), ("1.5h", 5400), ("2d", 172800)]
)
def test_durations(text, seconds):
    assert durations.parse(text, "X") == seconds


@pytest.mark.parametrize("text", ["0", "-1s", "nan", "1w", ""])
def test_what_is_no_duration(text):
    with pytest.raises(AvluError):
        durations.parse(text, "X")


@pytest.mark.parametrize(
    "row", ['{"zaman": "2027-01-01", "sonuc": "iyi"}', '{"sonuc": "hata"}', "{"]
)
def test_a_bad_ledger_line_is_named(tmp_path, row):
    ledger.append(str(tmp_path / "l"), "a", "temiz")
    with open(tmp_path / "l", "a") as file:
        file.write(row)
    with pytest.raises(AvluError, match="l:2"):
        ledger.read(tmp_path / "l")


def test_the_password_of_a_withheld_url_is_masked_by_itself_too():
    url = "postgres://bob:" + "Tulip%40home" + "@db.example.invalid/shop"
    assert gizli.secret_values({"SHOP": url}) == {url, "Tulip%40home", "Tulip@home"}
