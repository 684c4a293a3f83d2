"""Plain facts about a repository: its files, tags, branches and commit dates."""

import os

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call, entry

SUBMODULE_MODE = entry.SUBMODULE.decode()


def root_of(folder: str) -> str | None:
    """None outside any repository. One that git refuses to open is an error, with git's reason."""
    try:
        return os.fsdecode(call.output(folder, "rev-parse", "--show-toplevel")).removesuffix("\n")
    except AvluError as error:
        if "not a git repository" in str(error):
            return None
        raise


def tracked_files(root: str) -> dict[str, str]:
    """Each path of the index with its blob's id. Submodules are not files."""
    records = call.split_paths(call.output(root, "ls-files", "--stage", "-z"))
    fields = ((*info.split(), path) for info, _, path in (r.partition("\t") for r in records))
    return {path: blob for mode, blob, _stage, path in fields if mode != SUBMODULE_MODE}


def untracked_files(root: str) -> list[str]:
    return call.split_paths(call.output(root, "ls-files", "--others", "--exclude-standard", "-z"))


def head(root: str) -> str | None:
    return _answer(root, "rev-parse", "--verify", "--quiet", "HEAD")


def committed_file(root: str, path: str) -> bytes | None:
    blob = _answer(root, "rev-parse", "--verify", "--quiet", f"HEAD:{path}")
    return call.output(root, "cat-file", "blob", blob) if blob else None


def ref_names(root: str, namespace: str) -> list[str]:
    """The names below `refs/tags` or `refs/heads`."""
    listing = call.output(root, "for-each-ref", "--format=%(refname:lstrip=2)", namespace)
    return os.fsdecode(listing).split()


def remote_default_branch(root: str) -> str | None:
    """Known only in a clone."""
    ref = _answer(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    return ref and ref.removeprefix("refs/remotes/origin/")


def author_times(folder: str) -> dict[str, int]:
    """When each commit that changed something in `folder` was written, on any local branch."""
    listing = call.output(
        folder,
        *("rev-list", "--no-merges", "--format=%at", "--ignore-missing", "--branches", "HEAD"),
        # With a path git compares the trees of every commit, which a whole repository can skip.
        *(
            ("--full-history", "--", ".")
            if _answer(folder, "rev-parse", "--show-prefix")
            else ("--",)
        ),
    )
    lines = listing.decode().splitlines()
    return {
        title.removeprefix("commit "): int(time)
        for title, time in zip(lines[::2], lines[1::2], strict=False)
        if time.isdigit()
    }


def _answer(root: str, *args: str) -> str | None:
    result = call.attempt(root, *args)
    return os.fsdecode(result.stdout).strip() if result.ok else None
