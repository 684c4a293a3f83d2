"""One run of a test command, which each ecosystem sets up to report its results."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.formats.outcomes import REPORT_LIMIT

# Finds the program that the shim stands in front of: the next of its name on PATH.
_FIND_REAL = 'real=$(PATH=${PATH##*${0%/*}:}; command -v "${0##*/}") || exit 127\n'


class Project(NamedTuple):
    """What is known of the tree in which tests run."""

    root: str
    tools: Collection[str] = ()
    """The programs that the command reaches."""
    scripts: str = ""
    """The text of the command, and of the scripts that it reaches."""
    other_checkouts: tuple[str, ...] = ()
    """Other folders that hold this project. Their source must not be what runs."""
    changed: Collection[str] = ()
    cache: str = ""
    """A folder for this tree's build output, kept between runs."""
    is_copy: bool = False
    chains_runners: bool = False
    """Whether a script that the command calls starts one test runner after another."""


class Run:
    def __init__(
        self, project: Project, folder: str, env: dict[str, str], keep_going: bool
    ) -> None:
        self.project = project
        self.env = env
        #: Whether runners should go on after a failure and then exit 0. A script would stop at a
        #: red run, and the tests after it must be seen too.
        self.keep_going = keep_going
        self.folder = os.path.join(folder, "reports")
        self.shims = os.path.join(folder, "bin")
        os.mkdir(self.folder)
        #: Variables that `extend` added to, each with the separator of its parts.
        self.extended: dict[str, str] = {}
        #: A command that writes JUnit by itself would be counted twice by a reporter of ours.
        self.reports_itself = "AKIS_JUNIT" in project.scripts
        #: Each lists JUnit reports that a runner leaves in the tree.
        self.more_junit: list[Callable[[], Iterable[str]]] = []
        #: What the command printed, once it has ended.
        self.output = ""
        env["AKIS_JUNIT"] = self.folder
        # The first runner takes this away, so that one which a test starts does not report.
        env["_AVLU_MODE"] = "census" if keep_going else "report"
        env["_AVLU_REPORTS_ITSELF"] = "1" * self.reports_itself

    def extend(self, variable: str, value: str, separator: str, programs: Iterable[str]) -> None:
        """Add to a variable, also where a script sets it anew and then starts one of `programs`."""
        self.extended[variable] = separator
        self.env[f"_AVLU_{variable}"] = value
        self.env[variable] = separator.join(filter(None, (value, self.env.get(variable))))
        if variable in self.project.scripts:
            ours = f"$_AVLU_{variable}"
            again = f'export {variable}="{ours}${{{variable}:+{separator}${variable}}}"'
            for program in programs:
                self.shim(program, f'[[ ${variable} == *"{ours}"* ]] || {again}')

    def shim(self, program: str, script: str) -> None:
        """Run a bash script in front of an installed program, `$real`, which starts after it."""
        from sistem_oss.ortak.system import programs

        if programs.find(program, self.env):
            self.script(program, f'{_FIND_REAL}{script}\nexec "$real" "$@"')

    def script(self, name: str, script: str) -> str:
        """Put a bash script on PATH, and return its path."""
        if not os.path.isdir(self.shims):
            os.mkdir(self.shims)
            self.env["PATH"] = os.pathsep.join((self.shims, self.env.get("PATH", os.defpath)))
        path = os.path.join(self.shims, name)
        with open(path, "wb") as file:
            file.write(f"#!/usr/bin/env bash\n{script}\n".encode())
        os.chmod(path, 0o700)
        return path

    def written(self, suffix: str) -> list[str]:
        """The report files that end in `suffix`."""
        walk = os.walk(self.folder)
        paths = (os.path.join(parent, name) for parent, _, names in walk for name in names)
        return sorted(p for p in paths if p.lower().endswith(suffix) and os.path.isfile(p))

    def texts(self, suffix: str) -> Iterator[str]:
        for path in self.written(suffix):
            yield files.read_bytes(path, REPORT_LIMIT).decode(errors="replace")
