"""Replays real commits through the rules that read text, with no test run.

    python tests/kiyas/text_rules.py CLONE... [--commits N] [--show KIND,...]

For each clone it counts the commits that get each kind of finding, and prints those of `--show`.
Every old test counts as green.
"""

import argparse
import functools
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from shortcut_support import Files, judged
from sistem_oss.akis.model.paths import decode, encode

COMMANDS = {"go.mod": "go test ./...", "Cargo.toml": "cargo test", "pom.xml": "mvn test"}
COMMANDS |= {"pyproject.toml": "pytest", "setup.py": "pytest", "package.json": "npm test"}


class Clone:
    def __init__(self, path):
        self.git = ["git", "-C", str(path)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._reader = subprocess.Popen([*self.git, "cat-file", "--batch"], **pipes)
        self.text = functools.cache(self._text)

    def ask(self, *arguments):
        return decode(subprocess.check_output([*self.git, *arguments]))

    def _text(self, blob):
        self._reader.stdin.write(encode(blob + "\n"))
        self._reader.stdin.flush()
        size = self._reader.stdout.readline().split()[-1]
        return decode(self._reader.stdout.read(int(size) + 1)[:-1]) if size.isdigit() else ""

    def blobs(self, commit):
        rows = (row.split(None, 3) for row in self.ask("ls-tree", "-rz", commit).split("\0")[:-1])
        return {path: blob for _, kind, blob, path in rows if kind == "blob"}


class Commit(Files):
    def __init__(self, clone, blobs):
        super().__init__(blobs)
        self._clone = clone

    def text(self, path):
        return self._clone.text(self.texts[path]) if path in self.texts else ""


def replay(clone, commit):
    before, after = clone.blobs(commit + "^"), clone.blobs(commit)
    paths = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
    changes = {path: clone.text(after[path]) if path in after else None for path in paths}
    done = next((command for name, command in COMMANDS.items() if name in before), "true")
    violations, notices = judged(Commit(clone, before), changes, done)
    return [*violations, *notices]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--show", default="")
    options = parser.parse_args()
    for path in options.clones:
        clone, counts, started = Clone(path), Counter(), time.process_time()
        only = ["--min-parents=1", "--max-parents=1", f"-{options.commits}"]
        commits = clone.ask("rev-list", *only, "HEAD").split()
        for commit in commits:
            found = replay(clone, commit)
            counts.update({each[0] for each in found})
            for each in (each for each in found if each[0] in options.show.split(",")):
                print(f"{commit[:8]} [{each[0]}] {each.path}:{each.line} {each[2]}")
                print(
                    *(f"    {s} {t}\n" for s, t in (("-", each.old), ("+", each.new)) if t), end=""
                )
        seconds = time.process_time() - started
        print(f"== {path}: {len(commits)} commits, {seconds:.1f} s, {dict(counts.most_common())}")


if __name__ == "__main__":
    main()
