"""What a collector hands back, and the rules that all collectors share."""

import os
import sys
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import programs
from sistem_oss.puan.workspace import Workspace

WINDOW = timedelta(days=7)
OWN_SCRIPTS = os.path.dirname(sys.executable)


class Reading(NamedTuple):
    value: float | None
    note: str
    step: str
    """How to raise the value or, if there is none, how to get one."""


class Collector(NamedTuple):
    ids: tuple[str, ...]
    collect: Callable[[Workspace], Sequence[Reading]]
    """One reading for each id. Any `AvluError` or `OSError` leaves all of them unmeasured."""
    connect: str
    """The step to take then."""
    read_only: bool = True


class Unmeasured(AvluError):
    """For a cause that calls for another step than the collector's `connect`."""

    def __init__(self, reason: str, step: str) -> None:
        super().__init__(reason)
        self.step = step


def is_recent(timestamp: float) -> bool:
    now = datetime.now(UTC)
    return (now - WINDOW).timestamp() <= timestamp <= now.timestamp()


def expired(what: str, time: datetime) -> str:
    return f"{what} of {day(time)} has expired, as it is more than {WINDOW.days} days old"


def day(time: datetime) -> str:
    return time.astimezone(UTC).date().isoformat()


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more


def find_program(name: str, *folders: str) -> str | None:
    """The first of that name in `folders`, each of which may be a whole PATH."""
    return programs.find(name, {**os.environ, "PATH": os.pathsep.join(folders)})


def scrubbed_environment(kept: Sequence[str] = ()) -> dict[str, str]:
    """For users' commands. With no key in reach, none can call a paid service by accident."""
    from sistem_oss.akis import gizli

    return gizli.temizle(os.environ, kept)
