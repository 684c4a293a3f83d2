"""Starts git so that neither the caller's environment nor the repository can steer it."""

from __future__ import annotations

import contextlib
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import StrPath
from sistem_oss.ortak.system import process

# A FIFO in place of one of git's files would make it wait for ever.
TIMEOUT_SECONDS = 600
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
_ACCESS_PREFIXES = ("GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_PROXY_", "GIT_HTTP_", "GIT_LFS_")

#: Git sets these for its hooks. They would turn any git below to the hook's repository.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)

_further_objects: list[str] = []


@contextlib.contextmanager
def also_reading(*folders: str) -> Iterator[None]:
    """Within the block, git finds the objects of these folders too, and writes none to them."""
    known = len(_further_objects)
    # In quotes, a path may hold the mark that separates them.
    _further_objects.extend(
        '"' + f.replace("\\", "\\\\").replace('"', '\\"') + '"' for f in folders
    )
    try:
        yield
    finally:
        del _further_objects[known:]


def environment() -> dict[str, str]:
    """The environment for git, and for programs that start git themselves."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _INHERITED}
    trusted = [(key, value) for key, value in _given_settings() if key.lower() == "safe.directory"]
    if _further_objects:
        kept["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = os.pathsep.join(_further_objects)
    return kept | _ENVIRONMENT | _as_variables(trusted)


def online(settings: Sequence[tuple[str, str]] = ()) -> dict[str, str]:
    """Further variables for a call that may download, with the user's own means of access."""
    access = {k: v for k, v in os.environ.items() if k.startswith(_ACCESS_PREFIXES)}
    allowed = {"GIT_NO_LAZY_FETCH": "0", "GIT_ALLOW_PROTOCOL": "file:https:http:ssh:git"}
    return access | allowed | _as_variables([*_given_settings(), *settings])


def _given_settings() -> list[tuple[str, str]]:
    """The settings that the environment carries, as from a CI job or an outer `git -c`."""
    env, settings = os.environ, []
    count = env.get("GIT_CONFIG_COUNT", "")
    for number in range(min(int(count[:9]), len(env)) if count.isdecimal() else 0):
        if key := env.get(f"GIT_CONFIG_KEY_{number}"):
            settings.append((key, env.get(f"GIT_CONFIG_VALUE_{number}", "")))
    with contextlib.suppress(ValueError):
        for word in shlex.split(env.get("GIT_CONFIG_PARAMETERS", "")):
            key, _, value = word.partition("=")
            settings.append((key, value))
    return settings


def _as_variables(settings: Sequence[tuple[str, str]]) -> dict[str, str]:
    variables = {"GIT_CONFIG_COUNT": str(len(settings))} if settings else {}
    for number, (key, value) in enumerate(settings):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def attempt(
    root: StrPath, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None
) -> process.Result:
    """Run git in `root`, for questions where a non-zero exit code is an answer."""
    return process.run(
        _argv(root, args),
        env={**environment(), **(env or {})},
        stdin=stdin,
        timeout=TIMEOUT_SECONDS,
        watched=False,
    )


def output(
    root: StrPath, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None
) -> bytes:
    """What git prints in `root`. Raises `AvluError` with git's own complaint if it fails."""
    result = attempt(root, *args, stdin=stdin, env=env)
    require_success(root, args, result)
    return result.stdout


@contextlib.contextmanager
def stream(
    root: StrPath,
    *args: str,
    stdin: bytes | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Iterator[IO[bytes]]:
    """Like `output`, for output too large to hold. Read it to its end."""
    argv, env = _argv(root, args), {**environment(), **(env or {})}
    with process.stream(argv, env=env, stdin=stdin, timeout=timeout) as (pipe, result):
        yield pipe
    require_success(root, args, result)


def split_paths(listing: bytes) -> list[str]:
    """The records of a `-z` listing."""
    return os.fsdecode(listing).split("\0")[:-1]


def join_paths(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in sorted(paths))


def _argv(root: StrPath, args: tuple[str, ...]) -> list[str]:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    return ["git", "-C", os.fspath(root), *settings, *args]


def require_success(root: StrPath, args: tuple[str, ...], result: process.Result) -> None:
    if not result.ok:
        lines = result.stderr.decode(errors="replace").splitlines()
        fatal = next((line for line in lines if line.startswith("fatal: ")), result.complaint())
        cause = "no answer in time" if result.timed_out else fatal.removeprefix("fatal: ")
        raise AvluError(f"git failed in {root}: {cause or f'{args[0]} exited {result.code}'}")
