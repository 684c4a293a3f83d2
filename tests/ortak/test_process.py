import os
import sys

import pytest

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import parallel, process
from support import has_ended, posix_only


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
