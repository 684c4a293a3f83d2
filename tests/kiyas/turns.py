"""What `kur`'s hooks add to a turn that changes nothing: `python tests/kiyas/turns.py [FILES]...`.

The turn is two whole processes, at the prompt and at the stop, in a generated repository where
twenty files have uncommitted edits. The peer is the floor: `git status` at both moments.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from gate import git, make_repository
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


if __name__ == "__main__":
    print_table(rows(tuple(map(int, sys.argv[1:]))) if sys.argv[1:] else rows())
