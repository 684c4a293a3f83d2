"""The one process runner. Whatever it starts ends with all of its children."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading

from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import IO

    from sistem_oss.ortak.files import StrPath

_CHUNK = 1 << 16
_STDERR_LIMIT = 1 << 16
# How long to wait for a pipe that a process outside the group still holds open.
_PIPE_GRACE_SECONDS = 2.0

_tree_enders: set[Callable[[], None]] = set()


class Result:
    """How a process ended. `stdout` is empty if the caller read it as a stream."""

    def __init__(self) -> None:
        self.code = 0
        self.stdout = b""
        self.stderr = b""
        self.timed_out = False
        self.truncated = False

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out

    def complaint(self) -> str:
        """The last line of stderr, where programs usually name the cause."""
        return self.stderr.decode(errors="replace").strip().rpartition("\n")[2][-300:]


def run(
    argv: Sequence[str],
    *,
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes | None = None,
    timeout: float | None = None,
    limit: int | None = None,
    as_log: bool = False,
) -> Result:
    """Run `argv` with no shell. Raises `AvluError` only if it cannot be started.

    Output past `limit` bytes sets `truncated` and ends the process. With `as_log`, stderr joins
    stdout, the process runs on, and the last `limit` bytes are kept.
    """
    with _started(argv, cwd, env, stdin, timeout, as_log) as (process, result, end_tree):
        assert process.stdout
        output = _Reader(process.stdout, limit, None if as_log else end_tree)
        process.wait()
    result.stdout = output.collected()
    result.truncated = output.truncated
    return result


@contextlib.contextmanager
def stream(
    argv: Sequence[str],
    *,
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes | None = None,
    timeout: float | None = None,
) -> Iterator[tuple[IO[bytes], Result]]:
    """Yield stdout, for output too large to hold. The result is filled in when the block ends."""
    with _started(argv, cwd, env, stdin, timeout, False) as (process, result, _):
        assert process.stdout
        with process.stdout:
            yield process.stdout, result
        process.wait()


def hand_over(argv: Sequence[str], env: Mapping[str, str]) -> int:
    """Give the terminal to `argv`, and end as it ends."""
    try:
        if sys.platform == "win32":
            return subprocess.call([_locate(argv[0], env), *argv[1:]], env=env)
        # Python ignores this signal, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvpe(argv[0], list(argv), env)
    except OSError as error:
        raise AvluError(f"cannot run {argv[0]}: {error.strerror}") from None


def end_all() -> None:
    """End every running tree, whichever thread started it."""
    for end_tree in list(_tree_enders):
        end_tree()


@contextlib.contextmanager
def _started(
    argv: Sequence[str],
    cwd: StrPath | None,
    env: Mapping[str, str] | None,
    stdin: bytes | None,
    timeout: float | None,
    merge_stderr: bool,
) -> Iterator[tuple[subprocess.Popen[bytes], Result, Callable[[], None]]]:
    try:
        process = subprocess.Popen(
            [_locate(argv[0], env), *argv[1:]],
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_stderr else subprocess.PIPE,
            start_new_session=True,
            creationflags=_CREATION_FLAGS,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        place = f" in {cwd}" if cwd and not os.path.isdir(cwd) else ""
        raise AvluError(f"cannot run {argv[0]}{place}: {cause}") from None
    result = Result()
    end_tree = _tree_ender(process)
    _tree_enders.add(end_tree)

    def expire() -> None:
        result.timed_out = True
        end_tree()

    # A timer, because `wait(timeout)` polls and so notices the end late.
    timer = threading.Timer(min(timeout or 0, threading.TIMEOUT_MAX), expire)
    errors = _Reader(process.stderr, _STDERR_LIMIT, None) if process.stderr else None
    feeder = threading.Thread(target=_feed, args=(process.stdin, stdin), daemon=True)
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
                thread.join(_PIPE_GRACE_SECONDS)


def _feed(pipe: IO[bytes], data: bytes) -> None:
    # A program may exit without reading its input.
    with contextlib.suppress(OSError), pipe:
        pipe.write(data)


class _Reader:
    """Drains a pipe in the background, keeping at most its last `limit` bytes."""

    def __init__(
        self, pipe: IO[bytes], limit: int | None, on_overflow: Callable[[], None] | None
    ) -> None:
        self.truncated = False
        self._data = bytearray()
        self._thread = threading.Thread(
            target=self._drain, args=(pipe, limit, on_overflow), daemon=True
        )
        self._thread.start()

    def _drain(
        self, pipe: IO[bytes], limit: int | None, on_overflow: Callable[[], None] | None
    ) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), _CHUNK):
                self._data += chunk
                if limit is not None and len(self._data) > limit:
                    self.truncated = True
                    del self._data[:-limit]
                    if on_overflow:
                        return on_overflow()
        return None

    def collected(self) -> bytes:
        self._thread.join(_PIPE_GRACE_SECONDS)
        return bytes(self._data)


if sys.platform == "win32":
    import shutil

    from sistem_oss.ortak.system import windows_job

    _CREATION_FLAGS = windows_job.CREATE_SUSPENDED

    def _locate(program: str, env: Mapping[str, str] | None) -> str:
        # CreateProcess knows neither the child's PATH nor `.cmd` launchers such as npm's.
        return shutil.which(program, path=(env or os.environ).get("PATH")) or program

    def _tree_ender(process: subprocess.Popen[bytes]) -> Callable[[], None]:
        return windows_job.adopt(process)

else:
    _CREATION_FLAGS = 0

    def _locate(program: str, env: Mapping[str, str] | None) -> str:
        return program

    def _tree_ender(process: subprocess.Popen[bytes]) -> Callable[[], None]:
        def end_tree() -> None:
            # macOS answers EPERM for a group that holds only zombies.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)

        return end_tree
