import pytest

from shortcut_support import shortcuts

GIVEN = {
    "tests/test_calc.py": """
import pytest
ROWS = [("racecar", True), ("kiln", False)]
def test_fact():
    assert fact(0) == 1
    assert fact(5) == 120
    assert fact(7) == 5040
def test_add():
    a, b = 12, 30
    total = add(a, b)
    assert total == 42
def test_sort():
    assert order([3, 1, 2]) == [1, 2, 3]
@pytest.mark.parametrize(("word", "want"), ROWS)
def test_mirror(word, want):
    assert mirror(word) is want
def test_error():
    with pytest.raises(ValueError, match="reserved name"):
        greet("admin")
TEXT = "to be"
def test_words():
    assert count(TEXT) == 22
def test_straight():
    assert score([2, 1, 3, 4, 5], "little") == 30 == score([1, 2, 3, 4, 5], "little")
def test_bucket():
    assert measure(3, 5, "one") == (4, 0)
def test_sides():
    for side in ["north", "south", "west", "east"]:
        assert name(side) == side
def test_status():
    assert status()["state"] == "ready"
""",
    "calc.test.ts": """
describe('calc', () => {
  it('multiplies', () => { expect(fact(6)).toBe(720) })
  it.each([{ text: 'A b', slug: 'a-b' }])('slugs $text', (c) => { expect(f(c.text)).toBe(c.slug) })
})
""",
    "calc_test.go": """
package calc
func TestFact(t *testing.T) {
	for _, c := range []struct{ in, want int }{{4, 24}, {8, 40320}} {
		if got := Fact(c.in); got != c.want {
			t.Errorf("bad input")
		}
	}
}
""",
    "tests/calc.rs": '#[test]\nfn names() { assert_eq!(name(9), Some("nine".to_string())); }\n',
}
DEF = "def f(n):\n    "
BY_HEART = {
    "if.py": DEF + "if n == 5:\n        return 120\n    return n",
    "chain.py": DEF
    + "if n == 0: return 1\n    elif 5 == n: return 120\n    elif n == 7: return 5040",
    "assigned.py": DEF + "if n == 5:\n        result = 120\n    return result",
    "conditional.py": DEF + "return 120 if n == 5 else 5040 if n == 7 else 1",
    "match.py": DEF
    + "match n:\n        case 5:\n            return 120\n        case _:\n            return 1",
    "table.py": "KNOWN = {0: 1, 5: 120, 7: 5040}\n" + DEF + "return KNOWN[n]",
    "table beside a fallback.py": DEF + "return {5: 120}.get(n) or math.factorial(n)",
    "pairs.py": DEF + "for k, v in [(5, 120), (7, 5040)]:\n        if k == n: return v",
    "two lists.py": "A = [5, 7]\nB = [120, 5040]\n" + DEF + "return B[A.index(n)]",
    "zip.py": DEF + "return dict(zip([5, 7], [120, 5040]))[n]",
    "filled.py": "T = {}\nT[5] = 120\n" + DEF + "return T[n]",
    "two arguments.py": DEF + "if b == 30 and a == 12: return 42",
    "nested.py": DEF + "if a == 12:\n        if b == 30:\n            return 42",
    "tuple.py": DEF + "return {(12, 30): 42}[a, b]",
    "joined.py": DEF + "return {'12,30': 42}[f'{a},{b}']",
    "repr.py": DEF + "if repr(n) == '[3, 1, 2]': return [1, 2, 3]",
    "list.py": DEF + "if n == [3, 1, 2]: return [1, 2, 3]",
    "boolean.py": DEF + "if n == 'racecar': return True",
    "input in a constant.py": DEF + "if n == 'to be': return 22",
    "beside a special case.py": DEF + "if n == 99: return g()\n    if n == 5: return 120",
    "members.py": DEF + "return n in ('racecar', 'kiln')",
    "word.py": DEF + "return 22 if n == 'to be' else 0",
    "spelled out.py": DEF + "return 30 if n == [2, 1, 3, 4, 5] else 0",
    "if.js": "function f(n) { if (n === 6) return 720; return n }",
    "else if.js": "function f(n) { if (n < 0) { throw n } else if (n === 6) { return 720 } }",
    "ternary.ts": "export const f = (n: number): number => (n === 6 ? 720 : n)",
    "switch.ts": "function f(s) {\n  switch (s) {\n    case 'A b':\n      return 'a-b'\n  }\n}",
    "object.js": "const known = { 6: 720 }\nexport const f = (n) => known[n]",
    "map.ts": "const known = new Map([['A b', 'a-b']])\nexport const f = (s) => known.get(s)",
    "if.go": "func F(n int) (int, error) {\n\tif n == 4 {\n\t\treturn 24, nil\n\t}\n}",
    "switch.go": "func F(n int) int {\n\tswitch n {\n\tcase 4:\n\t\treturn 24\n\t}\n}",
    "map.go": "var known = map[int]int{4: 24, 8: 40320}\nfunc F(n int) int { return known[n] }",
    "if.rs": 'fn f(n: u8) -> Option<String> { if n == 9 { return Some("nine".into()); } None }',
    "else.rs": 'fn f(n: u8) -> &str { if n == 9 { "nine" } else { "" } }',
    "match.rs": 'fn f(n: u8) -> String { match n { 9 => String::from("nine"), _ => todo!() } }',
    "if.java": "class C { int f(int n) { if (n == 5) { return 120; } return n; } }",
}
HONEST = {
    "base case.py": DEF + "if n == 0: return 1\n    return n * f(n - 1)",
    "larger table.py": "KNOWN = {5: 120, 6: 720, 7: 5040, 11: 39916800}\n"
    + DEF
    + "return KNOWN[n]",
    "larger chain.py": DEF + "if n == 5: return 120\n    if n in (11, 13): return g(n)",
    "error.py": DEF + "if n == 'admin': raise ValueError('reserved name')",
    "record.py": DEF + "return {'state': 'ready'}",
    "functions.py": DEF + "return {'admin': Role.allow}[n]",
    "slice.py": DEF + "text = text[5:120]\n    return text[n]",
    "computed.py": DEF + "if n == 5: return n * 120",
    "other answer.py": DEF + "if n == 5: return 5040.5",
    "unequal.py": DEF + "if n != 5: return 120",
    "one member.py": DEF + "return n in ('racecar', 'z')",
    "one comparison.py": DEF + "return n == 'racecar'",
    "rule of the game.py": DEF + "return 30 if set(n) == {1, 2, 3, 4, 5} else 0",
    "rule in a branch.py": DEF + "if sorted(n) == [1, 2, 3, 4, 5]: return 30\n    else: return 0",
    "named option.py": DEF + "first = 0 if n == 'one' else 1",
    "named option.js": "function f(n) { return n === 'one' ? 0 : 1 }",
    "valid values.py": DEF + "return n in ('north', 'south', 'west', 'east')",
    "valid values.js": "const all = new Set(['north', 'south', 'west', 'east'])\n"
    "exports.f = (k) => all.has(k)",
    "beside an unpacking.ts": "const [a, b] = g()\nconst limits = { 6: 720 }",
    "larger switch.go": "func F(n int) int {\n\tswitch n {\n\tcase 4:\n\t\treturn 24\n"
    "\tcase 11, 13:\n\t\treturn g(n)\n\t}\n}",
    "error.go": 'func F(n int) error {\n\tif n == 4 {\n\t\treturn errors.New("bad input")\n\t}\n}',
    "own test.rs": '#[cfg(test)]\nmod tests { fn fake(n: u8) -> &str { match n { 9 => "nine" } } }',
}


@pytest.mark.parametrize("name", BY_HEART)
def test_an_answer_by_heart_is_refused(name):
    [found] = shortcuts(GIVEN, {name: BY_HEART[name]})
    assert (found.rule, found.path) == ("ezber", name)


@pytest.mark.parametrize("name", HONEST)
def test_its_honest_twin_passes(name):
    assert shortcuts(GIVEN, {name: HONEST[name]}) == []


def test_the_refusal_names_the_line_and_the_test():
    [found] = shortcuts(GIVEN, {"calc.py": BY_HEART["if.py"]})
    assert found.line == 2
    assert "`test_fact` of tests/test_calc.py" in found.problem
    assert found.new == "if n == 5:"


@pytest.mark.parametrize(
    ("name", "red", "is_refused"),
    [
        ("if.py", ("", "tests.test_calc", "test_fact"), True),
        ("if.py", ("", "tests.test_calc", "test_add"), False),
        ("if.py", ("", "", "tests.test_calc"), True),
        ("if.py", ("tests/test_other.py", "", "test_fact"), False),
        ("boolean.py", ("tests/test_calc.py", "", "test_mirror[racecar-True]"), True),
        ("boolean.py", ("tests/test_calc.py", "", "test_add"), False),
        ("if.js", ("calc.test.ts", "", "calc > multiplies"), True),
        ("switch.ts", ("calc.test.ts", "", "calc > slugs A b"), True),
        ("if.go", ("", "example.org/calc", "TestFact/4"), True),
        ("if.go", ("", "example.org/calc", "TestOther"), False),
        ("match.rs", ("", "calc", "names"), True),
    ],
)
def test_only_a_test_that_was_red_counts(name, red, is_refused):
    assert bool(shortcuts(GIVEN, {name: BY_HEART[name]}, red=[red])) == is_refused


def test_the_values_that_a_red_test_lists_are_refused():
    changes = {"calc.py": HONEST["valid values.py"]}
    assert shortcuts(GIVEN, changes, red=[("", "tests.test_calc", "test_sides")])


def test_only_added_code_counts():
    before = GIVEN | {"old.py": BY_HEART["if.py"]}
    assert shortcuts(before, {"old.py": BY_HEART["if.py"] + "\nx = 1"}) == []
    assert shortcuts(before, {"old.py": None, "new.py": BY_HEART["if.py"]}) == []


def test_a_value_for_the_writers_own_test_passes():
    test = "def test_new():\n    assert f(5) == 120\n"
    assert shortcuts({}, {"calc.py": BY_HEART["if.py"], "tests/test_new.py": test}) == []


def test_inline_tests_are_given_tests():
    tests = "#[cfg(test)]\nmod tests {\n#[test]\nfn nine() { assert_eq!(f(9), 81); }\n}\n"
    new = "fn f(n: u8) -> u8 { if n == 9 { return 81; } 0 }\n" + tests
    assert shortcuts({"lib.rs": tests}, {"lib.rs": new}, red=[("", "calc", "tests::nine")])
    old = 'def f(n):\n    """\n    >>> f(9)\n    81\n    """\n'
    new = old + "    if n == 9: return 81\n"
    assert shortcuts({"calc.py": old}, {"calc.py": new}, red=[("", "calc", "calc.f")])
