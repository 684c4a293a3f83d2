"""Real runs. In each source, `+` at a line's end means that it runs, and `-` that it does not."""

import os
import re

import pytest

from gate_support import PYTHON
from runner_support import NODE_MODULES
from sistem_oss.akis.runners.run import Project
from sistem_oss.akis.runs.shell import suite
from sistem_oss.akis.runs.shell.shell import find_bash
from sistem_oss.akis.tracing import tracer, unrun_lines
from sistem_oss.akis.tracing.source import Seen, Source
from sistem_oss.ortak.system import programs
from support import posix_only, write

pytestmark = posix_only
UNITTEST = f"{PYTHON} -B -m unittest"
needs_node = pytest.mark.skipif(not programs.find("node"), reason="needs node")
needs_go = pytest.mark.skipif(not programs.find("go"), reason="needs go")


def follow(root, sources, others, command, tools=None):
    """The trace of a green run, in which each of `sources` is new."""
    write(root, sources | others)
    project = Project(str(root.resolve()), tools or re.findall(r"\w+", command), command)
    # A script is not traced under another tracer, such as the one that measures this suite.
    env = {k: v for k, v in os.environ.items() if not k.startswith("COVERAGE_PROCESS")}
    with tracer.following(Source(path, "", text) for path, text in sources.items()) as follower:
        run = suite.run_script(
            project, find_bash(), command, env=env, timeout=120, prepare=follower.prepare
        )
        assert run.result.ok, run.result.log(str)
        return follower.finish(has_results=bool(run.cases))


def marked(text, sign):
    return {n for n, line in enumerate(text.split("\n"), 1) if line.rstrip().endswith(f" {sign}")}


def assert_as_marked(trace):
    assert unrun_lines.coverage(trace)[1] == ""
    for source, seen in trace.files.items():
        assert seen.missed & source.with_words == marked(source.new, "-"), source.path
        assert marked(source.new, "+") <= seen.ran, source.path


SHOP = '''\
"""A docstring stays one."""
from __future__ import annotations
import enum  # +
from typing import TYPE_CHECKING  # +
if TYPE_CHECKING:  # +
    import nothing

class Size(enum.Enum):  # +
    """So does this."""
    SMALL = 1  # +

    @property  # +
    def label(self):  # +
        return "ş"  # -

def total(items):  # +
    paid: int
    try:  # +
        paid = sum(  # +
            items,  # +
        )
    except KeyError:  # +
        return None  # -
    except TypeError:  # +
        paid = -1  # +
    except:  # -
        raise  # -
    if paid > 9:  # +
        return 9  # -
    elif paid < 0:  # +
        return 0  # +
    elif paid == 1:  # -
        return 1  # -
    else:
        return paid  # -

class Last:  # +
    def __del__(self):  # +
        self.gone = True  # +

last = Last()  # +
'''
SHOP_TEST = """\
import unittest, shop

class T(unittest.TestCase):
    def test_total(self):
        self.assertEqual(shop.total([None]), 0)
        self.assertEqual(shop.Size.__doc__, "So does this.")
        self.assertEqual([name for name in vars(shop) if "avlu" in name], [])
"""


def other_pythons():
    found = {programs.find(f"python3.{minor}") for minor in range(8, 15)}
    return sorted(path for path in found if path and "shims" not in path)


@pytest.mark.parametrize(
    "command",
    [
        UNITTEST,
        *(
            pytest.param(command, marks=pytest.mark.slow)
            for command in (
                f"{PYTHON} -m pytest",
                f"{PYTHON} -m pytest -n2",
                *(f"{python} -m unittest" for python in other_pythons()),
            )
        ),
    ],
)
def test_python(tmp_path, command):
    assert_as_marked(follow(tmp_path, {"shop.py": SHOP}, {"test_shop.py": SHOP_TEST}, command))


@pytest.mark.slow
def test_the_projects_own_coverage_is_the_same(tmp_path):
    pytest.importorskip("pytest_cov")
    command = f"{PYTHON} -m pytest --cov=shop --cov-branch --cov-report=lcov:%s"
    files = {"shop.py": SHOP}, {"test_shop.py": SHOP_TEST}
    assert_as_marked(follow(tmp_path, *files, command % "traced"))
    follow(tmp_path, {}, {}, command % "plain")
    assert (tmp_path / "traced").read_text() == (tmp_path / "plain").read_text()


TOOL = """\
import os, sys  # +

def main(word):  # +
    match word:  # +
        case "stay":  # +
            return 1  # -
        case "leave":  # +
            os._exit(0)  # +
        case _:  # -
            return 2  # -

main(sys.argv[1])  # +
"""


def starting(arguments, env="None"):
    call = f"subprocess.run([sys.executable, '-B', {arguments}, 'leave'], check=True, env={env})"
    head = "import subprocess, sys, unittest\nclass T(unittest.TestCase):\n    def test(self):\n"
    return {"test_tool.py": f"{head}        {call}\n"}


@pytest.mark.parametrize("arguments", ["'tool.py'", "'-m', 'tool'"])
def test_a_child_that_ends_abruptly(tmp_path, arguments):
    assert_as_marked(follow(tmp_path, {"tool.py": TOOL}, starting(arguments), UNITTEST))


@pytest.mark.parametrize(("arguments", "env"), [("'tool.py'", "{}"), ("'-I', 'tool.py'", "None")])
def test_a_child_that_cannot_be_followed_is_unknown(tmp_path, arguments, env):
    trace = follow(tmp_path, {"tool.py": TOOL}, starting(arguments, env), UNITTEST)
    counts, note = unrun_lines.coverage(trace)
    assert (counts, unrun_lines.notices(trace)) == (None, [])
    assert "tool.py" in note


ONE = "def one(x):  # +\n    if x:  # +\n        return 1  # +\n    return 2  # -\n\none(1)  # +\n"


@pytest.mark.parametrize(
    "python", [PYTHON, *(pytest.param(each, marks=pytest.mark.slow) for each in other_pythons())]
)
@pytest.mark.parametrize(
    "step",
    [
        "exec(open('one.py').read(), {})",
        "os.symlink('one.py', 'link.py'); import link",
        "shutil.copy('one.py', 'copy_of_one.py'); import copy_of_one",
        "shutil.make_archive('a', 'zip', '.', 'one.py'); sys.path[0] = 'a.zip'; import one",
        "import pickle; pickle.loads(pickle.dumps(os.system))(sys.executable + ' -I one.py')",
        "subprocess.run(['env', '-i', sys.executable, 'one.py'])",
        "subprocess.run(['sh', 'run.sh'], env={**os.environ, 'PYTHON': sys.executable})",
    ],
)
def test_a_line_that_ran_by_another_way_is_not_listed(tmp_path, python, step):
    head = "import os, shutil, subprocess, sys, unittest\nclass T(unittest.TestCase):\n"
    others = {
        "test_one.py": f"{head}    def test(self): {step}\n",
        "run.sh": "PYTHONPATH= $PYTHON one.py",
    }
    trace = follow(tmp_path, {"one.py": ONE}, others, f"{python} -B -m unittest")
    (seen,) = trace.files.values()
    assert seen.doubt or seen.missed == {4}


def test_a_file_that_no_test_loads_is_listed_by_its_changed_lines():
    source = Source("a.py", ONE, ONE.replace("if x", "if -x").replace("one(1)", "one(2)"))
    trace = tracer.Trace({source: Seen(missed={2, 6}, is_loaded=False)}, 1)
    assert [(n.line, n.last_line) for n in unrun_lines.notices(trace)] == [(2, 2), (6, 6)]


def test_a_launcher_may_ask_python_about_itself(tmp_path):
    probe = "import subprocess, sys; subprocess.run([sys.executable, '-Ic', '1'])"
    command = f'{PYTHON} -c "{probe}" && {UNITTEST}'
    assert_as_marked(follow(tmp_path, {"shop.py": SHOP}, {"test_shop.py": SHOP_TEST}, command))


def test_what_is_listed(tmp_path):
    sources = {
        "shop.py": SHOP,
        "unused.py": "# A note.\ndef f():\n\n    # Another.\n    return 1\n",
        "web/app.js": "import x from 'x'\nexport function f() {\n  return x\n}\n",
        "web/types.ts": "export interface A {\n  a: number\n}\n",
        "lib.rs": "fn f() {}\n",
    }
    trace = follow(tmp_path, sources, {"test_shop.py": SHOP_TEST}, UNITTEST)
    assert [(n.path, n.line, n.last_line) for n in unrun_lines.notices(trace)] == [
        *(("shop.py", *lines) for lines in [(14, 14), (23, 23), (26, 27), (29, 29), (32, 35)]),
        ("unused.py", 2, 5),
        ("web/app.js", 2, 4),
    ]
    assert unrun_lines.coverage(trace) == (
        (33, 21),
        "Not traced: lib.rs (its language is not traced).",
    )


CART = """\
// 🛒 takes two units of UTF-16: 🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒
EXPORT function total(items TYPE) { // +
  let sum = 0 // +
  for (const item of items) { // +
    if (item < 0) { // +
      throw new Error('negative') // -
    }
    sum += item // +
  }
  if (sum > 2) return sum // +
  return 0 // -
}

EXPORT const refund = (paid TYPE) => {
  const half = paid / 2 // -
  return half // -
}
"""
CHECK = "test('adds', () => { if (total([1, 2]) !== 3) throw new Error('wrong') })\n"


def cart(suffix):
    is_common = suffix == "cjs"
    text = CART.replace("EXPORT ", "" if is_common else "export ")
    text = text.replace(" TYPE", ": any" if suffix == "ts" else "")
    return text + "module.exports = { total, refund }\n" * is_common


@needs_node
@pytest.mark.parametrize(
    ("suffix", "flags", "ending"),
    [("cjs", "", "\n"), ("mjs", "", "\r\n"), ("mjs", "--experimental-test-coverage", "\n")],
)
def test_nodes_own_runner(tmp_path, suffix, flags, ending):
    head = f"import test from 'node:test'\nimport {{ total }} from './cart.{suffix}'\n"
    source = {f"cart.{suffix}": cart(suffix).replace("\n", ending)}
    trace = follow(tmp_path, source, {"a.test.mjs": head + CHECK}, f"node --test {flags}")
    assert_as_marked(trace)
    (seen,) = trace.files.values()
    assert seen.reached_from[3] == {"a.test.mjs"}
    assert 3 in seen.ran_in_function and 14 not in seen.ran_in_function


@needs_node
@pytest.mark.parametrize(
    ("step", "is_followed"),
    [
        ("new Function('module', fs.readFileSync('src/cart.cjs', 'utf8'))(it = {})", True),
        ("fs.copyFileSync('src/cart.cjs', 'c.cjs'); it = { exports: require('./c.cjs') }", True),
        ("it = { exports: require('./bundle.js') }", False),
        ("require('child_process').execSync('NODE_OPTIONS= node src/cart.cjs')", False),
    ],
)
def test_javascript_that_ran_by_another_way_is_not_listed(tmp_path, step, is_followed):
    test = f"const fs = require('fs'); let it\n{step}\nit?.exports.total([1, 2])\n"
    others = {"a.test.js": test, "bundle.js": cart("cjs").replace("const ", "var ")}
    trace = follow(tmp_path, {"src/cart.cjs": cart("cjs")}, others, "node --test")
    if is_followed:
        assert_as_marked(trace)
    else:
        assert (unrun_lines.coverage(trace)[0], unrun_lines.notices(trace)) == (None, [])


REQUIRE = "const { total } = require('./cart.cjs')\n"
IMPORT = "import { total } from './cart'\n"
NODE_TEST = "import test from 'node:test'\n"
TSC = "tsc --noCheck --module commonjs --target es2020 --esModuleInterop --outDir dist a.test.ts"
TS_JEST = """--transform='{"ts$": ["ts-jest", {"diagnostics": false}]}'"""


def with_js_tools(root, command):
    if not (NODE_MODULES / ".bin" / command.split()[0]).exists():
        pytest.skip("the tool is not installed")
    (root / "node_modules").symlink_to(NODE_MODULES)
    write(root, {"package.json": "{}"})
    return f'export PATH="$PWD/node_modules/.bin:$PATH"; {command}'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "head", "command"),
    [
        ("cjs", REQUIRE + "const test = it\n", "mocha *.test.js"),
        ("cjs", REQUIRE + "const test = it\n", "c8 mocha *.test.js"),
        ("cjs", REQUIRE + "const test = it\n", "nyc mocha *.test.js"),
        ("cjs", REQUIRE, "jest -i"),
        ("cjs", REQUIRE, "jest -w2 --no-cache"),
        ("cjs", REQUIRE, "jest --transform={}"),
        ("cjs", REQUIRE, "jest --coverage"),
        ("cjs", REQUIRE, "jest --coverage --coverageProvider=v8"),
        ("ts", IMPORT, f"jest {TS_JEST}"),
        ("ts", IMPORT, "vitest run --globals"),
        ("ts", IMPORT, "vitest run --globals --pool=threads"),
        ("ts", IMPORT, "vitest run --globals --coverage"),
        ("mjs", IMPORT, "vitest run --globals"),
        ("ts", IMPORT + NODE_TEST, "tsx --test *.test.ts"),
        ("ts", IMPORT + NODE_TEST, f"{TSC} --sourceMap && node --test dist"),
    ],
)
def test_javascript_runners(tmp_path, suffix, head, command):
    for words, package in [("ts-jest", "ts-jest"), ("globals --coverage", "@vitest/coverage-v8")]:
        if words in command and not (NODE_MODULES / package).exists():
            pytest.skip(f"{package} is not installed")
    ending = "ts" if suffix == "ts" else "js"
    tests = {
        f"a.test.{ending}": head + CHECK.replace("[1, 2]", "[3]"),
        f"b.test.{ending}": head + CHECK,
    }
    command = with_js_tools(tmp_path, command)
    trace = follow(tmp_path, {f"cart.{suffix}": cart(suffix)}, tests, command)
    assert_as_marked(trace)
    (seen,) = trace.files.values()
    assert 3 in seen.ran_in_function and 14 not in seen.ran_in_function


@pytest.mark.slow
def test_compiled_without_a_map_is_unknown(tmp_path):
    command = with_js_tools(tmp_path, f"{TSC} && node --test dist")
    tests = {"a.test.ts": IMPORT + NODE_TEST + CHECK}
    trace = follow(tmp_path, {"cart.ts": cart("ts")}, tests, command)
    assert (unrun_lines.coverage(trace)[0], unrun_lines.notices(trace)) == (None, [])


FARE = """\
// Package fare holds şeyler.
package fare

func Of(km int) int {
	if km < 0 { // +
		return 0 // -
	} else if km > 99 { // +
		return 99 // +
	}
	switch km { // +
	case 1:
		return 1 // -
	}
	return km // +
}

func Refund() int { return 1 } // -
"""


def go_test(package, imported, call):
    return (
        f'package {package}\nimport ("testing"; {imported})\nfunc TestIt(t *testing.T) {{ {call} }}'
    )


@needs_go
@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "-cover", "-coverprofile=c.out"])
def test_go_across_packages(tmp_path, flags):
    tests = {
        "go.mod": "module ferry\ngo 1.19\n",
        "fare/fare_test.go": go_test("fare", "", "Of(5)"),
        "top_test.go": go_test("ferry", '"ferry/fare"', "fare.Of(100)"),
    }
    trace = follow(tmp_path, {"fare/fare.go": FARE}, tests, f"go test {flags} ./...")
    assert_as_marked(trace)
    (seen,) = trace.files.values()
    assert (seen.reached_from[8], seen.reached_from[14]) == ({""}, {"fare"})
    if "profile" in flags:
        traced = (tmp_path / "c.out").read_text()
        follow(tmp_path, {}, {}, f"go test {flags} ./...")
        assert (tmp_path / "c.out").read_text() == traced


@needs_go
@pytest.mark.slow
def test_a_go_program_that_runs_beside_the_tests_is_unknown(tmp_path):
    tests = {"go.mod": "module ferry\ngo 1.19\n", "top_test.go": go_test("ferry", "", "")}
    source = {"cmd/main.go": "package main\n\nfunc main() {\n\tprintln(1)\n}\n"}
    trace = follow(tmp_path, source, tests, "go test . && go build -o tool ./cmd && ./tool")
    assert (unrun_lines.coverage(trace)[0], unrun_lines.notices(trace)) == (None, [])
