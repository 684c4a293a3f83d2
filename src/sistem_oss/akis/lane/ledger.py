"""The ledger: one JSON line for each verdict."""

import os
from datetime import UTC, datetime
from typing import NamedTuple

from sistem_oss.akis.lane.state import repository_state
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold

OUTCOMES = ("temiz", "ihlal", "hata")
LIMIT = 256 * files.MB


class Run(NamedTuple):
    time: datetime
    lane: str
    outcome: str


def of_repository(root: str) -> str:
    """The ledger that `kos` keeps for a repository."""
    return os.path.join(repository_state(root), "defter.jsonl")


def append(path: str, lane: str, outcome: str) -> None:
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    files.append_json_line(path, {"surum": 1, "zaman": now, "serit": lane, "sonuc": outcome}, LIMIT)


def read(path: str | os.PathLike[str]) -> list[Run]:
    """Every run. A time with no zone is local time."""
    runs = []
    for number, row in files.read_json_lines(path, LIMIT):
        outcome = fold(str(row.get("sonuc")).strip())
        if outcome not in OUTCOMES:
            raise AvluError(f"{path}:{number}: `sonuc` must be one of {', '.join(OUTCOMES)}")
        try:
            time = datetime.fromisoformat(str(row.get("zaman")).strip()).astimezone(UTC)
        except (ValueError, OverflowError):
            raise AvluError(f"{path}:{number}: `zaman` must be an ISO 8601 time") from None
        runs.append(Run(time, str(row.get("serit", "")), outcome))
    return runs
