"""`muhur`: print the job directory's seal, for AKIS_MUHUR."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.lane.job import Job


def run(argv: list[str]) -> int:
    description = (
        "Print a hash of all in the job directory that a verdict depends on, for AKIS_MUHUR."
    )
    args = parser("muhur", description, "../job", takes=1).parse_args(argv)
    job = Job(args.job)
    _ = job.base
    print(job.seal())
    return 0
