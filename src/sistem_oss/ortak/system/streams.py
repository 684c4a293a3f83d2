"""Standard streams that cannot stop a command, whether they are closed, full or broken."""

import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    # Only a type checker loads it: `typing` would add nearly a tenth to a search.
    from typing import Any


class Output(io.RawIOBase):
    """Remembers the first write that fails, and drops all that follows."""

    def __init__(self, raw: io.RawIOBase) -> None:
        self._raw = raw
        self.failure: OSError | None = None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._raw.fileno()

    def isatty(self) -> bool:
        return self._raw.isatty()

    def write(self, data: "Any") -> int | None:
        if self.failure is None:
            try:
                return self._raw.write(data)
            except OSError as error:
                self.failure = error
        return len(data)


def protect() -> Output:
    """Replace the process's streams. Returns stdout's end, which knows if a result was lost."""
    for number in range(3):
        try:
            os.fstat(number)
        except OSError:
            # Otherwise the next file to be opened would get this number, and the output.
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    sys.stdin = sys.stdin or open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    outputs = [Output(open(number, "wb", 0, closefd=False)) for number in (1, 2)]  # noqa: SIM115
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(output),
            line_buffering=output is outputs[1] or output.isatty() or _is_unbuffered(),
        )
        for output in outputs
    )
    return outputs[0]


def _is_unbuffered() -> bool:
    """Whether Python was started with `-u` or PYTHONUNBUFFERED."""
    return bool(sys.__stdout__ and sys.__stdout__.write_through)
