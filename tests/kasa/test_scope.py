"""Which files are open, local, hidden or unread, by their place and the owner's settings."""

import json
import os
import shutil

import pytest

from sistem_oss.kasa import contents, states
from sistem_oss.kasa.scope import gaps
from sistem_oss.kasa.vault import NOTE_LIMIT, Vault
from sistem_oss.ortak.errors import AvluError
from support import git, make_repo, posix_only, write

SETTINGS = "avlu-kasa.toml"


def empty(root, *names):
    return write(root, dict.fromkeys(names, ""))


def sorted_out(root, *folders):
    """The open notes, and the local ones."""
    notes = contents.load(Vault(root, folders)).notes.values()
    return [n.path for n in notes if n.sendable], [n.path for n in notes if n.live and n.reasons]


def unread(root):
    listing = Vault(root).listing()
    return gaps.collect(str(root), listing.passed_over, list(listing.paths()))


@pytest.mark.parametrize("mark", ["knowledge/k.md", "beyin.py"])
def test_a_beyin_vault_is_searched_by_its_folders_and_counts_the_rest(tmp_path, mark):
    empty(tmp_path, "notes/a.md", "tasks/x/b.md", "c.md", "Daily/d.md", "receipts/r.md", mark)
    empty(tmp_path, "araclar/beyin-puan/sonuclar/karne.md")
    opened, local = sorted_out(tmp_path)
    assert (opened[-2:], local) == (["notes/a.md", "tasks/x/b.md"], [])
    found = contents.load(Vault(tmp_path))
    assert found.notes.keys() - found.chosen.keys() == {"c.md", "Daily/d.md"}
    chosen = sorted_out(tmp_path, "daily/", str(tmp_path / "tasks" / "x"))
    assert chosen == (["Daily/d.md", "tasks/x/b.md"], [])


def test_in_another_vault_the_rest_is_local_until_chosen(tmp_path):
    empty(tmp_path, "tasks/a.md", "b.md", "receipts/shop.md", "tasks/c.mdx", "d.markdown")
    assert sorted_out(tmp_path) == (
        ["tasks/a.md"],
        ["b.md", "d.markdown", "receipts/shop.md", "tasks/c.mdx"],
    )
    assert sorted_out(tmp_path, ".")[0] == ["b.md", "tasks/a.md"]
    write(tmp_path, {SETTINGS: 'gonder = ["**", "!B.md"]'})
    assert sorted_out(tmp_path)[1] == ["b.md"]


def test_an_empty_folder_counts_for_nothing(tmp_path):
    empty(tmp_path, "a.md", "tasks/.keep", "knowledge/x/.keep")
    assert sorted_out(tmp_path) == (["a.md"], [])
    Vault(tmp_path).make_cache()
    assert sorted_out(tmp_path) == (["a.md"], [])


def test_excluding_a_folder_does_not_open_the_rest(tmp_path):
    write(empty(tmp_path, "diary.md", "notes/a.md"), {SETTINGS: 'haric = "notes"'})
    assert sorted_out(tmp_path) == ([], ["diary.md"])


def test_an_ignore_file_may_have_a_comment_in_another_encoding(tmp_path):
    write(empty(tmp_path, "a.md", "b.md"), {".gitignore": "# ışık\r\nb.md\r\n".encode("cp1254")})
    assert sorted_out(tmp_path) == (["a.md"], ["b.md"])


def test_finishing_the_last_task_sends_nothing_new(tmp_path):
    Vault(empty(tmp_path, "diary.md", "tasks/a.md")).make_cache()
    (tmp_path / "tasks/a.md").unlink()
    assert sorted_out(tmp_path) == ([], ["diary.md"])


def test_what_is_passed_over_is_counted_and_can_be_chosen(tmp_path):
    empty(tmp_path, "B.MD", "a.txt", "b.canvas", "d.md/e.rst", "._a.md", ".git/a.md", ".trash/t.md")
    empty(tmp_path, ".claude/x/m.md", "node_modules/p/a.md", "e/pyvenv.cfg", "e/lib/a.md")
    empty(tmp_path, "venv/a.md", "vendor/acme.md", "old/o.md")
    write(tmp_path, {SETTINGS: 'haric = "Old"'})
    assert sorted_out(tmp_path) == (["B.MD", "vendor/acme.md"], [])
    assert unread(tmp_path) == {
        "uzanti": ["a.txt", "b.canvas", "d.md/e.rst"],
        "nokta_klasor": [".claude/x/m.md"],
        "bagimlilik": ["e/", "node_modules/", "venv/"],
        "haric": ["old/o.md"],
    }
    (tmp_path / "b.canvas").unlink()
    write(tmp_path, {SETTINGS: 'Uzantı = [".TXT", "rst"]\r\nekle = [".claude/x/", "e"]\r\n'})
    assert sorted_out(tmp_path)[1] == [".claude/x/m.md", "a.txt", "d.md/e.rst", "e/lib/a.md"]
    assert list(unread(tmp_path)) == ["bagimlilik"]


@posix_only
def test_a_linked_folder_is_read_only_when_chosen(tmp_path):
    root = empty(tmp_path, "v/a.md", "elsewhere/b.md") / "v"
    (root / "garden").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/loop").symlink_to(root)
    assert unread(root) == {"baglanti": ["garden/"]}
    with pytest.raises(AvluError, match=r'ekle = \["garden"\]'):
        Vault(root, ["garden"])
    write(root, {SETTINGS: 'ekle = ["garden"]'})
    assert sorted_out(root) == (["a.md"], ["garden/b.md"])
    assert sorted_out(root, "garden") == ([], ["garden/b.md"])


def test_what_git_or_obsidian_ignore_is_local(tmp_path):
    local = ["Günlük/a.md", "Templates/t.md", "x/b.md", "x/draft-1.md", "y.local.md"]
    empty(tmp_path, *local, "b.md", "keep.local.md")
    filters = {"userIgnoreFilters": ["templates/", r"/draft-\d/"]}
    rules = {".gitignore": "\ufeffgünlük/\r\n*.local.md\r\n!keep.*\r\n", "x/.gitignore": "/b.md"}
    write(tmp_path, rules | {".obsidian/app.json": json.dumps(filters), SETTINGS: 'gonder = "**"'})
    assert sorted_out(tmp_path) == (["b.md", "keep.local.md"], local)
    write(tmp_path, {SETTINGS: "gitignore = false"})
    assert sorted_out(tmp_path)[1] == ["Templates/t.md", "x/draft-1.md"]


def test_the_rules_of_the_repository_around_a_vault_count(tmp_path):
    local = ["a.local.md", "hr/a.md", "mine.md", "salary.md"]
    vault = empty(tmp_path / "team/docs", *local, "b.md", "keep.local.md")
    rules = {".gitignore": "*.local.md\n/b.md\n/team/docs/hr", "team/.gitignore": "docs/salary.md"}
    write(tmp_path, rules | {".git/info/exclude": "mine.md", "team/docs/.gitignore": "!keep.*"})
    assert sorted_out(vault) == (["b.md", "keep.local.md"], local)
    write(vault, {SETTINGS: "gitignore = false"})
    assert sorted_out(vault)[1] == []


@pytest.mark.parametrize("rule", ["kasa/", "*", "kasa/*\n!.gitkeep", "*.md"])
def test_a_vault_that_is_kept_out_of_a_repository_goes_by_its_own_rules(tmp_path, rule):
    write(tmp_path, {".git/HEAD": "", ".gitignore": rule, "kasa/.gitignore": "/b.md"})
    assert sorted_out(empty(tmp_path / "kasa", "a.md", "b.md")) == (["a.md"], ["b.md"])


@pytest.mark.parametrize(
    "rules",
    [
        {".gitignore": "x".encode("utf-16")},
        {".git/info/exclude": "x".encode("utf-16")},
        {".obsidian/app.json": '{"userIgnoreFilters": ['},
        {".obsidian/app.json": '{"userIgnoreFilters": ["/(/"]}'},
    ],
)
def test_ignore_rules_that_cannot_be_read_keep_everything_local(tmp_path, rules):
    assert sorted_out(write(tmp_path, rules | {"a.md": ""})) == ([], ["a.md"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("klasor = [", "not valid TOML"),
        ("harix = []", "unknown key harix"),
        ("haric = [1]", "list of texts"),
        ('gitignore = "no"', "true or false"),
        ('ekle = ["../x"]', "inside the vault"),
        ('klasor = ["missing"]', "klasor missing is not a folder"),
    ],
)
def test_a_fault_in_the_settings_is_named(tmp_path, text, message):
    with pytest.raises(AvluError, match=f"{SETTINGS}.*{message}"):
        Vault(write(tmp_path, {SETTINGS: text})).listing()


def test_choices_outlive_the_cache_and_a_git_clean(tmp_path):
    root = make_repo(tmp_path, dict.fromkeys(["work/a.md", "work/hr/b.md", "diary/c.md"], ""))
    write(root, {SETTINGS: 'haric = ["work/hr"]'})
    Vault(root, ["work"]).make_cache(remember_folders=True)
    git(root, "clean", "-xfd")
    assert sorted_out(root) == (["work/a.md"], [])
    assert f"{SETTINGS} is gone" in Vault(root).listing().problems[0]
    write(root, {SETTINGS: ""})
    assert sorted_out(root) == (["work/a.md", "work/hr/b.md"], [])


def test_the_choice_moves_with_the_vault(tmp_path):
    Vault(empty(tmp_path / "a", "w/a.md", "b.md"), ["w"]).make_cache(remember_folders=True)
    assert sorted_out(shutil.move(tmp_path / "a", tmp_path / "b")) == (["w/a.md"], [])


def test_a_flag_is_not_remembered_over_the_settings_file(tmp_path):
    write(empty(tmp_path, "a/a.md", "b/b.md"), {SETTINGS: 'klasor = ["a", "b"]'})
    with pytest.raises(AvluError, match="change klasor there"):
        Vault(tmp_path, ["a"]).make_cache(remember_folders=True)


@pytest.mark.parametrize("encoding", ["cp1254", "utf-16", "utf-16-be", "too large"])
def test_a_successor_that_cannot_be_read_still_supersedes(tmp_path, encoding):
    text = "---\r\nsupersedes: Işık\r\n---\r\n"
    write(tmp_path, {"Işık.md": "", "new.md": text.encode(encoding.replace("too large", "utf-8"))})
    if encoding == "too large":
        os.truncate(tmp_path / "new.md", NOTE_LIMIT + 1)
    found = contents.load(Vault(tmp_path))
    assert list(found.skipped["new.md"].reasons) == [states.UNREADABLE]
    assert found.superseded_by == {"Işık.md": ["new.md"]}


def test_a_namesake_in_an_unchosen_place_does_not_save_a_superseded_note(tmp_path):
    empty(tmp_path, "notes/x/plan.md", "plan.md", "notes/plan.mdx")
    write(tmp_path, {"notes/new.md": "---\nsupersedes: plan\n---\n"})
    assert list(contents.load(Vault(tmp_path)).superseded_by) == ["notes/x/plan.md"]


def test_notes_that_an_ambiguous_name_may_mean_are_local(tmp_path):
    write(empty(tmp_path, "a/plan.md", "b/plan.md"), {"new.md": "---\nsupersedes: plan\n---\n"})
    assert sorted_out(tmp_path) == (["new.md"], ["a/plan.md", "b/plan.md"])


@posix_only
def test_a_link_does_not_open_a_private_folder(tmp_path):
    write(tmp_path, {"Private/a.md": "", SETTINGS: 'ekle = ["l", "m.md"]\ngonder = ["**"]'})
    (tmp_path / "l").symlink_to("Private")
    (tmp_path / "m.md").symlink_to("Private/a.md")
    assert sorted_out(tmp_path) == ([], ["Private/a.md", "l/a.md", "m.md"])
