import os
import shutil
import subprocess

import pytest

from sistem_oss.akis.syntax.bash.rewrite import STOPPED_EARLY, past_failures, strict
from support import posix_only

pytestmark = posix_only

PLACES = [
    "X",
    "shopt -s extglob\ntrue @(a|b)\nX",
    "for d in 1 2; do X; true; done",
    "while true; do\n  X\n  break\ndone",
    "if true; then X; true; fi",
    "if false; then true; else X; true; fi",
    "case a in a) X; true;; esac",
    "( X; true )",
    "{ X; true; }",
    "f() { X; true; }; f",
    "f() { X; true; }; f && true",
    "f() { X; true; }; export -f f; bash -ec f",
    "for d in 1; do X; true; done | cat",
    "for d in 1; do X; true; done && true",
    "false || { X; true; }",
    "cat <<E >/dev/null && X\n) && '\nE",
]
FAILURES = ["! true", "false && true", "true && ! true", "true &&\n false && true", "[[ a = b ]]"]


def lenient(block):
    """`echo deploy` stands for other work than testing, and `echo lint` for a linter."""

    def after_failure(start, end):
        text = block[start:end]
        return "stop" if "deploy" in text else "skip" if "lint" in text else "run"

    return past_failures(block, after_failure)


def run(script, folder):
    argv = [shutil.which("bash"), "-eo", "pipefail", "-c", script]
    (notes := folder / "notes").unlink(missing_ok=True)
    env = os.environ | {"_AVLU_FAILED": str(notes)}
    done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True)
    assert "avlu" not in done.stderr and "pop_var_context" not in done.stderr
    return done.returncode, " ".join(done.stdout.split())


@pytest.mark.parametrize("place", PLACES)
def test_a_failure_counts_wherever_it_stands(place, tmp_path):
    for failure in FAILURES:
        if "<<" in place and "\n" in failure:
            continue
        block = place.replace("X", failure) + "\necho end"
        assert run(strict(block), tmp_path) == (1, ""), failure
        assert run(lenient(block), tmp_path)[0] != 0, failure
    for rewritten in (strict, lenient):
        block = place.replace("X", "! false && true") + "\necho end"
        assert run(rewritten(block), tmp_path) == (0, "end")


@pytest.mark.parametrize(
    "block",
    [
        "if false && true; then echo a; elif ! true; then echo b; else echo c; fi",
        "while ! true && true; do echo a; done; echo b",
        "false && echo a || echo b; ! true || echo c",
        "has() { [ -d x ] && [ -d . ]; }; if has; then echo a; else echo b; fi",
        "has() { [ -d x ] && return 0; return 1; }; has || echo a",
        "for n in 1 2 3; do [ $n = 2 ] && continue; echo $n; done",
        "for n in 1 2 3; do [ $n = 2 ] && break; echo $n; done",
        "grep -q a /dev/null && { echo found; exit 1; }\necho a",
        "cd nowhere 2>/dev/null || echo a; if cd nowhere 2>/dev/null; then echo b; fi",
        "echo 'a && b' \"! c\" $(false && true; echo d) # e && f",
        "false && true &\necho $LINENO",
        "true && export A=1 && cat <<E\n$A && ! b\nE",
        "set -u; trap 'echo a' EXIT; (true && exit); echo b; exit 0; echo c",
    ],
)
def test_a_block_that_passes_keeps_its_meaning(block, tmp_path):
    expected = run(block, tmp_path)
    assert expected[0] == 0
    assert run(strict(block), tmp_path) == run(lenient(block), tmp_path) == expected


def test_strictness_keeps_exit_codes_and_yields_to_set_plus_e(tmp_path):
    assert run(strict("(exit 7) && true\ntrue"), tmp_path) == (7, "")
    assert run(strict("set +e; (exit 7) && echo a && echo b; echo $?"), tmp_path) == (0, "7")
    assert run(strict("for n in 1 2; do false && break; done; true"), tmp_path) == (1, "")


@pytest.mark.parametrize(
    ("block", "code", "printed"),
    [
        ("false && echo a && echo b\necho c", 1, "a b c"),
        ("set -euo pipefail\nX=1 sh -c 'exit 7' && false && echo a", 7, "a"),
        ("(cd . && false && echo a) && echo b", 1, "a b"),
        ("for n in 1 2; do false | cat; echo $n; done", 1, "1 2"),
        ("false && echo lint && echo a", 1, "a"),
        ("echo lint && echo deploy && false && echo a", 1, "lint deploy a"),
        ("false && echo deploy && echo a", STOPPED_EARLY, ""),
        ("(false; echo a)\necho deploy", STOPPED_EARLY, "a"),
        ("false; echo a $(echo deploy)", STOPPED_EARLY, ""),
        ("false; echo deploy || true", STOPPED_EARLY, ""),
        ("false; echo deploy &", STOPPED_EARLY, ""),
        ("false; if echo deploy; then true; fi", STOPPED_EARLY, ""),
        ("for n in 1 2; do echo deploy; false; done", STOPPED_EARLY, "deploy"),
        ("f() { false; echo deploy; }; f && true", 1, ""),
        ("set +e; false; echo $?", 0, "1"),
        ("cd nowhere && echo a\necho b", 1, ""),
        ("test -d x && echo a", 1, ""),
    ],
)
def test_past_failures(block, code, printed, tmp_path):
    assert run(lenient(block), tmp_path) == (code, printed)
