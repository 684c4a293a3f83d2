"""The result files of `sistem-vaka`: where they lie, and which one counts."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

VERSION = 1
FILE_LIMIT = 16 * files.MB
_PREFIX = "vaka-"


class Summary(NamedTuple):
    time: datetime
    cases: int
    caught: int
    false_alarms: int

    @property
    def value(self) -> float:
        """The share of faults caught, less the share of correct changes rejected."""
        return (self.caught - self.false_alarms) / self.cases


def default_folder(root: files.StrPath) -> str:
    """Where results go for the repository at `root` unless the user names a folder."""
    return os.path.join(root, os.environ.get("SISTEM_OSS_OLCUM") or "olcumler", "vakalar")


def save(folder: files.StrPath, result: Mapping[str, Any]) -> str:
    stamp = f"{datetime.fromisoformat(result['zaman']):%Y-%m-%d-%H%M%S}"
    path = os.path.join(folder, f"{_PREFIX}{stamp}-{os.urandom(3).hex()}.json")
    files.write_json(path, result)
    return path


def latest(folder: files.StrPath) -> Summary | None:
    """The newest run over the whole set, by its own timestamp. Future ones are passed over."""
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return None
    now = datetime.now(UTC)
    runs = []
    for name in names:
        if name.startswith(_PREFIX) and name.endswith(".json"):
            with stored(os.path.join(folder, name)) as result:
                summary = summarise(result)
                if result["tam"] is True and summary.time <= now:
                    runs.append(summary)
    return max(runs, default=None)


def summarise(result: Mapping[str, Any]) -> Summary:
    """Counted from the rows, so that the figures cannot disagree with them."""
    rows = result["vakalar"]
    if not rows:
        raise ValueError("no cases")
    return Summary(
        time=datetime.fromisoformat(result["zaman"]).astimezone(UTC),
        cases=len(rows),
        caught=sum(row["yakalandi"] is True for row in rows),
        false_alarms=sum(row["yanlis_alarm"] is not False for row in rows),
    )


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
