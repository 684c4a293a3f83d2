"""A lane's list of files in which no edit can break a rule. With it, the hook loads no rule.

The list holds only for the terms and the hook command that it was made for.
"""

import contextlib
import os
from collections.abc import Iterable, Sequence

from sistem_oss.akis.agents.hooks.event import Event
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

_NAME = ".olagan"


def covers(jobs: Iterable[str], event: Event) -> bool:
    """Whether the list of one of these job directories has all that the event writes."""
    places = {os.path.realpath(write.path) for write in event.writes}
    return bool(places) and any(places <= set(load(job, event.arguments)) for job in jobs)


def load(job: str, arguments: Sequence[str]) -> list[str]:
    try:
        with open(os.path.join(job, _NAME), "rb") as file:
            stamp, *places = os.fsdecode(file.read()).split("\0")
        return places if stamp == _stamp(job, arguments) else []
    except OSError:
        return []


def save(job: str, arguments: Sequence[str], places: Iterable[str]) -> None:
    # The job directory may be read-only for the agent.
    with contextlib.suppress(OSError, AvluError):
        content = "\0".join([_stamp(job, arguments), *places])
        files.write_atomic(os.path.join(job, _NAME), os.fsencode(content))


def _stamp(job: str, arguments: Sequence[str]) -> str:
    """Any file but a log or the census may hold terms."""
    terms = (e for e in os.scandir(job) if not e.name.startswith((".", "sayim-")))
    found = sorted((e.name, e.stat()) for e in terms if not e.name.endswith(".log"))
    stamps = [(name, status.st_size, status.st_mtime_ns, status.st_ino) for name, status in found]
    return ascii((stamps, list(arguments), os.environ.get("AKIS_MUHUR")))
