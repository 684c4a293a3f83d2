"""The census's file in the job directory."""

import os

from sistem_oss.akis.census.roll import Census, Due, Test
from sistem_oss.akis.lane.job import Job
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

_VERSION = 1
_LIMIT = 256 * files.MB


def save(job: Job, base: str, census: Census | None) -> None:
    """No census is stored too, so that a lost file cannot pass for one that never was."""
    document: dict[str, object] = {"surum": _VERSION, "var": census is not None}
    if census:
        document |= {
            "testler": [[*test, *due] for test, due in sorted(census.tests.items())],
            "bekleyen": census.pending,
            "bekleyen_kabul": census.frozen_pending,
        }
    files.write_atomic(job.census_path(base), files.json_line(document))


def load(job: Job) -> Census | None:
    if job.base is None or not job.per_base_files():
        return None
    path = job.census_path(job.base)
    remedy = "restore it, or run `sistem-kapi taban` to take the census again"
    if not os.path.exists(path):
        raise AvluError(f"{path} is missing; {remedy}")
    document = files.read_json(path, _LIMIT)
    try:
        if document["surum"] != _VERSION:
            raise AvluError(f"{path} has format {document['surum']}; upgrade avlu to read it")
        if document["var"] is False:
            return None
        rows = document["testler"]
        tests = {Test(str(g), str(n), str(f)): Due(int(p), int(s)) for g, n, f, p, s in rows}
        return Census(
            tests, [*map(str, document["bekleyen"])], [*map(str, document["bekleyen_kabul"])]
        )
    except (LookupError, TypeError, ValueError):
        raise AvluError(f"{path} is corrupt; {remedy}") from None
