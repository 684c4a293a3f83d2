"""Makes a small repository from nothing, the same on every machine."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sistem_oss.ortak.files import StrPath
from sistem_oss.ortak.git import call

_NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_COMMITTER = "dev <dev@example.invalid> 1750000000 +0000"


class Commit(NamedTuple):
    branch: str
    message: str
    files: Mapping[str, str]


def create(root: StrPath, commits: Sequence[Commit]) -> None:
    """Commit each in turn on top of the last, and check the last one out, in an empty `root`."""
    script = ""
    for number, commit in enumerate(commits, 1):
        script += f"commit refs/heads/{commit.branch}\nmark :{number}\ncommitter {_COMMITTER}\n"
        script += _data(commit.message + "\n")
        script += f"from :{number - 1}\ndeleteall\n" if number > 1 else ""
        script += "".join(f"M 100644 inline {p}\n{_data(t)}" for p, t in commit.files.items())
    env = _NO_USER_SETTINGS
    call.output(root, "init", "--template=", "-b", commits[-1].branch, env=env)
    call.output(root, "fast-import", "--quiet", stdin=script.encode(), env=env)
    call.output(root, "read-tree", "--reset", "-u", "HEAD", env=env)


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
