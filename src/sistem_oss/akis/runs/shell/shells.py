"""Opens a shell in a lane, or in a copy of it, in which only that tree's code can run."""

import contextlib
import os
from collections.abc import Callable, Iterator

from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.lane.job import HIDDEN_BUILDS
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.languages.registry import ECOSYSTEMS
from sistem_oss.akis.languages.run import Project
from sistem_oss.akis.reach.command_reader import Commands
from sistem_oss.akis.runs.shell import cache, copies
from sistem_oss.akis.runs.shell.copies import Copy, Overlay
from sistem_oss.akis.runs.shell.shell import Shell
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import is_inside
from sistem_oss.ortak.git import relatives
from sistem_oss.ortak.system import folders


def in_lane(lane: Lane, tree: Inspection, seconds: float | None = None) -> Shell:
    """Raises `AvluError` if the tests would run another checkout's source."""
    project = _project(lane, tree)
    for ecosystem in ECOSYSTEMS:
        ecosystem.require_own_code(lane.root, tree.base)
    _require_own_folder(tree, project)
    return Shell(project, seconds)


@contextlib.contextmanager
def in_copy(
    lane: Lane,
    tree: Inspection,
    overlay: Callable[[], Overlay],
    seconds: float | None = None,
    *,
    is_secret: bool = False,
) -> Iterator[tuple[Shell, Copy]]:
    """`is_secret` keeps what runners and compilers leave behind out of the shared folders."""
    project = _project(lane, tree)
    _require_own_folder(tree, project)
    with contextlib.ExitStack() as stack:
        builds, env = project.cache, {}
        if is_secret:
            os.makedirs(builds := lane.job.path(HIDDEN_BUILDS), exist_ok=True)
            temporary = stack.enter_context(folders.scratch())
            env = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary)
        others = project.other_checkouts
        copy = stack.enter_context(
            copies.of_lane(lane.root, lane.manifest(), others, overlay, builds)
        )
        project = project._replace(
            root=copy.root, other_checkouts=(lane.root, *others), cache=builds, is_copy=True
        )
        yield Shell(project, seconds, {lane.root: copy.root}, env), copy


def _project(lane: Lane, tree: Inspection) -> Project:
    others = tuple(path for path in relatives.checkouts(lane.root) if path != lane.root)
    context = tree.context
    return Project(
        lane.root,
        context.commands.tools,
        context.scripts,
        others,
        tree.differing,
        cache.of_checkout(lane.root),
        chains_runners=_chains_runners(Commands(lane.job.done or "", [], tree.base)),
    )


def _chains_runners(commands: Commands) -> bool:
    runners = [c for c in commands.calls if c.runs_tests and c.tool not in ("npm", "pnpm", "yarn")]
    return len(runners) > 1 and bool(commands.files or commands.package_scripts)


def _require_own_folder(tree: Inspection, project: Project) -> None:
    for call in tree.context.commands.calls:
        for folder in call.arguments if call.tool in ("cd", "pushd") else ():
            place = os.path.realpath(os.path.join(project.root, call.folder, folder))
            is_other = any(is_inside(other, place) for other in project.other_checkouts)
            if is_other and os.path.isabs(folder) and not is_inside(project.root, place):
                raise AvluError(
                    f"the commands enter {folder}, which is in another checkout, so they would "
                    "not test the lane; write that path relative to the worktree"
                )
