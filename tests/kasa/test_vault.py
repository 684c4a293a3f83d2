import json

import pytest

from sistem_oss.kasa import beyin, contents, links, receipts, vault
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError
from support import fake_key, posix_only, write


@posix_only
def test_symlinks_are_never_followed(tmp_path):
    root = write(tmp_path, {"v/a.md": "", "outside/b.md": ""}) / "v"
    (root / "loop").symlink_to(root)
    (root / "notes").symlink_to(tmp_path / "outside")
    (root / "b.md").symlink_to(tmp_path / "outside" / "b.md")
    assert sorted(Vault(root).listing().paths()) == ["a.md"]


@pytest.mark.parametrize("folder", ["..", "missing", "../other"])
def test_a_chosen_folder_must_be_inside(tmp_path, folder):
    write(tmp_path, {"v/a.md": "", "other/b.md": ""})
    with pytest.raises(AvluError, match="--klasor"):
        Vault(tmp_path / "v", [folder])


def test_settings_of_an_unknown_version_are_refused(tmp_path):
    write(tmp_path, {".tmp/beyin-anlam/ayarlar.json": '{"surum": 9, "klasor": []}'})
    with pytest.raises(AvluError, match="unknown format"):
        Vault(tmp_path).folders()


def test_files_that_cannot_be_notes_are_named_or_left_out(tmp_path):
    private = "---\nvisibility: private\n---\n"
    files = {
        "good.md": "\ufeff---\r\ntitle: Good\r\n---\r\n",
        "latin.md": "ışık".encode("cp1254"),
        "wide.md": private.encode("utf-16-le"),
        "made.md": "---\ngenerated: true\nsupersedes: good\n---\n",
        "knowledge/v3/outcomes.md": "",
    }
    with open(write(tmp_path, files) / "huge.md", "wb") as file:
        file.truncate(vault.NOTE_LIMIT + 1)
    loaded = contents.load(Vault(tmp_path, ["."]))
    assert [(note.title, note.live) for note in loaded.notes.values()] == [("Good", True)]
    for name, problem in zip(["huge.md", "latin.md", "wide.md"], loaded.problems, strict=True):
        assert name in problem


def test_links_of_every_kind_resolve(tmp_path):
    text = (
        "[[B]] | [[b#Part\\|shown]] [up](../top.md#x) [sp](<c d.md>) [enc](c%20d.md 'no')"
        ' [enc](c%20d.md "t") [[nick]] see x/b.md. [web](https://x.example/x/b.md) [[#Here]]'
    )
    files = {"x/a.md": text, "x/b.md": "", "top.md": "---\naliases: [Nick]\n---\n", "x/c d.md": ""}
    resolver = contents.load(Vault(write(tmp_path, files))).resolver
    assert [(resolver.resolve(n.target, "x/a.md"), n.text) for n in links.mentions(text)] == [
        ("x/b.md", ""),
        ("x/b.md", "shown"),
        ("top.md", "up"),
        ("x/c d.md", "sp"),
        ("x/c d.md", "enc"),
        ("top.md", ""),
        ("x/b.md", ""),
    ]


def test_receipts(tmp_path):
    assert receipts.load(Vault(tmp_path)) == ([], [])
    write(
        tmp_path,
        {"receipts/r.md": '---\n{"refs": ["notes/a.md"]}\n---\n', "receipts/x.md": b"\xff"},
    )
    found, problems = receipts.load(Vault(tmp_path))
    assert found == [("receipts/r.md", ["notes/a.md"])]
    assert "x.md" in problems[0]


ECHO = """
import json, sys
said = {"argv": sys.argv[1:], "stdin": sys.stdin.read()}
print(json.dumps({"records": [{"source": "ç.md"}] * 2, **said}, ensure_ascii=False))
"""


def test_beyin_gets_any_query_as_text(tmp_path):
    opened = Vault(write(tmp_path, {"beyin.py": ECHO}))
    plain = beyin.context(opened, "ışık; rm", "p", 7)
    assert plain.sources == ["ç.md"]
    assert plain.reply["argv"][:4] == ["context", "ışık; rm", "--limit", "7"]
    assert plain.reply["argv"][-4:] == ["--project", "p", "--no-sync", "--json"]
    dashed = beyin.context(opened, "--help", "p", 7, jev=True).reply
    assert dashed["argv"] == ["context", "--file", "-", "--jev", "--json"]
    assert json.loads(dashed["stdin"])["query"] == "--help"


@pytest.mark.parametrize(
    ("script", "query", "project", "message"),
    [
        ('import sys; sys.exit(\'{"message": "sync first"}\')', "q", "p", "exited 1: sync first"),
        ("print('hello')", "q", "p", "did not print a JSON object"),
        ("print('{\"records\": [1]}')", "q", "p", "no list of records"),
        (ECHO, "q", None, "needs a project"),
        (ECHO, fake_key(), "p", "secret"),
    ],
    ids=["exit", "text", "shape", "project", "secret"],
)
def test_beyin_failures_name_their_cause(tmp_path, script, query, project, message):
    with pytest.raises(AvluError, match=message):
        beyin.context(Vault(write(tmp_path, {"beyin.py": script})), query, project, 5, jev=True)


def test_beyin_sync(tmp_path):
    with pytest.raises(AvluError, match=r"no beyin\.py"):
        beyin.sync(Vault(tmp_path))
    write(tmp_path, {"beyin.py": "import sys; open('ran', 'w').write(' '.join(sys.argv[1:]))"})
    beyin.sync(Vault(tmp_path))
    assert (tmp_path / "ran").read_text() == "sync --json"
