"""Times sistem-puani beside agentready, and its secret scan beside gitleaks.

usage: python tests/kiyas/score.py [REPOSITORY]...

The made-up repositories hold Python's own library as their code. Each one named is cloned and
timed too. agentready needs Python 3.12; gitleaks is found through GITLEAKS or PATH.
"""

import functools
import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from timing import Command, Row, installed, measure, print_table

OWN_SCAN = {"GITLEAKS": "yerlesik"}


def git(root, *args, stdin=None):
    subprocess.run(["git", "-C", root, *args], input=stdin, check=True, capture_output=True)


def make_repository(root, file_count, commit_count):
    """Each commit after the first inserts ten comment lines somewhere in each of two files."""
    library = Path(sysconfig.get_path("stdlib"))
    modules = sorted(library.glob("*.py")) + sorted(library.glob("[a-su-z]*/*.py"))
    sources = [path.read_bytes().splitlines(keepends=True) for path in modules]
    chance = random.Random(file_count)
    tree = {f"src/p{n // 25}/m{n}.py": list(chance.choice(sources)) for n in range(file_count)}
    git(root.parent, "init", "-q", "-b", "main", root.name)
    importer = subprocess.Popen(
        ["git", "-C", root, "fast-import", "--quiet"], stdin=subprocess.PIPE
    )
    with importer:
        for number in range(commit_count):
            importer.stdin.write(
                b"commit refs/heads/main\ncommitter a <a@b.invalid> %d +0000\ndata 6\nChange\n"
                % (1_700_000_000 + 600 * number)
            )
            for path in chance.sample(sorted(tree), 2) if number else tree:
                if number:
                    lines = b"".join(chance.choice(sources)[-10:]).splitlines()
                    place = chance.randint(0, len(tree[path]))
                    tree[path][place:place] = [b"# %s\n" % line for line in lines]
                content = b"".join(tree[path])
                importer.stdin.write(b"M 644 inline %s\ndata %d\n" % (path.encode(), len(content)))
                importer.stdin.write(content)
    git(root, "repack", "-adf")
    git(root, "reset", "-q", "--hard")
    return root


def score(root, env, *flags):
    totals = {"covered_lines": 8, "num_statements": 10}
    (root / "coverage.json").write_text(json.dumps({"totals": totals}))
    argv = [installed("sistem-puani"), "--json", *flags]
    # With its checkpoint gone, a run scans the whole history.
    state = root.with_name(f"{root.name}-state")
    forget = functools.partial(shutil.rmtree, state, ignore_errors=True)
    return Command(argv, root, env | {"XDG_STATE_HOME": str(state)}, before=forget)


def beside_agentready(name, root, home, gitleaks):
    peer = [installed("agentready"), "assess", root, "--output-dir", home["HOME"]]
    commands = {"peer": Command(peer, env=home, stdin=b"y\n"), "own": score(root, home | OWN_SCAN)}
    if gitleaks:
        commands["both"] = score(root, home | {"GITLEAKS": gitleaks})
    commands["again"] = commands.get("both", commands["own"])._replace(before=None)
    times = measure(commands, rounds=3)
    yield Row(f"sistem-puani, own scan, {name}", "agentready", times["own"], times["peer"], 0.5)
    if gitleaks:
        work = f"sistem-puani with gitleaks, {name}"
        yield Row(work, "agentready", times["both"], times["peer"], 0.5)
    yield Row(f"the last of these again, {name}", "agentready", times["again"], times["peer"], 0.5)


def beside_gitleaks(root, home, gitleaks):
    peer = Command([gitleaks, "detect", "--source", root], codes=(0, 1))
    times = measure({"ours": score(root, home | OWN_SCAN), "peer": peer}, rounds=1)
    return Row("sistem-puani, own scan, 10,000 commits", "gitleaks", times["ours"], times["peer"])


def beside_python(root, home):
    argv, cwd, env, *_ = score(root, home | OWN_SCAN, "--rozet")
    subprocess.run(argv, cwd=cwd, env=os.environ | env, check=True, capture_output=True)
    check = Command([installed("sistem-puani"), "--dogrula"], root, home)
    times = measure({"ours": check, "peer": Command([sys.executable, "-c", "pass"])}, rounds=31)
    return Row("sistem-puani --dogrula", "Python's start-up", times["ours"], times["peer"])


def rows(repositories=()):
    gitleaks = shutil.which(os.environ.get("GITLEAKS") or "gitleaks")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        home = {"HOME": str(folder / "home")}
        (folder / "home").mkdir()
        small = make_repository(folder / "small", 50, 100)
        subjects = {
            "50 files, 100 commits": small,
            "500 files, 1,000 commits": make_repository(folder / "large", 500, 1000),
        }
        for repository in map(Path, repositories):
            git(folder, "clone", "-q", repository.resolve(), repository.name)
            git(folder / repository.name, "remote", "remove", "origin")
            subjects[repository.name] = folder / repository.name
        for name, root in subjects.items() if os.path.exists(installed("agentready")) else ():
            yield from beside_agentready(name, root, home, gitleaks)
        if gitleaks:
            yield beside_gitleaks(make_repository(folder / "long", 500, 10_000), home, gitleaks)
        yield beside_python(small, home)


if __name__ == "__main__":
    print_table(rows(sys.argv[1:]))
