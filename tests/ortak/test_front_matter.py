import json
import random

import pytest

from sistem_oss.ortak.formats import front_matter, plain_yaml


def fields(block):
    return front_matter.parse(f"---\n{block}\n---\nbody").fields


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("a: plain text  # why", {"a": "plain text"}),
        ("a: C# and #1", {"a": "C# and"}),
        ("a: Rule: one, at 10:30", {"a": "Rule: one, at 10:30"}),
        ("a: \"x: \\u00e7 # y\" # z\nb: 'it''s'", {"a": "x: ç # y", "b": "it's"}),
        ('a: "C:\\Users"', {"a": "C:\\Users"}),
        ("a: two\n  lines, see\n  https://x.example", {"a": "two lines, see https://x.example"}),
        ("a:\n  on the next line", {"a": "on the next line"}),
        ("a:\nb: ~\nc: !!str 1", {"a": None, "b": None, "c": "1"}),
        ("a:\n- x\n-\n- y\nb:\n      - z", {"a": ["x", None, "y"], "b": ["z"]}),
        ("a:\n\t- x\n\t# no\n\t- y", {"a": ["x", "y"]}),
        ("a: [x, 'y, z', [1], {k: v},]", {"a": ["x", "y, z", ["1"], {"k": "v"}]}),
        ("a: [\n  x, # one\n  http://y\n]", {"a": ["x", "http://y"]}),
        ("a: [[Note|shown]]\nb: [[[X]], [[Y]]]", {"a": "[[Note|shown]]", "b": ["[[X]]", "[[Y]]"]}),
        ("a: [text](note.md)", {"a": "[text](note.md)"}),
        ("a: {{date}}\nb: [{{x}}]", {"a": "{{date}}", "b": ["{{x}}"]}),
        ("a:\n  b:\n    c: 1\n  d:\n  - 2", {"a": {"b": {"c": "1"}, "d": ["2"]}}),
        ("a:\n  - b: 1\n    c: 2\n  - - 3", {"a": [{"b": "1", "c": "2"}, ["3"]]}),
        ("a: |\n  k: v\n\n   # kept\nb: >-\n  x\n  y", {"a": "k: v\n\n # kept", "b": "x y"}),
        ("date created : 1\n'q k': 2", {"date created": "1", "q k": "2"}),
        ('{\n  "a": [1, true],\n  "b": {"c": null}\n}', {"a": [1, True], "b": {"c": None}}),
        ('{\n  "a": "x",\n  "b": [\n    "y",\n  ],\n}', {"a": "x", "b": ["y"]}),
    ],
)
def test_everyday_forms(block, expected):
    assert fields(block) == expected


@pytest.mark.parametrize(
    "value", ['"open', "[a, b", "{a}", "[a] b", "x\n  c: 1", "\n  - a\n  c: 1", "[" * 99 + "]" * 99]
)
def test_a_key_that_cannot_be_read_costs_only_itself(value):
    front = front_matter.parse(f"---\na: 1\nbad: {value}\nz: 2\n---\n")
    assert (front.fields, front.unreadable) == ({"a": "1", "z": "2"}, ["bad"])
    assert front.leftover.startswith("bad:")


@pytest.mark.parametrize(
    "text",
    [
        "no block",
        "---\nJust prose between rules.\n---\nmore",
        "---\nNote: this is prose\nthat goes on\nand on\n---\n",
        "---\n# A heading\n---\n",
        "---\na: never closed\n",
        "text\n\n---\na: 1\n---\n",
        "---\na: " + "x" * front_matter.LIMIT + "\n---\n",
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_front_matter_stays_in_the_body(text):
    front = front_matter.parse(text)
    assert (front.pairs, front.body_start) == ([], 0)


def test_adjacent_blocks_are_one_and_repeats_are_kept():
    text = "\n---\na: 1\n---  \n\n---\na: 2\n...\nbody"
    front = front_matter.parse(text)
    assert (front.pairs, text[front.body_start :]) == ([("a", "1"), ("a", "2")], "body")


def test_random_json_reads_back_as_json_and_as_flow_yaml():
    rng = random.Random(1)

    def value(depth):
        kind = rng.randrange(3 if depth < 3 else 1)
        if kind == 0:
            return "".join(rng.choices("ab ç:#,[]{}\"'\\-", k=rng.randrange(8)))
        items = [value(depth + 1) for _ in range(rng.randrange(1, 4))]
        return ["x", *items] if kind == 1 else {f"k{n}": item for n, item in enumerate(items)}

    for _ in range(500):
        wanted = {"a": value(0), "b": value(0)}
        assert fields(json.dumps(wanted, indent=2)) == wanted
        assert fields("\n".join(f"{k}: {json.dumps(v)}" for k, v in wanted.items())) == wanted


def test_noise_never_raises():
    rng = random.Random(2)
    pieces = [
        *"[]{}\"':,#|>-&*!\\ \t\n\n\n",
        "- ",
        ": ",
        "  ",
        "a",
        "k: ",
        "---\n",
        '{"',
        "\r",
        "\0",
    ]
    for _ in range(6000):
        text = "---\n" + "".join(rng.choices(pieces, k=rng.randrange(30))) + "\n---\n"
        assert 0 <= front_matter.parse(text).body_start <= len(text)


def test_a_hash_that_is_text_is_no_comment():
    block = "a: \"b # c\"\nd: [e, 'f # g']\nh: |\n  # i\n\n  j # k\ntags: #l #m\nn: [[o #p]] C#"
    assert plain_yaml.without_comments(block) == block
    assert plain_yaml.without_comments(f"# x\n{block} # it's y\n  #z") == f"\n{block}\n "
