import json
import re
import shlex
import shutil
import sys

import pytest

from puanla_support import NOTES, Bench, at_rank, question
from sistem_oss.ortak import files, terminal
from sistem_oss.ortak.system import parallel
from sistem_oss.puanla import cli
from sistem_oss.puanla.results import result_file
from support import ROOT, call, fake_key, git, make_repo, random_text, spawn, write

OLD = ["notes/old.md"]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_word_search_needs_only_a_vault_and_questions(bench):
    bench.ask(
        question("q1", soru="nightly backup", yasak=OLD),
        question("q2", ["notes/çay.md"], soru="demlik", tur="anlam"),
        question("q3", ["notes/b.md"], soru="zebra"),
    )
    arguments = ("--sorular", bench.questions, "--json")
    done = spawn(
        "sistem_oss.puanla", *arguments, env={"BEYIN_VAULT": str(bench.vault), "LANG": "C"}
    )
    assert (done.code, done.err) == (0, "")
    [saved] = (bench.vault / ".tmp/beyin-puan/sonuclar").glob("*.json")
    assert re.fullmatch(r"\d{4}-\d\d-\d\d-\d{4}\.json", saved.name)
    assert json.loads(saved.read_bytes()) == done.json
    assert (done.json["yontem"], done.json["k"], done.json["tam"]) == ("sozcuk", 5, True)
    assert [row["sira"] for row in done.json["sorular"]] == [1, 1, None]
    assert done.json["sorular"][1]["kaynaklar"] == ["notes/Çay.md"]
    assert "demlik" not in done.out


def test_the_example_set_fits_the_example_vault(tmp_path):
    vault = shutil.copytree(ROOT / "ornek/kasa", tmp_path / "kasa")
    example = files.package_data("sorular.ornek.jsonl")
    done = call(cli.main, "--vault", vault, "--sorular", example, "--json")
    assert done.err == ""
    assert all(bool(row["neden"]) == (row["set"] == "yetenek") for row in done.json["sorular"])
    assert [group["hit@k"] for group in done.json["ozet"]["setler"].values()] == [1, 0]


def test_answers_stay_with_their_questions_in_a_long_set(bench):
    bench.ask(*(question(str(n), soru="zebra" if n % 7 else "backup") for n in range(600)))
    found = [bool(row["sira"]) for row in bench.run("--json").json["sorular"]]
    assert found == [n % 7 == 0 for n in range(600)]


def test_a_project_narrows_the_search(tmp_path):
    bench = Bench(tmp_path, {**NOTES, "notes/p.md": "---\nproject: shop\n---\nbackup\n"})
    bench.ask(question("q", soru="backup", proje="shop"))
    assert bench.run("--json").json["sorular"][0]["kaynaklar"] == ["notes/p.md"]


def test_the_report_gives_figures_then_each_failure(bench):
    bench.ask(
        *map(question, ("good", "low", "broken")),
        question("leak", [], yasak=OLD),
        question("none", ["notes/typo.md"], soru="clear\x1b[2J " + fake_key()),
    )
    replies = {"good": [at_rank(1)], "low": [at_rank(7)], "leak": [OLD]}
    replies |= {"broken": [{"fail": "no index"}]}
    done = bench.run(*bench.tool(replies))
    assert done.code == 0
    for text in (
        "5 question(s), 2 error(s) left out",
        "genel         2  0.500 [0.095 0.905]",
        "top 5: 1 of 1",
        "low [sira_dusuk] low\n    expected:  notes/a.md (rank 7)\n    came:      notes/x0.md,",
        "broken [hata] broken\n    error:     exit code 1: no index",
        "leak [yasak_ihlal] leak\n    forbidden: notes/old.md (rank 1)",
        "none [hata] clear\\x1b[2J [gizli]",
    ):
        assert text in done.out
    assert "none expects notes/typo.md, which is not in the vault" in done.err
    assert "2 question(s) failed to run" in done.err


def test_a_command_gets_its_arguments_as_text(bench):
    text = """it's "$(x)" {vault} \\1; *"""
    bench.ask(question("q", soru=text, proje="p q"), question("r"))
    bench.run(*bench.tool({}, arguments="{soru} --n={k} {proje} '{vault}' {other}"), "--k", 12)
    assert bench.calls() == [
        [text, "--n=12", "p q", str(bench.vault), "{other}"],
        ["r", "--n=12", "", str(bench.vault), "{other}"],
    ]


def test_absolute_paths_and_candidates_are_understood(bench):
    bench.ask(question("q"), question("r"))
    path = str(bench.vault / "notes" / "a.md")
    done = bench.run(*bench.tool({"q": [[path]], "r": [{"records": [], "adaylar": [path]}]}))
    assert "r [siralama]" in done.out and "q [" not in done.out


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"raw": "done"}, "JSON"),
        ({"raw": "[]"}, "no list of records"),
        ({"records": [{"path": "a"}]}, "no list of records"),
        ({"records": [], "adaylar": "a"}, "adaylar"),
        ({"records": [{"source": "notes/a.md"}], "degraded": True}, "degraded"),
        ({"sleep": 30}, "no answer in 1 seconds"),
    ],
)
def test_a_bad_answer_is_an_error_and_only_errors_exit_1(bench, reply, cause):
    bench.ask(question("q"))
    limit = 1 if "sleep" in reply else 60
    done = bench.run(*bench.tool({"q": [reply]}), "--json", "--zaman-asimi", limit)
    assert done.code == 1
    assert cause in done.json["sorular"][0]["hata"]
    assert done.json["ozet"]["genel"]["n"] == 0


def test_an_error_on_a_negative_question_exits_1(bench):
    bench.ask(question("q"), question("ban", [], yasak=OLD))
    assert bench.run(*bench.tool({"ban": [{"fail": 3}]})).code == 1


def test_no_key_is_stored_with_an_error(bench, monkeypatch):
    monkeypatch.setenv("NEBIUS_API_KEY", shapeless := random_text(20))
    bench.ask(question("q"))
    done = bench.run(*bench.tool({"q": [{"fail": f"bad {fake_key(1)} or {shapeless}"}]}), "--json")
    assert done.json["sorular"][0]["hata"] == "exit code 1: bad [gizli] or [gizli]"


def test_repeats_give_the_range_and_the_unstable_questions(bench):
    bench.ask(
        question("steady"), question("flaky"), question("ban", [], yasak=OLD), question("err")
    )
    replies = {"steady": [at_rank(1)], "flaky": [at_rank(2), []], "ban": [[], OLD]}
    done = bench.run(*bench.tool(replies | {"err": [at_rank(1), {"fail": 1}]}), "--tekrar", 2)
    result = json.loads(bench.saved()[0].read_bytes())
    assert result["tekrar"] == {
        "n": 2,
        "hit@k": {"ortalama": 0.75, "min": 0.5, "max": 1},
        "mrr": {"ortalama": 0.625, "min": 0.5, "max": 0.75},
        "kararsiz": ["flaky", "ban", "err"],
    }
    assert result["ozet"]["genel"]["hit@k"] == 1
    assert "unstable (3): flaky, ban, err" in done.out and "rank 1 in a repeat" in done.out
    assert result_file.read(bench.saved()[0]).outcomes[2].violates(5)


def test_one_set_is_not_a_complete_run(bench):
    bench.ask(question("q", set="yetenek", uretilmis=True), question("r"))
    assert bench.run("--set", "gerileme").code == 2
    bench.run("--set", "yetenek")
    [result] = result_file.newest_first(bench.folder)
    assert not result.complete
    assert result.questions_file == str(bench.questions.resolve())
    assert [(got.id, got.generated) for got in result.outcomes] == [("q", True)]


def test_beyin_is_the_default_where_it_exists_and_does_not_sync(bench):
    bench.ask(question("q", proje="p"), question("broken"))
    reply = {"records": [{"source": "notes/a.md"}], "stale_count": 2}
    bench.tool({"q": [reply], "broken": [{"fail": 1}]}, "kasa/beyin.py")
    done = bench.run("--json")
    assert (done.json["yontem"], done.json["ozet"]["genel"]["mrr"]) == ("beyin", 1)
    assert done.json["ozet"]["hatali"] == 1 and "2 note(s) edited" in done.err
    assert all({"context", "--no-sync", "--json"} <= set(argv) for argv in bench.calls())


def test_jev_syncs_once_first(bench):
    bench.ask(question("q", proje="p"))
    bench.tool({}, "kasa/beyin.py")
    assert bench.run("--jev", "--sync").code == 0
    sync, context = bench.calls()
    assert sync == ["sync", "--json"] and "--jev" in context and "--no-sync" not in context


def test_rerank_runs_the_vaults_script_with_the_arguments_of_ara(bench):
    bench.ask(question("q", proje="p"), question("-v"))
    bench.tool({"q": [at_rank(2)]}, "kasa/araclar/beyin-hibrit/ara.py")
    assert bench.run("--yontem", "rerank", "--json").json["ozet"]["genel"]["mrr"] == 0.25
    options = ["--vault", str(bench.vault), "--k", "10", "--json"]
    assert bench.calls() == [["q", *options, "--project", "p"], [*options, "--", "-v"]]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--yontem", "komut"], "go together"),
        (["--yontem", "sozcuk", "--komut", "x {soru}"], "go together"),
        (["--komut", "x"], "{soru}"),
        (["--komut", "x '{soru}"], "cannot be split"),
        (["--komut", "no-such-program {soru}"], "cannot run"),
        (["--yontem", "beyin"], "no beyin.py"),
        (["--yontem", "beyin", "--jev"], "--sync"),
        (["--yontem", "rerank"], "ara.py"),
        (["--yontem", "anlam"], "NEBIUS_API_KEY"),
        (["--fuzyon", "rrf"], "karma"),
        (["--k", "1001"], "limit"),
        (["--etiket", "/"], "letters"),
    ],
)
def test_what_cannot_be_measured_exits_2_and_saves_nothing(bench, flags, cause):
    bench.ask(question("q"))
    done = bench.run(*flags)
    assert (done.code, done.out) == (2, "")
    assert cause in done.err and not bench.saved()


def test_a_degraded_fusion_is_not_a_result_of_karma(bench):
    bench.ask(question("backup"))
    done = bench.run("--yontem", "karma", "--json")
    assert done.code == 1 and "degraded" in done.json["sorular"][0]["hata"]


def test_endless_output_is_cut_off(bench):
    bench.ask(question("q"))
    flood = shlex.join([sys.executable, "-Sc", "while True: print('x' * 999999)", "{soru}"])
    assert "more than 64 MB" in bench.run("--komut", flood).out


def test_trec_files_hold_the_scored_questions_with_falling_scores(bench):
    bench.ask(
        question("a b", ["notes/Çay.md"]),
        *map(question, ("empty", "broken")),
        question("ban", [], yasak=OLD),
    )
    replies = {"a b": [["x y.md", "notes/çay.md"]], "broken": [{"fail": 1}], "ban": [["x.md"]]}
    bench.run(*bench.tool(replies), "--trec", bench.root / "trec")
    assert (bench.root / "trec/qrels.txt").read_text().splitlines() == [
        "a%20b 0 notes/%C3%A7ay.md 1",
        "empty 0 notes/a.md 1",
    ]
    assert (bench.root / "trec/run.txt").read_text().splitlines() == [
        "a%20b Q0 x%20y.md 1 2 komut",
        "a%20b Q0 notes/%C3%A7ay.md 2 1 komut",
    ]


def test_a_result_never_replaces_another_or_leaves_its_folder(bench):
    bench.ask(question("q"))
    for _ in range(3):
        bench.run("--etiket", "../yeni deneme")
    assert len(bench.saved()) == 3
    assert all("-yeni-deneme" in path.name for path in bench.saved())
    assert len(list(bench.folder.iterdir())) == 4


def test_git_ignores_a_new_results_folder_but_not_a_folder_in_use(tmp_path):
    vault = make_repo(tmp_path / "kasa", NOTES)
    write(tmp_path, {"q.jsonl": json.dumps(question("q"))})
    flags = ("--vault", vault, "--sorular", tmp_path / "q.jsonl")
    assert call(cli.main, *flags, "--trec", vault / "trec").code == 0
    assert git(vault, "status", "--porcelain") == ""
    assert call(cli.main, *flags, "--sonuclar", vault / "notes").code == 0
    assert not (vault / "notes/.gitignore").exists()


def test_a_terminal_gets_a_progress_bar(bench, monkeypatch, capsys):
    bench.ask(question("q"), question("r"))
    monkeypatch.setattr(terminal, "_REDRAW_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    cli.main(list(map(str, bench.arguments())))
    assert "░ 1/2" in capsys.readouterr().err


def test_a_run_is_compared_with_the_one_before_it(bench):
    bench.ask(question("backup"), question("zebra"), question("ban", [], yasak=OLD))
    assert "Nothing to compare" in bench.run("--karsilastir").out
    done = bench.run(*bench.tool({"zebra": [at_rank(2)], "ban": [OLD]}), "--karsilastir")
    assert "(sozcuk), 3 question(s) in common" in done.out
    assert "MRR: 0.500 -> 0.250, no change beyond noise" in done.out
    assert "violations: 0 -> 1\n  won (1): zebra\n  lost (2): backup, ban" in done.out
    assert bench.run("--karsilastir", "--json").json["karsilastirma"]["yontem"] == "komut"


def test_several_cores_give_the_answers_of_one(tmp_path, monkeypatch):
    notes = {f"n{n}.md": f"word{n} topic{n % 5} group{n % 3}" for n in range(30)}
    bench = Bench(tmp_path, {**notes, "broken.md": b"\xff"})
    bench.ask(*(question(f"topic{n % 5} group{n % 3} q{n}", [f"n{n}.md"]) for n in range(30)))
    alone = bench.run("--json")
    thirds = [range(10), range(10, 20), range(20, 30)]
    monkeypatch.setattr(parallel, "shares_of", lambda count, least: thirds)
    shared = bench.run("--json", "--tekrar", 2)
    assert shared.json["sorular"] == alone.json["sorular"]
    assert shared.err == alone.err and "broken.md" in alone.err
