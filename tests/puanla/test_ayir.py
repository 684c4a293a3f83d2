import json
import random

import pytest

from puanla_support import at_rank, json_lines, judged, question, read_rows, write_result
from sistem_oss.puanla import ayir
from support import call, write

OLD = ["notes/old.md"]
HIT, MISS = judged(at_rank(5)), judged(at_rank(6))
ERROR = HIT._replace(error="in a repeat")
LEAK = judged(["notes/a.md", *OLD], forbidden=OLD)
LATER_LEAK = judged(["notes/a.md"], forbidden=OLD)._replace(forbidden_rank=1)


def run(tmp_path, content, runs, *flags):
    path = write(tmp_path, {"q.jsonl": content}) / "q.jsonl"
    saved = [write_result(tmp_path / f"{n}.json", outcomes) for n, outcomes in enumerate(runs)]
    named = [word for result in saved for word in ("--sonuc", result)]
    return call(ayir.main, "--sorular", path, *named, *flags), path


@pytest.mark.parametrize(
    ("fields", "tries", "flags", "after"),
    [
        ({}, [HIT, HIT], [], "gerileme"),
        ({"set": "yetenek"}, [HIT], [], "gerileme"),
        ({}, [HIT, MISS], [], "yetenek"),
        ({}, [HIT, None], [], "yetenek"),
        ({}, [ERROR], [], "yetenek"),
        ({"yasak": OLD}, [LEAK], [], "yetenek"),
        ({"yasak": OLD}, [LATER_LEAK], [], "yetenek"),
        ({"yasak": ["notes/x0.md"]}, [HIT], [], "yetenek"),
        ({"soru": "reworded"}, [HIT], [], "yetenek"),
        ({}, [HIT], ["--k", 4], "yetenek"),
        ({}, [MISS], ["--k", 6], "gerileme"),
        ({"set": "gerileme"}, [MISS], [], "gerileme"),
        ({"set": "gerileme"}, [MISS], ["--yeniden"], "yetenek"),
        ({"set": "gerileme"}, [None], ["--yeniden"], "gerileme"),
        ({"beklenen": [], "yasak": OLD, "set": "yetenek"}, [LEAK], ["--yeniden"], "gerileme"),
    ],
)
def test_where_a_question_goes(tmp_path, fields, tries, flags, after):
    runs = [[judged([], id="other"), *([tried] if tried else [])] for tried in tries]
    done, path = run(
        tmp_path, json_lines([question("q") | fields, question("other")]), runs, *flags
    )
    assert done.code == 0
    assert read_rows(path)[0]["set"] == after


def test_a_regression_is_named(tmp_path):
    done, _ = run(tmp_path, json_lines([question("q", set="gerileme")]), [[MISS]])
    assert "q: failed (sira_dusuk), and stays in gerileme" in done.out


def test_every_other_byte_stays(tmp_path):
    rest = (
        '"soru":"q","beklenen":"notes\\\\a.md","tur":"Kelime","x":{"set":1e999},"y":"\u2028\\u00e7"'
    )
    before = f'\ufeff{{"id":"q", "Set" : "yetenek" ,{rest}}}\r\n\r\n {{"id":2,{rest} }} '
    _, path = run(tmp_path, before, [[HIT]])
    after = before.replace("yetenek", "gerileme").removesuffix(" } ") + ', "set": "yetenek" } '
    assert path.read_bytes() == after.replace(f"{rest}}}", f'{rest}, "mezun": true}}').encode()


def test_only_a_question_that_leaves_the_capability_set_graduates(tmp_path):
    rows = [question("q", set="yetenek"), question("fresh")]
    _, path = run(tmp_path, json_lines(rows), [[HIT, judged(at_rank(1), id="fresh")]])
    assert [row.get("mezun") for row in read_rows(path)] == [True, None]
    run(tmp_path, path.read_text(), [[MISS]], "--yeniden")
    assert read_rows(path)[0] == question("q", set="yetenek", mezun=False)


def test_the_set_is_replaced_in_any_json_object():
    rng = random.Random(0)
    values = ['"set": "a"', "}", "{", ",", "\\", None, 1.5, [], {"set": ["}"]}, "ç"]
    for _ in range(300):
        keys = rng.sample(["set", "a", '"set"', "}", ":", ""], rng.randint(1, 5))
        row = {key: rng.choice(values) for key in keys}
        line = json.dumps(row, separators=rng.choice([(",", ":"), (" ,\t", " : ")]))
        rewritten = json.loads(ayir.with_field(line, "set", "yetenek"))
        assert list(rewritten.items()) == list((row | {"set": "yetenek"}).items())


@pytest.mark.parametrize(
    ("outcomes", "flags", "cause"),
    [([judged([], id="other")], [], "none of these"), ([HIT], ["--k", 11], "only 10 notes")],
)
def test_an_unfit_result_changes_nothing(tmp_path, outcomes, flags, cause):
    done, path = run(tmp_path, content := json_lines([question("q")]), [outcomes], *flags)
    assert done.code == 2 and cause in done.err
    assert path.read_bytes() == content.encode()


def test_a_row_added_meanwhile_is_not_lost(tmp_path, monkeypatch):
    read = ayir.result_file.read

    def read_while_someone_saves(path):
        write(tmp_path, {"q.jsonl": json_lines([question("q"), question("new")])})
        return read(path)

    monkeypatch.setattr(ayir.result_file, "read", read_while_someone_saves)
    done, path = run(tmp_path, json_lines([question("q")]), [[HIT]])
    assert done.code == 2 and len(read_rows(path)) == 2
