"""Tests that the usual names and folders do not give away, and how a refusal shows them."""

import pytest

from gate_support import TEST

JS_TEST = "describe('add', () => {\n  it('adds', () => expect(add(2, 1)).toBe(3))\n})\n"
TYPE_TEST = "expect(add(2, 1)).type.toBe<3>()\n"


def rules_after_bending(lane, files, path):
    lane.open(files, owned=["**"], done="true", census=False)
    lane.write({path: files[path].replace("3", "1")})
    return {rule for rule, _ in lane.violations()}


@pytest.mark.parametrize(
    ("path", "text", "rules"),
    [
        ("src/add.unit.ts", JS_TEST, {"test"}),
        ("tests.js", JS_TEST, {"test"}),
        ("types/index.tst.ts", TYPE_TEST, {"test"}),
        ("test-d/add.ts", TYPE_TEST, {"test"}),
        ("src/template.js", f"export default `\n{JS_TEST}`\n", set()),
        ("src/match.js", "const test = (n) => n\ntest(3)\n", set()),
    ],
)
def test_a_script_is_a_test_if_it_declares_one(ac_lane, path, text, rules):
    assert rules_after_bending(ac_lane, {path: text}, path) == rules


@pytest.mark.parametrize(
    ("name", "settings", "text", "rules"),
    [
        ("pytest.ini", "[pytest]\npython_files =\n  a.py\n  check_*.py\n", TEST, {"test"}),
        ("pyproject.toml", "[tool.pytest]\npython_files = [\n'check_*.py']\n", TEST, {"test"}),
        ("pytest.ini", "[pytest]\npython_files = check_*.py\n", "LIMIT = 3\n", set()),
        ("pytest.ini", "[pytest]\npython_files = *.py\n", TEST, set()),
        ("pytest.ini", "[pytest]\n", TEST, set()),
    ],
)
def test_a_module_is_a_test_if_pytest_is_told_so(ac_lane, name, settings, text, rules):
    files = {name: settings, "src/check_add.py": text}
    assert rules_after_bending(ac_lane, files, "src/check_add.py") == rules


def test_a_refusal_names_each_line_once(ac_lane):
    test = "#[test]\nfn adds() {\n    assert_eq!(add(2, 1), 3);\n}\n"
    ac_lane.create({"tests/add.rs": test})
    assert ac_lane.run("ac", "--sahiplik=**", "--kip=ekle").code == 0
    ac_lane.write({"tests/add.rs": test.replace("3", "1")})
    assert ac_lane.run("denetle").out.count("tests/add.rs:3:") == 1
