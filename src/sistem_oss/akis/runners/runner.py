"""What the gate asks of a test runner. Each question has a harmless default."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sistem_oss.akis.model.change import Base
from sistem_oss.akis.runners.run import Run
from sistem_oss.ortak.formats.outcomes import Case, Report
from sistem_oss.ortak.system import programs


class Suite(NamedTuple):
    """The tests of one project, and how to run them."""

    folder: str
    """Empty for the top, otherwise with a closing slash."""
    runner: str
    launcher: str
    """Such as `poetry run python`."""
    arguments: str
    """Such as `-m pytest`."""
    covers: tuple[str, ...] = ()
    """Folders whose projects of the same language it tests too."""
    only_tests: bool = True
    """Whether the command does nothing else, such as a build."""

    @property
    def command(self) -> str:
        """As one would type it in `folder`."""
        return f"{self.launcher} {self.arguments}"


class Place(NamedTuple):
    """A folder of the base that may hold a project. Its methods take paths from there."""

    base: Base
    checkout: str
    folder: str
    tests: Sequence[str]
    """The files with a test's name, but for those of the language's projects further down."""

    def has(self, path: str) -> bool:
        return self.base.has(self.folder + path)

    def text(self, path: str) -> str:
        return self.base.text(self.folder + path)


class Runner:
    name = ""
    #: A folder has one suite for each language, from the first of its runners that detects one.
    language = ""
    #: Files that mark the top of a project.
    manifests: tuple[str, ...] = ()
    #: The programs that start it, and the argument that they need for that, as in `go test`.
    programs: tuple[str, ...] = ()
    verb = ""

    def detect(self, place: Place) -> Suite | None:
        return None

    def has_tests(self, place: Place) -> bool:
        """Asked of a project below the top, which counts only if it has."""
        return bool(place.tests)

    def is_installed(self, suite: Suite, place: Place) -> bool:
        """Whether a suite that it detected can run in this checkout."""
        program = suite.launcher.split()[0]
        return "/" in program or programs.find(program) is not None

    def is_started_by(self, arguments: Sequence[str]) -> bool:
        """Asked of a call to one of `programs`."""
        return not self.verb or self.verb in arguments

    def does_more(self, arguments: Sequence[str]) -> bool:
        """Whether such a call may go on to other work if the tests pass, such as a release."""
        return False

    def prepare(self, run: Run) -> None:
        """Make it report without installing anything, and heed `run.only` if it can."""

    def reports(self, run: Run) -> Iterable[Report]:
        """What it left in a format or a place of its own."""
        return ()

    def declared_tests(self, path: str, text: str, scripts: str) -> list[tuple[str, str]]:
        """The group and name of each test that a file which does not build yet is sure to run."""
        return []

    def is_stand_in(self, case: Case) -> bool:
        """Whether a failed row stands for a hook or a build, and goes away once that is fixed."""
        return False
