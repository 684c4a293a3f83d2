"""The memory rows move the right way under the documented commands."""

import json
import random
import shutil
from pathlib import Path

import pytest

from puan_support import assert_unmeasured, json_lines, project_fixture  # noqa: F401
from sistem_oss.puanla import ayir, cli
from support import call, random_text

ROW = "hafiza_gerileme"
CONFIG = "[hafiza]\nvault = 'v'\nsorular = 'q.jsonl'\nsonuclar = 'out'"


def word(number):
    return random_text(9, number, "bcdfgklmnprstvz")


def question(number, in_set=None, **keys):
    row = {"id": f"q{number}", "soru": word(number), "beklenen": [f"{number}.md"], "tur": "kelime"}
    return row | {"set": in_set} | keys


def set_note(project, number, is_found):
    project.write({f"v/{number}.md": word(number) if is_found else "nothing"})


def measure(questions="q.jsonl", *args):
    outcome = call(cli.main, "--vault", "v", "--sorular", questions, "--sonuclar", "out", *args)
    assert outcome.code != 2, outcome.err


def sort():
    newest = max(
        Path("out").glob("*.json"), key=lambda path: json.loads(path.read_bytes())["zaman"]
    )
    assert call(ayir.main, "--sorular", "q.jsonl", "--sonuc", newest).code == 0


def values(project, refresh=False):
    return [row["deger"] for row in project.rows(ROW, refresh).values()]


def points(project):
    return [row["puan"] for row in project.rows(ROW).values()]


def start(project, questions, found):
    project.configure(CONFIG)
    project.write({"q.jsonl": json_lines(questions)})
    for number in range(len(questions)):
        set_note(project, number, number in found)
    measure()


@pytest.mark.parametrize("config", [CONFIG, CONFIG.replace("sorular", "#")], ids=len)
def test_the_last_capability_question_graduates_and_still_counts(project, config):
    start(project, [question(0, "gerileme"), question(1, "yetenek")], found={0, 1})
    project.configure(config)
    project.score("--rozet")
    sort()
    assert "yetenek" not in Path("q.jsonl").read_text()
    measure()
    assert values(project) == [1, 1, None]
    assert project.run("--gerileme").code == 0


def test_only_a_result_of_the_named_questions_counts(project):
    start(project, [question(n, "gerileme") for n in range(3)], found={0, 1})
    project.write({"part": json_lines([question(0, "gerileme")])})
    project.write({"other": json_lines(question(0, "gerileme", id=f"q{n}") for n in range(3))})
    measure("part")
    measure("other")
    assert values(project)[0] == 2 / 3
    project.write({"unasked": json_lines([question(0), question(7)])})
    project.configure(CONFIG.replace("q.jsonl", "unasked"))
    assert_unmeasured(project.row(ROW), "no complete result of unasked", "--yenile")


def test_a_result_that_names_no_file_counts_if_it_asked_the_same_questions(project):
    start(project, [question(0, "gerileme")], found={0})
    [path] = Path("out").glob("*.json")
    path.write_text(path.read_text("utf-8").replace("soru_dosyasi", "_"), "utf-8")
    assert values(project)[0] == 1


@pytest.mark.parametrize("seed", range(4))
def test_no_improvement_lowers_the_score_and_no_unrelated_run_changes_it(project, seed):
    chance = random.Random(seed)
    sets = ("gerileme", "yetenek", None)
    found = {0, *chance.sample(range(6), 3)}
    start(project, [question(n, chance.choice(sets)) for n in range(6)], found)
    every = list(range(6))

    def fix_a_miss():
        set_note(project, chance.choice([n for n in every if n not in found] or every), True)

    def add_a_passing_question():
        every.append(number := len(every))
        set_note(project, number, True)
        with open("q.jsonl", "a", encoding="utf-8") as file:
            file.write(json_lines([question(number, chance.choice(sets))]))

    def measure_and_sort():
        measure()
        sort()

    def other_questions():
        project.write({"other": json_lines([question(chance.choice(every), "gerileme")])})
        measure("other")

    def other_method():
        measure("q.jsonl", "--yontem", "komut", "--komut", "git --version {soru}")

    improving = [fix_a_miss, add_a_passing_question, measure, measure_and_sort]
    unrelated = [other_questions, other_method, lambda: project.run()]
    before = points(project)
    for step in chance.choices(improving * 2 + unrelated, k=14):
        step()
        after = points(project)
        assert after == before if step in unrelated else min(map(float.__sub__, after, before)) >= 0
        before = after


def test_one_call_takes_a_vault_with_no_questions_to_three_measured_rows(project):
    notes = {f"v/{n}.md": " ".join(word(9 * n + i) for i in range(9)) for n in range(8)}
    project.commit({**notes, "v/archive/old.md": "Tape backups run nightly"})
    project.configure("[hafiza]\nvault = 'v'")
    assert_unmeasured(project.row(ROW), "no complete result", "Run sistem-puani --yenile")
    assert values(project, refresh=True) == [1, 1, 0]
    assert values(project) == values(project, refresh=True) == [1, 1, 0]
    assert project.git("status", "--porcelain") == "?? avlu.toml"
    shutil.rmtree("olcumler")
    assert values(project, refresh=True) == [1, 1, 0]


def test_generated_questions_do_not_displace_the_users_own(project):
    start(project, [question(0, "gerileme"), question(1, "gerileme")], found={0})
    project.configure(CONFIG.replace("sorular", "#"))
    assert values(project, refresh=True) == [0.5, None, None]
