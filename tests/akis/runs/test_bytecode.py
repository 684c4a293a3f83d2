"""Bytecode outlives a run only while nothing can have made it differ from its source."""

import os
import py_compile
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sistem_oss.akis.runs.shell import bytecode, cache
from support import posix_only, write

pytestmark = posix_only


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(bytecode, "_TICK_NS", 20_000_000)
    root = write(tmp_path / "shop", {"app/fare.py": "print(1)\n", "other/fare.py": "print(2)\n"})
    shutil.copystat(root / "app/fare.py", root / "other/fare.py")
    time.sleep(0.03)
    return root.resolve()


def run(root, afterwards=lambda: None):
    """What the module prints, and whether it was compiled."""
    argv = [sys.executable, "-S", "-v", "-c", "import app.fare"]
    with bytecode.checked(str(root)):
        env = {"PYTHONPYCACHEPREFIX": cache.folder("bytecode")}
        done = subprocess.run(argv, cwd=root, env=env, capture_output=True, text=True, check=True)
        afterwards()
    return done.stdout.strip(), f"code object from {root}/app/fare.py" in done.stderr


def edit_unseen(root):
    shutil.copy2(root / "other/fare.py", root / "app/fare.py")


def swap_folders(root):
    os.rename(root / "app", root / "old")
    os.rename(root / "other", root / "app")


def test_an_untouched_module_is_compiled_once(root):
    assert [run(root) for _ in range(3)] == [("1", True), ("1", False), ("1", False)]


@pytest.mark.parametrize("change", [edit_unseen, swap_folders])
def test_a_change_that_keeps_size_and_time_is_seen(root, change):
    run(root)
    change(root)
    assert run(root) == ("2", True)


def test_so_is_one_during_the_run(root):
    run(root, lambda: edit_unseen(root))
    assert run(root) == ("2", True)


def test_bytecode_that_was_put_into_the_cache_is_not_run(root):
    run(root)
    [compiled] = Path(cache.bytecode_of(str(root))).rglob("*.pyc")
    py_compile.compile(root / "other/fare.py", compiled)
    assert run(root) == ("1", True)
