"""When each file was last committed."""

from __future__ import annotations

import unicodedata

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call


def commit_times(folder: files.StrPath) -> dict[str, int]:
    """Seconds since the epoch, by NFC path below `folder`, from one pass over the history.

    Empty if `folder` is in no repository, or in one without commits.
    """
    head = call.attempt(folder, "rev-parse", "--quiet", "--verify", "HEAD", "--show-prefix")
    if not head.ok:
        if head.stderr and b"not a git repository" not in head.stderr:
            raise AvluError(f"git failed in {folder}: {head.complaint().strip()}")
        return {}
    # At the top of the repository a pathspec would only make git compare every tree twice.
    below = ["--relative", "--", "."] if len(head.stdout.split()) > 1 else ["--"]
    log = call.output(
        folder,
        *("-c", "log.follow=false", "log", "-z", "--format=%x00%ct", "--name-only"),
        *("--root", "--no-renames", "HEAD", *below),
    )
    times: dict[str, int] = {}
    records = iter(call.split_paths(log))
    time = 0
    for record in records:
        if not record:
            time = int(next(records))
        else:
            times.setdefault(unicodedata.normalize("NFC", record.removeprefix("\n")), time)
    return times
