"""How the user's commands run: with no secrets, and in the project's own environment."""

import os
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from sistem_oss.akis import gizli
from sistem_oss.akis.agents.adapters import hook_command
from sistem_oss.akis.languages.python import environments
from sistem_oss.akis.runners.runner import Suite
from sistem_oss.ortak.git import project
from sistem_oss.ortak.git.call import REPOSITORY_VARIABLES
from sistem_oss.ortak.system import programs
from sistem_oss.puan.collectors.base import Unmeasured
from sistem_oss.puan.config_checks import PYTHON
from sistem_oss.puan.workspace import Workspace

GATE = "sistem-kapi"
OWN_SCRIPTS = os.path.dirname(sys.executable)
_INSTALLERS = {
    **dict.fromkeys(("eslint", "xo", "jest", "vitest", "nyc"), "npm install"),
    "c8": "npm install --save-dev c8",
    "cargo-llvm-cov": "cargo install cargo-llvm-cov",
    "cargo-clippy": "rustup component add clippy",
}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NAMES_A_CAUSE = re.compile(r"error\b|not found|no module|cannot|no such", re.IGNORECASE)


class Environment(NamedTuple):
    python: str
    variables: dict[str, str]

    def argv(self, command: Sequence[str]) -> list[str]:
        if command[0] == GATE:
            return [*hook_command.python_module("sistem_oss.akis.kapi"), *command[1:]]
        return [word.replace(PYTHON, self.python) for word in command]


def scrubbed_environment(kept: Sequence[str] = ()) -> dict[str, str]:
    """With no key in reach, no command calls a paid service by accident."""
    variables = gizli.temizle(os.environ, kept)
    return {name: value for name, value in variables.items() if name not in REPOSITORY_VARIABLES}


def project_environment(workspace: Workspace) -> Environment:
    """The project's virtual environment and its npm programs come first on PATH."""
    variables = scrubbed_environment()
    tops = list(dict.fromkeys((workspace.config.folder, workspace.root)))
    pythons = [os.path.join(top, found) for top in tops if (found := environments.interpreter(top))]
    if active := variables.get("VIRTUAL_ENV"):
        scripts = (os.path.join(active, name) for name in ("bin", "Scripts"))
        pythons += filter(None, [find_program("python", *scripts)])
    folders = [*map(os.path.dirname, pythons[:1])]
    folders += [os.path.join(top, "node_modules", ".bin") for top in tops]
    variables["PATH"] = os.pathsep.join([*folders, variables.get("PATH", os.defpath)])
    return Environment(os.path.normpath([*pythons, sys.executable][0]), variables)


def test_suites(root: str) -> list[Suite]:
    """What `sistem-kapi sina` would run."""
    # This loads much of the gate, and few runs need it.
    from sistem_oss.akis.manifest import commit
    from sistem_oss.akis.manifest.base import ManifestBase
    from sistem_oss.akis.reach import projects

    if not project.head(root):
        return []
    return projects.find(ManifestBase(root, commit.manifest_of(root, "HEAD")), root)


def require_tool(command: Sequence[str], environment: Environment) -> None:
    """Names the way to install one of the tools that `--baslat` writes into `avlu.toml`."""
    is_cargo = command[0] == "cargo" and len(command) > 1
    name = f"cargo-{command[1]}" if is_cargo else command[0]
    if name in _INSTALLERS and not find_program(name, environment.variables["PATH"]):
        raise Unmeasured(f"{name} was not found", f"Run {_INSTALLERS[name]}.")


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
