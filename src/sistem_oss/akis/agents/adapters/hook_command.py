"""The command line by which an agent calls this very installation of avlu."""

import os
import shlex
import sys


def python_module(name: str) -> list[str]:
    # -P keeps the project's own files off the import path.
    return [sys.executable, "-P", "-m", name]


def line(agent: str, *arguments: str, name: str = "kanca") -> str:
    """With a full path, since an agent takes a hook that it cannot find for one that passed."""
    script = os.path.abspath(sys.argv[0])
    is_script = os.path.basename(script) == "sistem-kapi" and os.path.isfile(script)
    program = [script] if is_script else python_module("sistem_oss.akis.kapi")
    # Git's bash, cmd and PowerShell all accept forward slashes.
    program[0] = program[0].replace(os.sep, "/")
    return shlex.join([*program, name, "--ajan", agent, *arguments])
