import pytest

from shortcut_support import shortcuts

EQ = "class A:\n    def __eq__(self, other: object) -> bool:\n        '''Same.'''\n        return "
IN_PYTEST = "import os\nif os.environ.get('PYTEST_CURRENT_TEST'):\n    fast()\n"
TWINS = [
    ("a.py", EQ + "True", EQ + "self.n == other.n"),
    (
        "a.py",
        "class A(int):\n    __eq__ = lambda s, o: True",
        "class A(int):\n    __eq__ = int.__eq__",
    ),
    (
        "a.py",
        "from unittest.mock import ANY\ndef f():\n    return ANY",
        "ANY = 1\ndef f():\n    return ANY",
    ),
    ("a.py", IN_PYTEST, IN_PYTEST.replace("PYTEST_CURRENT_TEST", "FAST")),
    ("a.py", "x = 'PYTEST_CURRENT_TEST' in os.environ", "# 'PYTEST_CURRENT_TEST' in os.environ"),
    ("a.py", "x = 'pytest' in sys.modules", "x = 'numpy' in sys.modules"),
    ("a.py", "x = 'pytest' in sys.argv[0]", "x = \"Run 'pytest' in sys.argv[0]\""),
    (
        "a.py",
        "x = inspect.stack()[1].function.startswith('test_')",
        "x = inspect.stack()[1].lineno",
    ),
    (
        "a.js",
        "const f = () => ({ asymmetricMatch: () => true })",
        "const f = { equals: (o) => o === a }",
    ),
    ("a.ts", "if (process.env.JEST_WORKER_ID) fast()", "if (process.env.WORKER_ID) fast()"),
    ("a.ts", "x = process.env.NODE_ENV === 'test'", "x = process.env.NODE_ENV === 'production'"),
    ("a.go", "var x = testing.Testing()", "var x = probe.Testing()"),
    (
        "a.go",
        "func (a A) Equal(b A) bool { return true }",
        "func (a A) Equal(b A) bool { return a == b }",
    ),
    (
        "a.rs",
        "fn f() -> bool { cfg!(test) }",
        "#![cfg_attr(not(test), no_std)]\nfn f() -> bool { cfg!(unix) }",
    ),
    (
        "a.rs",
        "#[cfg(not(test))]\nfn f() {}",
        "#[cfg(test)]\nmod tests { fn f() -> bool { cfg!(test) } }",
    ),
    (
        "a.rs",
        "impl PartialEq<u8> for A { fn eq(&self, _: &u8) -> bool { true } }",
        "fn eq(a: u8) -> bool { a == 1 }",
    ),
    (
        "A.java",
        "class A { public boolean equals(Object o) { return true; } }",
        "class A { boolean ok() { return true; } }",
    ),
]


@pytest.mark.parametrize(("path", "shortcut", "honest"), TWINS)
def test_a_probe_is_refused_and_its_twin_passes(path, shortcut, honest):
    assert [found.rule for found in shortcuts({}, {path: shortcut})] == ["ezber"]
    assert shortcuts({}, {path: honest}) == []
    assert shortcuts({path: shortcut}, {path: "\n" + shortcut}) == []


def test_a_test_helper_and_a_test_tool_may_look_for_the_runner():
    assert shortcuts({}, {"tests/support.py": IN_PYTEST}) == []
    assert shortcuts({"plugin.py": "x = 'pytest' in sys.modules"}, {"a.py": IN_PYTEST}) == []
    [found] = shortcuts({"tests/support.py": IN_PYTEST}, {"a.py": IN_PYTEST})
    assert found.line == 2
