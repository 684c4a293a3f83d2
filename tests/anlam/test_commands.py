"""`ara`, `durum` and `dizin` as a person meets them."""

import os
import sys
from datetime import datetime
from pathlib import Path

import pytest

from anlam_support import anlam, by_words, found, note, provider_fixture  # noqa: F401
from sistem_oss.anlam import cli
from sistem_oss.kasa.vault import Vault
from support import write

NOTES = {
    "work/a.md": note("An osprey nest. #bird/raptor", date="2024-05-01"),
    "work/old/b.md": note("The nest of an osprey, with eggs.", tags="[bird, home]"),
    "2020-01-31.md": "osprey",
    "archive/c.md": "osprey",
    "d.md": note("osprey", status="retired", visibility="private"),
}


def test_the_first_command_needs_no_key_and_no_quotes(tmp_path):
    outcome = anlam("ara", write(tmp_path, {"a.md": "An osprey nest."}), "big", "--k", 1, "osprey")
    assert (outcome.code, outcome.out) == (0, "a.md:1  a\n    An osprey nest.\n")
    assert outcome.err.count("\n") == 1 and "NEBIUS_API_KEY" in outcome.err
    assert "--sozuk" in anlam("ara", tmp_path, "osprey", "--sozuk").err
    assert anlam("ara", tmp_path).code == 2


@pytest.mark.parametrize("sign", ["json", "named", "vectors"])
def test_whoever_expects_meaning_gets_the_error(tmp_path, provider, monkeypatch, sign):
    write(tmp_path, {"a.md": "osprey"})
    if sign == "vectors":
        anlam("dizin", tmp_path)
    monkeypatch.delenv("NEBIUS_API_KEY")
    if sign != "named":
        monkeypatch.delenv("BEYIN_ANLAM_SAGLAYICI")
    outcome = anlam("ara", tmp_path, "osprey", *(["--json"] if sign == "json" else []))
    assert (outcome.code, outcome.out) == (2, "") and "NEBIUS_API_KEY" in outcome.err


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--etiket #Bird", "work/a.md work/old/b.md"),
        ("--etiket bird --etiket home", "work/old/b.md"),
        ("--yol work/*.md --yol 20*", "work/a.md 2020-01-31.md"),
        ("--yol b*.md", "work/old/b.md"),
        ("--yol !work", "2020-01-31.md"),
        ("--klasor WORK/old", "work/old/b.md"),
        ("--sonra 1.5.2024", "work/a.md"),
        ("--once 2024-05-01", "work/old/b.md 2020-01-31.md"),
        ("--sonra 2022 --once 2022-07", "work/old/b.md"),
        ("--aynen osprey_nest", "work/a.md"),
        ("--haric egg", "work/a.md 2020-01-31.md"),
    ],
)
def test_filters_hold_in_every_mode(tmp_path, provider, flags, expected):
    seconds = datetime(2022, 6, 15).timestamp()
    os.utime(write(tmp_path, NOTES) / "work/old/b.md", (seconds, seconds))
    anlam("dizin", tmp_path)
    flags = [flag.replace("_", " ") for flag in flags.split()]
    for mode in ((), ("--sozcuk",), ("--karma",)):
        assert set(found(tmp_path, "osprey", *mode, *flags)) == set(expected.split())


def test_arsiv_adds_old_notes_but_no_private_one(tmp_path):
    write(tmp_path, NOTES)
    assert {*by_words(tmp_path, "osprey", "--arsiv")} == NOTES.keys() - {"d.md"}
    assert "a date such as" in anlam("ara", tmp_path, "osprey", "--sonra", "lately").err


def test_a_short_answer_and_durum_say_what_was_left_out(tmp_path):
    write(tmp_path, NOTES | {".claude/m.md": "", "a.rst": "", "venv/README.md": ""})
    short = anlam("ara", tmp_path, "heron", "--sozcuk", "--json")
    held = {"ozel": 1, "arsiv": 1, "emekli": 1}
    assert short.json["disarida"] == held | {"uzanti": 1, "nokta_klasor": 1}
    assert "not searched: 1 private, 1 in an archive folder" in short.err
    assert "not searched" not in anlam("ara", tmp_path, "osprey", "--sozcuk", "--k", 2).err
    status = anlam("durum", tmp_path, "--json").json
    assert status["nedenler"] == held
    assert status["okunmayan"] == {"uzanti": 1, "nokta_klasor": 1, "bagimlilik": 1}
    assert 'ekle = [".claude"] in avlu-kasa.toml' in anlam("durum", tmp_path).out


def test_an_edit_to_the_settings_or_ignore_rules_counts_at_once(tmp_path, provider):
    anlam("dizin", write(tmp_path, dict.fromkeys(["a.md", "b.md", "c.md"], "osprey")))
    write(tmp_path, {".gitignore": "a.md", "avlu-kasa.toml": 'gonder = ["**", "!b.md"]'})
    assert (found(tmp_path, "osprey"), len(by_words(tmp_path, "osprey"))) == (["c.md"], 3)


def test_while_a_note_cannot_be_opened_nothing_is_sent(tmp_path, provider, monkeypatch):
    files = {"old.md": "osprey CANARY", "new.md": note("osprey", supersedes="old")}
    assert by_words(write(tmp_path, files), "osprey") == ["new.md"]
    read = Vault.read

    def refuse(self, path):
        if path == "new.md":
            raise PermissionError(13, "Permission denied", path)
        return read(self, path)

    monkeypatch.setattr(Vault, "read", refuse)
    write(tmp_path, {"new.md": files["new.md"] + "edited", "other.md": "heron"})
    outcome = anlam("dizin", tmp_path)
    assert outcome.code == 2 and "since new.md cannot be opened" in outcome.err
    assert "nothing is sent for now, since new.md" in anlam("durum", tmp_path).err
    assert (provider.requests, by_words(tmp_path, "osprey")) == ([], [])


def test_a_successor_in_a_locked_folder_still_supersedes(tmp_path, provider, monkeypatch):
    files = {"old.md": "osprey", "locked/new.md": note("osprey", supersedes="old")}
    assert by_words(write(tmp_path, files), "osprey") == ["locked/new.md"]

    def refusing(call):
        def refuse(path, *more):
            if "locked" in os.path.relpath(path, tmp_path):
                raise PermissionError(13, "Permission denied", path)
            return call(path, *more)

        return refuse

    # Permissions do not bind root.
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing(os.scandir))
        patch.setattr(Vault, "read", lambda self, path: refusing(Path.read_text)(tmp_path / path))
        assert (
            by_words(tmp_path, "osprey") == by_words(write(tmp_path, {"x.md": ""}), "osprey") == []
        )
        assert (anlam("dizin", tmp_path).code, provider.requests) == (2, [])
    (tmp_path / "locked/new.md").unlink()
    assert (anlam("dizin", tmp_path).code, by_words(tmp_path, "osprey")) == (0, ["old.md"])


def test_matches_are_highlighted_on_a_terminal(tmp_path, monkeypatch, capsys):
    write(tmp_path, {"a.md": "Two\tospreys \x1b nest."})
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("WT_SESSION", "1")
    cli.main(["ara", "osprey", "--sozcuk", "--vault", str(tmp_path)])
    assert "    Two \x1b[33mospreys\x1b[0m \\x1b nest.\n" in capsys.readouterr().out
