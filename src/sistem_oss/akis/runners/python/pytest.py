"""pytest. `avlu_junit.py` is its plugin."""

import os
import re
import shlex
from collections.abc import Iterator

from sistem_oss.akis.runners.python.interpreter import PythonRunner
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Suite
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats import junit
from sistem_oss.ortak.formats.outcomes import Case, Report

#: Where pytest reports if it did not find avlu's plugin.
SHARED_REPORT = "pytest.xml"
_COMPILED = (".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd", ".rs")
_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_TEST_PATHS = r"(?m)^testpaths *+= *+(\[[^\]]*+|.*+(?:\n[ \t].*+)*+)"


class Pytest(PythonRunner):
    name = "pytest"
    programs = ("pytest", "py.test")

    def detect(self, place: Place) -> Suite | None:
        settings = "\n".join(map(place.text, _SETTINGS))
        is_set_up = place.has("pytest.ini") or re.search(r"(?m)^\[(tool[.:])?pytest", settings)
        if not (self.test_modules(place) or is_set_up):
            return None
        # pytest collects all below its folder, unless `testpaths` tells it where to look.
        named = re.findall(r"[\w./*-]++", " ".join(re.findall(_TEST_PATHS, settings))) or ["."]
        tops = ("" if top in (".", "*") else f"{top}/" for top in (n.split("/")[0] for n in named))
        return self.suite(place, "-m pytest", tuple(place.folder + top for top in tops))

    def prepare(self, run: Run) -> None:
        """The flags make it report. The plugin refines that.

        The plugin is not named with `-p`, which would break a run that does not find it.
        """
        super().prepare(run)
        flags = [f"--junitxml={os.path.join(run.folder, SHARED_REPORT)}"]
        if run.keep_going:
            flags += ["--continue-on-collection-errors", "--maxfail=0"]
        own = run.env["_AVLU_OWN_PYTEST_ADDOPTS"] = run.env.get("PYTEST_ADDOPTS", "")
        run.env["PYTEST_ADDOPTS"] = f"{own} {shlex.join(flags)}"

    def reports(self, run: Run) -> Iterator[Report]:
        edited = next((path for path in run.project.changed if path.endswith(_COMPILED)), None)
        for module in run.texts(".borrowed") if edited else ():
            raise AvluError(
                f"{edited} changed, but the tests load {module}, which was built elsewhere; "
                f"install the project in {run.project.root} (`pip install -e .` in its own venv)"
            )
        for path in run.written(".pytest"):
            report = junit.as_report(path)
            # The plugin notes the folder from which pytest's names start.
            note = os.path.basename(path).partition(".")[0] + ".rootdir"
            prefix = run.from_top("".join(run.texts(note))).replace("/", ".")
            yield report._replace(cases=[_from_top(case, prefix) for case in report.cases])


def _from_top(case: Case, prefix: str) -> Case:
    """The row for a whole file has its module for a name, and no group."""
    if case.group:
        return case._replace(group=prefix + case.group)
    return case._replace(name=prefix + case.name)
