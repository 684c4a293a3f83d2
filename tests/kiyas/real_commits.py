"""Checks out real commits one by one, for the benchmarks of what the tests checked."""

import argparse
import json
import os
import re
import tempfile
from pathlib import Path

from replay import TEST_FILE, git, run
from timing import installed

SOURCE = re.compile(
    r"^(?!docs?/|examples?/|bench|setup\.py|\.|.*\.(d|config)\.\w+$).*\.(py|[cm]?[jt]s|go)$"
)
#: From there on the history needs older tools.
RED_IN_A_ROW = 4


def arguments(description):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--proje", nargs=2, action="append", required=True, metavar=("CLONE", "COMMAND")
    )
    parser.add_argument("--commits", type=int, default=10, help="for each project")
    return parser


class Commit:
    """It is checked out in `root`, a scratch clone."""

    def __init__(self, root, sha, command):
        self.root, self.sha, self.command = root, sha, command
        self.name = f"{root.name} {sha[:8]}"
        self.is_red = False
        paths = git(root, "diff", "--name-only", "--no-renames", f"{sha}^", sha).splitlines()
        self.tests = [p for p in paths if TEST_FILE.search(p) or p.endswith("test.js")]
        self.sources = [p for p in paths if SOURCE.match(p) and p not in self.tests]

    def check_out(self, with_tests=True):
        git(self.root, "checkout", "-qf", "--detach", self.sha)
        git(self.root, "clean", "-qfd")
        if not with_tests:
            git(self.root, "restore", f"--source={self.sha}^", "-SW", "--", *self.tests)

    def changed_lines(self, path):
        diff = git(self.root, "diff", "-U0", f"{self.sha}^", self.sha, "--", path)
        hunks = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))?", diff)
        return {n for at, size in hunks for n in range(int(at), int(at) + int(size or 1))}

    def adds_a_test(self):
        diff = git(self.root, "diff", f"{self.sha}^", self.sha, "--", *self.tests, "no other")
        return bool(re.search(r"(?m)^\+\s*(def test|func Test|(it|test)\()", diff))

    def judge(self, *flags):
        """The verdict, or None if the tests do not pass."""
        flags = ["--taban", f"{self.sha}^", "--bitti", self.command, "--json", *flags]
        verdict = json.loads(
            run(installed("sistem-kapi"), "sina", *flags, cwd=self.root).stdout or "{}"
        )
        self.is_red = verdict.get("karar") not in ("kabul", "onay")
        return None if self.is_red else verdict


def commits(clone, command):
    """The newest first, of those that change source. The clone's installed packages are lent."""
    clone = Path(clone).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        root = Path(folder, clone.name)
        git(folder, "clone", "-q", str(clone), str(root))
        (root / ".git/info/exclude").write_text("node_modules\n_version.py\n")
        if (clone / "node_modules").exists():
            (root / "node_modules").symlink_to(clone / "node_modules")
        red = 0
        for sha in git(root, "rev-list", "--no-merges", "--min-parents=1", "-300", "HEAD").split():
            if (commit := Commit(root, sha, command)).sources:
                yield commit
                red = red + 1 if commit.is_red else 0
            if red == RED_IN_A_ROW:
                return
