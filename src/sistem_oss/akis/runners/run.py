"""One run of a test command, which each runner sets up to report its results."""

import contextlib
import json
import os
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sistem_oss.akis.model.change import Base
from sistem_oss.ortak import files
from sistem_oss.ortak.formats.outcomes import REPORT_LIMIT
from sistem_oss.ortak.system import programs

# Finds the program that the shim stands in front of: the next of its name on PATH.
_FIND_REAL = 'real=$(PATH=${PATH##*${0%/*}:}; command -v "${0##*/}") || exit 127'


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
    base: Base | None = None
    """Where the command's scripts are read. Without it no run selects, or passes a failure."""


class Selection(NamedTuple):
    """The tests to run. A runner may run more, such as the rest of a test's file, never fewer."""

    tests: Collection[tuple[str, str, str]] = ()
    """As the census names them: group, name and file."""
    files: Collection[str] = ()
    """Test files, as paths from the top. With neither tests nor files, all tests run."""
    first_failure: bool = False
    """Whether a runner may stop at the first test that fails."""
    without_floor: bool = False
    """Whether a coverage floor is switched off even though all tests run."""

    @property
    def is_partial(self) -> bool:
        return bool(self.tests or self.files)


class Run:
    def __init__(
        self,
        project: Project,
        folder: str,
        env: dict[str, str],
        keep_going: bool = False,
        exits_zero: bool = False,
        only: Selection = Selection(),  # noqa: B008
    ) -> None:
        self.project = project
        self.env = env
        #: Whether a runner should go on to its other tests after a failure.
        self.keep_going = keep_going
        #: Whether a red runner may exit 0, so that a script goes on to the next runner.
        self.exits_zero = exits_zero
        self.only = only
        self.folder = os.path.join(folder, "reports")
        self.shims = os.path.join(folder, "bin")
        os.mkdir(self.folder)
        #: Variables that `extend` added to, each with the separator of its parts.
        self.extended: dict[str, str] = {}
        #: A command that writes JUnit by itself would be counted twice by a reporter of ours.
        self.reports_itself = "AKIS_JUNIT" in project.scripts
        #: What the command printed, once it has ended.
        self.output = ""
        #: Closed once the command has ended and its reports are read.
        self.afterwards = contextlib.ExitStack()
        self._shim_steps: dict[str, list[str]] = {}
        env["AKIS_JUNIT"] = self.folder
        # The first runner takes this away, so that one which a test starts does not report.
        env["_AVLU_MODE"] = "census" if keep_going else "report"
        env["_AVLU_FAILED"] = os.path.join(self.folder, "steps.failed")
        env["_AVLU_ROOT"] = project.root
        env["_AVLU_REPORTS_ITSELF"] = "1" * self.reports_itself
        env["_AVLU_EXITS_ZERO"] = "1" * exits_zero
        env["_AVLU_FIRST_FAILURE"] = "1" * only.first_failure
        env["_AVLU_NO_FLOOR"] = "1" * (only.is_partial or only.without_floor)
        chosen = {"tests": list(only.tests), "files": list(only.files)}
        env["_AVLU_ONLY"] = self.write("only.json", json.dumps(chosen)) if only.is_partial else ""

    def write(self, name: str, text: str) -> str:
        """Leave a file for a reporter to read, and return its path."""
        path = os.path.join(self.folder, name)
        with open(path, "wb") as file:
            file.write(os.fsencode(text))
        return path

    def extend(self, variable: str, value: str, separator: str, programs: Iterable[str]) -> None:
        """Add to a variable, also where a script sets it anew and then starts one of `programs`."""
        earlier = self.env[f"_AVLU_{variable}"] if variable in self.extended else ""
        if value in earlier:
            return
        self.extended[variable] = separator
        self.env[f"_AVLU_{variable}"] = separator.join(filter(None, (value, earlier)))
        self.env[variable] = separator.join(filter(None, (value, self.env.get(variable))))
        if variable in self.project.scripts:
            ours = f"$_AVLU_{variable}"
            again = f'export {variable}="{ours}${{{variable}:+{separator}${variable}}}"'
            for program in programs:
                self.shim(program, f'[[ ${variable} == *"{ours}"* ]] || {again}')

    def shim(self, program: str, script: str) -> None:
        """Run a bash script in front of an installed program, `$real`, which starts after it.

        A later script for the same program runs first, since a runner's own may not return.
        """
        if programs.find(program, self.env):
            steps = self._shim_steps.setdefault(program, [])
            steps.insert(0, script)
            self.script(program, "\n".join((_FIND_REAL, *steps, 'exec "$real" "$@"')))

    def script(self, name: str, script: str) -> str:
        """Put a bash script on PATH, and return its path."""
        if not os.path.isdir(self.shims):
            os.mkdir(self.shims)
            self.env["PATH"] = os.pathsep.join((self.shims, self.env.get("PATH", os.defpath)))
        path = os.path.join(self.shims, name)
        with open(path, "wb") as file:
            file.write(os.fsencode(f"#!/usr/bin/env bash\n{script}\n"))
        os.chmod(path, 0o700)
        return path

    def written(self, suffix: str) -> list[str]:
        """The report files that end in `suffix`."""
        walk = os.walk(self.folder)
        paths = (os.path.join(parent, name) for parent, _, names in walk for name in names)
        return sorted(p for p in paths if p.lower().endswith(suffix.lower()) and os.path.isfile(p))

    def texts(self, suffix: str) -> Iterator[str]:
        for path in self.written(suffix):
            yield files.read_bytes(path, REPORT_LIMIT).decode(errors="replace")

    def from_top(self, folder: str) -> str:
        """An absolute folder as a prefix of paths. Empty for the top, and outside the tree."""
        top = os.path.join(self.project.root, "")
        inside = os.path.join(folder, "")
        return inside[len(top) :].replace(os.sep, "/") if inside.startswith(top) else ""
