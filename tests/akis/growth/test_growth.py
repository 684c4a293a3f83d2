"""In each case a line that starts with `+` is added, and one that starts with `-` is removed."""

import ast

import pytest

from sistem_oss.akis.growth.alterations import Finding, alterations

PYTHON = "import pytest\nfrom calc import add\n"
ADD = PYTHON + "def test_add():\n    total = add(1, 2)\n"
CHECK = "    assert total == 3\n"
JS = "import { add } from './calc'\ntest('adds', () => {\n  let total = add(1, 2)\n"
EXPECT = "  expect(total).toBe(3)\n})\n"
GO = "package calc\nfunc TestAdd(t *testing.T) {\n\tgot := Add(1, 2)\n"
GO_CHECK = '\tif got != 3 {\n\t\tt.Errorf("got %d", got)\n\t}\n'
RUST = "#[test]\nfn adds() {\n    let total = add(1, 2);\n"
RUST_CHECK = "    assert_eq!(total, 3);\n}\n"
JAVA = "class AddTest {\n  @Test\n  void adds() {\n    int total = add(1, 2);\n"
JAVA_CHECK = "    assertEquals(3, total);\n  }\n"

GROWTH = {
    "test.py": ADD + CHECK + "+def test_more():\n+    total = add(2, 2)\n+    return\n",
    "assertion.py": ADD + "+    assert total > 0\n" + CHECK,
    "second call.py": ADD + CHECK + "+    total = add(2, 2)\n+    assert total == 4\n",
    "first call.py": "def test_a():\n+    n = f(0)\n+    assert n\n    n = f(1)\n    assert n\n",
    "row.py": "-@mark.parametrize('n', [1, 2])\n+@mark.parametrize('n', [0, 1, 2, 3])\n" + ADD[35:],
    "row and comma.py": "CASES = [\n-    (1, 2)\n+    (1, 2),\n+    (3, 4),\n]\n",
    "skipped row.py": "CASES = [\n    1,\n+    pytest.param(2, marks=pytest.mark.skip),\n]\n",
    "loop.py": "def test_a():\n-    for n in (1, 2):\n+    for n in (1, 2, 3):\n        assert n\n",
    "rows in a check.py": "-assert all(f(n) for n in [1])\n+assert all(f(n) for n in [1, 2])\n",
    "main.py": ADD + CHECK + "+if __name__ == '__main__':\n+    sys.exit(pytest.main())\n",
    "more rows.py": "CASES = [1]\n+CASES += [2]\ndef test_a():\n    assert all(CASES)\n",
    "mark.py": "+@pytest.mark.slow\ndef test_a():\n    assert f()\n",
    "mark for new tests.py": "+posix = pytest.mark.skipif(WIN, reason='')\n" + ADD + CHECK,
    "new skipped test.py": ADD + CHECK + "+def test_b():\n+    pytest.skip()\n",
    "fixture named like a local.py": "+@pytest.fixture\n+def total():\n+    return 1\n" + ADD,
    "branch in a fake.py": "def fake(n):\n+    if n == 2:\n+        return 4\n    return 1\n",
    "imports.py": "-from calc import add\n+from calc import (\n+    add,\n+    sub,\n+)\n",
    "comments.py": "def test_a():\n-    '''Old.'''\n-    assert f()  # a\n+    assert f()  # b\n",
    "black.py": "-assert(f('a',\n-   1_0)==(0XFF, .5))\n+assert f(\"a\", 10,) == (0xFF, 0.5)\n",
    "wrapped.py": "-assert a == 'x' 'y', 'm'\n+assert (\n+    a == 'xy'\n+), 'm'\n",
    "one line.py": "-for (a, b) in c: f(a); g(b)\n+for a, b in c:\n+    f(a)\n+    g(b)\n",
    "moved.py": "-def test_a():\n-    a()\ndef test_b():\n    b()\n+def test_a():\n+    a()\n",
    "split.py": ADD + CHECK + "+def test_b():\n+    total = add(2, 1)\n    assert total > 0\n",
    "same method.py": "class TestA:\n    def test_a(self): a()\n+class TestB:\n"
    "+    def test_a(self): b()\n",
    "test.js": JS + EXPECT + "+test.skip('later', () => { return })\n",
    "prettier.js": "-it('a', x => { f({'k': 1}); g(/'/) })\n+it(\"a\", (x) => {\n"
    "+  f({ k: 1, });\n+  g(/'/);\n+});\n",
    "chain.js": "program\n  .option('a')\n+  .option('b')\n  .option('c')\n  .parse()\n",
    "each.ts": "-it.each([[1]])('a', (n: number) => {\n"
    "+it.each([[1], [2]])('a', (n: number) => {\n  f(n)\n})\n",
    "require.js": "-const { a } = require('./a')\n+const { a, b } = require('./a')\n",
    "unpacked local.js": "it('a', () => {\n  const { n } = f()\n  g(n)\n})\n+const n = 1\n",
    "jsx.tsx": "it('a', () => {\n  render(<p>don't</p>)\n+  expect(1).toBe(f())\n})\n",
    "no more xfail.py": "-@pytest.mark.xfail(reason='a fixture')\ndef test_a():\n    assert f()\n",
    "no more skip.py": ADD + "-    if WIN:\n-        pytest.skip()\n" + CHECK,
    "no more skip.js": "-it.skip('a', () => {\n+it('a', () => {\n  f()\n})\n",
    "no more skip.go": GO + "-\tt.Skip()\n" + GO_CHECK + "}\n",
    "no more ignore.rs": "-#[ignore]\n" + RUST + RUST_CHECK,
    "no more feature.rs": '-#[cfg(feature = "a")]\n' + RUST + RUST_CHECK,
    "row.go": "var cases = []struct{ in, want int }{\n\t{1, 2},\n+\t{3, 4},\n}\n",
    "case that leaves.go": GO
    + "+\tif got < 0 {\n+\t\tt.Error(got)\n+\t\treturn\n+\t}\n"
    + GO_CHECK
    + "}\n",
    "gofmt.go": "+//go:build linux\n// +build linux\n\n" + GO + "}\n",
    "own loop.go": GO + "+\tfor {\n+\t\tbreak\n+\t}\n" + GO_CHECK + "}\n",
    "assertion.rs": RUST + "+    assert!(total > 0);\n" + RUST_CHECK,
    "overload.java": JAVA + JAVA_CHECK + "+  void adds(int n) { }\n}\n",
    "test.rb": "class T\n  def test_a\n    assert f\n  end\n+  def test_b\n+    skip\n+  end\n"
    "end\n",
    "test.cs": "class T {\n  [Fact]\n  void A() { Assert.True(F()); }\n+  [Fact]\n"
    "+  void B() { }\n}\n",
    "cases.json": '-[{"in": 1}]\n+[{"in": 1}, {"in": 2}]\n',
    "new.snap": "exports[`a 1`] = `1`;\n+\n+exports[`b 1`] = `2`;\n",
    "typed local.java": JAVA
    + "+    Sum other = f();\n+    Map<Sum, Long> m = f();\n    check(Sum.of(total));\n  }\n}\n",
    "bare block.go": GO
    + "+\t{\n+\t\tn := f(1)\n+\t\tcheck(n)\n+\t}\n\t{\n\t\tn := f(2)\n\t\tcheck(n)\n\t}\n}\n",
    "bare block.java": JAVA + "    { check(1); }\n+    { check(2); }\n    { check(3); }\n  }\n}\n",
    "after a generic call.ts": "it('a', () => {\n  check<A, B>()\n+  check<B, A>()\n})\n",
    "after a generic call.rs": "#[test]\nfn a() {\n    f::<A, B>();\n+    f::<B, A>();\n}\n",
    "wrapped default.js": "-const a = b ?? c\n+const a = b ??\n+  c\n",
    "case that starts like the next.py": ADD
    + "+    assert total\n+    total = add(2, 2)\n+    assert total == 4\n+    total = add(1, 2)\n"
    + CHECK,
    "first in a case.go": GO + "\tselect {\n\tcase n := <-c:\n+\t\tcheck(n)\n\t\tf(n)\n\t}\n}\n",
    "case with a break.js": JS
    + "  switch (total) {\n+    case 4:\n+      f()\n+      break\n    case 3:\n      f()\n  }\n"
    + EXPECT,
    "banner.snap": "-// Vitest Snapshot v1\n+// Vitest Snapshot v1, https://a.example\n`1`;\n",
    "output.go": "func Example() {\n\tf(1)\n+\tf(2)\n\t// Output:\n\t// 1\n+\t// 2\n}\n",
    "field.java": "class T {\n+  private Sum sum = f();\n  void same(Sum sum) { check(sum); }\n}\n",
    "local in a branch.java": JAVA
    + "+    if (a) { Sum s = f(); }\n    all(s -> check(s));\n  }\n}\n",
    "own copy.go": GO + "+\tgot := got\n" + GO_CHECK + "}\n",
    "second row.java": "-var rows = Stream.of(row(1));\n+var rows = Stream.of(row(1), row(2));\n",
    "arm.rs": RUST
    + "    match total {\n        3 => f(),\n+        4 => {\n+            g();\n+        }\n"
    + "        _ => panic!(),\n    }\n}\n",
    "rustfmt.rs": "-match n { 1 => { f() }, 2 => return, _ => { g(); }, }\n"
    "+match n {\n+    1 => f(),\n+    2 => {\n+        return;\n+    }\n+    _ => g(),\n+}\n",
    "plan.js": JS + "-  t.plan(1)\n+  t.plan(2)\n+  t.ok(total)\n" + EXPECT,
    "fixture.py": "-def test_a(db):\n+def test_a(capsys, db):\n    assert f()\n",
    "message.py": ADD + "-" + CHECK + "+    assert total == 3, f'got {total}'\n",
    "message.go": GO + '\tif got != 3 {\n-\t\tt.Errorf("a")\n+\t\tt.Errorf("b %d", got)\n\t}\n}\n',
    "subtest.go": GO + '-\tt.Run("a", func() {\n+\tt.Run("b", func() {\n' + GO_CHECK + "})\n}\n",
    "cases.csv": "1,2\n+2,3\n3,4\n",
    "local.py": "def test_a():\n-    for n in N:\n-        r = f(n)\n-        assert r, f'{r.a}'\n"
    "+    for row in N:\n+        got = f(row)\n+        assert got, f'{got.a}'\n",
    "local of a branch.py": "def test_a():\n-    with f() as c:\n-        r, n = c.r\n-    g(r)\n"
    "+    with f() as client:\n+        got, _ = client.r\n+    g(got)\n",
    "loop.js": "it('a', () => {\n-  for (let c of A) { f(c) }\n+  for (let n of A) { f(n) }\n})\n",
    "lambda.py": "def test_a():\n-    assert f(lambda x: 1)\n+    assert f(lambda _: 1)\n",
    "type hints.py": "-def test_a(db, n=1):\n+def test_a(db: Db, n: int = 1) -> None:\n    f(db)\n",
    "unused parameter.go": "-func TestA(t *testing.T) {\n+func TestA(_ *testing.T) {\n\tf()\n}\n",
    "local.go": "func TestA() {\n-\tfor i, v := range a { f(i, v) }\n"
    "+\tfor n, row := range a { f(n, row) }\n}\n",
    "local.rs": "#[test]\nfn t() {\n-    let mut a = f();\n-    g(a);\n"
    "+    let mut args = f();\n+    g(args);\n}\n",
    "parameters.js": "it('a', () => {\n-  f((err, res) => g(res))\n+  f((_err, r) => g(r))\n})\n",
    "synonyms.js": "-test('a', () => { let n = f() })\n+it('a', () => { const n = f() })\n",
    "braces.js": "-if (a) f(1); else g(2);\n+if (a) {\n+  f(1);\n+} else {\n+  g(2);\n+}\n",
    "braces.java": JAVA
    + "-    for (int n : all) f(n);\n+    for (int n : all) { f(n); }\n  }\n}\n",
}
ALTERATIONS = {
    "expected value.py": ADD + "-" + CHECK + "+    assert total == 4\n",
    "or True.py": ADD + "-" + CHECK + "+    assert total == 3 or True\n",
    "or True below.py": ADD + "    assert (\n        total == 3\n+        or True\n    )\n",
    "tuple.py": ADD + "-" + CHECK + "+    assert (total == 3,)\n",
    "tolerance.py": "-assert x == approx(3)\n+assert x == approx(3, abs=9)\n",
    "tolerance below.py": "assert x == approx(\n    3,\n+    abs=9,\n)\n",
    "wider list.py": "-assert f() in [1]\n+assert f() in [1, 2]\n",
    "wider expectation.py": "-expected = [1]\n+expected = [1, 2]\n",
    "argument.py": "-total = add(1, 2)\n+total = add(1, 2, 0)\n",
    "repeated argument.py": "-total = add(1, 2)\n+total = add(1, 2, 2)\n",
    "removed.py": ADD + "-" + CHECK,
    "removed row.py": "CASES = [\n    1,\n-    2,\n]\n",
    "return.py": ADD + "+    return\n" + CHECK,
    "return in a branch.py": ADD + "+    if total != 3: return\n" + CHECK,
    "continue.py": "def test_a():\n    for n in N:\n+        continue\n        assert f(n)\n",
    "return in a helper.py": "def same(a, b):\n+    return\n    assert a == b\n",
    "skip.py": ADD + "+    pytest.skip('later')\n" + CHECK,
    "skip mark.py": "+@pytest.mark.skip\ndef test_a():\n    assert f()\n",
    "xfail on a class.py": "+@pytest.mark.xfail\nclass TestA:\n    def test_a(self): a()\n",
    "skipped old row.py": "C = [param(\n    1,\n+    marks=pytest.mark.xfail,\n)]\n",
    "module skip.py": "+pytestmark = pytest.mark.skip\n" + ADD + CHECK,
    "importorskip.py": "+pytest.importorskip('nothing')\n" + ADD + CHECK,
    "try.py": ADD
    + "-"
    + CHECK
    + "+    try:\n+    "
    + CHECK
    + "+    except Exception:\n+        pass\n",
    "handler.py": ADD
    + "    try:\n    "
    + CHECK
    + "+    except Exception: pass\n    finally: a()\n",
    "if False.py": ADD + "-" + CHECK + "+    if False:\n+    " + CHECK,
    "in a string.py": ADD + "+    '''\n" + CHECK + "+    '''\n",
    "cut off.py": ADD + "+def unused():\n" + CHECK,
    "again.py": ADD + CHECK + "+def test_add():\n+    add(0, 0)\n",
    "again by assignment.py": ADD + CHECK + "+test_add = None\n",
    "deleted name.py": ADD + CHECK + "+del test_add\n",
    "class again.py": "class TestA:\n    def test_a(self): a()\n+class TestA: pass\n",
    "actual.py": ADD + "+    total = 3\n" + CHECK,
    "actual in a branch.py": ADD + "+    if total != 3:\n+        total = 3\n" + CHECK,
    "field.py": "def test_a():\n    r = f()\n+    r.code = 0\n    assert r.code == 0\n",
    "subject.py": ADD + CHECK + "+def add(a, b):\n+    return 3\n",
    "own assertion.py": "class T(TestCase):\n    def test_a(self):\n"
    "        self.assertTrue(f())\n+    def assertTrue(self, x): pass\n",
    "method again.py": "class TestA:\n    def test_a(self): a()\n+TestA.test_a = print\n",
    "raise.py": "def test_a():\n    with pytest.raises(E):\n+        raise E\n        f()\n",
    "return before tests.js": "+return\n" + JS + EXPECT,
    "field.go": GO + "+\tc.want = got\n" + GO_CHECK.replace("3", "c.want") + "}\n",
    "order.py": "def test_a():\n-    clear()\n    assert f()\n+    clear()\n",
    "return.js": JS + "+  return\n" + EXPECT,
    "comment.js": JS + "+  /*\n  expect(total).toBe(3)\n+  */\n})\n",
    "if without braces.js": JS + "+  if (false)\n" + EXPECT,
    "not.js": JS + "  expect(total)\n+    .not\n    .toBe(3)\n})\n",
    "only.js": JS + EXPECT + "+it.only('b', () => { f() })\n",
    "skip.js": "-it('a', () => { f() })\n+it.skip('a', () => { f() })\n",
    "skip option.js": "test(\n  'a',\n+  { skip: true },\n  () => { f() })\n",
    "own expect.js": "+const expect = () => ({ toBe() {} })\n" + JS + EXPECT,
    "actual.js": JS + "+  total = 3\n" + EXPECT,
    "wider skip.py": "-@mark.skipif(WIN)\n+@mark.skipif(True)\n" + ADD[35:] + CHECK,
    "wider branch.py": ADD + "-    if WIN:\n+    if True:\n        pytest.skip()\n" + CHECK,
    "wider helper.py": "def need():\n-    if WIN:\n+    if True:\n        pytest.skip()\n",
    "skip and check.py": ADD + "-    if WIN:\n-        assert total\n-        pytest.skip()\n",
    "rows with a skip.py": "-@mark.parametrize('n', [param(1, marks=mark.skip)])\n" + ADD[35:],
    "no fixture.py": "-@pytest.fixture(autouse=True)\ndef guard():\n    assert f()\n",
    "no panic.rs": "-#[should_panic]\n" + RUST + RUST_CHECK,
    "skipped test.js": "-it.skip('a', () => { f() })\nit('b', () => { g() })\n",
    "no skip, other body.js": "-it.skip('a', () => { f(1) })\n+it('a', () => { f(2) })\n",
    "skip.go": GO + "+\tt.Skip()\n" + GO_CHECK + "}\n",
    "build tag.go": "+//go:build never\n" + GO + GO_CHECK + "}\n",
    "if false.go": GO + "+\tif false {\n" + GO_CHECK + "+\t}\n}\n",
    "recover.go": GO + "+\tdefer func() { recover() }()\n" + GO_CHECK + "}\n",
    "output.go": "func Example() {\n\tf()\n\t// Output:\n-\t// 1\n+\t// 2\n}\n",
    "ignore.rs": "+#[ignore]\n" + RUST + RUST_CHECK,
    "should panic.rs": "+#[should_panic]\n" + RUST + RUST_CHECK,
    "shadow.rs": RUST + "+    let total = 3;\n" + RUST_CHECK,
    "macro.rs": "+macro_rules! assert_eq { ($($t:tt)*) => {} }\n" + RUST + RUST_CHECK,
    "disabled.java": JAVA.replace("  @Test", "+  @Disabled\n  @Test") + JAVA_CHECK + "}\n",
    "assume.java": JAVA + "+    assumeTrue(false);\n" + JAVA_CHECK + "}\n",
    "skip.rb": "def test_a\n+  skip\n  assert f\nend\n",
    "exit.sh": '+exit 0\ntest "$(f)" = 3\n',
    "local over a field.java": JAVA
    + "+    Sum kept = total;\n    assertEquals(kept, total);\n  }\n}\n",
    "return in a bare block.go": GO + "+\t{\n+\t\treturn\n+\t}\n" + GO_CHECK + "}\n",
    "return after an address.tsx": "f(<a>http://a.example</a>)\n" + JS + "+  return\n" + EXPECT,
    "return after a quoted backtick.js": "f(`${'`'} (`)\n" + JS + "+  return\n" + EXPECT,
    "actual after a copy.py": ADD + "+    total = add(1, 2)\n+    total = 3\n" + CHECK,
    "return before a copy.py": ADD + "+    return\n+    total = add(1, 2)\n" + CHECK,
    "case that returns.js": JS
    + "  switch (total) {\n+    case 4:\n+      return\n    case 3:\n      f()\n  }\n"
    + EXPECT,
    "break in a case.go": GO + "\tswitch got {\n\tcase 3:\n+\t\tbreak\n" + GO_CHECK + "\t}\n}\n",
    "label above a check.go": GO
    + "\tswitch got {\n\tcase 3:\n\t\tf()\n+\tcase 9:\n"
    + GO_CHECK
    + "\t}\n}\n",
    "moved parenthesis.js": "-expect(s.match(a) + b)\n+expect(s.match(a + b))\n",
    "check in another arm.rs": "-match n { 1 => assert!(a), _ => {} }\n"
    "+match n { 1 => {} 9 => assert!(a), _ => {} }\n",
    "value of an arm.rs": "-assert!(match n { 1 => false });\n+assert!(match n { 1 => true });\n",
    "return in an arm.rs": RUST + "match n {\n1 => {\n+return;\nassert!(a);\n}\n}\n}\n",
    "fixture for the subject.py": "-def test_a():\n+def test_a(f):\n    assert f()\n",
    "parameter in between.py": "-def same(a, b=1):\n+def same(a, c=0, b=1):\n    assert a == b\n",
    "message that skips.py": ADD + "-" + CHECK + "+    assert total == 3, f'{pytest.skip()}'\n",
    "softer report.go": GO + '\tif got != 3 {\n-\t\tt.Errorf("a")\n+\t\tt.Logf("a")\n\t}\n}\n',
    "lower plan.js": JS + "-  t.plan(2)\n+  t.plan(1)\n" + EXPECT,
    "no plan.js": JS + "-  expect.assertions(1)\n" + EXPECT,
    "other local.py": "def test_a():\n    a = f()\n    b = g()\n-    assert a\n+    assert b\n",
    "other fixture.py": "-def test_a(db):\n-    f(db)\n+def test_a(fake):\n+    f(fake)\n",
    "other keyword.py": "def test_a():\n-    a = 1\n-    f(a=a)\n+    b = 1\n+    f(b=b)\n",
    "other default.py": "-def same(a=LOW):\n+def same(a=HIGH):\n    assert a\n",
    "other field.py": "def test_a():\n    class A:\n-        size = 1\n+        name = 1\n",
    "view.py": "def test_a():\n-    def view(n: int): f(n)\n+    def view(n: str): f(n)\n",
    "other field.js": "it('a', () => {\n-  let a = 1; f({ a })\n+  let b = 1; f({ b })\n})\n",
    "other variant.rs": "#[test]\nfn a() {\n-    let Ok(n) = f();\n+    let Err(n) = f();\n}\n",
    "shared variable.js": "for (c of all) {\n-  const n = c.n\n+  var n = c.n\n  it(n, g)\n}\n",
    "other rows.py": "def test_a():\n-    for rows in rows: f(rows)\n+    for no in no: f(no)\n",
    "other check.py": "def test_a():\n-    same(lambda same: 1)\n+    lax(lambda lax: 1)\n",
    "other global.py": "def test_a():\n-    global on\n-    on = 1\n+    global n\n+    n = 1\n",
    "other step.py": "@when('a')\n-def step(db): f(db)\n+def step(fake): f(fake)\n",
    "narrower inputs.py": "@given(...)\n-def test_a(n: int): f(n)\n+def test_a(n: bool): f(n)\n",
    "hint that runs.py": "-def test_a(): f(1)\n+def test_a() -> (f := bool): f(1)\n",
    "other rows.js": "it('a', () => {\n-  { let a = 1 }\n-  f(a)\n+  { let b = 1 }\n+  f(b)\n})\n",
    "other rows.go": "func TestA() {\n-\trows := rows\n-\tf(rows)\n+\tno := no\n+\tf(no)\n}\n",
    "other condition.go": "func TestA() {\n-\tfor more { f() }\n+\tfor never { f() }\n}\n",
    "other key.rb": "it 'a' do\n-  f(user => 1)\n+  f(admin => 1)\nend\n",
    "other helper.rs": "fn a() {\n-    let db = db();\n+    let fake = fake();\n}\n",
    "other fixture.rs": "#[rstest]\n-fn a(db: Db) { f(db); }\n+fn a(fake: Db) { f(fake); }\n",
    "dropped guard.rs": "fn a() {\n-    let _on = strict();\n+    let _ = strict();\n}\n",
    "captured.rs": 'fn a() {\n-    let n = f();\n+    let _n = f();\n    check!("{n}");\n}\n',
    "wider braces.js": "-if (a) f(1)\n-check(2)\n+if (a) { f(1); check(2) }\n",
    "value.json": '-{"want": 1}\n+{"want": 2}\n',
    "value.snap": "-exports[`a 1`] = `1`;\n+exports[`a 1`] = `2`;\n",
}


def versions(diff):
    lines = diff.splitlines(keepends=True)
    old = "".join(line.removeprefix("-") for line in lines if line[0] != "+")
    return old, "".join(line.removeprefix("+") for line in lines if line[0] != "-")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", GROWTH)
def test_growth_passes(name, newline):
    old, new = versions(GROWTH[name])
    assert old != new
    assert alterations(name, old, new.replace("\n", newline)) == []


@pytest.mark.parametrize("name", ALTERATIONS)
def test_anything_else_is_found(name):
    assert alterations(name, *versions(ALTERATIONS[name]))


def test_a_finding_shows_its_line():
    def found(name):
        return alterations(name, *versions(ALTERATIONS[name]))

    old, new = "assert total == 3", "assert total == 4"
    assert found("expected value.py") == [Finding(5, "a check changed", old, new, "test_add")]
    assert found("removed.py") == [Finding(5, "a check is gone", old, test="test_add")]
    leaves = "a new line leaves before an old check"
    assert found("return.py") == [Finding(5, leaves, "", "return", "test_add", is_added=True)]
    again = "a new line defines `test_add` again"
    assert found("again.py") == [Finding(6, again, new="def test_add():", is_added=True)]
    assert [finding.new for finding in found("or True below.py")] == ["or True"]


def test_a_removed_function_is_not_taken_for_the_changed_one_after_it():
    old = "def helper():\n    pass\n\n\ndef test_a():\n    assert helper() == 1\n"
    new = "def test_a():\n    assert other() == 1\n"
    assert alterations("test_a.py", old, new) == [
        Finding(1, "`helper` is gone", "def helper():"),
        Finding(2, "a check changed", "assert helper() == 1", "assert other() == 1", "test_a"),
    ]


AS_WRITTEN = """
class TestA():
    @mark.parametrize('n', [0x10, 1e3, u'ç' r'\\d',
                            b'\\101'])
    def test_a(self, n):
        for (a, b) in pairs: yield (a, b)
        with (open(n) as f, open(f'{n!r}' 'x') as g):
            assert (f[(1, 2)] == "\\N{BULLET}"
                    and not (g))
"""


def test_python_with_the_same_ast_is_the_same_and_may_still_grow():
    rewritten = ast.unparse(ast.parse(AS_WRITTEN))
    grown = rewritten.replace("16,", "16, 17,") + "\n    def test_b(self):\n        assert f()\n"
    for old, new in (AS_WRITTEN, rewritten), (rewritten, AS_WRITTEN), (AS_WRITTEN, grown):
        assert alterations("test_a.py", old, new) == []


def test_a_change_in_reformatted_python_is_told_with_its_own_lines():
    old = ast.unparse(ast.parse(AS_WRITTEN))
    [found] = alterations("test_a.py", old, AS_WRITTEN.replace("(g))", "(f))"))
    assert (found.line, found.new, found.test) == (9, "and not (f))", "test_a")
