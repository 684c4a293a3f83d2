"""Kills, full disks and unwritable folders: what was stored before still opens whole."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
import types

import pytest

from puanla_support import Bench, at_rank, json_lines, judged, question, write_result
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puanla import ayir, cli, karne, uret
from sistem_oss.puanla.methods import programs
from sistem_oss.puanla.results import result_file
from support import call, posix_only, write

COMMANDS = {"puanla": cli, "ayir": ayir, "karne": karne, "uret": uret}
WRITES = ("open", "BufferedWriter.write", "BufferedWriter.flush", "fsync", "replace", "unlink")


@pytest.fixture(params=COMMANDS)
def command(request, tmp_path):
    """A command's `main`, arguments that make it write, and the files that it stored before."""
    bench = Bench(tmp_path)
    rows = json_lines(question(f"q{n}", extra=n) for n in range(20))
    write(bench.root, {"sorular.jsonl": rows})
    result = write_result(tmp_path / "r.json", [judged(at_rank(1), id="q0")])
    arguments = {
        "puanla": bench.arguments(),
        "ayir": ("--sorular", bench.questions, "--sonuc", result),
        "karne": ("--vault", bench.vault, "--cikti", bench.folder, "--bugun", "2026-11-07"),
        "uret": ("--vault", bench.vault, "--cikti", bench.folder / "q.jsonl"),
    }[request.param]
    main = COMMANDS[request.param].main
    assert call(main, *arguments).code == 0
    write(bench.root, {"sorular.jsonl": rows})
    return main, arguments, bench


def stored(bench):
    return {path: path.read_bytes() for path in (bench.questions, *bench.folder.glob("[!.]*"))}


def forked(main, arguments, prepare):
    """The exit code of the command in a copy of this process, which starts at no cost."""
    if not (pid := os.fork()):
        try:
            prepare()
            os._exit(call(main, *arguments).code)
        finally:
            os._exit(99)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


forks = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@posix_only
@forks
def test_kill_at_each_step_of_writing(command):
    main, arguments, bench = command
    before = stored(bench)
    rows = list(map(json.loads, before[bench.questions].splitlines()))

    def die_at(step):
        steps = iter(range(step, -1, -1))

        def watch(_frame, event, function):
            if event == "c_return" and function.__qualname__ in WRITES and not next(steps):
                os.kill(os.getpid(), signal.SIGKILL)

        sys.setprofile(watch)

    for step in range(100):
        code = forked(main, arguments, lambda step=step: die_at(step))
        after = stored(bench)
        kept = [json.loads(line) for line in after.pop(bench.questions).splitlines()]
        assert [row | {"set": None} for row in kept] == [row | {"set": None} for row in rows]
        for path, content in after.items():
            assert content == before[path] if path in before else result_file.read(path).complete
            if path not in before:
                path.unlink()
        if code != -signal.SIGKILL:
            break
    assert code == 0 and step > 3


@posix_only
@forks
def test_a_full_disk(command):
    import resource

    main, arguments, bench = command
    before = stored(bench)
    assert forked(main, arguments, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))) == 2
    assert stored(bench) == before
    assert not list(bench.root.rglob("?*.tmp"))


def test_a_read_only_folder(command, monkeypatch):
    main, arguments, bench = command
    before, real_open = stored(bench), open

    # Permissions do not stop root, so the refusal is made here.
    def refusing(path, mode="r", *args, **options):
        if "r" not in mode and ".tmp" + os.sep not in str(path):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)
        return real_open(path, mode, *args, **options)

    monkeypatch.setattr("builtins.open", refusing)
    done = call(main, *arguments)
    assert done.code == 2 and "cannot write" in done.err
    assert stored(bench) == before


def test_no_question_is_asked_if_the_result_cannot_be_saved(tmp_path):
    bench = Bench(tmp_path)
    bench.ask(question("q"))
    bench.folder.write_text("a file")
    assert bench.run(*bench.tool({})).code == 2
    assert not bench.calls()


@posix_only
def test_an_interrupted_run_is_saved_as_incomplete(tmp_path):
    bench = Bench(tmp_path)
    bench.ask(question("quick"), question("slow"))
    flags = bench.arguments(*bench.tool({"quick": [at_rank(1)], "slow": [{"sleep": 60}]}))
    with subprocess.Popen([sys.executable, "-m", "sistem_oss.puanla", *map(str, flags)]) as child:
        while child.poll() is None and len(bench.calls()) < 2:
            time.sleep(0.02)
        child.terminate()
    [result] = result_file.newest_first(bench.folder)
    assert (child.returncode, result.complete, result.interrupted) == (130, False, True)
    assert [got.id for got in result.outcomes] == ["quick"]


@pytest.mark.parametrize("program", ["search.cmd", "{vault}/SEARCH.BAT", "search.cmd."])
def test_no_question_reaches_a_batch_file_on_windows(tmp_path, monkeypatch, program):
    monkeypatch.setattr(programs, "sys", types.SimpleNamespace(platform="win32"))
    with pytest.raises(AvluError, match="batch file"):
        programs.command_argv([program, "{soru}"], Vault(tmp_path), 10)
    assert programs.command_argv(["node", "search.cmd", "{soru}"], Vault(tmp_path), 10)


def test_advice_names_this_commands_own_flag(tmp_path):
    bench = Bench(tmp_path)
    bench.ask(question("q"))
    for method in ("anlam", "karma"):
        assert "use --yontem sozcuk" in bench.run("--yontem", method).err
