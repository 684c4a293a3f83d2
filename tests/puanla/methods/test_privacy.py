"""Which questions a method that could send them is given."""

import pytest

from anlam_support import Reply, anlam, provider_fixture  # noqa: F401
from puanla_support import Bench, question
from sistem_oss.puanla.methods.selection import NAMES, Method
from support import fake_key, write


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_only_word_search_and_plain_beyin_stay_on_the_machine():
    assert [name for name in NAMES if not Method(name).may_send] == ["beyin", "sozcuk"]
    assert Method("beyin", jev=True).may_send


def test_local_questions_are_skipped_and_counted(bench):
    bench.ask(question("open"), question("closed", yerel=True))
    done = bench.run(*bench.tool({}), "--json")
    assert bench.calls() == [["open"]] and "skipped 1 question(s)" in done.err
    assert (done.json["atlanan"], done.json["tam"], len(done.json["sorular"])) == (1, True, 1)
    assert len(bench.run("--json").json["sorular"]) == 2


def test_a_note_closed_after_its_question_was_made_is_respected(bench):
    made_from = {"open": ["a"], "closed": ["a", "b"], "retired": ["old"], "moved": ["gone"]}
    bench.ask(
        *(question(id, dayanak=[f"notes/{n}.md" for n in ns]) for id, ns in made_from.items())
    )
    write(bench.vault, {"notes/b.md": "---\nremote_allowed: false\n---\n"})
    bench.run(*bench.tool({}))
    assert bench.calls() == [["open"]]


def test_a_run_with_nothing_left_to_ask_is_no_result(bench):
    bench.ask(question("closed", yerel=True))
    assert bench.run(*bench.tool({})).code == 2
    assert not bench.calls() and not bench.saved()


@pytest.mark.parametrize("field", ["soru", "proje"])
def test_a_question_with_a_secret_is_not_handed_over(bench, field):
    bench.ask(question("key", **{field: f"backup {fake_key()}"}), question("open"))
    done = bench.run(*bench.tool({"open": [["notes/a.md"]]}), "--json")
    assert bench.calls() == [["open"]]
    assert [row["neden"] for row in done.json["sorular"]] == ["hata", None]
    assert bench.run("--json").json["ozet"]["hatali"] == 0


@pytest.mark.parametrize("method", ["anlam", "karma"])
def test_a_provider_gets_the_open_questions_in_one_batch(bench, provider, method):
    bench.ask(
        question("q1", soru="nightly backup cold storage"),
        question("q2", ["notes/b.md"], soru="roll a release back"),
        question("closed", yerel=True),
    )
    assert anlam("dizin", bench.vault).code == 0
    provider.requests.clear()
    summary = bench.run("--yontem", method, "--json").json["ozet"]
    assert (summary["genel"]["n"], summary["genel"]["mrr"]) == (2, 1)
    assert (summary["asama"] is not None) == (method == "karma")
    assert len(provider.requests) == 1 and "closed" not in provider.everything
    provider.script = lambda request: Reply(400, b"")
    assert bench.run("--yontem", method).code != 0
