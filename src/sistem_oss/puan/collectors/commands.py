"""How the user's commands run: with no secrets, and in the project's own environment."""

import os
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from sistem_oss.ortak.git.call import REPOSITORY_VARIABLES
from sistem_oss.ortak.system import programs
from sistem_oss.puan.config_checks import PYTHON
from sistem_oss.puan.workspace import Workspace

OWN_SCRIPTS = os.path.dirname(sys.executable)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NAMES_A_CAUSE = re.compile(r"error\b|not found|no module|cannot|no such", re.IGNORECASE)


class Environment(NamedTuple):
    python: str
    variables: dict[str, str]

    def argv(self, command: Sequence[str]) -> list[str]:
        return [word.replace(PYTHON, self.python) for word in command]


def scrubbed_environment(kept: Sequence[str] = ()) -> dict[str, str]:
    """With no key in reach, no command calls a paid service by accident."""
    from sistem_oss.akis import gizli

    variables = gizli.temizle(os.environ, kept)
    return {name: value for name, value in variables.items() if name not in REPOSITORY_VARIABLES}


def project_environment(workspace: Workspace) -> Environment:
    """The project's virtual environment and its npm programs come first on PATH."""
    folders = [
        path
        for top in dict.fromkeys((workspace.config.folder, workspace.root))
        for name in (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")
        if os.path.isdir(path := os.path.normpath(os.path.join(top, name)))
    ]
    variables = scrubbed_environment()
    if active := variables.get("VIRTUAL_ENV"):
        folders += [os.path.join(active, name) for name in ("bin", "Scripts")]
    variables["PATH"] = os.pathsep.join([*folders, variables.get("PATH", os.defpath)])
    return Environment(find_program("python", *folders) or sys.executable, variables)


def find_program(name: str, *folders: str) -> str | None:
    """The first of that name in `folders`, each of which may be a whole PATH."""
    return programs.find(name, {**os.environ, "PATH": os.pathsep.join(folders)})


def plain_lines(output: bytes) -> list[str]:
    lines = _COLOUR.sub("", output.decode(errors="replace")).splitlines()
    return [line.strip() for line in lines if line.strip()]


def cause(output: bytes) -> str:
    """The line of a failed command's output that most likely says why."""
    lines = plain_lines(output)[-200:] or ["no output"]
    # Tools end with stack frames, or with the place of a log file.
    causes = (line for line in lines if _NAMES_A_CAUSE.search(line) and not _is_frame(line))
    return next(causes, lines[-1])[:300]


def _is_frame(line: str) -> bool:
    return line.startswith(("at ", "File ", "raise ", "throw ", "_", "=", "!"))
