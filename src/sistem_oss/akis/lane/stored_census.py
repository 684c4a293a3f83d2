"""A lane's census, in its job directory."""

from sistem_oss.akis.census import storage
from sistem_oss.akis.census.model import Census
from sistem_oss.akis.lane.job import Job
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.runs import base_run
from sistem_oss.ortak import files
from sistem_oss.ortak.system.lock import locked


def load(job: Job) -> Census | None:
    if job.base is None or not job.per_base_files():
        return None
    return storage.read(job.census_path(job.base))


def ensure(lane: Lane) -> None:
    """Take the census if the lane opened without it, or wait for whoever is taking it."""
    job = lane.job
    if job.base and storage.is_pending(path := job.census_path(job.base)):
        with locked(job.path(".sayim-kilit")):
            if storage.is_pending(path):
                run = base_run.in_copy(changes_in(lane))
                if run.written:
                    files.write_atomic(job.written_path(job.base), run.written.encode("latin-1"))
                storage.save(path, run.census)
        lane.forget()
