"""What tests of every part use: real repositories, commands, and fake secrets."""

import contextlib
import io
import json
import os
import random
import string
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from sistem_oss.ortak.system import programs

ROOT = Path(__file__).resolve().parent.parent
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
HAS_GIT = bool(programs.find("git"))
needs_git = pytest.mark.skipif(not HAS_GIT, reason="needs git")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def call(main, *args):
    """Run a command's `main` in this process, which is much quicker than `spawn`."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([str(arg) for arg in args])
    return _unless_git_was_missed(Outcome(code, out.getvalue(), err.getvalue()))


def spawn(module, *args, env=None, stdin="", **options):
    """Run `python -m module` as a real process. `env` adds to the environment."""
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, args)],
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        **options,
    )
    return _unless_git_was_missed(Outcome(done.returncode, done.stdout, done.stderr))


def run_example(script, *args, cwd=None, **env):
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    return subprocess.run(
        ["bash", ROOT / "ornek" / script, *args],
        cwd=cwd,
        env={**os.environ, "PATH": path, **env},
        capture_output=True,
        text=True,
    )


def _unless_git_was_missed(outcome):
    """On a machine with no git, as under Wine, plain `pytest` runs the tests that need none."""
    if not HAS_GIT and "cannot run git" in outcome.out + outcome.err:
        pytest.skip("needs git")
    return outcome


def write(root, files):
    """Write `{relative path: text or bytes}` below `root`, byte for byte."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(root)


def git(root, *args, env=None, stdin=None):
    if not HAS_GIT:
        pytest.skip("needs git")
    done = subprocess.run(
        ["git", "-C", str(root), *map(str, args)],
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(root, files=None, message="change", env=None):
    write(root, files or {})
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", message, env=env)
    return git(root, "rev-parse", "HEAD")


def make_repo(root, files, *init_args):
    Path(root).mkdir(parents=True, exist_ok=True)
    git(root, "init", "-q", "--template=", *init_args)
    commit(root, files, "base")
    return Path(root)


def random_text(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def fake_key(seed=0):
    """Built at run time, so that no secret shape is committed."""
    return "gh" + "p_" + random_text(36, seed)


def has_ended(pid, seconds=5):
    """Whether a POSIX process is gone, or only waits to be reaped, within `seconds`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
        if state.strip()[:1] in (b"", b"Z"):
            return True
        time.sleep(0.02)
    return False
