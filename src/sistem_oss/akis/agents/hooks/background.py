"""Takes a lane's census in a process of its own, while the agent works."""

import sys

from sistem_oss.akis.agents.adapters import hook_command
from sistem_oss.akis.lane import stored_census
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.ortak import cli
from sistem_oss.ortak.git import call
from sistem_oss.ortak.system import process

_STARTED = ".sayim-basladi"


def take_census(lane: Lane, objects: str) -> None:
    """Returns at once. If the process fails or is killed, the verdict takes the census itself.

    `objects` is the store that holds the lane's base.
    """
    if not lane.job.has(_STARTED):
        with open(lane.job.path(_STARTED), "wb"):
            process.detach(
                [*hook_command.python_module(__name__), lane.job.folder, lane.root, objects]
            )


def _main(argv: list[str]) -> int:
    job, root, objects = argv
    with call.also_reading(objects):
        stored_census.ensure(Lane.open(job, root))
    return 0


if __name__ == "__main__":
    sys.exit(cli.run("sistem-kapi", _main))
