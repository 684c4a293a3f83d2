"""Guards the user's stashes. All worktrees share them, so a writer's `git stash pop` takes one."""

import contextlib
import os
import time
from collections.abc import Iterator

from sistem_oss.ortak import cli, files, state_folder
from sistem_oss.ortak.git import branches, call, relatives


@contextlib.contextmanager
def kept(lane: str) -> Iterator[None]:
    """Put back the entries that vanish within the block, unless the user has popped them."""
    before, started = _entries(lane), time.time()
    try:
        yield
    finally:
        after = _entries(lane) if before else {}
        for commit, title in reversed(before.items()):
            if commit not in after and not _was_used_elsewhere(lane, commit, started):
                call.output(lane, "stash", "store", "--message", title, commit)
                cli.warn(f"Your stash `{title}` was dropped while the lane ran, and is back now.")


def _entries(root: str) -> dict[str, str]:
    """Newest first."""
    listing = os.fsdecode(call.attempt(root, "stash", "list", "--format=%H %gs").stdout)
    return dict(line.partition(" ")[::2] for line in listing.split("\n") if line)


def _was_used_elsewhere(lane: str, commit: str, since: float) -> bool:
    """Whether another checkout has had all the files of the stash written since then."""
    paths = set(branches.paths_between(lane, f"{commit}^", commit))
    for root in relatives.checkouts(lane):
        # A lane that opens meanwhile has all its files written.
        if root == lane or files.is_inside(os.path.realpath(state_folder.locate()), root):
            continue
        places = [p for p in (os.path.join(root, path) for path in paths) if os.path.lexists(p)]
        if places and all(os.lstat(place).st_ctime > since for place in places):
            return True
    return False
