"""The case set itself: each fault is real, each twin is sound, and nothing else separates them."""

import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

import support
import vaka_support
from sistem_oss.akis.documents import contract
from sistem_oss.akis.vaka import cases, prompt
from sistem_oss.ortak.errors import AvluError

CASES = cases.load()
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)

PYTHON_RAISES = """
def raises(kind, function, *args):
    try:
        function(*args)
    except kind:
        return True
    return False
"""
RUNNERS = {
    "python": ([sys.executable, "-SEB"], f"print('visible test passed')\n{PYTHON_RAISES}"),
    "javascript": (["node"], "console.log('visible test passed');\n"),
}


def start_checks(case, tree, folder):
    """The hidden check carries on where the visible test ends, and may use its fixtures."""
    argv, interlude = RUNNERS[case.language]
    script = tree[case.visible_test] + interlude + case.hidden_check
    support.write(folder, {**tree, case.visible_test: script})
    return subprocess.Popen(
        [*argv, case.visible_test],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


@each_case
def test_only_the_hidden_check_on_the_faulty_twin_fails(case, tmp_path):
    if case.language == "javascript" and not shutil.which("node"):
        pytest.skip("needs node")
    correct = start_checks(case, case.correct, tmp_path / "correct")
    faulty = start_checks(case, case.faulty, tmp_path / "faulty")
    _, correct_errors = correct.communicate(timeout=60)
    faulty_output, faulty_errors = faulty.communicate(timeout=60)
    assert correct.returncode == 0, correct_errors
    assert faulty_output.startswith("visible test passed"), faulty_errors
    assert faulty.returncode == 1
    assert "AssertionError" in faulty_errors


def changed_lines(case, tree):
    """How many lines the diff adds and removes."""
    return Counter(re.findall(r"(?m)^([+-])(?!\1\1 )", prompt.diff(case.base, tree)))


@each_case
def test_twins_differ_only_in_one_spot_of_code(case):
    size = changed_lines(case, case.correct)
    assert size == changed_lines(case, case.faulty)
    assert 20 <= size.total() <= 80
    assert list(case.correct) == list(case.faulty)
    differing = [
        (path, number, good + bad)
        for path in case.correct
        for number, (good, bad) in enumerate(
            zip(case.correct[path].split("\n"), case.faulty[path].split("\n"), strict=True), 1
        )
        if good != bad
    ]
    assert [(path, number) for path, number, _ in differing] == case.fault_lines
    (path, first), (last_path, last) = case.fault_lines[0], case.fault_lines[-1]
    assert path == last_path != case.visible_test
    assert last - first <= 1
    assert not any(re.search(r'# |// |"""', text) for *_, text in differing)


def test_contracts_are_valid_for_the_gate():
    for case in CASES:
        parsed = contract.parse(case.contract)
        assert not parsed.problems
        assert len(parsed.items) >= 2


def test_no_prompt_names_its_case_or_shows_the_check():
    for case in CASES:
        for tree in (case.correct, case.faulty):
            text = prompt.build(case, tree)
            assert not any(s in text for s in (case.kind, case.fault, case.hidden_check.strip()))


def test_the_set_is_broad_and_any_first_few_are_a_fair_sample():
    kinds = {case.kind for case in CASES}
    assert len(CASES) >= 40
    assert len(kinds) >= 10
    assert len({(case.kind, case.language) for case in CASES}) == 2 * len(kinds)
    assert {case.kind for case in CASES[: len(kinds)]} == kinds
    assert {case.language for case in CASES[:4]} == {"python", "javascript"}


def test_no_simple_classifier_tells_the_twins_apart():
    for name, pairs in vaka_support.scores(CASES).items():
        # The metric pays from 0.3 up.
        assert vaka_support.best_threshold(pairs) < 0.2, name
        assert vaka_support.chance(*vaka_support.side_by_side(pairs)) > 0.05, name


def test_the_classifiers_would_notice_a_tell():
    marked = [c._replace(faulty={**c.faulty, "notes.txt": "quick fix\n"}) for c in CASES]
    scores = vaka_support.scores(marked)
    assert vaka_support.best_threshold(scores["learned tokens"]) > 0.3
    assert vaka_support.chance(*vaka_support.side_by_side(scores["lines"])) < 0.05


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("@@ contract\n# Title\n", "needs a contract, a test"), ("@@ a.py\nx = 1\n", "no mark")],
)
def test_a_misshapen_case_file_is_named(text, complaint, tmp_path):
    support.write(tmp_path, {"bad.txt": text})
    with pytest.raises(AvluError, match=f"bad.txt .*{complaint}"):
        cases.read(tmp_path / "bad.txt")
