"""Describes a program that starts other programs, so that the command reader can follow it."""

from typing import NamedTuple


class Launcher(NamedTuple):
    """Each text field is a list of options or words, with spaces between them."""

    runs: str = "program"
    """What its first operand is: a `program`, a `script` file, a `shell` script, a `task` of
    its task file, a `package` script, one of several command `lines`, or a `sub-command`, such as
    `clippy`, that names the real tool."""
    verb: str = ""
    """The sub-command that starts something, such as `run` in `uv run`."""
    valued: str = ""
    """Options that take a value which does not matter here."""
    folder: str = ""
    """Options that name the folder to run in."""
    inline: str = ""
    """Options that give code in place of a file."""
    module: str = ""
    """Options that name a module to run."""
    file: str = ""
    """Options that name a file to load."""
    members: str = ""
    """Options that name a member of the workspace to run in."""
    everywhere: str = ""
    """Flags that run it in every member of the workspace."""
    skipped: int = 0
    """How many operands come before the program, such as the seconds of `timeout`."""
    mixed: bool = False
    """Whether its options may also follow its operands, as in `make test -C sub`."""
    task_files: str = ""
    """The files that a task runner reads unless it is given one."""
    several: bool = False
    """Whether each operand is a package script, and not only the first."""
    always_everywhere: bool = False
    """Whether it runs in the members of the workspace with no flag that says so."""
    or_program: bool = False
    """Whether it runs a program of that name if there is no such package script."""
