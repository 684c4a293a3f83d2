"""How a writer takes a change back, without losing work and without writing git's index."""

import os
import posixpath
import shlex
from collections.abc import Sequence

from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.model.terms import Terms
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.ortak.git import relatives
from sistem_oss.ortak.git.entry import EXECUTABLE, Entry
from sistem_oss.ortak.git.store import Store


def undo(path: str, base: str, committed: Entry | None, now: Entry | None, existed: bool) -> str:
    """`now` is what lies on disk, if that differs from the base."""
    name = shlex.quote(path)
    if committed is None or not committed.is_file:
        if existed:
            return "Put it back as it was when the lane opened"
        return "Move it out of the worktree"
    command = f"git show {shlex.quote(f'{base[:12]}:{path}')} > {name}"
    if now and now.is_link:
        command = f"rm {name} && {command}"
    elif now and not now.is_file and "/" in path:
        command = f"mkdir -p {shlex.quote(posixpath.dirname(path))} && {command}"
    if now and (now.mode == EXECUTABLE) != (committed.mode == EXECUTABLE):
        command += f" && chmod {'+x' if committed.mode == EXECUTABLE else '-x'} {name}"
    return f"Keep what you added elsewhere, then restore it: {command}"


def after_rebase(
    violations: Sequence[Violation], root: str, base: str, terms: Terms
) -> list[Violation]:
    """A file that came with the default branch is not the writer's, and must not be restored."""
    branches = set(relatives.default_branches(root)) - {relatives.current_branch(root)}
    newer = relatives.merge_base(root, *sorted(branches))
    if newer in ("", base) or not relatives.is_ancestor(root, base, newer):
        return list(violations)
    paths = [
        v.path for v in violations if v.path and "\n" not in v.path and not os.path.isabs(v.path)
    ]
    old, new = (Store(root).files_at(c, [*map(encode, paths)]) for c in (base, newer))
    came_along = {path for path, a, b in zip(paths, old, new, strict=True) if a != b}
    advice = (
        "The default branch changed this file after the lane opened. Leave it as it is; "
        f"the orchestrator must move the lane's base: {terms.command('taban', root)} {newer[:12]}"
    )
    return [v._replace(advice=advice) if v.path in came_along else v for v in violations]
