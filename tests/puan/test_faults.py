"""Whatever happens to a run, what was stored before still opens whole."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from puan_support import plugin, project_fixture  # noqa: F401
from sistem_oss.puan.result import document
from support import has_ended, posix_only, spawn

COMMAND = [sys.executable, "-m", "sistem_oss.puan"]
WRITE_ALL = ["--rozet", "--html", "page"]


@pytest.fixture(autouse=True)
def no_coverage_of_doomed_processes(monkeypatch):
    """They would leave broken data files."""
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)


def assert_whole():
    for path in ["PUAN.json", *Path("olcumler").glob("*.json")]:
        assert len(document.read(str(path))["olcutler"]) == 17
    assert json.loads(Path("rozet.json").read_bytes())["label"] == "avlu"
    assert Path("page").read_bytes().endswith(b"</html>\n")


@posix_only
@pytest.mark.parametrize("write", range(4))
def test_a_kill_in_the_middle_of_each_write(project, write):
    project.score(*WRITE_ALL)
    source = (
        "import itertools, os; from sistem_oss.puan.cli import main; writes = itertools.count()\n"
        "def die(file): os.ftruncate(file, 9); os.kill(os.getpid(), 9)\n"
        f"os.fsync = lambda file: next(writes) == {write} and die(file)\n"
        "main()"
    )
    assert subprocess.run([sys.executable, "-c", source, *WRITE_ALL]).returncode == -9
    assert_whole()


def test_runs_at_once_some_of_them_killed_at_random(project):
    project.score(*WRITE_ALL)

    def attempt(seed):
        with subprocess.Popen(COMMAND + WRITE_ALL, stdout=subprocess.DEVNULL) as run:
            if seed > 2:
                time.sleep(random.Random(seed).uniform(0.05, 0.5))
                run.kill()
        return run.returncode

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(attempt, range(6)))[:3] == [0, 0, 0]
    assert_whole()
    assert len(list(Path("olcumler").glob("*.json"))) >= 4


@posix_only
def test_a_full_disk_exits_2_and_still_shows_the_result(project):
    import resource

    project.score(*WRITE_ALL)

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    options = {"preexec_fn": little_room, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    outcome = spawn("sistem_oss.puan", "--json", *WRITE_ALL, **options)
    assert (outcome.code, "not saved" in outcome.err, outcome.json["surum"]) == (2, True, 3)
    assert_whole()
    assert spawn("sistem_oss.puan", "--baslat", **options).code == 2
    assert not [*Path().rglob("*.tmp"), *Path().glob("avlu.toml")]


def test_a_folder_that_cannot_be_written_names_the_way_out(project, monkeypatch):
    monkeypatch.setenv("SISTEM_OSS_OLCUM", "README.md/below")
    code, out, err = project.run()
    assert (code, "Score:" in out, "SISTEM_OSS_OLCUM" in err) == (2, True, True)


@posix_only
def test_an_interrupt_ends_the_plugin_and_writes_nothing(project):
    source = "import os, time; os.symlink(str(os.getpid()), 'pid'); time.sleep(60)"
    project.configure(plugin(source))
    with subprocess.Popen([*COMMAND, "--rozet"], stderr=subprocess.PIPE) as run:
        while not os.path.islink("pid") and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGTERM)
        assert (run.communicate(timeout=30)[1], run.returncode) == (b"", 130)
    assert has_ended(os.readlink("pid"))
    assert not Path("PUAN.json").exists()
