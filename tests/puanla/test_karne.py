import json
import os
import random
from datetime import date, datetime

import pytest

from puanla_support import at_rank, judged, write_result
from sistem_oss.kasa import contents, note
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.system import process
from sistem_oss.puanla import gecerlilik, karne
from sistem_oss.puanla.grading import grade
from support import call, commit, git, make_repo, posix_only, write

VERIFIED = '---\n{"facts": {"dogrulama": "ran the restore"}%s}\n---\n'


def graded(vault, *flags):
    done = call(karne.main, "--vault", vault, "--bugun", "2026-11-07", "--json", *flags)
    assert done.code == 0, done.err
    return {row["yol"]: row for row in done.json["notlar"]}, done


def touch(path, *day):
    os.utime(path, (seconds := datetime(*day, 12).timestamp(), seconds))


def test_a_grade_worked_out_by_hand(tmp_path):
    vault = write(
        tmp_path / "kasa",
        {
            "knowledge/a.md": VERIFIED % "" + "[[a]]",
            "notes/b.md": "[[a]] and [[A|again]]",
            "tasks/t.md": "see knowledge/a.md",
            "notes/made.md": "---\ngenerated: true\n---\n[[a]]",
            "knowledge/v3/outcomes.md": "[[a]]",
            "receipts/1.md": '---\n{"refs": ["knowledge/a.md", "Knowledge/A.md", "x.md"]}\n---\n',
        },
    )
    touch(vault / "knowledge/a.md", 2026, 8, 2)
    expected = ["knowledge/a.md"]
    outcomes = [judged(at_rank(rank, *expected), expected) for rank in (1, 5, 2, 6)]
    result = write_result(tmp_path / "r.json", [*outcomes, judged(expected=expected, error="x")])
    rows, _ = graded(vault, "--puan-sonucu", result)
    assert list(rows) == ["notes/b.md", "knowledge/a.md"]
    row = rows["knowledge/a.md"]
    assert row["parcalar"] == {
        "dogrulama": 25,
        "kullanim": 6.7,
        "baglanti": 13.3,
        "tazelik": 12,
        "bulunabilirlik": 15,
    }
    assert row["puan"] == 72 and "Search misses it" in row["sonraki_adim"]
    assert rows["notes/b.md"]["parcalar"]["bulunabilirlik"] is None
    assert rows["notes/b.md"]["puan"] == 15 and "dogrulama" in rows["notes/b.md"]["sonraki_adim"]


def test_no_part_passes_its_weight_or_falls_below_nothing():
    best = grade.grade(grade.Signals("a", 1, 9, 9, 0, 2, 2, []))
    assert (best["puan"], best["sonraki_adim"]) == (100, "None")
    assert grade.grade(grade.Signals("a", 0, 0, 0, 900, 2, 0, []))["puan"] == 0


def test_retired_notes_are_capped_and_faults_are_flagged(tmp_path):
    files = {
        "notes/new.md": VERIFIED % ', "supersedes": "old", "valid_to": "2026-11-06"',
        "notes/old.md": VERIFIED % "",
        "notes/retired.md": VERIFIED % ', "status": "retired"',
        "notes/archive/kept.md": VERIFIED % "",
        "notes/private.md": VERIFIED % ', "visibility": "private"',
        "notes/x.md": "---\nsupersedes: y\n---\n",
        "notes/y.md": "---\nsupersedes: x\n---\n",
        "notes/self.md": "---\nsupersedes: self\n---\n",
    }
    rows, done = graded(write(tmp_path, files))
    assert {path[6:-3]: (row["puan"], row["isaretler"]) for path, row in rows.items()} == {
        "new": (40, ["suresi_gecmis"]),
        "old": (20, ["eskimis"]),
        "retired": (20, ["emekli"]),
        "archive/kept": (20, ["arsiv"]),
        "private": (40, []),
        "x": (15, ["eskimis", "dongu"]),
        "y": (15, ["eskimis", "dongu"]),
        "self": (15, ["dongu"]),
    }
    assert done.json["gecerlilik"]["donguler"] == [["notes/self.md"], ["notes/x.md", "notes/y.md"]]
    assert "cycle" in rows["notes/x.md"]["sonraki_adim"]
    text = call(karne.main, "--vault", tmp_path, "--bugun", "2026-11-07").out
    assert "cycle: notes/x.md, notes/y.md" in text and "has passed: notes/new.md" in text
    assert all((tmp_path / path).read_text() == text for path, text in files.items())


def test_ages_come_from_one_pass_over_the_history(tmp_path, monkeypatch):
    def on(day):
        return {"GIT_COMMITTER_DATE": f"{day}T12:00:00"}

    repo = make_repo(tmp_path, {"other/notes/c.md": "elsewhere"})
    git(repo, "config", "log.follow", "true")
    commit(repo, {"kasa/notes/a.md": "1", "kasa/notes/ç ş.md": "1"}, env=on("2026-10-08"))
    commit(repo, env=on("2026-10-20"))
    commit(repo, {"kasa/notes/a.md": "2"}, env=on("2026-11-05"))
    touch(write(repo, {"kasa/notes/c.md": "untracked"}) / "kasa/notes/c.md", 2026, 11, 1)
    started, run = [], process.run
    monkeypatch.setattr(process, "run", lambda argv, **kw: started.append(argv) or run(argv, **kw))
    for vault, prefix in ((repo / "kasa", "notes/"), (repo, "kasa/notes/")):
        rows, _ = graded(vault)
        ages = [rows[prefix + name]["sinyaller"]["gun"] for name in ("a.md", "ç ş.md", "c.md")]
        assert ages == [2, 30, 6]
    assert sum("log" in argv for argv in started) == 2


def test_without_git_ages_come_from_the_files(tmp_path, monkeypatch):
    touch(write(tmp_path, {"a.md": "x"}) / "a.md", 2026, 11, 4)
    assert graded(tmp_path)[1].err == ""
    monkeypatch.setenv("PATH", "")
    rows, done = graded(tmp_path)
    assert rows["a.md"]["sinyaller"]["gun"] == 3 and "file times" in done.err


@posix_only
def test_the_table_keeps_names_as_text_and_is_never_a_note(tmp_path):
    graded(write(tmp_path, {"a|<b>[[c]]\n.md": "x"}))
    folder = tmp_path / ".tmp/beyin-puan"
    table = (folder / "karne-2026-11-07.md").read_text("utf-8")
    assert "| a\\|\\<b\\>\\[\\[c\\]\\]\\\\n.md | 15 | 0 | 0 | 0 | 15 | ölçüm yok |" in table
    assert not note.parse("karne.md", table).sendable
    assert len(contents.load(Vault(tmp_path)).notes) == 1
    assert json.loads((folder / "karne-2026-11-07.json").read_bytes())["surum"] == 1
    assert (folder / ".gitignore").exists() and not (tmp_path / "araclar").exists()
    graded(write(tmp_path, {"knowledge/a.md": "x"}))
    assert (tmp_path / "araclar/beyin-puan/sonuclar/karne-2026-11-07.md").exists()


def test_without_beyins_fields_the_card_leads_with_what_can_be_mended(tmp_path):
    rng = random.Random(4)
    essay, other = (" ".join(f"w{rng.randrange(9999)}" for _ in range(300)) for _ in "ab")
    sound = "[[essay]] [[copy]] [[README]] ![[a.png]] [[the]] [c](x/other.md) [site](/docs/a)"
    examples = "`[[code]]` %% [[comment]] %% [[{{name}}]]\n```\n[[block]]\n```"
    files = {
        "README.md": f"{sound}\n{examples}\n[[gone]] [b](x/gone.md)",
        "essay.md": essay,
        "copy.md": f"{essay} and a few words more",
        "x/other.md": f"{other} [[essay]]",
        "alone.md": "Nobody links here.",
        "archive/old.md": f"{essay} [[gone]]",
        "the.md": "---\ntitle: '???'\n---\n",
        "latin.md": b"\xfd",
        "img/a.png": "",
        "01 Templates/day.md": "[[yesterday]]",
    }
    rows, done = graded(write(tmp_path, files))
    found = done.json["bulgular"]
    assert [tuple(link.values()) for link in found["kirik_baglantilar"]] == [
        ("README.md", 6, "gone"),
        ("README.md", 6, "x/gone.md"),
    ]
    assert [(one["yol"], one["benzeri"]) for one in found["benzerler"]] == [("essay.md", "copy.md")]
    assert [one["yol"] for one in found["bulunamayanlar"]] == ["latin.md", "the.md"]
    assert found["yetimler"] == [{"yol": "alone.md"}]
    assert rows["x/other.md"]["sonraki_adim"] == "None" != rows["alone.md"]["sonraki_adim"]
    assert call(karne.main, "--vault", tmp_path).out.startswith("Broken links: 2\n  README.md:6")


@pytest.mark.parametrize("flags", [[], ["--bugun", "7/11"], ["--puan-sonucu", "missing.json"]])
def test_bad_input_exits_2(tmp_path, flags):
    assert call(karne.main, "--vault", tmp_path, *flags).code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("front", "share"),
    [
        ("facts:\n  doğrulama: test geçti", 1),
        ("facts:\n  dogrulama: notes compared with the log", 1),
        ("facts.dogrulama: true", 1),
        ('{"facts": [{"dogrulama": {"by": "test"}}]}', 1),
        ("facts: {dogrulama: Kısmen}", 0.5),
        ("facts: {dogrulama: DOĞRULANMADI}", 0),
        ("facts: {dogrulama: not yet}", 0),
        ("facts: {dogrulama: '?'}", 0),
        ('{"facts": {"dogrulama": false}}', 0),
        ("facts: [{dogrulama: test}, {dogrulama: pending}]", 0),
        ("facts: text", 0),
    ],
)
def test_verification(front, share):
    assert grade.verification(note.parse("a.md", f"---\n{front}\n---\n")) == share


@pytest.mark.parametrize(
    ("written", "flag"),
    [
        ("2026-11-07", None),
        ("", None),
        ("null", None),
        ("2026-11-06T23:00:00Z", "suresi_gecmis"),
        ("'2026/1/5'", "suresi_gecmis"),
        ("06.11.2026", "suresi_gecmis"),
        ("01.12.2026", None),
        ("01/12/2026", "valid_to_okunamadi"),
        ("2026-02-30", "valid_to_okunamadi"),
    ],
)
@pytest.mark.parametrize("key", ["valid_to", "facts:\n  valid_to"])
def test_expiry(key, written, flag):
    parsed = note.parse("a.md", f"---\n{key}: {written}\n---\n")
    assert gecerlilik.expiry(parsed, date(2026, 11, 7)) == flag


def test_cycles_are_the_nodes_that_reach_each_other():
    rng = random.Random(0)
    for _ in range(100):
        graph = {node: rng.sample("abcdefg", rng.randint(0, 2)) for node in "abcdefg"}
        reach = {node: {node, *targets} for node, targets in graph.items()}
        for _ in range(3):
            reach = {node: set().union(*(reach[n] for n in near)) for node, near in reach.items()}
        groups = {tuple(sorted(n for n in reach[node] if node in reach[n])) for node in graph}
        assert gecerlilik.cycles(graph) == sorted(list(g) for g in groups if len(g) > 1)


def test_a_very_long_cycle():
    assert len(gecerlilik.cycles({str(n): [str((n + 1) % 5000)] for n in range(5000)})[0]) == 5000
