"""What `kur`'s hooks add to a turn that changes nothing: `python tests/kiyas/turns.py [FILES]...`.

The turn is two whole processes, at the prompt and at the stop, in a generated repository where
twenty files have uncommitted edits. The peer is the floor: `git status` at both moments.

`python tests/kiyas/turns.py --suite REPOSITORY COMMAND` times the stop of a turn that edits source
and adds a test, in a real Python project which COMMAND tests. The peer is one run of COMMAND.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gate import clone_repository, git, make_repository
from timing import Command, Row, Timing, installed, measure, print_table


def rows(counts=(5_000, 50_000)):
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            yield _row(Path(folder), count)


def _row(folder, count):
    root = folder / "repository"
    edited = make_repository(root, count)
    # Git reads a file again for as long as it is no older than the index.
    time.sleep(1.1)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "base")
    for path in edited:
        path.write_text("edited = True\n")

    def hook(name):
        event = json.dumps({"hook_event_name": name, "session_id": "kiyas"}).encode()
        argv = [installed("sistem-kapi"), "kanca", "--ajan", "claude"]
        return Command(argv, root, {"XDG_STATE_HOME": str(folder / "state")}, event)

    status = Command(["git", "status", "--porcelain"], root)
    found = measure({"prompt": hook("UserPromptSubmit"), "stop": hook("Stop"), "git": status}, 21)
    ours = Timing(found["prompt"].seconds + found["stop"].seconds, found["prompt"].megabytes)
    theirs = Timing(2 * found["git"].seconds, found["git"].megabytes)
    return Row(f"A turn that changes nothing, {count:,} files", "git status, twice", ours, theirs)


def suite_rows(source, tests, rounds=3):
    """The agent works for as long as two runs take, and meanwhile the census is taken."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name, "repository")
        os.environ.update(XDG_CACHE_HOME=f"{name}/cache", XDG_STATE_HOME=f"{name}/state")
        edited = clone_repository(root, source)[0]
        test_files = sorted(root.glob("tests/**/test_*.py"), key=lambda path: path.stat().st_size)
        grown = test_files[len(test_files) // 2]

        def timed(argv, **options):
            start = time.perf_counter()
            done = subprocess.run(argv, cwd=root, capture_output=True, text=True, **options)
            if done.returncode or "could not judge" in done.stdout:
                sys.exit(done.stdout + done.stderr)
            return time.perf_counter() - start

        def hook(name, **more):
            argv = [installed("sistem-kapi"), "kanca", "--ajan", "claude", "--sure=10m"]
            event = json.dumps({"hook_event_name": name, "session_id": "kiyas", **more})
            return timed([*argv, f"--bitti={tests}"], input=event)

        runs, stops = [], []
        for number in range(rounds):
            runs.append(timed(tests, shell=True))
            hook("UserPromptSubmit")
            with edited.open("a") as file:
                file.write(f"\n\nCHANGED_{number} = True\n")
            with grown.open("a") as file:
                file.write(f"\n\ndef test_added_{number}():\n    assert len('a') == 1\n")
            hook("PostToolUse")
            time.sleep(2 * runs[-1])
            stops.append(hook("Stop"))
        ours, theirs = (Timing(statistics.median(times), None) for times in (stops, runs))
        work = f"The stop of a turn that adds a test, {Path(source).name}"
        yield Row(work, "one test run", ours, theirs, 1.25)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--suite"]:
        print_table(suite_rows(*sys.argv[2:]))
    else:
        print_table(rows(tuple(map(int, sys.argv[1:]))) if sys.argv[1:] else rows())
