"""The census's file in the job directory."""

import os
from typing import Any

from sistem_oss.akis.census.model import Census, Due, RedCase, Test
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

_VERSION = 2
_LIMIT = 256 * files.MB
_PENDING = files.json_line({"surum": _VERSION, "var": False, "alinacak": True})


def render(census: Census | None) -> str:
    """No census is stored too, so that a lost file cannot pass for one that never was."""
    parts = _parts(census) if census else {}
    return files.json_line({"surum": _VERSION, "var": census is not None, **parts})


def _parts(census: Census) -> dict[str, object]:
    return {
        "testler": [[*t, *due[:3], *due.red_cases] for t, due in sorted(census.tests.items())],
        "bekleyen": census.unloaded,
        "bekleyen_kabul": census.frozen_unloaded,
        "yarim": census.stopped_early,
        "gizli": census.hidden and _parts(census.hidden),
    }


def save(path: str, census: Census | None) -> None:
    files.write_atomic(path, render(census))


def save_pending(path: str) -> None:
    """Whoever needs the census first will take it."""
    files.write_atomic(path, _PENDING)


def is_pending(path: str) -> bool:
    is_small = os.path.isfile(path) and os.path.getsize(path) == len(_PENDING)
    return is_small and files.read_text(path, _LIMIT) == _PENDING


def read(path: str) -> Census | None:
    remedy = "restore it, or run `sistem-kapi taban` to take the census again"
    if not os.path.exists(path):
        raise AvluError(f"{path} is missing; {remedy}")
    document = files.read_json(path, _LIMIT)
    try:
        if document["surum"] not in (1, _VERSION):
            raise AvluError(f"{path} has format {document['surum']}; upgrade avlu to read it")
        if document["var"] is False:
            return None
        return _census(_upgraded(document) if document["surum"] == 1 else document)
    except (LookupError, TypeError, ValueError):
        raise AvluError(f"{path} is corrupt; {remedy}") from None


def _census(parts: Any) -> Census:
    return Census(
        {
            Test(str(group), str(name), str(file)): Due(
                int(passes), int(skips), red, tuple(map(RedCase._make, cases))
            )
            for group, name, file, passes, skips, red, *cases in parts["testler"]
        },
        [*map(str, parts["bekleyen"])],
        [*map(str, parts["bekleyen_kabul"])],
        bool(parts["yarim"]),
        _census(parts["gizli"]) if parts["gizli"] else None,
    )


def _upgraded(parts: Any) -> Any:
    """Format 1 did not say which tests were red, and marked an early stop by an empty name."""
    return {
        "testler": [[*row, None] for row in parts["testler"]],
        "bekleyen": [name for name in parts["bekleyen"] if name],
        "bekleyen_kabul": parts["bekleyen_kabul"],
        "yarim": "" in parts["bekleyen"],
        "gizli": None,
    }
