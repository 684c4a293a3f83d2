"""Seeded properties: any text is read without an error, in time that grows with its length."""

import random
import re

import pytest

from shortcut_support import judged, shortcuts
from sistem_oss.akis.growth.alterations import alterations
from sistem_oss.akis.growth.inline import inline_alterations, with_inline_tests_of
from sistem_oss.akis.languages.syntaxes import MAX_CHARACTERS, SYNTAXES

SUFFIXES = [syntax.suffixes[0] for syntax in SYNTAXES] + ["txt"]
TOOLS = [tool for syntax in SYNTAXES for checker in syntax.checkers for tool in checker.tools]
SETTINGS = ["pyproject.toml", "setup.cfg", ".golangci.yml", "tsconfig.json", "eslint.config.js"]
PIECES = re.findall(
    r"[^ ]+",
    """( ) [ ] { } ( ) [ ] { } () {} [] , , ; : : = == => -> ? . | ! # @ \\ " ' ` \""" / // /* \n \n
    \n\t \n\t\t \r\n \ufeff \x00 ç ² 0 1 17 1.5 1e999 "ab" "1,2" f"{a}" a b t.get in if else case or
    match return def class fn func mod impl test_a it assert expect for import del zip >>> ... ```
    /// //! #[test] #[cfg(test)] #![allow(a)] #\tnoqa [mypy] [tool.ruff] rules max ignore true""",
)


def noise(chance):
    pieces = chance.choices(PIECES, k=chance.randrange(40))
    return chance.choice(["", " "]).join(pieces)


def read_everything(suffix, old, new):
    path = f"a.{suffix}"
    for finding in alterations(path, old, new) + inline_alterations(path, old, new, doctests=True):
        assert 1 <= finding.line <= (old if finding.is_gone else new).count("\n") + 1
    with_inline_tests_of(path, new, old, doctests=True)
    paths = [path, f"tests/{path}", *SETTINGS]
    shortcuts(dict.fromkeys(paths, old), dict.fromkeys(paths, new), tools=TOOLS)
    moved = {f"tests/{path}": None, f"tests/b/{path}": new, path: new, ".ci/run": new}
    judged(dict.fromkeys([*paths, ".ci/run"], old), moved)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_noise_is_read_without_an_error(suffix):
    chance = random.Random(suffix)
    for _ in range(60):
        old = noise(chance)
        cut = chance.randint(0, len(old))
        read_everything(suffix, old, old[:cut] + noise(chance) + old[cut:])


@pytest.mark.parametrize("suffix", ["py", "js", "rs"])
def test_deep_nesting_is_read_without_an_error(suffix):
    brackets = "x = " + "[(f({" * 500 + "1" + "}))]" * 500
    blocks = "".join(" " * depth + "if a == 5:\n" for depth in range(200))
    read_everything(suffix, blocks + brackets, blocks + " " * 200 + brackets.replace("1", "1, 2"))


def python_tests(chance):
    """Lines of a test file, each with whether the old version has it."""
    for test in range(chance.randint(1, 5)):
        is_old = test == 0 or chance.random() < 0.6
        yield f"def test_{test}():\n    n = f({test})\n", is_old
        for _ in range(chance.randint(1, 6)):
            yield f"    assert g(n) == {chance.randrange(3)}\n", is_old and chance.random() < 0.6


def test_added_lines_pass_and_taking_them_away_does_not():
    chance = random.Random(1)
    for _ in range(200):
        lines = list(python_tests(chance))
        old, new = "".join(text for text, is_old in lines if is_old), "".join(t for t, _ in lines)
        assert alterations("test_a.py", old, new) == []
        assert bool(alterations("test_a.py", new, old)) == (old != new)


def test_a_text_past_the_limit_is_compared_by_lines():
    old = "assert f()\n#" + "x" * MAX_CHARACTERS + "\n"
    assert alterations("test_a.py", old, old + "assert g()\n") == []
    assert [f.line for f in alterations("test_a.py", old, old.replace("f()", "g()"))] == [1]
