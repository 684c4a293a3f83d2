"""The result files of `sistem-vaka`: where they lie, and which one counts."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sistem_oss.ortak import files, results_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.numbers import is_number

VERSION = 1
FILE_LIMIT = 16 * files.MB
_PREFIX = "vaka-"


class Summary(NamedTuple):
    time: datetime
    caught: float
    """The share of the planted faults that were found."""
    false_alarms: float
    """The share of the correct changes that were not approved."""
    command: tuple[str, ...] = ()

    @property
    def value(self) -> float:
        return self.caught - self.false_alarms


def default_folder(root: str) -> str:
    """Where results go for the repository at `root` unless the user names a folder."""
    return os.path.join(results_folder.locate(root), "vakalar")


def prepare_default_folder(root: str) -> str:
    results_folder.prepare(root)
    files.make_ignored_folder(folder := default_folder(root))
    return folder


def save(folder: files.StrPath, result: Mapping[str, Any]) -> str:
    stamp = f"{datetime.fromisoformat(result['zaman']):%Y-%m-%d-%H%M%S}"
    path = os.path.join(folder, f"{_PREFIX}{stamp}-{os.urandom(3).hex()}.json")
    files.write_json(path, result)
    return path


def latest(folder: files.StrPath, command: Sequence[str] | None = None) -> Summary | None:
    """The newest run over the whole set, of `command` if given. Future ones are passed over."""
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return None
    now = datetime.now(UTC)
    runs = (_whole_run(os.path.join(folder, name)) for name in names if name.endswith(".json"))
    past = (run for run in runs if run and run.time <= now)
    return max((run for run in past if not command or run.command == (*command,)), default=None)


def _whole_run(path: str) -> Summary | None:
    """A result may have been renamed, or written by another harness, so its keys tell."""
    is_named_so = os.path.basename(path).startswith(_PREFIX)
    if not is_named_so and not _holds_a_result(path):
        return None
    with stored(path) as result:
        shares = result["yakalama"], result["yanlis_alarm"]
        if not all(is_number(share) and 0 <= share <= 1 for share in shares):
            raise ValueError("not a share")
        if result.get("vakalar") == []:
            raise ValueError("no cases")
        time = datetime.fromisoformat(result["zaman"]).astimezone(UTC)
        command = tuple(map(str, result.get("komut") or ()))
        return (
            Summary(time, shares[0], shares[1], command)
            if result.get("tam", True) is True
            else None
        )


def _holds_a_result(path: str) -> bool:
    try:
        document = files.read_json(path, FILE_LIMIT)
    except (AvluError, OSError):
        return False
    return isinstance(document, dict) and "yakalama" in document


@contextlib.contextmanager
def stored(path: str) -> Iterator[Any]:
    """Yield a file's document. If the block finds it misshapen, the error names the file."""
    document = files.read_json(path, FILE_LIMIT)
    try:
        if document["surum"] != VERSION:
            raise AvluError(f"{path} has a format (surum) unknown to this avlu; upgrade avlu")
        yield document
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise AvluError(f"{path} is not as sistem-vaka wrote it; delete it") from None
