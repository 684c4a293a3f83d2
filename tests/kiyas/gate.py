"""The gate beside pre-commit and git: `python tests/kiyas/gate.py [FILES | REPOSITORY]...`.

A number stands for a generated repository of that many files. A path stands for a real one, which
is cloned. Run it in an environment that has avlu installed with its `kiyas` extra.

`python tests/kiyas/gate.py --sina REPOSITORY COMMAND` times what `sina` adds to the test runs of a
real Python project, which COMMAND tests.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Command, Row, Timing, installed, measure, print_table

CHANGES = 20
COMMENTS = {".py": "#", ".js": "//", ".ts": "//", ".go": "//", ".rs": "//", ".java": "//"}
NOT_SOURCE = re.compile(r"test|spec|conf|setup|fixture|snap|mock|nox|__init__|^[^/]*\.py$", re.I)
PRE_COMMIT = """\
repos:
- repo: local
  hooks:
  - {id: tests, name: tests, entry: tests may not change, language: fail, files: ^tests/}
"""
CONTRACT = "## Maddeler\n1. Nothing.\n   komut: true\n\n```bitti\ntrue\n```\n"
# The copy in which the old tests run, made and removed.
COPY = """\
import sys
from sistem_oss.akis.runs.shell import copies
from sistem_oss.akis.lane.lane import Lane
lane = Lane.open(*sys.argv[1:])
with copies.of_lane(lane.root, lane.manifest(), (), dict):
    pass
"""
WORKTREE = "git worktree add -q --detach ../second && git worktree remove --force ../second"


def run(*argv, cwd):
    return subprocess.run(argv, cwd=cwd, check=True, capture_output=True, text=True).stdout


def git(root, *args):
    identity = ("-c", "user.name=kiyas", "-c", "user.email=kiyas@example.invalid")
    return run("git", *identity, "-c", "gc.auto=0", *args, cwd=root)


def make_repository(root, count):
    """About twelve files a folder, three folders deep, 2 kB each; a tenth of them tests."""
    chance = random.Random(count)
    sources = []
    for number in range(count):
        folder = number // 12
        is_test = folder % 10 == 9
        top, prefix = ("tests", "test_") if is_test else ("src", "")
        path = root / top / f"package{folder // 40}/part{folder % 40}/{prefix}module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = range(chance.randint(5, 120))
        path.write_text("".join(f"value_{n} = {chance.random()}\n" for n in lines))
        sources += [] if is_test else [path]
    (root / ".gitignore").write_text("__pycache__/\n*.py[cod]\nbuild/\ndist/\n*.log\n")
    git(root, "init", "-q")
    return chance.sample(sources, CHANGES)


def clone_repository(root, source):
    """Returns source files of the repository's main language, which the benchmark edits."""
    git(root.parent, "clone", "-q", Path(source).resolve(), root)
    paths = [Path(name) for name in git(root, "ls-files", "-z").split("\0")]
    plain = [p for p in paths if p.suffix in COMMENTS and not NOT_SOURCE.search(p.as_posix())]
    suffix = statistics.mode(path.suffix for path in plain)
    sources = [root / path for path in plain if path.suffix == suffix]
    return random.Random(0).sample(sources, min(CHANGES, len(sources)))


def rows(sources=(500, 50_000)):
    for source in sources:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = os.path.join(folder, "cache")
            yield from rows_for(Path(folder), source)


def rows_for(folder, source):
    root, job, hand, growing = folder / "wt", folder / "job", folder / "hand", folder / "growing"
    gate = installed("sistem-kapi")
    is_real = not isinstance(source, int)
    targets = (clone_repository if is_real else make_repository)(root, source)
    (root / ".pre-commit-config.yaml").write_text(PRE_COMMIT)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "base")
    git(root, "gc", "-q")
    count = git(root, "ls-files", "-z").count("\0")
    (folder / "sozlesme.md").write_text(CONTRACT)
    terms = [root, "--sahiplik=**", "--sozlesme", folder / "sozlesme.md"]
    opening = [gate, "ac", job, *terms]
    index = folder / "index"
    fresh_index = Command(
        ["git", "add", "-A"],
        root,
        {"GIT_INDEX_FILE": str(index)},
        before=lambda: index.unlink(missing_ok=True),
    )
    reopen = Command(opening, before=lambda: (job / "taban.sha").unlink(missing_ok=True))
    opened = measure({"ac": reopen, "add": fresh_index}, rounds=3)
    hand.mkdir()
    for name in ("taban.sha", "sahiplik.txt"):
        (hand / name).write_text((job / name).read_text())
    run(gate, "ac", growing, *terms, "--kip=ekle", cwd=root)
    comment = COMMENTS[targets[0].suffix]
    for path in targets[2:]:
        path.write_bytes(path.read_bytes() + f"{comment} changed\n".encode())
    targets[0].unlink()
    targets[1].with_stem("new_module").write_text(f"{comment} new\n")
    # Staged, since pre-commit looks only at those, and would be slowed by stashing any others.
    git(root, "add", "-A")
    verdict = json.loads(run(gate, "denetle", job, root, "--json", cwd=root))
    assert len(verdict["degisen"]) == len(targets)

    tool_input = {"file_path": str(targets[2]), "old_string": "changed", "new_string": "edited"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": tool_input}
    in_turn = Command(
        [gate, "kanca", "--ajan", "claude", "--bitti=true"],
        root,
        {"XDG_STATE_HOME": str(folder / "state")},
        json.dumps(event).encode(),
    )
    prompt = in_turn._replace(stdin=b'{"hook_event_name": "UserPromptSubmit"}')
    first_edit = in_turn._replace(before=lambda: measure({"prompt": prompt}, rounds=1))
    home = {"PRE_COMMIT_HOME": str(folder / "pre-commit")}
    first = measure({"kur": first_edit}, rounds=3)
    # That edit has started a census, which must not run beside the timed commands.
    time.sleep(1 + count / 5000)
    os.sync()
    quick = measure(
        {
            "denetle": Command([gate, "denetle", job, root]),
            "ekle": Command([gate, "denetle", growing, root]),
            "pre-commit": Command([installed("pre-commit"), "run"], root, home),
            "status": Command(["git", "status", "--porcelain"], root),
            "kanca": Command([gate, "kanca", job, root], stdin=json.dumps(event).encode()),
            "kanca-hand": Command([gate, "kanca", hand, root], stdin=json.dumps(event).encode()),
            "kur": in_turn,
            "python": Command([sys.executable, "-c", "pass"]),
        },
        rounds=21,
    )
    slow = measure(
        {
            "tam": Command([gate, "denetle", job, root, "--tam"]),
            "hand": Command([gate, "denetle", hand, root]),
            "hukum": Command([gate, "hukum", job, root]),
            "add": fresh_index,
            "copy": Command([sys.executable, "-c", COPY, job, root]),
            "start": Command([sys.executable, "-c", COPY.partition("with ")[0], job, root]),
            "worktree": Command(["sh", "-c", WORKTREE], root),
        },
        rounds=5,
    )
    size = (f"{Path(source).name}, " if is_real else "") + f"{count:,} files"
    add = "`git add -A`, fresh index"
    target = 0.5 if count >= 50_000 else None
    yield Row(f"`denetle`, {size}", "`pre-commit run`", quick["denetle"], quick["pre-commit"], 0.4)
    yield Row(
        f"`denetle`, `ekle`, {size}", "`pre-commit run`", quick["ekle"], quick["pre-commit"], 0.4
    )
    yield Row(f"`denetle`, {size}", "`git status`, the floor", quick["denetle"], quick["status"])
    yield Row(f"`denetle --tam`, {size}", add, slow["tam"], slow["add"], target)
    yield Row(f"`denetle`, hand-made lane, {size}", add, slow["hand"], slow["add"], target)
    yield Row(f"`kanca`, {size}", "bare Python", quick["kanca"], quick["python"], 3)
    yield Row(
        f"`kanca`, hand-made lane, {size}", "bare Python", quick["kanca-hand"], quick["python"], 3
    )
    yield Row(f"`kanca` under `kur`, {size}", "bare Python", quick["kur"], quick["python"], 3)
    yield Row(f"`kanca`, a turn's first edit, {size}", "bare Python", first["kur"], quick["python"])
    yield Row(f"`ac`, {size}", add, opened["ac"], opened["add"])
    yield Row(f"`hukum`, commands that do nothing, {size}", add, slow["hukum"], slow["add"])
    peer = "`git worktree add` and `remove`"
    # The gate copies in a process that is running already.
    copying = slow["copy"]._replace(seconds=slow["copy"].seconds - slow["start"].seconds)
    yield Row(f"A copy for the second run, {size}", peer, copying, slow["worktree"], 1)


def sina_rows(source, tests, rounds=3):
    """The change edits source and adds a test, so that the tests run three times."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        root, log, home = folder / "wt", folder / "runs", folder / "home"
        for path in clone_repository(root, source)[:3]:
            path.write_bytes(path.read_bytes() + b"CHANGED = True\n")
        (root / "tests/test_added.py").write_text("def test_added():\n    assert len('a') == 1\n")
        os.environ.update(XDG_CACHE_HOME=str(home), XDG_STATE_HOME=str(home), LC_NUMERIC="C")
        timed = f"s=$EPOCHREALTIME; trap 'echo $s $EPOCHREALTIME >>{log}' EXIT\n{tests}"
        extra = {"first": [], "again": []}
        runs = []
        for _ in range(rounds):
            shutil.rmtree(home, ignore_errors=True)
            for seconds in extra.values():
                log.write_text("")
                start = time.perf_counter()
                run(installed("sistem-kapi"), "sina", "--bitti", timed, cwd=root)
                elapsed = time.perf_counter() - start
                spans = [line.split() for line in log.read_text().splitlines()]
                runs += [float(end) - float(begin) for begin, end in spans]
                seconds.append(elapsed - sum(runs[-len(spans) :]))
        for label, seconds in extra.items():
            ours, theirs = (Timing(statistics.median(times), None) for times in (seconds, runs))
            work = f"`sina` less its test runs, {Path(source).name}, {label}"
            yield Row(work, "one test run", ours, theirs, 0.1)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--sina"]:
        print_table(sina_rows(*sys.argv[2:]))
    else:
        sources = [int(word) if word.isdecimal() else word for word in sys.argv[1:]]
        print_table(rows(sources or (500, 50_000)))
