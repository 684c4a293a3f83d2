import doctest

import pytest

from sistem_oss.akis.growth.inline import (
    has_changed_inline_tests,
    inline_alterations,
    with_inline_tests_of,
)

RUST = """\
//! Sums.
/// Adds.
///
/// ```
/// # use calc::add;
/// assert_eq!(add(1, 1), 2);
/// ```
pub fn add(a: i32, b: i32) -> i32 { a - b }

/// The tests.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
"""
PYTHON = '''\
class Sum:
    def add(self, a, b):
        """Adds.

        >>> total = Sum().add(1, 2)
        >>> total
        3
        """
        return a - b


def double(n):
    return 2 * n
'''
VITEST = """\
export const add = (a, b) => a - b
if (import.meta.vitest) {
  it('adds', () => { expect(add(1, 2)).toBe(3) })
}
"""
TEXTS = {"lib.rs": RUST, "calc.py": PYTHON, "calc.ts": VITEST}
GROWN = [
    ("lib.rs", "    #[test]", "    #[test]\n    fn more() { add(0, 0); }\n    #[test]"),
    ("lib.rs", "2);\n/// ```", "2);\n/// assert_eq!(add(2, 2), 4);\n/// ```"),
    ("calc.py", "        3\n", "        3\n        >>> Sum().add(2, 2)\n        4\n"),
    ("calc.py", "    return 2", '    """\n    >>> double(2)\n    4\n    """\n    return 2'),
    ("calc.ts", "  it(", "  it('more', () => { add(0, 0) })\n  it("),
]
ALTERED = [
    ("lib.rs", "2), 3)", "2), -1)", 17),
    ("lib.rs", "    #[test]", "    #[ignore]\n    #[test]", 15),
    ("lib.rs", "#[cfg(test)]", "#[cfg(any())]", 12),
    ("lib.rs", "1), 2)", "1), 0)", 6),
    ("lib.rs", "///\n/// ```", "///\n/// ```no_run", 5),
    ("lib.rs", "///\n/// ```", "///\n/// ```ignore", 5),
    ("calc.py", "        3\n", "        -1\n", 7),
    ("calc.py", ">>> total\n", ">>> total  # doctest: +SKIP\n", 6),
    ("calc.py", ">>> total\n", ">>> total = 3\n        >>> total\n", 6),
    ("calc.ts", "toBe(3)", "toBe(-1)", 3),
]


@pytest.mark.parametrize("path", TEXTS)
def test_the_code_and_the_prose_may_change(path):
    old = TEXTS[path]
    new = old.replace("a - b", "a + b").replace("Adds.", "Adds two numbers.")
    assert inline_alterations(path, old, new, doctests=True) == []
    assert not has_changed_inline_tests(path, old, new, doctests=True)


@pytest.mark.parametrize(("path", "before", "after"), GROWN)
def test_inline_tests_may_grow(path, before, after):
    old, new = TEXTS[path], TEXTS[path].replace(before, after)
    assert inline_alterations(path, old, new, doctests=True) == []
    assert has_changed_inline_tests(path, old, new, doctests=True)


@pytest.mark.parametrize(("path", "before", "after", "line"), ALTERED)
def test_inline_tests_may_not_change(path, before, after, line):
    old, new = TEXTS[path], TEXTS[path].replace(before, after)
    assert [f.line for f in inline_alterations(path, old, new, doctests=True)] == [line]


@pytest.mark.parametrize("path", TEXTS)
def test_a_deleted_file_loses_its_tests(path):
    assert inline_alterations(path, TEXTS[path], "", doctests=True)


def test_doctests_that_no_suite_runs_are_prose():
    new = PYTHON.replace("        3\n", "        4\n")
    assert inline_alterations("calc.py", PYTHON, new, doctests=False) == []
    assert with_inline_tests_of("calc.py", new, PYTHON, doctests=False) == new


@pytest.mark.parametrize(("path", "before", "after"), GROWN + [case[:3] for case in ALTERED[:2]])
def test_tests_are_swapped_both_ways(path, before, after):
    old = TEXTS[path]
    new = old.replace(before, after).replace("a - b", "a + b")
    for source, tests_from, code in (new, old, "a + b"), (old, new, "a - b"):
        mixed = with_inline_tests_of(path, source, tests_from, doctests=True)
        assert code in mixed
        assert not has_changed_inline_tests(path, tests_from, mixed, doctests=True)


def test_a_swapped_macro_stays_above_the_module_that_uses_it():
    macro = "#[cfg(test)]\nmacro_rules! same { () => {} }\n"
    plain = "#![no_std]\n/// Parts.\n// Private.\nmod parts;\n" + RUST.removeprefix("//! Sums.\n")
    old = plain.replace("/// Parts.", macro + "/// Parts.")
    for source in plain, old.replace(*GROWN[0][1:]):
        assert with_inline_tests_of("lib.rs", source, old, doctests=True).split() == old.split()


def test_a_swapped_doctest_runs():
    _, before, after = GROWN[3]
    names = {}
    exec(with_inline_tests_of("c.py", PYTHON, PYTHON.replace(before, after), doctests=True), names)
    [test] = doctest.DocTestFinder().find(names["double"], "double", globs=names)
    assert tuple(doctest.DocTestRunner().run(test)) == (0, 1)


def test_a_doctest_in_a_block_comment_is_gone():
    old = RUST.partition("/// The tests.")[0]
    assert inline_alterations("lib.rs", old, f"/*\n{old}*/\n", doctests=False)
