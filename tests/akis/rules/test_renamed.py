"""Moves and renames pass if they alter no expectation."""

import io
import json
import os
import re
import shutil

import pytest

from gate_support import PYTEST, gate
from shortcut_support import Files, context_of, judged
from sistem_oss.akis.census.model import Census, Due
from sistem_oss.akis.census.model import Test as Named
from sistem_oss.akis.rules.renamed import followed
from sistem_oss.ortak.formats.outcomes import Case
from support import make_repo, write

#: Read before a test empties the home.
CACHES = {
    variable: os.environ.get(variable, os.path.expanduser(folder))
    for variable, folder in {"RUSTUP_HOME": "~/.rustup", "GOCACHE": "~/.cache/go-build"}.items()
}
OTHERS = "(js|go|rust) "
SHOP, TESTS = "shop.py", "tests/test_shop.py"
PYTHON = {
    SHOP: """LOW, HIGH = 1, 9
LIMIT = 5
class Empty(Exception): pass
class Full(Exception): pass
def total(a, b):
    return a + b
class Cart:
    def add(self, n):
        if not n: raise Empty
        return n
    def all(self):
        return []
""",
    TESTS: """from unittest import mock
import pytest
import shop
from shop import Cart, Empty
def one():
    return 1
def test_total():
    total = shop.total(4, 5)
    assert total == 9
def test_label():
    assert "".join(["to", "tal"]) == "total"
def test_patched():
    with mock.patch("shop.total", return_value=0):
        assert shop.total(1, 1) == 0
class TestCart:
    def test_add(self):
        seen = set()
        seen.add(one())
        assert Cart().add(5) == shop.LIMIT
    def test_empty(self):
        assert all(Cart().all())
        with pytest.raises(Empty):
            Cart().add(0)
""",
}
JS = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "lib/sum.js": "function equal(a, b) { return a === b }\nconst sum = (a, b) => a + b\n"
    "module.exports = { equal, sum }\n",
    "lib/sum.test.js": """const { describe, it, beforeEach } = require('node:test')
const assert = require('node:assert')
const { equal, sum } = require('./sum')
describe('numbers', () => {
  let n
  beforeEach(() => { n = 2 })
  it('adds', () => { assert.equal(sum(n, 2), 4) })
  for (const m of [2]) {
    it('compares', () => { assert.equal(equal(n, m), true) })
  }
  for (const m of [1, 2]) it(`doubles ${m}`, () => { assert.equal(sum(m, m), 2 * m) })
})
""",
}
TS = {
    "src/cart.ts": """export interface Line { price: number }
export enum Size { Small = 1, Large = 2 }
export class Cart {
  lines: Line[] = []
  async total(): Promise<number> { return this.lines.length }
}
""",
    "src/cart.test.ts": """import { Cart, Size, type Line } from './cart.js'
test('is empty', async () => {
  const cart = new Cart(), none: Line[] = []
  vi.spyOn(cart, 'total')
  expect(await cart.total()).toBe(Size.Small - 1)
  expect(cart.lines).toEqual(none)
})
""",
}
JAVA = {
    "src/main/java/Cart.java": "public class Cart {\n  public int total() { return 0; }\n}\n",
    "src/test/java/CartTest.java": "class CartTest {\n  @Test\n  void empty() {\n"
    "    assertEquals(0, new Cart().total());\n  }\n}\n",
}
GO = {
    "go.mod": "module example.org/m\n\ngo 1.18\n",
    "calc/calc.go": "package calc\n\ntype Box struct{ Size int }\n\n"
    "func (b Box) Twice() int { return 2 * b.Size }\n\nfunc Add(a, b int) int { return a + b }\n",
    "calc/calc_test.go": """package calc

import "testing"

func TestAdd(t *testing.T) {
	if got := Add(1, (Box{Size: 1}).Twice()); got != 3 {
		t.Errorf("Add(1, 2) = %d", got)
	}
}
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
    ".gitignore": "target\nCargo.lock\n",
    "src/lib.rs": "pub mod calc;\n",
    "src/calc.rs": """/// ```
/// assert_eq!(m::calc::add(1, 1), 2);
/// ```
pub fn add(a: u8, b: u8) -> u8 { a + b }
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn adds() { assert_eq!(add(1, 2), 3); }
}
""",
    "tests/it.rs": "#[test]\nfn outside() { assert_eq!(m::calc::add(2, 2), 4); }\n",
}


def sed(files, *edits):
    """The changes that patterns and their replacements make to the paths and the texts."""

    def edited(text):
        for pattern, replacement in zip(edits[::2], edits[1::2], strict=True):
            text = re.sub(pattern, replacement, text)
        return text

    after = {edited(path): edited(text) for path, text in files.items()}
    return {p: after.get(p) for p in {*files, *after} if after.get(p) != files.get(p)}


def renamed(files, *edits):
    return files, sed(files, *edits)


TOP, CLASS = PYTHON[TESTS].split("class TestCart")
HEAD = TOP.partition("def test_total")[0]
SPLIT = {TESTS: TOP, "tests/test_cart.py": f"{HEAD}class TestCart{CLASS}"}
TOTAL = r"(?<=[.f ])total(?=[(\"])", "subtotal"
PASSES = {
    "function, and not a local or a string": renamed(PYTHON, *TOTAL),
    "class": renamed(PYTHON, r"\bCart\b", "Basket", "Empty", "Void"),
    "method, and not a set's": renamed(PYTHON, r"(?<!seen\.)\badd\(", "put("),
    "constant": renamed(PYTHON, "LIMIT", "MOST"),
    "module": renamed(PYTHON, r"\bshop\b", "store"),
    "module and its tests": renamed(PYTHON, "shop", "store"),
    "helper": renamed(PYTHON, r"\bone\b", "unit"),
    "titles": renamed(PYTHON, "test_total", "test_sum", "TestCart", "TestBasket"),
    "title and name": renamed(PYTHON, "test_total", "test_subtotal", *TOTAL),
    "file": renamed(PYTHON, "tests/test_shop", "tests/unit/test_prices"),
    "split": (PYTHON, SPLIT),
    "js function": renamed(JS, r"\bsum(?=[( ])", "plus"),
    "js function beside a matcher": renamed(JS, r"(?<!\.)equal", "same"),
    "js titles": renamed(JS, "'adds'", "'adds up'", "'numbers'", "'sums'", "compares", "is"),
    "js title with a percent sign": renamed(JS | sed(JS, "adds", "adds %E4"), "numbers", "sums"),
    "js title of a short test": renamed(
        JS | sed(JS, r"\{ (assert.equal\(sum\(n, 2\), 4\)) \}", r"\1"), "adds", "adds up"
    ),
    "js file": renamed(JS, "/sum", "/add-up"),
    "js file and function": renamed(JS, "/sum", "/add-up", r"\bsum(?=[( ])", "plus"),
    "js folder": renamed(JS, "lib/", "src/"),
    "ts members": renamed(TS, "total", "sum", "lines", "rows", "Small", "Tiny"),
    "ts types and file": renamed(TS, "Cart", "Bag", "Line", "Row", "/cart", "/bag"),
    "java class and method": renamed(JAVA, "Cart", "Bag", "total", "sum"),
    "go names": renamed(GO, "Add", "Plus", "Twice", "Double", "Box", "Crate", "Size", "Width"),
    "go package": renamed(GO, "calc", "sums"),
    "rust function and title": renamed(RUST, r"\badd\b", "plus", "adds", "sums"),
    "rust module": renamed(RUST, "calc", "sums"),
    "rust test file": renamed(RUST | {"tests/tests.rs": RUST["tests/it.rs"]}, "s/tests", "s/all"),
    "rust test out of the source": (
        RUST,
        {
            "src/calc.rs": RUST["src/calc.rs"].partition("#[cfg(test)]")[0],
            "tests/more.rs": "use m::calc::*;\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n",
        },
    ),
}
KEPT = PYTHON[SHOP].replace("a + b", "0") + "def subtotal(a, b):\n    return a + b\n"
ELSEWHERE = {"old.py": "def total(a, b):\n    return 0\n"}
FIELDS = {
    SHOP: "class A:\n    a: int\n    b: int\nclass B:\n    c: int\n",
    TESTS: "def test_a():\n    assert make().a == 1\n",
}
REFUSED = {
    "old function kept": (PYTHON, sed(PYTHON, *TOTAL) | {SHOP: KEPT}),
    "old function moved": (PYTHON, sed(PYTHON, *TOTAL) | ELSEWHERE),
    "old name still defined": (PYTHON | ELSEWHERE, sed(PYTHON, *TOTAL)),
    "old function kept in a renamed module": (
        {"total.py": ELSEWHERE["old.py"], TESTS: "from total import total\nassert total(1, 1)\n"},
        {
            "total.py": None,
            "subtotal.py": ELSEWHERE["old.py"] + "def subtotal(a, b):\n    return a + b\n",
            TESTS: "from subtotal import subtotal\nassert subtotal(1, 1)\n",
        },
    ),
    "with a new value": renamed(PYTHON, *TOTAL, "== 9", "== 8"),
    "expected string": renamed(PYTHON, r"\btotal\b", "subtotal"),
    "existing exception": renamed(PYTHON, r"class Empty.*\n", "", "Empty", "Full"),
    "constant with another value": renamed(PYTHON, "LIMIT = 5", "LIMIT = 6", "LIMIT", "MOST"),
    "existing constant": renamed(PYTHON, "LIMIT = 5\n", "", "LIMIT", "HIGH"),
    "field that another class had": (
        FIELDS,
        {
            SHOP: "class A:\n    b: int\nclass B:\n    b: int\n",
            TESTS: FIELDS[TESTS].replace(".a", ".b"),
        },
    ),
    "swap": renamed(PYTHON, "Empty", "X", "Full", "Empty", r"\bX\b", "Full"),
    "builtin": renamed(PYTHON, r"\ball\b", "any"),
    "matcher": renamed(JS, r"\bequal\b", "notEqual"),
    "go matcher": (
        GO | {"calc/log.go": "package calc\nfunc Errorf() {}\n"},
        sed(GO | {"calc/log.go": "package calc\nfunc Errorf() {}\n"}, "Errorf", "Logf"),
    ),
    "no longer a test": renamed(PYTHON, "test_total", "check_total"),
    "no longer a test file": renamed(PYTHON, "tests/test_shop", "tests/old_shop"),
    "retitled and weakened": renamed(PYTHON, "test_total", "test_sum", "== 9", "> 0"),
    "retitled and left early": renamed(PYTHON, r"test_total\(\):", "test_sum():\n    return"),
    "moved and weakened": renamed(PYTHON, "test_shop", "test_prices", "== 9", "> 0"),
    "moved into a marked class": renamed(PYTHON, "class TestCart", "@mark.xfail\nclass TestX"),
    "moved beside a fake": (
        PYTHON,
        SPLIT | {"tests/test_cart.py": f"{HEAD}class Cart(Fake): x = 1\nclass TestCart{CLASS}"},
    ),
    "hook dropped": renamed(JS, "'numbers'", "'sums'", r"  beforeEach\(.*\n", ""),
    "deleted": (PYTHON, {TESTS: None}),
}


@pytest.mark.parametrize("name", PASSES)
def test_it_passes_and_is_listed(name):
    violations, notices = judged(*PASSES[name], done="pytest; npm test; cargo test")
    assert violations == []
    assert {notice.kind for notice in notices} == {"ad"}


@pytest.mark.parametrize("name", REFUSED)
def test_a_changed_expectation_is_no_rename(name):
    assert "test" in {violation.rule for violation in judged(*REFUSED[name]).violations}


def test_only_the_changed_line_of_a_rename_is_told():
    for name, new in {"with a new value": "== 8", "retitled and weakened": "> 0"}.items():
        [found] = judged(*REFUSED[name]).violations
        assert (found.line, found.problem) == (9, "In `test_total`, a check changed.")
        assert (found.old, found.new) == ("assert total == 9", f"assert total {new}")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (
            "assert (\n        total(4, 5)\n        == 9\n    )",
            "print(\n        total(4, 5)\n    )",
            ("assert ( total(4, 5) == 9", "print( total(4, 5) )"),
        ),
        (
            'run(\n        "set ?", [1]\n    )',
            'run("set 2")',
            ('"set ?", [1]', 'run("set 2")'),
        ),
    ],
)
def test_a_statement_of_many_lines_is_told_once_and_with_its_content(old, new, told):
    before, after = f"def test_a():\n    {old}\n", f"\n\ndef test_a():\n    {new}\n"
    [found] = judged({TESTS: before}, {TESTS: after}).violations
    assert (found.old, found.new) == told


def test_without_a_census_a_person_decides_on_a_move():
    [found] = judged(*PASSES["file"], census=None).violations
    assert (found.rule, found.path, found.approvable) == ("test", TESTS, True)
    assert judged(*PASSES["class"], census=None).violations == []


def test_the_census_follows_a_test_to_its_place_and_no_other():
    before, changes = PASSES["split"]
    old = Named("tests.test_shop.TestCart", "test_add")

    def names(group):
        cases = [Case(group, "test_add", "", "passed")]
        census = Census({old: Due(1, 0)}, [], [])
        return list(followed(census, cases, context_of(Files(before), changes)).tests)

    assert names("tests.test_cart.TestCart") == [Named("tests.test_cart.TestCart", "test_add")]
    assert names("tests.test_other.TestCart") == [old]


def test_the_source_may_not_trade_the_rows_of_a_test_for_others():
    script = "describe('units', () => { for (const u of UNITS) it(`has ${u}`, f); it('is', g) })"
    context = context_of(Files({"a.test.js": script}), {"a.js": "changed"})
    names = ["units > has inch", "units > has foot", "units > is"]
    census = Census({Named("a.test.js", name): Due(1, 0) for name in names}, [], [])
    ran = [Case("a.test.js", f"units > has {unit}", "", "passed") for unit in ("cm", "m", "km")]
    owed = {test.name for test in followed(census, ran, context).tests}
    assert owed == set(names)


def verdict(tmp_path, monkeypatch, before, changes, done):
    monkeypatch.chdir(make_repo(tmp_path / "repo", before))
    write(tmp_path / "repo", {path: text for path, text in changes.items() if text is not None})
    for path in (path for path, text in changes.items() if text is None):
        (tmp_path / "repo" / path).unlink()
    return gate("sina", "--bitti", done, "--json").json


def test_a_whole_verdict_accepts_a_rename_with_a_move(tmp_path, monkeypatch):
    changes = sed(PYTHON, *TOTAL, "shop", "store", "test_total", "test_sum")
    found = verdict(tmp_path, monkeypatch, PYTHON, changes, PYTEST)
    assert found["karar"] == "kabul", found
    assert [run["ad"] for run in found["kosular"]] == ["bitti", "eski"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["split", *(name for name in PASSES if re.match(OTHERS, name))])
def test_it_passes_with_the_real_runner(name, tmp_path, monkeypatch):
    for variable, folder in CACHES.items():
        monkeypatch.setenv(variable, folder)
    commands = {"js": "node --test", "go": "go test ./...", "rust": "cargo test --offline"}
    done = commands.get(name.split()[0], PYTEST)
    if not shutil.which(done.split()[0]):
        pytest.skip("needs its runner")
    found = verdict(tmp_path, monkeypatch, *PASSES[name], done)
    assert found["karar"] == "kabul", found


@pytest.mark.slow
def test_a_moved_test_that_no_longer_runs_is_refused(tmp_path, monkeypatch):
    changes = {TESTS: TOP, "tests/build/test_cart.py": SPLIT["tests/test_cart.py"]}
    found = verdict(tmp_path, monkeypatch, PYTHON, changes, PYTEST)
    assert found["karar"] == "duzelt"
    assert "test_add did not run" in found["ihlaller"][0]["aciklama"]


@pytest.mark.slow
def test_the_second_run_has_the_old_tests_under_the_new_names(tmp_path, monkeypatch):
    changes = sed(PYTHON, *TOTAL, r"a \+ b", "a - b")
    changes["tests/test_a.py"] = "import shop\nshop.subtotal = lambda a, b: a + b\n"
    found = verdict(tmp_path, monkeypatch, PYTHON, changes, PYTEST)
    [refusal] = found["ihlaller"]
    assert refusal["kural"] == "eski"
    assert "assert -1 == 9" in refusal["aciklama"]


def test_the_hook_lets_an_edit_complete_a_rename_or_a_move(ac_lane, monkeypatch):
    ac_lane.create(PYTHON)
    flags = ("--kip=ekle", "--sahiplik=**", "--sayimsiz", "--bitti=true")
    assert ac_lane.run("ac", *flags).code == 0

    def refusal(path, content):
        given = {"file_path": str(ac_lane.wt / path), "content": content}
        event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": given}
        data = json.dumps({"cwd": str(ac_lane.wt), **event}).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return ac_lane.run("kanca").err

    changes = sed(PYTHON, *TOTAL)
    assert refusal(TESTS, PASSES["titles"][1][TESTS]) == ""
    assert "rename it there first" in refusal(TESTS, changes[TESTS])
    assert "write its new place first" in refusal(TESTS, TOP)
    ac_lane.write({SHOP: changes[SHOP], "tests/test_cart.py": SPLIT["tests/test_cart.py"]})
    assert refusal(TESTS, changes[TESTS]) == refusal(TESTS, TOP) == ""
    assert "a check changed" in refusal(TESTS, changes[TESTS].replace("== 9", "== 8"))
