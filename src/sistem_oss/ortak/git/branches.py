"""Making, moving and merging branches, and the worktrees that have them checked out."""

import contextlib
import os
import shutil
from collections.abc import Iterator

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call, relatives
from sistem_oss.ortak.system.lock import locked

_HEADS = "refs/heads/"
_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "avlu"), ("EMAIL", "avlu@invalid"))
}


def resolve(root: str, revision: str, kind: str = "commit") -> str | None:
    words = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{{kind}}}")
    return _answer(root, "rev-parse", *words)


def tip(root: str, branch: str) -> str | None:
    return resolve(root, _HEADS + branch)


def current(root: str) -> str | None:
    """None on a detached HEAD."""
    return relatives.current_branch(root).removeprefix(_HEADS) or None


def independent(root: str, commits: list[str]) -> list[str]:
    """Those of `commits` that no other of them contains, in their order."""
    found = call.output(root, "merge-base", "--independent", *commits).decode().split()
    return [commit for commit in dict.fromkeys(commits) if commit in found]


def is_on_another(root: str, commit: str, branch: str) -> bool:
    """Whether `commit` would still be on some branch or tag without `branch`."""
    listing = call.output(root, "for-each-ref", "--format=%(refname)", "--contains", commit)
    return bool(set(os.fsdecode(listing).split()) - {_HEADS + branch})


def has_uncommitted(root: str) -> bool:
    return bool(call.output(root, "status", "--porcelain", "--untracked-files=no"))


def newest_before(root: str, commit: str, time: float) -> list[str]:
    """The commits at which the history of `commit` first goes back past `time`."""
    listing = call.output(root, "rev-list", "--parents", f"--max-age={int(time)}", commit)
    rows = [line.split() for line in listing.decode().splitlines()]
    return sorted({commit, *(c for row in rows for c in row[1:])} - {row[0] for row in rows})


def paths_between(root: str, one: str, other: str) -> list[str]:
    words = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other)
    return call.split_paths(call.output(root, *words))


def commit_tree(root: str, tree: str, parents: list[str], message: str) -> str:
    words = ("commit-tree", *(word for parent in parents for word in ("-p", parent)), tree)
    text = message.encode(errors="replace")
    return call.output(root, *words, stdin=text, env=_identity(root)).decode().strip()


def point(root: str, branch: str, commit: str) -> None:
    """Move `branch` to `commit` and put the checkout on it. Its files are not touched."""
    call.output(root, "update-ref", _HEADS + branch, commit)
    call.output(root, "symbolic-ref", "HEAD", _HEADS + branch)
    call.output(root, "reset", "--quiet", "--mixed")


def delete(root: str, branch: str) -> None:
    call.output(root, "update-ref", "-d", _HEADS + branch)


def stage(root: str, path: str) -> None:
    """Make the index agree with the disk about one file that it lists."""
    call.attempt(root, "update-index", "--remove", "--", path)


def merge(root: str, commit: str, message: str) -> list[str]:
    """Merge `commit` into the checkout. Returns the paths that conflict."""
    words = ("merge", "--no-ff", "--no-gpg-sign", "--no-verify-signatures", "-m", message, commit)
    result = call.attempt(root, *words, env=_identity(root) | call.online())
    if result.ok:
        return []
    listing = call.split_paths(call.output(root, "ls-files", "-z", "--unmerged"))
    if not listing:
        raise AvluError(f"git could not merge {commit[:12]}: {result.complaint()}")
    return sorted({record.partition("\t")[2] for record in listing})


def fast_forward(root: str, branch: str, old: str, new: str) -> str | None:
    """Move `branch` from `old` to `new`, with its checkout. Returns git's reason if it will not."""
    place = next((path for path, name in _worktrees(root) if name == branch), None)
    if tip(root, branch) != old:
        return f"{branch} has just moved"
    if place is None or not os.path.isdir(place):
        result = call.attempt(root, "update-ref", _HEADS + branch, new, old)
    else:
        careful = ("--no-overwrite-ignore", "--no-autostash", "--no-squash")
        words = ("merge", "--ff-only", "--no-verify-signatures", *careful, new)
        result = call.attempt(place, *words, env=call.online())
    reason = " ".join(result.stderr.decode(errors="replace").split())[:600]
    if not result.ok and "would be overwritten" not in reason:
        raise AvluError(f"git could not move {branch}: {reason}")
    return None if result.ok else reason


def _worktrees(root: str) -> list[tuple[str, str | None]]:
    """Each checkout with its branch."""
    with _listed_alone(root):
        listing = os.fsdecode(call.output(root, "worktree", "list", "--porcelain"))
    records = [
        dict(line.partition(" ")[::2] for line in record.split("\n"))
        for record in listing.strip().split("\n\n")
    ]
    return [(r["worktree"], r.get("branch", "").removeprefix(_HEADS) or None) for r in records]


def main_checkout(root: str) -> str:
    """`root` itself if git's folder lies in no checkout, as in a bare repository or a submodule."""
    parent, name = os.path.split(relatives.common_folder(root))
    return parent if name == ".git" else root


def add_worktree(root: str, path: str, commit: str, branch: str | None = None) -> None:
    """Check `commit` out at `path`: on `branch`, which is made or reset, or on no branch."""
    on = ("-B", branch) if branch else ("--detach",)
    with _listed_alone(root):
        call.output(root, "worktree", "add", "--force", *on, path, commit, env=call.online())


def remove_worktree(root: str, path: str) -> None:
    """Remove it with all that it holds, whatever state it is in."""
    # It goes in one step, or what a killed removal left would look like somebody's deletions.
    aside = path + "+removed"
    shutil.rmtree(aside, ignore_errors=True)
    if os.path.lexists(path):
        os.rename(path, aside)
    shutil.rmtree(aside, ignore_errors=True)
    with _listed_alone(root):
        call.attempt(root, "worktree", "remove", "--force", "--force", path)
    if os.path.lexists(aside):
        raise AvluError(f"cannot remove all of {aside}; delete it yourself, and try again")


@contextlib.contextmanager
def _listed_alone(root: str) -> Iterator[None]:
    """Git's list of worktrees is not safe against two changes at once."""
    with locked(os.path.join(relatives.common_folder(root), "avlu.lock")):
        yield


def _identity(root: str) -> dict[str, str]:
    """The user's own name, or avlu's where git knows none."""
    given = {name: os.environ[name] for name in _IDENTITY if name in os.environ}
    is_known = call.attempt(root, "var", "GIT_COMMITTER_IDENT", env=given).ok
    return given if is_known else _IDENTITY | given


def _answer(root: str, *args: str) -> str | None:
    result = call.attempt(root, *args)
    return os.fsdecode(result.stdout).strip() if result.ok else None
