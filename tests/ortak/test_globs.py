import random
import re
import unicodedata

import pytest

from sistem_oss.ortak.globs import Globs


@pytest.mark.parametrize(
    ("lines", "inside", "outside"),
    [
        (["src"], ["src", "src/a/b.py"], ["src2/a", "lib/src/a"]),
        (["./src/"], ["src/a"], ["a"]),
        (["src\\*.py"], ["src/a.py", "src/.py"], ["src/a/b.py"]),
        (["*.py"], ["a.py"], ["src/a.py"]),
        (["src/**/*.py"], ["src/a.py", "src/a/b/c.py"], ["src/a.js"]),
        (["**.py"], ["a.py", "a/b.py"], ["a.js"]),
        (["src/**"], ["src/a", "src/a/b"], ["src", "b"]),
        (["."], ["a", "a/b"], []),
        (["", "# src", "  lib  # mine"], ["lib/a"], ["src/a", "# src"]),
        (["src", "!src/gen", "src/gen/keep"], ["src/a", "src/gen/keep"], ["src/gen/a"]),
        (["app/[id]/page.tsx"], ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        (["app/[id]/*.tsx"], ["app/[id]/a.tsx"], ["app/d/a.tsx"]),
        (["a #1.txt"], ["a #1.txt"], ["b"]),
        (["ş"], [unicodedata.normalize("NFD", "ş/a")], ["s"]),
        (["{a,b}/*.{py,js}"], ["a/x.js", "b/x.py"], ["c/x.py", "a/x.c"]),
        (["v[0-9].py"], ["v1.py", "v[0-9].py"], ["vx.py"]),
        (["!"], [], ["a"]),
    ],
)
def test_globs(lines, inside, outside):
    globs = Globs(lines)
    assert [path for path in inside + outside if path in globs] == inside


def test_globs_agree_with_a_plain_regular_expression():
    chance = random.Random(0)
    meanings = {
        "a": "a/",
        "b": "b/",
        "*": "[^/]*/",
        "a*": "a[^/]*/",
        "?b": "[^/]b/",
        "**": "(.*/)?",
    }
    for _ in range(3000):
        parts = [*chance.choices(list(meanings), k=chance.randint(0, 3)), chance.choice("ab*")]
        path = "/".join(chance.choices(["a", "b", "ab"], k=chance.randint(1, 5)))
        expected = re.match("".join(map(meanings.get, parts)), path + "/") is not None
        assert (path in Globs(["/".join(parts)])) == expected


def test_many_stars_do_not_backtrack():
    assert "a/" * 200 + "a" * 200 not in Globs(["**/a/" * 40 + "*a" * 40 + "b"])
