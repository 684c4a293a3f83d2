"""Holds `kosulmayan` against coverage.py, c8 and `go test -cover`, on real commits.

    python tests/kiyas/lines.py --proje CLONE COMMAND [--proje ...] [--commits N] [--sure]

COMMAND starts with `go test`, holds `python -m`, or else runs Node; c8 must then be on PATH. A
commit that changes tests is judged twice, as it is and without them. `--sure` times each suite with
and without tracing instead, with its last N commits to the source as the change. The exit code is
1 if a line that ran was listed.
"""

import json
import os
import re
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from real_commits import SOURCE, arguments, commits
from replay import TEST_FILE, git, run
from sistem_oss.akis.runners.run import Project
from sistem_oss.akis.runs.shell.shell import Shell
from sistem_oss.akis.tracing.source import Source
from sistem_oss.akis.tracing.tracer import following


def peer_lines(commit, scratch):
    """For each file, whether each of its lines of code ran."""
    root, command = commit.root, commit.command
    if command.startswith("go test"):
        run("bash", "-c", f"{command} -coverpkg=./... -coverprofile={scratch}/go", cwd=root)
        return go_lines(root, Path(scratch, "go").read_text())
    if "python -m" in command:
        tool, flags = "python -m coverage", f"--rcfile={os.devnull} --data-file={scratch}/data"
        command = command.replace("python -m", f"{tool} run {flags} --source=. -m")
        command += f"; {tool} lcov {flags} -i -o {scratch}/lcov.info"
    else:
        command = f"c8 --all -r lcovonly -o {scratch} --temp-directory {scratch}/v8 {command}"
    run("bash", "-c", command, cwd=root)
    lines = {}
    for path, rows in re.findall(
        r"(?s)SF:(.*?)\n(.*?)end_of", Path(scratch, "lcov.info").read_text()
    ):
        text = (root / path).read_text().split("\n")
        counts = re.findall(r"(?m)^DA:(\d+),(\d+)", rows)
        # c8 also counts comments and empty lines.
        is_code = re.compile(r"\s*(?!//|/?\*)\S").match
        lines[path] = {int(n): count != "0" for n, count in counts if is_code(text[int(n) - 1])}
    return lines


def go_lines(root, profile):
    module, lines = re.search(r"module (\S+)", (root / "go.mod").read_text())[1], {}
    for path, *numbers in re.findall(rf"{module}/(.*):(\d+).(\d+),(\d+).(\d+) \d+ (\d+)", profile):
        first, start, last, end, count = map(int, numbers)
        text = (root / path).read_bytes().split(b"\n")[first - 1 : last]
        text[-1] = text[-1][: end - 1]
        text[0] = text[0][start - 1 :]
        for number, line in enumerate(text, first):
            if line.partition(b"//")[0].strip(b"{} \t"):
                own = lines.setdefault(path, {})
                own[number] = own.get(number) or count > 0
    return lines


def compare(commit, verdict, label):
    with tempfile.TemporaryDirectory() as scratch:
        peer = peer_lines(commit, scratch)
    tally = Counter()
    for path in commit.sources:
        own = [n for n in verdict["dikkat"] if (n["tur"], n["yol"]) == ("kosulmayan", path)]
        listed = {line for n in own for line in range(n["satir"], n["son_satir"] + 1)}
        for line in sorted(commit.changed_lines(path) & peer.get(path, {}).keys()):
            kind = ("ran" if peer[path][line] else "unrun") + ", listed" * (line in listed)
            tally[kind] += 1
            if kind in ("ran, listed", "unrun"):
                print(f"{commit.name}{label}: {path}:{line}: {kind} {verdict['kapsam_notu'] or ''}")
    return tally


def agreement(clone, command, wanted):
    tally = Counter()
    for commit in commits(clone, command):
        commit.check_out()
        verdict = commit.judge()
        if not verdict or verdict["kapsam"] == {"degisen": 0, "kosulan": 0}:
            continue
        own = compare(commit, verdict, "")
        tally += own + Counter(commits=1)
        if commit.adds_a_test():
            kinds = sorted({notice["tur"] for notice in verdict["dikkat"]})
            tally.update(["adds a test", *["adds a test, dikkat is empty"] * (not kinds)])
            if kinds:
                print(f"{commit.name}: dikkat has {kinds}; unrun lines: {own['unrun, listed']}")
        if commit.tests:
            commit.check_out(with_tests=False)
            if verdict := commit.judge():
                tally += compare(commit, verdict, " without its tests")
        if tally["commits"] == wanted:
            break
    return tally


def overhead(clone, command, span, rounds=5):
    history = commits(clone, command)
    *_, oldest = islice(history, span)
    root, base = oldest.root, f"{oldest.sha}^"
    paths = git(root, "diff", "--name-only", "--diff-filter=AM", base).splitlines()
    texts = [
        (path, run("git", "show", f"{base}:{path}", cwd=root).stdout, (root / path).read_text())
        for path in paths
        if SOURCE.match(path) and not TEST_FILE.search(path)
    ]
    project = Project(str(root), re.findall(r"\w+", command), command, cache=str(root.parent))

    def measure(is_traced):
        def cpu():
            usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
            return sum(usage.ru_utime + usage.ru_stime for usage in usages)

        started = time.perf_counter(), cpu()
        with following(Source(*each) for each in texts if is_traced) as tracer:
            suite = Shell(project).run(command, prepare=tracer.prepare)
            tracer.finish(has_results=True)
        results = sorted((case.group, case.name, case.outcome) for case in suite.cases)
        return time.perf_counter() - started[0], cpu() - started[1], results

    plain, traced = zip(
        *[(measure(False), measure(True)) for _ in range(rounds + 1)][1:], strict=True
    )
    cells = [root.name, f"{len(plain[0][2])} tests, {len(texts)} files"]
    for column in (0, 1):
        before, after = (statistics.median(row[column] for row in rows) for rows in (plain, traced))
        cells.append(f"{before:.2f} s, {after / before - 1:+.0%}")
    cells.append("the same" if all(row[2] == plain[0][2] for row in traced) else "DIFFERENT")
    print("| " + " | ".join(cells) + " |", flush=True)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--sure", action="store_true")
    options = parser.parse_args()
    if options.sure:
        print("| Project | Size | Time | CPU time | Results |\n|---|---|---|---|---|")
        for clone, command in options.proje:
            overhead(clone, command, options.commits)
        return 0
    total = Counter()
    for clone, command in options.proje:
        total += (tally := agreement(clone, command, options.commits))
        print(Path(clone).name, json.dumps(tally, sort_keys=True), flush=True)
    unrun = total["unrun"] + total["unrun, listed"]
    print(
        f"{total['commits']} commits. Listed: {total['ran, listed']} of "
        f"{total['ran'] + total['ran, listed']} lines that ran, {total['unrun, listed']} of "
        f"{unrun} that did not. "
        f"dikkat is empty for {total['adds a test, dikkat is empty']} of the "
        f"{total['adds a test']} commits that add a test."
    )
    return int(total["ran, listed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
