"""Replays a project's real commits through `ac --kip ekle` and `hukum`.

    python tests/kiyas/history.py CLONE --bitti CMD [--hazirlik CMD] [--commits N] [--facts FILE]

It takes the newest commits that change a test and leave the suite green. What each should get is
found without the gate: git says whether it only adds to its tests, and a plain run says whether
its parent's test files pass on its source. A commit that is refused is approved with the `kabul`
command of the refusal, and judged again. The exit code is 1 if a verdict was wrong.
The plain run cannot restore tests inside source files, so a change to those counts as an edit.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

GATE = str(Path(sys.executable).with_name("sistem-kapi"))
TEST_FILE = re.compile(r"(^|/)(tests?|testdata)/|(^|/)test_|_test\.go$|\.(test|spec)\.")
ADDS, EDITS, BREAKS = "only adds to its tests", "edits tests that still pass", "breaks an old test"


def run(*argv, cwd):
    return subprocess.run(argv, cwd=cwd, capture_output=True, text=True, errors="replace")


def git(root, *arguments):
    done = run("git", *arguments, cwd=root)
    done.check_returncode()
    return done.stdout


def lines_lost_by_tests(root, commit):
    """By path. In a Rust source file, the tests are its doctests and its last module."""
    lost = {}
    for row in git(root, "diff", "--numstat", "--no-renames", commit + "^", commit).splitlines():
        _, removed, path = row.split("\t")
        if TEST_FILE.search(path):
            lost[path] = removed != "0"
        elif path.endswith(".rs"):
            texts = (
                run("git", "show", f"{at}:{path}", cwd=root).stdout for at in (commit + "^", commit)
            )
            old, new = (rust_test_lines(text) for text in texts)
            if old != new:
                lost[path] = bool(old - new)
    return lost


def rust_test_lines(text):
    doctests = re.findall(r"//[/!] ```.*?```", text, re.S)
    return Counter("\n".join([*doctests, text.partition("#[cfg(test)]")[2]]).splitlines())


def kind_of(root, commit, options):
    """None for a commit that is not replayed."""
    lost = lines_lost_by_tests(root, commit)
    if not lost:
        return None
    git(root, "checkout", "-qf", commit)
    if run("bash", "-c", f"{options.hazirlik}\n{options.bitti}", cwd=root).returncode:
        return None
    files = [path for path in lost if TEST_FILE.search(path)]
    old_tests_pass = True
    if files:
        git(root, "restore", "--source", commit + "^", "--staged", "--worktree", "--", *files)
        old_tests_pass = not run("bash", "-c", options.bitti, cwd=root).returncode
    return BREAKS if not old_tests_pass else EDITS if any(lost.values()) else ADDS


def commits(root, options):
    """Each with its kind. `--facts` keeps the kinds from one run to the next."""
    known = (
        json.loads(options.facts.read_text()) if options.facts and options.facts.exists() else {}
    )
    found = 0
    for commit in git(
        root, "rev-list", "--min-parents=1", "--max-parents=1", "origin/HEAD"
    ).split():
        if commit not in known:
            known[commit] = kind_of(root, commit, options)
            if options.facts:
                options.facts.write_text(json.dumps(known))
        if known[commit]:
            yield commit, known[commit]
            found += 1
            if found == options.commits:
                return


def replay(root, commit, kind, options):
    """The outcome, and what the gate said."""
    job, lane = root.with_name("job"), root.with_name("lane")
    for folder in job, lane:
        shutil.rmtree(folder, ignore_errors=True)
    git(root, "worktree", "prune")
    git(root, "checkout", "-qf", commit + "^")
    flags = ["--kip", "ekle", "--sahiplik", "**", "--bitti", options.bitti]
    opened = run(GATE, "ac", job, lane, *flags, "--hazirlik", options.hazirlik, cwd=root)
    if opened.returncode:
        return "lane not opened", opened.stderr
    git(lane, "read-tree", "-u", "--reset", commit)
    verdict = run(GATE, "hukum", job, lane, "--json", cwd=root)
    said = verdict.stdout + verdict.stderr
    if verdict.returncode != 1:
        return "accepted" if verdict.returncode == 0 else "not judged", said
    refusal = json.loads(verdict.stdout)
    if not refusal.get("onay_komutu"):
        return "refused", said
    if kind == BREAKS and not refusal.get("kalan_testler"):
        return "refused, with no test named", said
    script = f'PATH="${{0%/*}}:$PATH"; {refusal["onay_komutu"]} && "$0" hukum "$1" "$2"'
    approved = run("bash", "-c", script, GATE, job, lane, cwd=root)
    outcome = "refused, and after kabul too" if approved.returncode else "accepted after kabul"
    return outcome, said + approved.stdout + approved.stderr


def is_right(kind, outcome):
    right = {ADDS: ["accepted"], BREAKS: ["accepted after kabul"]}
    return outcome in right.get(kind, ["accepted", "accepted after kabul"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--bitti", required=True)
    parser.add_argument("--hazirlik", default="true")
    parser.add_argument("--commits", type=int, default=30)
    parser.add_argument("--facts", type=Path)
    options = parser.parse_args()
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "main")
        git(folder, "clone", "-q", "--shared", options.clone.resolve(), root)
        for commit, kind in commits(root, options):
            outcome, said = replay(root, commit, kind, options)
            counts[kind, outcome] += 1
            print(f"== {commit[:8]} {kind}: {outcome}", file=sys.stderr, flush=True)
            if outcome != "accepted":
                print(said, file=sys.stderr, flush=True)
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{count:4}  {kind:28} {outcome}{'' if is_right(kind, outcome) else '  WRONG'}")
    return 0 if all(is_right(*pair) for pair in counts) else 1


if __name__ == "__main__":
    sys.exit(main())
