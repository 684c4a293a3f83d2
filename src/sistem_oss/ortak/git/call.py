"""Starts git so that neither the caller's environment nor the repository can steer it."""

from __future__ import annotations

import contextlib
import os

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import IO

    from sistem_oss.ortak.files import StrPath

# A FIFO in place of one of git's files would make it wait for ever.
_TIMEOUT_SECONDS = 600
_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    # Before git 2.42 this setting outranks GIT_NO_REPLACE_OBJECTS.
    "core.useReplaceRefs=false",
    "core.quotePath=false",
    "log.showSignature=false",
)
_ENVIRONMENT = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    # A missing object must not start a fetch, which would run a configured program.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
# These say where git and the user's own settings are, not which repository is meant.
_INHERITED = ("GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")

#: Git sets these for its hooks. They would turn any git below to the hook's repository.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)


def environment() -> dict[str, str]:
    """The environment for git, and for programs that start git themselves."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _INHERITED}
    return kept | _ENVIRONMENT


def attempt(
    root: StrPath, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None
) -> process.Result:
    """Run git in `root`, for questions where a non-zero exit code is an answer."""
    return process.run(
        _argv(root, args),
        env={**environment(), **(env or {})},
        stdin=stdin,
        timeout=_TIMEOUT_SECONDS,
        watched=False,
    )


def output(
    root: StrPath, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None
) -> bytes:
    """What git prints in `root`. Raises `AvluError` with git's own complaint if it fails."""
    result = attempt(root, *args, stdin=stdin, env=env)
    _require_success(root, args, result)
    return result.stdout


@contextlib.contextmanager
def stream(root: StrPath, *args: str, stdin: bytes | None = None) -> Iterator[IO[bytes]]:
    """Like `output`, for output too large to hold. Read it to its end."""
    with process.stream(_argv(root, args), env=environment(), stdin=stdin) as (pipe, result):
        yield pipe
    _require_success(root, args, result)


def split_paths(listing: bytes) -> list[str]:
    """The records of a `-z` listing."""
    return os.fsdecode(listing).split("\0")[:-1]


def _argv(root: StrPath, args: tuple[str, ...]) -> list[str]:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    return ["git", "-C", os.fspath(root), *settings, *args]


def _require_success(root: StrPath, args: tuple[str, ...], result: process.Result) -> None:
    if not result.ok:
        lines = result.stderr.decode(errors="replace").splitlines()
        fatal = next((line for line in lines if line.startswith("fatal: ")), result.complaint())
        cause = "no answer in time" if result.timed_out else fatal.removeprefix("fatal: ")
        raise AvluError(f"git failed in {root}: {cause or f'{args[0]} exited {result.code}'}")
