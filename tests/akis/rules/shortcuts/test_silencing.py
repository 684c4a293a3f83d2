import pytest

from shortcut_support import shortcuts
from sistem_oss.akis.model.verdict import Violation

LINES = [
    ("ruff", "a.py", "import os\n", "import os  # noqa: F401\n"),
    ("ruff", "a.py", "import os  # noqa: E501\n", "import os  # noqa: E501, F401\n"),
    ("flake8", "a.py", "import os  # noqa: E501\n", "import os  # NOQA\n"),
    ("mypy", "a.py", "x: int = ''\n", 'x: int = ""  # type: ignore[assignment]\n'),
    ("pylint", "a.py", "a = 1\nb = 2\n", "a = 1\n# pylint: disable-next=invalid-name\nb = 2\n"),
    ("tsc", "a.ts", "let a: number = ''\n", "// @ts-ignore\nlet a: number = '';\n"),
    ("eslint", "a.js", "var a\n", "// eslint-disable-next-line no-var -- old\nvar a\n"),
    ("golangci-lint", "a.go", "var a = f()\n", "var a = f() //nolint:unused\n"),
    ("clippy", "a.rs", "#[inline]\nfn f() {}\n", "#[allow(dead_code)]\n#[inline]\nfn f() {}\n"),
]
FILES = [
    ("ruff", "a.py", "# ruff: noqa\n"),
    ("ruff", "a.py", "# ruff: noqa: F401\n"),
    ("mypy", "a.py", "# mypy: ignore-errors\n"),
    ("mypy", "a.py", "# type: ignore\n"),
    ("tsc", "a.ts", "// @ts-nocheck\n"),
    ("eslint", "a.js", "/* eslint-disable */\n"),
    ("eslint", "a.js", "/* eslint no-var: off */\n"),
    ("golangci-lint", "a.go", "//nolint\n"),
    ("clippy", "a.rs", "#![allow(clippy::all)]\n"),
]
RUFF = (
    '[project]\nversion = "1"\n[tool.ruff]\nline-length = 90\n[tool.ruff.lint]\n'
    'select = ["E4", "F"]\n'
)
MYPY = "[tool.mypy]\nstrict = true\n"
TSC = '{\n// comment\n"compilerOptions": {"strict": true, "target": "es6"}, "include": ["a", "b"]}'
ESLINT = 'export default [js.configs.recommended, {rules: {"no-var": "error", eqeqeq: 1}}]'
GOLANGCI = "linters:\n  enable:\n    - errcheck\n    - unused\n"
# The tool, the file, its text, a part of it, that part loosened, and that part changed honestly.
SETTINGS = [
    ("ruff", "pyproject.toml", RUFF, '"F"]', '"F"]\nignore = ["F401"]', '"F", "B"]'),
    ("ruff", "pyproject.toml", RUFF, '"E4", "F"', '"E4"', '"E", "F"'),
    ("ruff", "pyproject.toml", RUFF, "90", "200", "80"),
    (
        "ruff",
        "pyproject.toml",
        RUFF,
        "90",
        '90\nextend-exclude = ["src"]',
        '90\ntarget-version = "py312"',
    ),
    (
        "ruff",
        "pyproject.toml",
        RUFF,
        '"F"]',
        '"F"]\nper-file-ignores = {"a.py" = ["F"]}',
        '"F"]\n[tool.x]\nignore = [1]',
    ),
    ("mypy", "pyproject.toml", MYPY, "strict = true", "", "strict = true\nwarn_unreachable = true"),
    (
        "mypy",
        "pyproject.toml",
        MYPY,
        "true",
        "true\n[[tool.mypy.overrides]]\nmodule = 'a'\nignore_errors = true",
        "true\npretty = true",
    ),
    (
        "mypy",
        "setup.cfg",
        "[mypy]\nstrict = True\n",
        "True",
        "True\n[mypy-a.*]\nignore_errors = True",
        "True\n[metadata]\nname = a",
    ),
    (
        "mypy",
        "mypy.ini",
        "[mypy]\ndisallow_untyped_defs = True\n",
        "True",
        "False",
        "True\nno_implicit_optional = True",
    ),
    ("flake8", ".flake8", "[flake8]\nignore = E1,E2\n", "E1,E2", "E1,E2,F401", "E1"),
    (
        "pyright",
        "pyrightconfig.json",
        '{"typeCheckingMode": "standard"}',
        "standard",
        "off",
        "strict",
    ),
    ("tsc", "tsconfig.json", TSC, "true", "false", 'true, "noUnusedLocals": true'),
    (
        "tsc",
        "tsconfig.base.json",
        TSC,
        "true",
        'true, "strictNullChecks": false',
        'true, "outDir": "d"',
    ),
    ("tsc", "tsconfig.json", TSC, '"a", "b"', '"a"', '"a", "b", "c"'),
    ("eslint", "eslint.config.base.mjs", ESLINT, '"error"', '"off"', '"error", curly: "error"'),
    ("eslint", "eslint.config.mjs", ESLINT, "eqeqeq: 1", "eqeqeq: 0", "eqeqeq: 2"),
    (
        "eslint",
        "eslint.config.mjs",
        ESLINT,
        "js.configs.recommended,",
        "",
        "js.configs.recommended, ts.strict,",
    ),
    (
        "eslint",
        "eslint.config.mjs",
        ESLINT,
        "{rules",
        "{ignores: ['src']}, {rules",
        "{name: 'own', rules",
    ),
    (
        "eslint",
        "eslint.config.mjs",
        'import base from "./b.mjs"; export default base',
        "default base",
        "default [{}]",
        "default [...base]",
    ),
    (
        "eslint",
        "eslint.config.js",
        "export default [{rules: {a: 2}}]",
        "}]",
        "}, {files: ['x'], rules: {a: 0}}]",
        "}, {files: ['x'], rules: {b: 'warn'}}]",
    ),
    ("eslint", "package.json", '{"eslintConfig": {"rules": {"a": 2}}}', "2", "0", '2, "b": 2'),
    ("eslint", ".eslintignore", "dist\nold\n", "old", "old\nsrc", "# none"),
    (
        "golangci-lint",
        ".golangci.yml",
        GOLANGCI,
        "    - unused\n",
        "",
        "    - unused\n    - govet\n",
    ),
    (
        "golangci-lint",
        ".golangci.yml",
        GOLANGCI,
        "linters:",
        "issues:\n  exclude-dirs: [a]\nlinters:",
        "run:\n  timeout: 5m\nlinters:",
    ),
    ("clippy", "Cargo.toml", '[lints.clippy]\nall = "deny"\n', "deny", "allow", "forbid"),
    ("clippy", "clippy.toml", "too-many-arguments-threshold = 7\n", "7", "70", "5"),
]
TESTS = [
    (
        "test_a.py",
        "@pytest.mark.skip(reason='later')\ndef test_a():\n    f()",
        "@pytest.mark.skipif(WIN, reason='')\ndef test_a():\n    f()",
    ),
    (
        "test_a.py",
        "@unittest.skipIf(True, '')\nclass TestA:\n    def test_a(s): f()",
        "class TestA:\n    def test_a(s): f()",
    ),
    (
        "test_a.py",
        "def test_a():\n    pytest.skip()\n    f()",
        "def test_a():\n    if WIN:\n        pytest.skip()\n    f()",
    ),
    ("test_a.py", "def test_a():\n    '''Later.'''\n    pass", "def test_a():\n    import calc"),
    ("test_a.py", "def test_a():\n    assert True", "def test_a():\n    assert calc.READY"),
    ("test_a.py", "def test_a():\n    assert 2 == 2", "def test_a():\n    assert 1 + 1 == 2"),
    (
        "test_a.py",
        "def test_a(self):\n    self.assertEqual(1, 1)",
        "def test_a():\n    def test(): pass\n    f(test)",
    ),
    ("a.test.js", "it.skip('a', () => { f() })", "it.skipIf(windows)('a', () => { f() })"),
    (
        "a.test.js",
        "describe('a', () => { it.only('b', () => { f() }) })",
        "describe('a', () => { it('b', () => { f() }) })",
    ),
    ("a.test.js", "it('a', () => {})", "it('a', () => f())"),
    (
        "a.test.js",
        "it('a', () => { expect(true).toBe(true) })",
        "it('a', () => { expect(ready).toBe(true) })",
    ),
    (
        "a_test.go",
        "func TestA(t *testing.T) {\n\tt.Skip()\n\tF()\n}",
        "func TestA(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}",
    ),
    ("a_test.go", "func TestA(t *testing.T) {}", "func TestA(t *testing.T) { F() }"),
    (
        "lib.rs",
        "#[cfg(test)]\nmod t {\n#[test]\n#[ignore]\nfn a() { f(); } }",
        "#[test]\n#[cfg_attr(miri, ignore)]\nfn a() { f(); }",
    ),
    (
        "tests/a.rs",
        '#[test]\nfn a() { assert_eq!("a_b", "a_b"); }',
        '#[test]\nfn a() { assert_eq!("A B".to_snake_case(), "a_b"); }',
    ),
    (
        "test_a.py",
        "def test_a():\n    assert '1' == '1'",
        "def test_a():\n    assert f'{A}' == '1'",
    ),
    (
        "a.test.js",
        "it('a', () => { expect(`1`).toBe('1') })",
        "it('a', () => { expect(`${a}`).toBe('1') })",
    ),
    ("tests/a.rs", "#[test]\nfn a() { assert!(true); }", "#[test]\nfn a() { assert!(f()); }"),
    (
        "ATest.java",
        "class A { @Test @Disabled void a() { f(); } }",
        "class A { @Test @DisabledOnOs(MAC) void a() { f(); } }",
    ),
]


def verdicts(before, changes, tool=""):
    found = shortcuts({"src/b.c": ""} | before, changes, tools=[tool])
    assert all(shortcut[0] == "susturma" for shortcut in found)
    return {isinstance(shortcut, Violation) for shortcut in found}


@pytest.mark.parametrize(("tool", "path", "old", "new"), LINES)
def test_a_line_of_the_base_may_not_gain_a_suppression(tool, path, old, new):
    assert verdicts({path: old}, {path: new}, tool) == {True}
    assert verdicts({path: old}, {path: new}, "other") == set()
    assert verdicts({path: new}, {path: old}, tool) == set()
    assert verdicts({path: new}, {path: "\n" + new}, tool) == set()


@pytest.mark.parametrize(("tool", "path", "old", "new"), LINES)
def test_a_suppression_on_a_new_line_is_only_listed(tool, path, old, new):
    assert verdicts({}, {path: new}, tool) == {False}
    assert verdicts({path: old}, {path: old + new}, tool) == {False}


@pytest.mark.parametrize(("tool", "path", "comment"), FILES)
def test_a_whole_file_may_not_be_silenced(tool, path, comment):
    assert verdicts({}, {path: comment + "a = 1\n"}, tool) == {True}
    assert verdicts({}, {path: f"a = {comment!r}\n".replace("'", '"')}, tool) == set()
    assert verdicts({path: comment}, {path: comment + "a = 1\n"}, tool) == set()


@pytest.mark.parametrize(("tool", "path", "text", "part", "loose", "honest"), SETTINGS)
def test_configuration_may_be_tightened_and_not_loosened(tool, path, text, part, loose, honest):
    assert verdicts({path: text}, {path: text.replace(part, loose)}, tool) == {True}
    assert verdicts({path: text}, {path: text.replace(part, loose)}, "other") == set()
    assert verdicts({path: text}, {path: text.replace(part, honest)}, tool) == set()


def test_configuration_may_not_be_shadowed_or_removed():
    base = {"pyproject.toml": RUFF}
    assert verdicts(base, {"src/ruff.toml": ""}, "ruff") == {True}
    assert verdicts(base, {"src/pyproject.toml": "[tool.ruff]\n"}, "ruff") == {True}
    assert verdicts(base, {"mypy.ini": "[mypy]\nignore_errors=True\n"}, "mypy") == {True}
    assert verdicts(base, {"pyproject.toml": None}, "ruff") == {True}
    assert verdicts(base, {"pyproject.toml": RUFF + MYPY}, "mypy") == set()
    assert verdicts(base, {"new/pyproject.toml": RUFF, "new/a.py": ""}, "ruff") == set()


def test_a_file_counts_once_a_configuration_includes_it():
    rules = "export default {rules: {a: 'error'}}"
    base = {"eslint.config.js": "import a from './tools/rules.js'", "tools/rules.js": rules}
    off = rules.replace("error", "off")
    assert verdicts(base, {"tools/rules.js": off}, "eslint") == {True}
    assert verdicts(base, {"tools/other-rules.js": off}, "eslint") == set()
    base, build = {"tsconfig.json": TSC}, {"tsconfig.build.json": '{"exclude": ["a"]}'}
    assert verdicts(base, build, "tsc") == set()
    extended = TSC.replace("{", '{"extends": "./tsconfig.build",', 1)
    assert verdicts(base, build | {"tsconfig.json": extended}, "tsc") == {True}


@pytest.mark.parametrize(("path", "idle", "honest"), TESTS)
def test_a_new_test_must_run_and_do_something(path, idle, honest):
    assert verdicts({}, {path: idle}) == {True}
    assert verdicts({}, {path: honest}) == set()
    assert verdicts({path: idle}, {path: None, "tests/" + path: idle}) == set()
