import os
import subprocess
import sys
import time

import pytest

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.ortak.system import lock, parallel, process, programs
from support import has_ended, posix_only, random_text, write


def python(code, **options):
    return process.run([sys.executable, "-S", "-c", code], **options)


def test_input_output_and_exit_code():
    code = "import sys; sys.stdout.write(sys.stdin.read()); sys.exit('first\\nlast')"
    result = python(code, stdin=b"x" * 10**6)
    assert (len(result.stdout), result.code, result.complaint()) == (10**6, 1, "last")


def test_a_flood_is_ended_and_a_log_keeps_its_end():
    assert python("while True: print('x' * 999)", limit=5000).truncated
    log = python("print('x' * 10**6, end='end')", limit=10, as_log=True)
    assert (log.ok, log.truncated, log.stdout) == (True, True, b"xxxxxxxend")


def test_a_time_out_ends_a_grandchild_that_holds_the_pipe():
    child = "subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(60)'])"
    result = python(f"import subprocess, sys; {child}.wait()", timeout=0.3)
    assert result.timed_out and not result.ok


@posix_only
def test_children_do_not_outlive_their_parent():
    result = process.run(["sh", "-c", "sleep 60 & echo $!"])
    assert result.ok and has_ended(int(result.stdout))


def test_a_stream():
    with process.stream([sys.executable, "-S", "-c", "print(1); raise SystemExit(4)"]) as (
        pipe,
        result,
    ):
        assert pipe.read().strip() == b"1"
    assert result.code == 4


def test_a_program_that_cannot_start():
    with pytest.raises(AvluError, match="cannot run no-such-program"):
        process.run(["no-such-program"])


@posix_only
def test_shares_run_in_children_and_their_errors_come_back():
    pids = parallel.fork_map(lambda _: os.getpid(), range(3))
    assert pids[0] == os.getpid()
    assert parallel.fork_map(str, range(3), meanwhile=lambda: None) == ["0", "1", "2"]
    with pytest.raises(ZeroDivisionError):
        parallel.fork_map(lambda n: 1 / n, [1, 0, 2])


@pytest.mark.parametrize("count", [0, 1, 7, 1001])
def test_shares_cover_everything_once(count):
    assert [n for share in parallel.shares_of(count, 2) for n in share] == list(range(count))


@pytest.mark.parametrize("before_cut", [10, 800, 1600])
def test_a_log_is_masked_before_it_is_cut(before_cut):
    lines = [random_text(64, seed) for seed in range(26)]
    key = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *lines, "-----END " + "PRIVATE KEY-----"])
    text = "line\n" * 20_000 + key + "\n" + "more\n" * 1000 + "the end"
    limit = len(text) - text.index(key) - before_cut
    copy = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
    log = python(copy, stdin=text.encode(), limit=limit, as_log=True).log(secret_shapes.mask)
    assert log.startswith("[earlier output was cut]\n") and log.endswith("more\nthe end")
    assert not any(line[-20:] in log for line in lines)


@pytest.mark.parametrize("entry", ["", ".", "bin"])
def test_no_program_is_taken_from_the_current_folder(entry, tmp_path, monkeypatch):
    name = "planted.cmd" if os.name == "nt" else "planted"
    for path in (name, f"bin/{name}"):
        (write(tmp_path, {path: "#!/bin/sh\n"}) / path).chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", entry + os.pathsep + os.environ["PATH"])
    with pytest.raises(AvluError, match="cannot run planted"):
        process.run(["planted"], cwd=tmp_path)
    assert programs.find("./planted") == str(tmp_path / name)
    assert programs.find("planted", {"PATH": str(tmp_path)}) == str(tmp_path / name)


@pytest.mark.skipif(os.name != "nt", reason="needs Windows")
def test_a_batch_file_is_found_and_told_to_keep_out_of_the_current_folder(tmp_path):
    write(tmp_path, {"tool.cmd": "@echo %NoDefaultCurrentDirectoryInExePath%\r\n"})
    assert process.run(["tool"], env={**os.environ, "PATH": str(tmp_path)}).stdout.strip() == b"1"


HOLDER = "import sys, time; from sistem_oss.ortak.system import lock\n"
HOLDER += "with lock.locked(sys.argv[1]): open(sys.argv[1] + '.held', 'w'); time.sleep(20)"
LAUNCHER = "import sys; from sistem_oss.ortak.system import process; process.{}(sys.argv[1:])"


def is_held(path):
    try:
        with lock.locked(path, wait=False):
            return False
    except BlockingIOError:
        return True


def soon(condition):
    return any(condition() or time.sleep(0.02) for _ in range(500))


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", 'timeout 30 "$@"; true', "sh"]])
def test_a_program_ends_when_its_runner_is_killed(wrapper, tmp_path):
    if wrapper and sys.platform != "linux":
        pytest.skip("only Linux lists a session's processes")
    holder = [*wrapper, sys.executable, "-c", HOLDER, tmp_path / "lock"]
    with subprocess.Popen([sys.executable, "-c", LAUNCHER.format("run"), *holder]) as runner:
        assert soon((tmp_path / "lock.held").exists) and is_held(tmp_path / "lock")
        runner.kill()
    assert soon(lambda: not is_held(tmp_path / "lock"))


def test_a_detached_program_outlives_its_starter(tmp_path):
    late = "import os, sys, time\nfor _ in range(500):\n time.sleep(0.02)\n"
    late += " if os.path.exists(sys.argv[1]): os.unlink(sys.argv[1]); break"
    argv = [sys.executable, "-c", LAUNCHER.format("detach"), sys.executable, "-c", late]
    subprocess.run([*argv, tmp_path / "flag"], capture_output=True, check=True)
    (tmp_path / "flag").touch()
    assert soon(lambda: not (tmp_path / "flag").exists())
