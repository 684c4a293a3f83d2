"""Which mutants are made. Nothing is run here."""

import ast

import pytest

from sistem_oss.akis.mutation.mutant import applied
from sistem_oss.akis.mutation.trial import mutants_of
from sistem_oss.akis.tracing.source import Seen, Source
from sistem_oss.akis.tracing.tracer import Trace


def mutants(path, old, new, has_new_tests=False):
    source = Source(path, old, new)
    seen = Seen(ran=source.changed, ran_in_function=source.changed)
    return mutants_of(Trace({source: seen}, 1), has_new_tests=has_new_tests)


def undoings(*change):
    return [m for m in mutants(*change) if m.action.endswith(("undone", "back"))]


def shown(path, old, new):
    return {mutant.before_and_after() for mutant in mutants(path, old, new)}


PYTHON = """\
def fare(km, seen):
    log.debug("%s", km + 1)
    label = "ş" + seen.name
    seen.add(label)
    if (km) >= 3 and "ğ" not in seen:
        raise ValueError(km - 1)
    return km * 2
"""
SCRIPT = """\
export function fare(km: number, seen: Set<string>): number {
  console.log(km + 1)
  const label = 'ş' + seen.name
  seen.add((label))
  if ((km) >= 3 && seen.size) {
    throw new Error(km - 1)
  }
  return (km * 2)
}
"""
GO = """\
func Fare(km int, seen *Set) (int, error) {
	log.Print(km + 1)
	label := "ş" + seen.name
	seen.Add(label)
	if n := seen.size; km >= n {
		return 0, fmt.Errorf("%d", km-1)
	}
	return km * 2, nil
}
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_python_is_broken_line_by_line(ending):
    found = mutants("a.py", "", PYTHON.replace("\n", ending))
    assert [mutant.before_and_after()[1] for mutant in found] == [
        "pass",
        "pass",
        'if not ((km) >= 3 and "ğ" not in seen):',
        'if (km) >= 3 or "ğ" not in seen:',
        'if (km) > 3 and "ğ" not in seen:',
        'if (km) >= 3 and "ğ" in seen:',
        "pass",
        "return None",
        "return km + 2",
    ]
    for mutant in found:
        ast.parse(applied([mutant])[mutant.source])


def test_typescript_is_broken_line_by_line():
    assert shown("a.ts", "", SCRIPT) == {
        ("console.log(km + 1)", ""),
        ("seen.add((label))", ""),
        ("if ((km) >= 3 && seen.size) {", "if (!((km) >= 3 && seen.size)) {"),
        ("if ((km) >= 3 && seen.size) {", "if ((km) > 3 && seen.size) {"),
        ("if ((km) >= 3 && seen.size) {", "if ((km) >= 3 || seen.size) {"),
        ("throw new Error(km - 1)", ""),
        ("return (km * 2)", "return"),
        ("return (km * 2)", "return (km + 2)"),
    }


def test_go_is_broken_line_by_line():
    assert {after for _, after in shown("a.go", "", GO)} == {
        "",
        "if n := seen.size; !(km >= n) {",
        "if n := seen.size; km > n {",
        "return",
        "return km + 2, nil",
    }


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "def f(a):\n    pass\n", 'def f(a: int) -> None:\n    """Words."""\n    pass\n'),
        ("a.py", "import a\n", "import a\nimport b  # for later\n"),
        ("a.py", "def f():\n    g()\n", "def f():\n    logger.info('x')\n    g()\n"),
        ("a.py", "def f():\n    a = g(); a.h()\n", "def f():\n    b = g(); b.h()\n"),
        ("a.py", "A = [1, 'a']\n", 'A = [\n    1,\n    "a",\n]\n'),
        ("a.py", "__all__ = ['a']\n", "__all__ = ['a', 'b']\n"),
        ("a.py", "class A(object):\n    b = 1\n", "class A:\n    b = 1\n"),
        ("a.js", "let a = f()\n", "'use strict'\nconst a = f()\n"),
        ("a.go", "var a = map[int]interface{}{}\n", "var a = map[int]any{}\n"),
        ("a.py", "__version__ = '1'\n", "__version__ = '2'\n"),
        ("a.py", "x = 1\n\ndef unused():\n    return 1\n", "x = 1\n"),
        ("a.ts", "interface A { a: 1 }\n", "interface A { a: 2 }\nexport type B = A\n"),
        ("a.js", "const a = f('x', 1)\n", '// Why.\nconst a = f(\n  "x",\n  1,\n);\n'),
        ("a.rs", "fn f() { g(); }\n", "use a::b;\n/// Words.\nfn f() {\n    g();\n}\n"),
    ],
)
def test_what_no_test_could_notice_is_not_undone(path, old, new):
    assert undoings(path, old, new) == []


def test_code_that_moved_into_a_function_is_not_put_back():
    body, rest = "    a.sort()\n    a.pop()\n", "def g():\n    x()\n    y()\n    z()\n"
    old, new = f"def f(a):\n{body}{rest}", f"def f(a):\n    h(a)\n{rest}def h(a):\n{body}"
    assert [m for m in mutants("a.py", old, new) if m.action.endswith("undone")] == []


def test_the_hunks_of_one_function_are_undone_together():
    old = "func Set() error {\n\terr := parse()\n\tstore()\n\treturn err\n}\n"
    new = old.replace("\tstore", "\tif err != nil {\n\t\treturn bad\n\t}\n\tstore")
    (undone,) = undoings("a.go", old, new.replace("n err", "n nil"))
    assert applied([undone])[undone.source] == old


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("line = parse(text, 10) + 1\n    return line", True),
        ("return number(text)\ndef number(text):\n    return int(text) + 1", True),
        ("return sum(map(ord, text))", True),
        ("if not text:\n        return 1\n    return parse(text, 10) + 1", True),
        ("return parse(10, text) + 1", False),
        ("return parse(text, 0) + 1", False),
        ("return parse(text.strip(), 10) + 1", False),
        ("return parse(text, 10)", False),
    ],
)
def test_what_may_be_a_refactoring_is_not_undone_beside_a_new_test(new, expected):
    head = "def f(text):\n    "
    change = "a.py", head + "return parse(text, 10) + 1\n", f"{head}{new}\n"
    assert (len(undoings(*change)), len(undoings(*change, True))) == (1, not expected)


@pytest.mark.parametrize(
    ("path", "body", "count"),
    [
        ("a.js", "if (a.b(1) + 1 > c[0] && d) g()", 1),
        ("a.js", "if (a > top) top = a", 0),
        ("a.js", "return a < b ? a : b", 0),
        ("a.go", "if a == b {\n\treturn 0\n}\nif a < b {\n\treturn 1\n}", 0),
    ],
)
def test_a_boundary_that_makes_no_difference_is_not_moved(path, body, count):
    head = "func" if path == "a.go" else "function"
    found = mutants(path, "", f"{head} f() {{\n{body}\n}}\n")
    moved = [m.shown for m in found if m.action == "this boundary moves"]
    assert moved == ["a.b(1) + 1 >= c[0]"] * count


def test_named_results_are_not_said_to_be_lost():
    new = "func (c *C) Now() (day int, err error) {\n\treturn day, nil\n}\n"
    assert mutants("a.go", "", new) == []


def test_a_constant_that_is_gone_may_be_a_refactoring():
    rest = "const B = 1\nf(B + %d)\n"
    change = "a.js", "const A = /a/\n" + rest % 1, rest % 2
    assert (len(undoings(*change)), len(undoings(*change, True))) == (2, 1)


def test_code_that_was_only_laid_out_anew_is_not_broken():
    assert mutants("a.js", "f(a + b)\n", "f(\n  a + b,\n);\n") == []


def test_a_new_indentation_is_undone():
    old = "def f(a):\n    if a:\n        g()\n        h()\n"
    (undone, *_) = mutants("a.py", old, old.replace("        h()", "    h()"))
    assert applied([undone])[undone.source] == old


@pytest.mark.parametrize("path", ["a.rs", "a.rb", "a.lua"])
def test_each_hunk_is_undone_alone_in_any_language(path):
    old = "f(1);\nkeep();\ng();\nkeep();\nlast(1);"
    found = mutants(path, old, "f(2);\nkeep();\nkeep();\nlast(2);")
    assert [applied([mutant])[mutant.source].split() for mutant in found] == [
        ["f(1);", "keep();", "keep();", "last(2);"],
        ["f(2);", "keep();", "g();", "keep();", "last(2);"],
        ["f(2);", "keep();", "keep();", "last(1);"],
    ]
