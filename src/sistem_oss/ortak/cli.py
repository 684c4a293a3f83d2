"""What all commands share: argument parsing, UTF-8 output and exit codes."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import os
import signal
import sys

from sistem_oss import __version__
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import streams
from sistem_oss.ortak.text import printable

# A search loads neither `typing` nor `json`. Together they would add a tenth to its time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

CANNOT_CHECK = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class Parser(argparse.ArgumentParser):
    """A parser with an example in its help, `--version`, and no abbreviated flags."""

    def __init__(self, *, example: str, **options: Any) -> None:
        super().__init__(
            epilog="example:\n  " + example.replace("\n", "\n  "),
            # With a fixed width argparse does not import shutil and three compressors.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100),
            allow_abbrev=False,
            **options,
        )
        self.add_argument("--version", action="version", version=f"avlu {__version__}")

    def error(self, message: str) -> NoReturn:
        self.exit(CANNOT_CHECK, f"{self.format_usage()}{self.prog}: {printable(message)}\n")


def positive_int(value: str) -> int:
    """An argparse `type` for counts."""
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 1 or more")
    return int(value)


def print_json(document: object) -> None:
    import json

    # A lone surrogate (a file name that is not UTF-8) leaves stdout as a valid JSON escape.
    print(json.dumps(document, ensure_ascii=False, allow_nan=False))


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def describe(error: Exception) -> str:
    """The one line that a user sees for `error`."""
    if isinstance(error, AvluError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = error.filename2 or error.filename
        place = os.fsdecode(place) if isinstance(place, bytes) else place
        return f"{place}: {error.strerror}" if place else error.strerror
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    where = f" at {frame.tb_frame.f_globals['__name__']}:{frame.tb_lineno}" if frame else ""
    return f"internal error{where} ({type(error).__name__}: {error}); please report it"


def run(prog: str, command: Callable[[list[str]], int], argv: list[str] | None = None) -> int:
    """Run `command` and return its exit code. Every failure is 2, since 1 is a verdict.

    With no `argv` the process is the command's own, and so are its streams and signals.
    """
    stdout = _take_over_process() if argv is None else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        try:
            code = command(sys.argv[1:] if argv is None else argv)
        except SystemExit as stop:
            code = CANNOT_CHECK if stop.code else 0
        finally:
            sys.stdout.flush()
        # A refusal stays a refusal. Only a success whose output was lost is no success.
        if not code and stdout and stdout.failure:
            raise stdout.failure
        return code
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except Exception as error:
        warn(f"{prog}: {describe(error)}")
        return CANNOT_CHECK


def _take_over_process() -> streams.Output:
    # The last sweep for garbage is wasted on a process that is about to end.
    atexit.register(gc.freeze)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    return streams.protect()


def _interrupt(_number: int, _frame: object) -> None:
    # Children live in groups of their own, which the terminal's signal does not reach.
    runner = sys.modules.get("sistem_oss.ortak.system.process")
    if runner and hasattr(runner, "end_all"):
        runner.end_all()
    raise KeyboardInterrupt
