"""Making a worktree, and asking how git checked one out. Only for one that is still trusted."""

import os
from collections.abc import Iterable

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches, call
from sistem_oss.ortak.git.entry import LINK
from sistem_oss.ortak.git.store import Store


def add_worktree(path: str, revision: str) -> None:
    """Check `revision` of the current repository out at `path`, on no branch."""
    found = call.attempt(".", "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if not found.ok:
        if not any(cause in found.stderr for cause in (b"single revision", b"not a git repo")):
            call.require_success(os.getcwd(), ("rev-parse",), found)
        raise AvluError(
            f"cannot create {path}: {revision} is no commit of a repository in {os.getcwd()}; "
            "run this inside the repository, or give a worktree that exists"
        )
    branches.add_worktree(".", path, found.stdout.decode().strip())


def is_on(store: Store, setting: str, *, default: bool) -> bool:
    value = store.settings.get(setting.lower(), str(default))
    return value.lower() in ("true", "yes", "on", "1")


def writes_crlf(store: Store) -> bool:
    return is_on(store, "core.autocrlf", default=False) or store.settings.get("core.eol") == "crlf"


def left_out(store: Store) -> set[bytes]:
    """The paths that a sparse checkout omits."""
    records = store.output("ls-files", "-t", "-z").split(b"\0")
    return {record[2:] for record in records if record.startswith(b"S ")}


def links_and_files(store: Store) -> tuple[list[str], list[str]]:
    """The symbolic links in the index, and all of its paths."""
    records = [record.partition("\t") for record in call.split_paths(store.index())]
    links = [path for facts, _, path in records if facts.startswith(LINK.decode())]
    return links, [path for _, _, path in records]


def pass_over(store: Store, paths: list[str]) -> None:
    """Make git take these paths for unchanged, whatever is on disk."""
    if paths:
        store.output(
            "update-index", "--skip-worktree", "-z", "--stdin", stdin=call.join_paths(paths)
        )


def ignored(store: Store, paths: list[str]) -> set[str]:
    """Those of `paths` that the rules on disk ignore, even if they have been staged."""
    listing = call.join_paths(f"./{path}" for path in paths)
    words = ("check-ignore", "--no-index", "-z", "--stdin")
    found = store.attempt(*words, stdin=listing, env={"GIT_LITERAL_PATHSPECS": "0"})
    if found.code not in (0, 1):
        # Git gives up at a path behind a link. The other paths still have an answer.
        return {p for p in paths if ignored(store, [p])} if len(paths) > 1 else set()
    return {path.removeprefix("./") for path in call.split_paths(found.stdout)}


def untracked(store: Store, but: Iterable[str]) -> list[str]:
    """The files and folders that the index lacks, ignored ones too. `but` are patterns."""
    words = ("ls-files", "-z", "--others", "--directory", *(f"--exclude={p}" for p in but))
    return call.split_paths(store.output(*words))


def unsaved(store: Store, but: Iterable[str]) -> set[str]:
    """Those, and the files that are not as HEAD has them."""
    changed = ("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", "HEAD", "--")
    return {*untracked(store, but), *call.split_paths(store.output(*changed))}


def id_after_filters(store: Store, paths: list[bytes]) -> list[bytes]:
    """The blob ids that `git add` would give these files."""
    quoted = (b'"%s"\n' % b"".join(b"\\%03o" % byte for byte in path) for path in paths)
    return store.output("hash-object", "--stdin-paths", stdin=b"".join(quoted)).split()


def personal_ignores(store: Store, root: str) -> bytes:
    """The user's own ignore rules, weakest first."""
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    names = (
        os.path.expanduser(store.settings.get("core.excludesfile", ""))
        or os.path.join(settings, "git", "ignore"),
        store.answer("rev-parse", "--git-path", "info/exclude"),
    )
    paths = (os.path.join(root, name) for name in names)
    return b"\n".join(
        files.read_bytes(path, 16 * files.MB) for path in paths if os.path.isfile(path)
    )
