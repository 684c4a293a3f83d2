import json
import random
import time

import pytest

from puanla_support import Bench, json_lines, question, read_rows
from sistem_oss.kasa import note
from sistem_oss.puanla import uret
from sistem_oss.puanla.questions import word_counts
from support import call, fake_key, make_repo, posix_only, spawn, write

VAULT = {
    "restore.md": "# Restore\nDownload yesterday's snapshot, decrypt it and replay the journal.\n",
    "oncall.md": "# On call\nPager rota changes weekly. See [[restore|recovering lost data]].\n",
    "cache.md": "# Cache\nEntries expire hourly.\n",
    "speed.md": "Unrelated opening. Sluggish pages usually mean cold [[cache]] servers. Goodbye.\n",
    "old.md": "# Tapes\nCourier collects cartridges on Mondays.\n",
    "new.md": "---\nsupersedes: old\n---\nGlacier buckets replace everything physical.\n",
    "archive/party.md": "Balloons confetti karaoke, [[restore|archived nickname]].\n",
    "salary.md": "---\nvisibility: private\n---\nBonus raise band, [[speed|secret codename]].\n",
    "health.md": "---\nremote_allowed: false\n---\nDentist due. Book it. [[oncall|night shifts]]",
}
HELD_BACK = "courier cartridges balloons nickname bonus codename dentist shifts"


def generate(vault, *flags):
    done = call(uret.main, "--vault", vault, *flags)
    assert done.code == 0, done.err
    return [json.loads(line) for line in done.out.splitlines()]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    path = tmp_path_factory.mktemp("set") / "q.jsonl"
    generate(write(tmp_path_factory.mktemp("kasa"), VAULT), "--cikti", path)
    return read_rows(path)


@pytest.mark.parametrize("name", ["q.jsonl", "ignored/q.jsonl", "ignored/tracked.jsonl", None])
def test_only_open_notes_reach_a_file_that_git_would_commit(tmp_path, name):
    repo = make_repo(tmp_path, VAULT | {"ignored/tracked.jsonl": ""})
    write(repo, {".gitignore": "ignored/"})
    done = call(uret.main, "--vault", repo, *(("--cikti", repo / name) if name else ()))
    text = ((repo / name).read_text() if name else done.out).lower()
    held = [word for word in [*HELD_BACK.split(), "salary", "health", "old.md"] if word in text]
    assert "restore.md" in text and bool(held) == (name == "ignored/q.jsonl")
    assert ("not open give no question" in done.err) == (not held)


def test_no_two_questions_have_the_same_words(tmp_path):
    notes = {f"t{n}.md": "" for n in range(10)} | {"own.md": "alpha bravo"}
    notes |= {f"s{n}.md": f"[[t{n}|read further details]]" for n in range(10)}
    assert [row["soru"] for row in generate(write(tmp_path, notes))] == ["alpha bravo"]


def test_two_commands_give_a_baseline(tmp_path):
    bench = Bench(tmp_path, VAULT)
    assert (
        spawn("sistem_oss.puanla.uret", "--vault", bench.vault, "--cikti", bench.questions).code
        == 0
    )
    done = bench.run("--json")
    assert done.err == "" and done.json["ozet"]["kelime"]["hit@1"] == 1
    assert done.json["ozet"]["olumsuz"]["ihlal"] == 0
    assert all(row["uretilmis"] for row in done.json["sorular"])


def test_link_questions_use_the_words_of_live_linking_notes(rows):
    asked = {row["beklenen"][0]: row["soru"] for row in rows if row["tur"] == "anlam"}
    assert asked.keys() == {"restore.md", "cache.md", "oncall.md"}
    assert asked["restore.md"].startswith("recovering lost data")
    assert asked["cache.md"] == "cold servers mean usually"


def test_each_dead_note_is_forbidden_and_never_expected(rows):
    dead = {"old.md", "archive/party.md", "salary.md"}
    assert {path for row in rows for path in row.get("yasak", ())} == dead
    assert dead.isdisjoint(path for row in rows for path in row["beklenen"])


def test_words_of_notes_that_may_not_be_sent_are_only_in_local_rows(rows):
    holding = [row for row in rows if set(row["soru"].lower().split()) & set(HELD_BACK.split())]
    assert len(holding) >= 5 and all(row.get("yerel") for row in holding)
    assert not any(row.get("yerel") for row in rows if row["beklenen"] == ["cache.md"])


def test_a_sendable_linking_note_is_preferred(tmp_path):
    rows = generate(
        write(
            tmp_path,
            {**VAULT, "team.md": "Rosters. Holidays differ. Swaps happen. [[oncall|weekend duty]]"},
        )
    )
    [row] = (row for row in rows if row["tur"] == "anlam" and row["beklenen"] == ["oncall.md"])
    assert row["soru"] == "weekend duty" and "yerel" not in row


def test_only_sendable_notes_lend_word_forms():
    notes = {
        "a.md": "contract",
        "b.md": "contracts contra",
        "c.md": VAULT["health.md"] + "contractor",
    }
    words = word_counts.Vocabulary([note.parse(path, text) for path, text in notes.items()])
    forms = words.other_forms(*word_counts.prose("Contract"))
    assert [form.written for form in forms] == ["contra", "contracts"]


def test_no_piece_of_a_secret_becomes_a_word_or_a_word_form():
    key = "sk-" + "contracts-" + "abcdefgh" * 3
    words = word_counts.Vocabulary([note.parse("a.md", f"contract {key}")])
    assert words.other_forms(*word_counts.prose("contract")) == []


def test_a_links_context_is_body_text_without_secrets(tmp_path):
    armour = "-----%s PRIVATE " + "KEY-----"
    inside = f"{armour % 'BEGIN'} {'filler ' * 30}hidden material within [[b]] {armour % 'END'}"
    front = "---\nup: '[[b|property label]]'\n---\n"
    write(tmp_path, {"a.md": front + inside, "b.md": "plain words"})
    assert {row["soru"] for row in generate(tmp_path)} == {"plain words"}


def test_questions_vary_endings_and_accents_as_people_do(tmp_path):
    write(tmp_path, {"a.md": "müşteri sipariş ödeme", "b.md": "müşteriler", "c.md": "siparişi"})
    asked = {row["soru"] for seed in range(8) for row in generate(tmp_path, "--tohum", seed)}
    assert {"müşteriler sipariş ödeme", "musteri siparisi odeme"} <= asked
    assert "müşteriler siparişi ödeme" not in asked


def test_words_that_two_notes_share_make_no_question(tmp_path):
    write(
        tmp_path, {"a.md": "same template text", "b.md": "same template text", "c.md": "own words"}
    )
    assert {row["beklenen"][0] for row in generate(tmp_path)} == {"c.md"}


def test_prose_leaves_out_secrets_code_and_addresses():
    key = "sk-" + "abcdefgh" * 3
    text = f"one 2.7.4 C# {key} {fake_key()} pass9word\n```\ncode\n```\n[two](path/x.md) "
    text += "[[target]] <br> "
    text += "https://host.invalid/path name@host.invalid {{date}} the gün 東京都"
    assert [word.written for word in word_counts.prose(text)] == [
        "one",
        "two",
        "gün",
        "東京",
        "京都",
    ]


@pytest.mark.parametrize("piece", ["a", "a@", "<a", "```\n", "{{", "[[", "a://", " "])
def test_a_long_line_takes_no_quadratic_time(piece):
    # Quadratic work on this much text takes minutes.
    started = time.process_time()
    word_counts.prose(piece * 100_000)
    assert time.process_time() - started < 10


def test_the_seed_alone_decides(tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefgh", k=rng.randint(5, 6))) for _ in range(2000)]
    notes = {f"{n}.md": " ".join(rng.sample(words, 40)) + f" [[{n + 1}]]" for n in range(40)}
    flags = ("--vault", write(tmp_path, notes), "--adet", 30, "--tohum", 7)
    other = spawn("sistem_oss.puanla.uret", *flags, env={"PYTHONHASHSEED": "1"})
    assert call(uret.main, *flags).out == other.out != call(uret.main, *flags[:-1], 8).out
    assert len(other.out.splitlines()) == 30


def test_only_an_untouched_generated_file_is_replaced(tmp_path):
    vault, path = write(tmp_path / "kasa", VAULT), tmp_path / "sets/q.jsonl"
    generate(vault, "--cikti", path)
    generate(vault, "--cikti", path, "--adet", 2)
    first, second = read_rows(path)
    changes = (question("mine"), first | {"soru": "edited"}, first | {"set": "gerileme"})
    for content in ("# a note\n", *(json_lines([second, row]) for row in changes)):
        path.write_text(content)
        assert call(uret.main, "--vault", vault, "--cikti", path).code == 2
        assert path.read_text() == content


@posix_only
def test_a_path_that_a_question_cannot_hold_is_left_out(tmp_path):
    write(tmp_path, {"a\tb.md": "first words", "c.md": "other things"})
    assert {row["beklenen"][0] for row in generate(tmp_path)} == {"c.md"}


def test_a_vault_without_words_is_an_error(tmp_path):
    done = call(uret.main, "--vault", write(tmp_path, {"a.md": "the 1"}))
    assert (done.code, done.out) == (2, "")
