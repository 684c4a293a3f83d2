"""The one process runner. Whatever it starts ends with all of its children."""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import pipes, programs

_STDERR_LIMIT = 1 << 16
# More than the longest secret, which is a private key of some 13 kB.
_LEAD_IN = 1 << 16

_tree_enders: set[Callable[[], None]] = set()


class Result:
    """How a process ended. `stdout` is empty if the caller read it as a stream."""

    def __init__(self) -> None:
        self.code = 0
        self.stdout = b""
        self.stderr = b""
        self.timed_out = False
        self.truncated = False
        #: What a log held just before the part that `stdout` keeps.
        self.lead_in = b""

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out

    def complaint(self) -> str:
        """The last line of stderr, where programs usually name the cause."""
        return self.stderr.decode(errors="replace").strip().rpartition("\n")[2][-300:]

    def log(self, mask: Callable[[str], str]) -> str:
        """`stdout` as text. It is masked before it is cut, since half a secret looks harmless."""
        lead_in, whole = (
            mask(data.decode(errors="replace").replace("\r\n", "\n"))
            for data in (self.lead_in, self.lead_in + self.stdout)
        )
        return "[earlier output was cut]\n" + whole[len(lead_in) :] if self.truncated else whole


def run(
    argv: Sequence[str],
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes | None = None,
    timeout: float | None = None,
    limit: int | None = None,
    as_log: bool = False,
    watched: bool = True,
) -> Result:
    """Run `argv` with no shell. Raises `AvluError` only if it cannot be started.

    Output past `limit` bytes sets `truncated` and ends the process. With `as_log`, stderr joins
    stdout, the process runs on, and the last `limit` bytes are kept.

    A `watched` process also ends if this one is killed. That costs a few milliseconds, which a
    program that soon ends by itself does not need.
    """
    with _started(argv, cwd, env, stdin, timeout, as_log, watched) as (process, result, end_tree):
        assert process.stdout
        if as_log and limit:
            reader = pipes.Reader(process.stdout, limit + _LEAD_IN)
        else:
            reader = pipes.Reader(process.stdout, limit, end_tree)
        process.wait()
    output = reader.collected()
    cut = max(len(output) - limit, 0) if limit else 0
    result.lead_in, result.stdout = output[:cut], output[cut:]
    result.truncated = reader.truncated or cut > 0
    return result


@contextlib.contextmanager
def stream(
    argv: Sequence[str],
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes | None = None,
    timeout: float | None = None,
) -> Iterator[tuple[IO[bytes], Result]]:
    """Yield stdout, for output too large to hold. The result is filled in when the block ends."""
    with _started(argv, cwd, env, stdin, timeout, False, False) as (process, result, _):
        assert process.stdout
        with process.stdout:
            yield process.stdout, result
        process.wait()


def detach(
    argv: Sequence[str],
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
) -> None:
    """Start a process that may outlive this one. It has no input, and its output is dropped."""
    nowhere = subprocess.DEVNULL
    process = _spawn(argv, cwd, env, (nowhere, nowhere, nowhere), _DETACHED)
    # Nobody waits for it, and Python would warn of that.
    process.returncode = 0


def hand_over(argv: Sequence[str], env: Mapping[str, str]) -> int:
    """Give the terminal to `argv`, and end as it ends."""
    program = _located(argv[0], None, env)
    try:
        if sys.platform == "win32":
            return subprocess.call([program, *argv[1:]], env=env)
        # Python ignores this signal, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execve(program, list(argv), env)
    except OSError as error:
        raise AvluError(f"cannot run {argv[0]}: {error.strerror}") from None


def end_all() -> None:
    """End every running tree, whichever thread started it."""
    for end_tree in list(_tree_enders):
        end_tree()


def _located(name: str, cwd: str | os.PathLike[str] | None, env: Mapping[str, str] | None) -> str:
    if os.path.dirname(name):
        path = os.path.abspath(os.path.join(cwd or "", name))
        return programs.find(path, env) or path
    if found := programs.find(name, env):
        return found
    raise AvluError(f"cannot run {name}: No such file or directory on PATH")


def _spawn(
    argv: Sequence[str],
    cwd: str | os.PathLike[str] | None,
    env: Mapping[str, str] | None,
    streams: tuple[int, int, int],
    windows_flags: int,
) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        # Or cmd.exe, which runs launchers such as npm's, would search the current folder first.
        env = {**(os.environ if env is None else env), "NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"}
    try:
        return subprocess.Popen(
            [_located(argv[0], cwd, env), *argv[1:]],
            cwd=cwd,
            env=env,
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            start_new_session=True,
            creationflags=windows_flags,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        place = f" in {cwd}" if cwd and not os.path.isdir(cwd) else ""
        raise AvluError(f"cannot run {argv[0]}{place}: {cause}") from None


@contextlib.contextmanager
def _started(
    argv: Sequence[str],
    cwd: str | os.PathLike[str] | None,
    env: Mapping[str, str] | None,
    stdin: bytes | None,
    timeout: float | None,
    merge_stderr: bool,
    watched: bool,
) -> Iterator[tuple[subprocess.Popen[bytes], Result, Callable[[], None]]]:
    streams = (
        subprocess.DEVNULL if stdin is None else subprocess.PIPE,
        subprocess.PIPE,
        subprocess.STDOUT if merge_stderr else subprocess.PIPE,
    )
    result = Result()
    with _tree(lambda: _spawn(argv, cwd, env, streams, _SUSPENDED), watched) as (process, end_tree):
        _tree_enders.add(end_tree)

        def expire() -> None:
            result.timed_out = True
            end_tree()

        # A timer, because `wait(timeout)` polls and so notices the end late.
        timer = threading.Timer(min(timeout or 0, threading.TIMEOUT_MAX), expire)
        errors = pipes.Reader(process.stderr, _STDERR_LIMIT) if process.stderr else None
        feeder = threading.Thread(target=pipes.feed, args=(process.stdin, stdin), daemon=True)
        try:
            if timeout is not None:
                timer.start()
            if process.stdin:
                feeder.start()
            yield process, result, end_tree
        finally:
            timer.cancel()
            end_tree()
            _tree_enders.discard(end_tree)
            result.code = process.wait()
            result.stderr = errors.collected() if errors else b""
            # A thread left over would keep `parallel` from forking.
            for thread in (timer, feeder):
                if thread.is_alive():
                    thread.join(pipes.GRACE_SECONDS)


_Start = Callable[[], subprocess.Popen[bytes]]
#: A process, and the function that ends it with its children.
_Tree = tuple[subprocess.Popen[bytes], Callable[[], None]]

if sys.platform == "win32":
    from sistem_oss.ortak.system import windows_job

    _SUSPENDED = windows_job.CREATE_SUSPENDED
    _DETACHED = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP

    @contextlib.contextmanager
    def _tree(start: _Start, watched: bool) -> Iterator[_Tree]:
        process = start()
        yield process, windows_job.adopt(process)

else:
    from sistem_oss.ortak.system import sessions

    _SUSPENDED = _DETACHED = 0
    # The first line names the session. If the pipe closes before a second one, we were killed.
    _WATCHER = 'read -r leader && { read -r finished || exec "$0" -I -S "$1" "$leader"; }'

    @contextlib.contextmanager
    def _tree(start: _Start, watched: bool) -> Iterator[_Tree]:
        if not watched:
            process = start()
            yield process, functools.partial(sessions.end_group, process.pid)
            return
        argv = ["/bin/sh", "-c", _WATCHER, sys.executable, sessions.__file__]
        streams = (subprocess.PIPE, subprocess.DEVNULL, subprocess.DEVNULL)
        with _spawn(argv, "/", None, streams, 0) as watcher:
            assert watcher.stdin
            process = start()
            os.write(watcher.stdin.fileno(), b"%d\n" % process.pid)
            yield process, functools.partial(sessions.end_session, process.pid)
            pipes.feed(watcher.stdin, b"\n")
