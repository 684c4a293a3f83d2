"""What a collector hands back, and the rules that all collectors share."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.workspace import Workspace

WINDOW = timedelta(days=7)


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
    """The step to take then, while `settings` are not set."""
    settings: str = ""
    """The keys of `avlu.toml` that connect it, with spaces between them."""
    read_only: bool = True

    def step_after_failure(self, workspace: Workspace) -> str:
        given = [name for name in self.settings.split() if name in workspace.config.settings]
        if not given:
            return self.connect
        table = given[0].partition(".")[0]
        keys = " or ".join(name.partition(".")[2] for name in given)
        return f"Fix the error that the row shows, or correct {keys} under [{table}] in avlu.toml."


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
