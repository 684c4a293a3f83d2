"""Opens a shell in a lane, or in a copy of it, in which only that tree's code can run."""

import contextlib
import os
from collections.abc import Callable, Iterator

from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.registry import LANGUAGES
from sistem_oss.akis.runners.run import Project
from sistem_oss.akis.runs.shell import cache, copies
from sistem_oss.akis.runs.shell.copies import Copy, Overlay
from sistem_oss.akis.runs.shell.shell import Shell
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import is_inside
from sistem_oss.ortak.git import relatives
from sistem_oss.ortak.system import folders

_HIDDEN_BUILDS = "gizli-derleme"


def in_lane(changes: Changes) -> Shell:
    """Raises `AvluError` if the tests would run another checkout's source."""
    project = _project(changes)
    for language in LANGUAGES:
        language.require_own_code(changes.root, changes.base)
    _require_own_folder(changes, project)
    return Shell(project, changes.terms.seconds, passed=changes.terms.options.passed_variables)


@contextlib.contextmanager
def in_copy(
    changes: Changes,
    overlay: Callable[[], Overlay],
    *,
    is_secret: bool = False,
) -> Iterator[tuple[Shell, Copy]]:
    """`is_secret` keeps what runners and compilers leave behind out of the shared folders."""
    project = _project(changes)
    _require_own_folder(changes, project)
    with contextlib.ExitStack() as stack:
        builds, env = project.cache, {}
        if is_secret:
            os.makedirs(
                builds := os.path.join(changes.terms.job_folder, _HIDDEN_BUILDS), exist_ok=True
            )
            temporary = stack.enter_context(folders.scratch())
            env = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary)
        others = project.other_checkouts
        copying = copies.of_lane(
            changes.root, changes.manifest, others, overlay, project.scripts, is_secret=is_secret
        )
        copy = stack.enter_context(copying)
        project = project._replace(
            root=copy.root, other_checkouts=(changes.root, *others), cache=builds, is_copy=True
        )
        passed = changes.terms.options.passed_variables
        yield Shell(project, changes.terms.seconds, copy.moves, copy.env | env, passed), copy


def _project(changes: Changes) -> Project:
    others = tuple(path for path in relatives.checkouts(changes.root) if path != changes.root)
    context = changes.context
    return Project(
        changes.root,
        context.commands.tools,
        context.scripts,
        others,
        changes.differing,
        cache.of_checkout(changes.root),
        base=changes.base,
    )


def _require_own_folder(changes: Changes, project: Project) -> None:
    for call in changes.context.commands.calls:
        for folder in call.arguments if call.tool in ("cd", "pushd") else ():
            place = os.path.realpath(os.path.join(project.root, call.folder, folder))
            is_other = any(is_inside(other, place) for other in project.other_checkouts)
            if is_other and os.path.isabs(folder) and not is_inside(project.root, place):
                raise AvluError(
                    f"the commands enter {folder}, which is in another checkout, so they would "
                    "not test the lane; write that path relative to the worktree"
                )
