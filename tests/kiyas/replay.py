"""Replays a project's newest green commits through plain `sina`.

    python tests/kiyas/replay.py CLONE --tests CMD [--commits N] [--other PROGRAM] [-- GIT-LOG-ARGS]

CLONE is a spare clone with the project's packages installed. Each commit is checked out in it.
CMD only says which commits are green; the gate finds its own command. The clone's git directory
keeps the answers. The approval that an `onay` prints is run too, and must be accepted. After a
`kabul` with no rename, the parent's test files must pass on the commit's source.
Each verdict goes to standard error, as a line of JSON. The exit code is 1 if one was wrong.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

from timing import installed

TEST_FILE = re.compile(r"(^|/)(tests?|testdata)/|(^|/)test_|_test\.go$|\.(test|spec)\.")


def run(*argv, cwd):
    return subprocess.run(
        argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )


def git(root, *arguments):
    done = run("git", *arguments, cwd=root)
    done.check_returncode()
    return done.stdout


def green_commits(root, tests, selection):
    """Each is checked out when it is yielded."""
    facts = root / git(root, "rev-parse", "--git-path", "replay.json").strip()
    known = json.loads(facts.read_text()) if facts.exists() else {}
    is_green = known.setdefault(tests, {})
    for commit in git(root, "rev-list", "--min-parents=1", "--no-merges", *selection).split():
        git(root, "checkout", "-q", "--detach", commit)
        if commit not in is_green:
            is_green[commit] = not run("bash", "-c", tests, cwd=root).returncode
            facts.write_text(json.dumps(known))
        if is_green[commit]:
            yield commit


def old_tests_pass(root, tests):
    """With the parent's version of each test file that changed. The gate is not asked."""
    changed = git(root, "diff", "--name-only", "-z", "--no-renames", "HEAD^").split("\0")
    files = list(filter(TEST_FILE.search, changed))
    if not files:
        return True
    git(root, "restore", "--source", "HEAD^", "--staged", "--worktree", "--", *files)
    failed = run("bash", "-c", tests, cwd=root).returncode
    git(root, "restore", "--source", "HEAD", "--staged", "--worktree", "--", *files)
    return not failed


def judge(root, *argv):
    done = run(*argv, "--json", cwd=root)
    return json.loads(done.stdout or "{}") | {"exit": done.returncode, "stderr": done.stderr}


def replay(root, commit, options):
    arguments = ["sina", "--taban", commit + "^"]
    verdict = {"commit": commit[:8], "karar": "not judged"} | judge(root, options.gate, *arguments)
    if verdict["karar"] == "onay":
        approval = shlex.split(verdict["onay_komutu"])[1:]
        verdict["approved"] = judge(root, options.gate, *approval)
        if verdict["approved"]["exit"]:
            verdict["karar"] = "onay, but refused once approved"
    elif verdict["karar"] == "kabul":
        is_renamed = any(notice["tur"] == "ad" for notice in verdict["dikkat"])
        if not (is_renamed or old_tests_pass(root, options.tests)):
            verdict["karar"] = "kabul, but an old test fails"
    if options.other:
        verdict["other"] = judge(root, options.other, *arguments)
    return verdict


def summary(verdict):
    rules = sorted({found["kural"] for found in verdict.get("ihlaller", [])})
    return f"exit {verdict['exit']} {', '.join(rules) or verdict.get('hata', '')}".strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--tests", required=True)
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--gate", default=installed("sistem-kapi"))
    parser.add_argument("--other", help="a second sistem-kapi, whose exit codes are compared")
    parser.add_argument("selection", nargs="*", default=["origin/HEAD"])
    options = parser.parse_intermixed_args()
    root, verdicts = options.clone.resolve(), []
    for commit in islice(green_commits(root, options.tests, options.selection), options.commits):
        verdicts.append(verdict := replay(root, commit, options))
        print(json.dumps(verdict), file=sys.stderr, flush=True)
        if (other := verdict.get("other", verdict))["exit"] != verdict["exit"]:
            print(f"{commit[:8]} differs: {summary(verdict)}; the other, {summary(other)}")
    counts = Counter(verdict["karar"] for verdict in verdicts)
    is_right = counts and counts.keys() <= {"kabul", "onay"}
    counts["dikkat is empty"] = sum(verdict.get("dikkat") == [] for verdict in verdicts)
    for label, count in counts.items():
        print(f"{count:4} of {len(verdicts)}  {label}")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
