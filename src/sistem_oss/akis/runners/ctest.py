"""CTest."""

import glob
import os
import re

from sistem_oss.akis.runners.junit_flag import JUnitByFlag
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Suite
from sistem_oss.ortak.formats.outcomes import Case
from sistem_oss.ortak.system import folders, process, programs

_HAS_TESTS = r"(?im)^\s*+(?:enable_testing\s*+\(|include\s*+\(\s*+CTest\b)"
_CACHE = "CMakeCache.txt"


class CTest(JUnitByFlag):
    name = "ctest"
    language = "c"
    manifests = ("CMakeLists.txt",)
    programs = ("ctest",)
    is_test = '[[ ! " $* " =~ " "(-N|--show-only|--version|--output-junit|--build-and-test) ]]'
    arguments = '--output-junit "$report" --output-on-failure "$@"'

    def detect(self, place: Place) -> Suite | None:
        if not re.search(_HAS_TESTS, place.text("CMakeLists.txt")):
            return None
        arguments = "-B build && cmake --build build && ctest --test-dir build"
        return Suite(place.folder, self.name, "cmake", arguments, (place.folder,))

    def prepare(self, run: Run) -> None:
        super().prepare(run)
        if run.project.is_copy and not {"ctest", "cmake"}.isdisjoint(run.project.tools):
            for depth in range(1, 4):
                pattern = os.path.join(glob.escape(run.project.root), *"*" * depth, _CACHE)
                for cache in glob.glob(pattern):
                    _set_up_again(os.path.dirname(cache), run)

    def from_top(self, case: Case, folder: str) -> Case:
        return case._replace(group=folder + self.name)


def _set_up_again(build: str, run: Run) -> None:
    """A copied build folder names the original's files, and would build and test those."""
    root, cache = run.project.root, os.path.join(build, _CACHE)
    with open(cache, "rb") as file:
        text = os.fsdecode(file.read())
    source = re.search(r"(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(.*?)\r?$", text)
    others = sorted(run.project.other_checkouts, key=len, reverse=True)
    original = next((top for top in others if source and source[1].startswith(top)), None)
    if original is None or os.path.realpath(build) != build:
        return
    if not os.path.exists(os.path.join(build, "CMakeLists.txt")):
        folders.remove(build)
    os.makedirs(build, exist_ok=True)
    with open(cache, "wb") as file:
        file.write(os.fsencode(text.replace(original, root)))
    if programs.find("cmake", run.env):
        process.run(["cmake", build], cwd=root, env=run.env, timeout=600)
