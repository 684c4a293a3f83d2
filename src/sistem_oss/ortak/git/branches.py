"""Making, moving and merging branches, and the worktrees that have them checked out."""

import contextlib
import os
from collections.abc import Iterator

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call, relatives
from sistem_oss.ortak.system import folders
from sistem_oss.ortak.system.lock import folder_locked

_HEADS = "refs/heads/"
#: What git leaves in its folder during each operation. Those that detach HEAD name their branch.
_UNFINISHED = {
    "rebase-merge/head-name": "a rebase",
    "rebase-merge/update-refs": "a rebase",
    "rebase-apply/head-name": "a rebase",
    "rebase-apply/applying": "`git am`",
    "BISECT_START": "a bisect",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer/todo": "a cherry-pick or a revert",
}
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
    """One that is checked out stays."""
    if all(name != branch for _, name in _worktrees(root)):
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


def unfinished_on(root: str, branch: str) -> str | None:
    """In words, an operation on `branch` that some checkout is in the middle of."""
    for place, current in _worktrees(root):
        found = (
            (_unfinished(place, None if current == branch else branch))
            if os.path.isdir(place)
            else None
        )
        if found:
            return f"{found} in {place}"
    return None


def _unfinished(root: str, branch: str | None) -> str | None:
    """With `branch`, only an operation that names it."""
    folder = _answer(root, "rev-parse", "--absolute-git-dir")
    for name, title in _UNFINISHED.items() if folder else ():
        with contextlib.suppress(OSError), open(f"{folder}/{name}", "rb") as file:
            if branch is None or {branch, _HEADS + branch} & set(os.fsdecode(file.read()).split()):
                return title
    return None


def is_busy(root: str) -> str | None:
    """In words, the operation that this checkout is in the middle of."""
    return _unfinished(root, None)


def history(root: str, base: str, heads: list[str]) -> tuple[list[str], str]:
    """The paths that the commits after `base` touch, and their messages and added lines."""
    log = ("log", "--format=", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")
    paths = call.split_paths(call.output(root, *log, "-z", "--name-only", *heads, f"^{base}", "--"))
    patch = call.output(root, *log, "-p", "-U0", *heads, f"^{base}", "--").decode(errors="replace")
    messages = call.output(root, "log", "--format=%B", *heads, f"^{base}", "--")
    added = (line[1:] for line in patch.split("\n") if line.startswith("+"))
    return paths, "\n".join([messages.decode(errors="replace"), *added])


def fast_forward(root: str, branch: str, old: str, new: str) -> str | None:
    """Move `branch` from `old` to `new`, with its checkout. Returns git's reason if it will not."""
    place = next((path for path, name in _worktrees(root) if name == branch), None)
    if tip(root, branch) != old:
        return f"{branch} has just moved"
    if operation := unfinished_on(root, branch):
        return f"{operation} is not finished"
    outcome = "Nothing was merged"
    if place is None or not os.path.isdir(place):
        result = call.attempt(root, "update-ref", _HEADS + branch, new, old)
    else:
        before = {path: _stamp(place, path) for path in paths_between(root, old, new)}
        careful = ("--no-overwrite-ignore", "--no-autostash", "--no-squash")
        words = ("merge", "--ff-only", "--no-verify-signatures", *careful, new)
        result = call.attempt(place, *words, env=call.online())
        if tip(root, branch) == new:
            return None
        written = [path for path, stamp in before.items() if _stamp(place, path) != stamp]
        if written and not _put_back(place, written, [path for path in written if before[path]]):
            outcome = "Part of the merge could not be taken back: see `git status`"
    reason = " ".join(result.stderr.decode(errors="replace").split())[:600]
    if not result.ok and "would be overwritten" not in reason:
        raise AvluError(f"git could not move {branch}: {reason.rstrip('.')}. {outcome}")
    return None if result.ok else reason


def _stamp(root: str, path: str) -> tuple[int, ...]:
    """Empty unless it is a file or a link, reached through no link."""
    place = os.path.join(os.path.realpath(root), os.path.normpath(path))
    with contextlib.suppress(OSError):
        status, folder = os.lstat(place), os.path.dirname(place)
        if not folders.is_folder(status) and os.path.realpath(folder) == folder:
            return status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns
    return ()


def _put_back(root: str, written: list[str], old: list[str]) -> bool:
    """Undo a checkout that broke off, as on a full disk.

    Git writes only over what it can restore.
    """
    # First of all, this frees the room that the old files need.
    for path in (path for path in written if _stamp(root, path)):
        folders.remove(os.path.join(root, path))
        with contextlib.suppress(OSError):
            os.removedirs(os.path.dirname(os.path.join(root, path)))
    listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
    for words, paths in ((("reset", "-q"), written), (("checkout", "HEAD"), old)):
        if listing := call.join_paths(paths):
            call.attempt(root, *words, *listed, stdin=listing, env=call.online())
    status = call.split_paths(call.attempt(root, "status", "-z", "--no-renames").stdout)
    return {record[3:] for record in status}.isdisjoint(written)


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
    folders.remove(aside)
    if os.path.lexists(path):
        os.rename(path, aside)
    folders.remove(aside)
    with _listed_alone(root):
        call.attempt(root, "worktree", "remove", "--force", "--force", path)
    if os.path.lexists(aside):
        raise AvluError(f"cannot remove all of {aside}; delete it yourself, and try again")


@contextlib.contextmanager
def _listed_alone(root: str) -> Iterator[None]:
    """Git's list of worktrees is not safe against two changes at once."""
    with folder_locked(relatives.common_folder(root)):
        yield


def _identity(root: str) -> dict[str, str]:
    """The user's own name, or avlu's where git knows none."""
    given = {name: os.environ[name] for name in _IDENTITY if name in os.environ}
    is_known = call.attempt(root, "var", "GIT_COMMITTER_IDENT", env=given).ok
    return given if is_known else _IDENTITY | given


def _answer(root: str, *args: str) -> str | None:
    result = call.attempt(root, *args)
    return os.fsdecode(result.stdout).strip() if result.ok else None
