import random
import unicodedata

import pytest

from anlam_support import anlam, by_words, note, records
from sistem_oss.anlam import cli, search
from sistem_oss.anlam.text import chunks
from sistem_oss.anlam.words import ranking
from support import ROOT, call, fake_key, spawn, write

FILLER = "Nothing of interest stands in this sentence. "
NOTES = {
    "isik.md": "Odaya ışık giriyor.",
    "ev.md": "Evde kimse yok, iş bitti.",
    "nfd.md": unicodedata.normalize("NFD", "Göğüs çizelgesi ve café"),
    "cjk.md": "東京都の天気は晴れ。猫が好き。 한국어를 공부합니다",
    "code.md": "Call `useEffectOnce` with max_retry_count. Launch 🚀",
    "english.md": "We tag each copy, and it is running. To be or not to be.",
    "hindi.md": "यह किताब अच्छी है",
}


@pytest.fixture(scope="module")
def languages(tmp_path_factory):
    files = {f"{n}.md": text for n, text in enumerate(NOTES.values())}
    return write(tmp_path_factory.mktemp("ç ş"), files)


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("isik.md", ["IŞIK", "isik", "ışıkları", "ışığı", unicodedata.normalize("NFD", "IŞIK")]),
        ("ev.md", ["ev", "evlerde", "hangi iş"]),
        ("nfd.md", ["göğüs", "GOGUS", "cafe"]),
        ("cjk.md", ["東京", "天気は", "猫", "한국어", unicodedata.normalize("NFD", "공부")]),
        ("code.md", ["useeffectonce", "effect", "retry", "🚀"]),
        ("english.md", ["tags", "copies", "run", "to be"]),
        ("hindi.md", ["किताब"]),
    ],
)
def test_any_spelling_finds_the_note(languages, name, queries):
    for query in queries:
        assert by_words(languages, query)[:1] == [f"{list(NOTES).index(name)}.md"], query


@pytest.mark.parametrize(
    "query", ['"', "x* AND (", "NEAR/9 ^y:", "'; --", "", "%", "--zz", "\udcff\0"]
)
def test_no_query_is_a_syntax_error(languages, query):
    assert set(by_words(languages, query)) <= {"5.md"}


@pytest.mark.parametrize(
    "winner",
    [
        {"blue heron.md": FILLER},
        {"w.md": note(FILLER, title="Blue heron")},
        {"w.md": note(FILLER, aliases="[Blue heron]")},
        {"w.md": note(FILLER, tags="[blue-heron]")},
        {"w.md": f"{FILLER * 30}\n\n## Blue heron\n\n{FILLER}"},
        {"w.md": FILLER, "link.md": f"{FILLER * 3} See [[w|the blue heron]]."},
        {"w.md": f"{FILLER * 2} A blue heron. {FILLER * 2}"},
    ],
    ids=["name", "title", "alias", "tag", "heading", "link-text", "phrase"],
)
def test_what_outranks_a_scattered_mention(tmp_path, winner):
    write(tmp_path, {"a.md": f"Blue. {FILLER * 4} Heron.", **winner})
    assert by_words(tmp_path, "blue heron")[0] == next(iter(winner))


def test_words_in_one_passage_of_a_long_note_outrank_words_far_apart(tmp_path):
    gap = (FILLER * 20 + "\n\n") * 5
    near = f"{gap}Osprey. {FILLER * 3} Salmon.\n\n{gap}"
    write(tmp_path, {"a.md": f"{gap}Osprey. {gap} Salmon.", "b.md": near})
    assert by_words(tmp_path, "osprey salmon") == ["b.md", "a.md"]


def test_a_record_points_at_the_line_in_its_own_spelling(tmp_path):
    body = "# Başlık\n\n" + (FILLER + "\n") * 80 + f"{FILLER * 30}Burada IŞIK var. {FILLER * 30}"
    write(tmp_path, {"📓 not.md": note(body, id=1).replace("\n", "\r\n")})
    (record,) = records(tmp_path, "isik", "--sozcuk")
    assert list(record) == [
        "source",
        "score",
        "baslik",
        "tarih",
        "satir",
        "bolum",
        "kesit",
        "parcalar",
    ]
    assert (record["source"], record["baslik"], record["satir"]) == ("📓 not.md", "Başlık", 86)
    assert "IŞIK" in record["kesit"] and len(record["kesit"]) <= 210
    assert anlam("ara", tmp_path, "isik", "--sozcuk").out.startswith("📓 not.md:86  Başlık\n    ")


def test_output_shows_no_secret_and_cannot_steer_a_terminal(tmp_path):
    write(tmp_path, {"a.md": f"# {fake_key(1)}\n{FILLER * 30}\n\nosprey \x1b[2J {fake_key()}"})
    out = anlam("ara", tmp_path, "osprey", "--sozcuk").out
    assert out == "a.md:4  [gizli]\n    osprey \\x1b[2J [gizli]\n"


def test_common_words_still_decide_among_the_notes_that_rare_ones_find(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "_MOST_SOUGHT_OCCURRENCES", 20)
    rare = "osprey heron salmon otter beaver willow alder"
    files = {f"{n}.md": f"river water {FILLER}" for n in range(500)}
    files |= {f"r{n}.md": f"{rare} {FILLER} meadow" for n in range(30)}
    write(tmp_path, {**files, "z.md": f"{rare} {FILLER} river"})
    assert by_words(tmp_path, "osprey river")[0] == "z.md"
    assert by_words(tmp_path, f"{rare} river sentence nothing unheard")[0] == "z.md"


def test_project_and_k(tmp_path):
    files = {f"{n}.md": note("osprey " * 9, project="other") for n in range(40)}
    write(tmp_path, {**files, "mine.md": note(f"osprey {FILLER}", project='["[[Işık]]", b]')})
    assert by_words(tmp_path, "osprey", "--project", "ışık") == ["mine.md"]
    assert by_words(tmp_path, "osprey", "--project", "none") == []
    assert len(by_words(tmp_path, "osprey", "--k", 33)) == 33


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["ara", "q", "--sozcuk"], "BEYIN_VAULT"),
        (["ara", "q", "--vault", "no/such"], "not a folder"),
        (["ara", "--vault", "."], "needs a query"),
        (["ara", "two", "--words", "--vault", "."], "unrecognized"),
        (["ara", "q", "--vault", ".", "--fuzyon", "rrf"], "add --karma"),
        (["ara", "q " * search.QUERY_LIMIT, "--vault", ".", "--sozcuk"], "at most"),
        ([], "required"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_usage_exits_2_with_the_cause(tmp_path, monkeypatch, args, message):
    monkeypatch.chdir(tmp_path)
    outcome = call(cli.main, *args)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_real_process_under_the_c_locale(languages):
    env = {"BEYIN_VAULT": str(languages), "LC_ALL": "C", "LANG": "C"}
    outcome = spawn("sistem_oss.anlam", "ara", "IŞIK", "--sozcuk", env=env)
    assert outcome == (0, "0.md:1  0\n    Odaya ışık giriyor.\n", "")


@pytest.mark.parametrize(
    "unit", ["x", "[", "[[a", "[a](", '"', "# ", "`", "a: ", "- ", "\\", "{", "語"]
)
def test_a_long_line_is_read_in_linear_time(tmp_path, unit):
    """A pattern that is quadratic would take minutes here."""
    line = unit * (100_000 // len(unit))
    write(tmp_path, {"a.md": f"---\na: {line}\nb: [{line}\n{line}\n---\n{line} osprey"})
    assert by_words(tmp_path, "osprey") == ["a.md"]


def test_chunks_cover_the_text_within_their_size():
    rng = random.Random(4)
    parts = ["word ", "Ends. ", "\n", "\n\n", "\n# Head\n", "\n```\n", "x" * 150]
    for _ in range(300):
        text = "".join(rng.choices(parts, k=rng.randrange(80)))
        pieces = [text[a:b] for a, b, _ in chunks.pieces(text, chunks.sections(text, 0), 100)]
        assert "".join("".join(pieces).split()) == "".join(text.split())
        assert all(piece.strip() and len(piece) <= 100 for piece in pieces)


def test_a_comment_in_a_code_block_is_no_heading():
    text = "# A\n````sh\n# no\n```\n# no\n````\n## B\n#tag\n"
    assert [heading for _, _, heading in chunks.sections(text, 0)] == ["A", "B"]


def test_the_example_vault(tmp_path):
    example = ROOT / "ornek" / "kasa"
    write(tmp_path, {p.relative_to(example): p.read_bytes() for p in example.rglob("*.md")})
    assert by_words(tmp_path, "how do I restore a backup")[0] == "notes/backups.md"
    assert by_words(tmp_path, "ISIKLARI")[0] == "notes/sera-isiklari.md"
    status = anlam("durum", tmp_path, "--json").json
    assert status["nedenler"] == {"arsiv": 1, "eskimis": 1, "ozel": 1, "yerel": 1}
