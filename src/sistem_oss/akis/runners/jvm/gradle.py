"""Gradle."""

import contextlib
import glob
import itertools
import os
import re
from collections.abc import Iterator, Sequence

from sistem_oss.akis.runners.jvm.report_folders import BuildTool
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Suite
from sistem_oss.ortak.formats.outcomes import Case, Report
from sistem_oss.ortak.system import folders

_TEST_TASK = r"(?:.*:)?(?:\w*[Tt]est\w*|check|build)"
#: The start of a name that Gradle gives to one case of a method, without naming the method.
NUMBERED_CASE = r"\[(\d++)\]|repetition (\d++) of "
NUMBERED_METHOD = "parameterized_"


class Gradle(BuildTool):
    name = "gradle"
    manifests = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
    programs = ("gradle", "gradlew")
    output = "build"
    report_folders = ("test-results",)

    def detect(self, place: Place) -> Suite | None:
        if not any(map(place.has, self.manifests)):
            return None
        program = "./gradlew" if place.has("gradlew") else "gradle"
        return Suite(place.folder, self.name, program, "test", (place.folder,))

    def is_started_by(self, arguments: Sequence[str]) -> bool:
        return any(re.fullmatch(_TEST_TASK, word) for word in arguments)

    def does_more(self, arguments: Sequence[str]) -> bool:
        pairs = itertools.pairwise(("", *arguments))
        tasks = (w for flag, w in pairs if w[:1] != "-" and flag not in ("-p", "-x", "--tests"))
        return not all(task == "clean" or re.fullmatch(_TEST_TASK, task) for task in tasks)

    def prepare(self, run: Run) -> None:
        super().prepare(run)
        if not self.is_used(run):
            return
        run.extend("GRADLE_OPTS", "-Dorg.gradle.caching=false", " ", ())
        if run.exits_zero:
            run.extend("GRADLE_OPTS", "-Dorg.gradle.continue=true", " ", ())
        # Gradle runs no test task whose output is as it left it.
        for folder in self.folders(run):
            for path in glob.glob(os.path.join(glob.escape(folder), "*", "binary")):
                run.afterwards.enter_context(_set_aside(path))

    def reports(self, run: Run) -> Iterator[Report]:
        for report in super().reports(run):
            yield report._replace(cases=list(_by_method(report.cases)))


def _by_method(cases: list[Case]) -> Iterator[Case]:
    """A class's numbered cases start at 1 for each method, so the methods can be counted."""
    method = 0
    for case in cases:
        if number := re.match(NUMBERED_CASE, case.name):
            method += (number[1] or number[2]) == "1"
            case = case._replace(name=f"{NUMBERED_METHOD}{method}({case.name})")
        yield case


@contextlib.contextmanager
def _set_aside(folder: str) -> Iterator[None]:
    """It comes back unless Gradle has written it anew, which would have replaced it anyway."""
    aside = f"{folder}-{os.urandom(4).hex()}"
    os.rename(folder, aside)
    try:
        yield
    finally:
        if os.path.lexists(folder):
            folders.remove(aside)
        elif os.path.lexists(aside):
            os.rename(aside, folder)
