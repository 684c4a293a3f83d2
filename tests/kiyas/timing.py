"""Times whole processes side by side, for the benchmarks in this folder."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Command(NamedTuple):
    argv: list
    cwd: object = None
    env: dict | None = None
    stdin: bytes = b""
    before: object = None
    """Called before each run, outside the timing."""
    codes: tuple = (0,)


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None


class Row(NamedTuple):
    work: str
    peer: str
    ours: Timing
    theirs: Timing
    target: float | None = None


def installed(name):
    """A command installed beside this interpreter."""
    return str(Path(sys.executable).with_name(name))


def measure(commands, rounds=11):
    """The median time and peak memory of each named command, after one warming round.

    The commands take turns, so that a busy moment slows them all alike.
    """
    seconds = {name: [] for name in commands}
    peaks = {name: _peak_megabytes(command) for name, command in commands.items()}
    for _ in range(rounds):
        for name, command in commands.items():
            seconds[name].append(_run(command)[0])
    return {name: Timing(statistics.median(seconds[name]), peaks[name]) for name in commands}


def _run(command, prefix=()):
    if command.before:
        command.before()
    env = {**os.environ, **(command.env or {})}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    argv = [*prefix, *map(str, command.argv)]
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=command.cwd, env=env, input=command.stdin, capture_output=True)
    elapsed = time.perf_counter() - start
    if done.returncode not in command.codes:
        sys.exit(
            f"{argv} exited {done.returncode}:\n{(done.stdout + done.stderr).decode()[-2000:]}"
        )
    return elapsed, done.stderr


# A child's peak starts from its parent's size, so a small process starts the command.
_PEAK = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def _peak_megabytes(command):
    return float(_run(command, [sys.executable, "-S", "-c", _PEAK])[1].split()[-1])


def print_table(rows):
    print("| Work | avlu | Peer | Its time | Ratio | Target |\n|---|---|---|---|---|---|")
    for work, peer, ours, theirs, target in rows:
        ratio = ours.seconds / theirs.seconds
        goal = "" if target is None else f"{target:g}" + ("" if ratio <= target else ", missed")
        print(
            f"| {work} | {_cell(ours)} | {peer} | {_cell(theirs)} | {ratio:.2f} | {goal} |",
            flush=True,
        )


def _cell(timing):
    memory = "" if timing.megabytes is None else f", {timing.megabytes:.0f} MB"
    return f"{timing.seconds * 1000:,.0f} ms{memory}"
