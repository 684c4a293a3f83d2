"""For a runner that is a program of its own, and writes JUnit where a flag tells it to."""

import os
from collections.abc import Iterator

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Runner
from sistem_oss.ortak.formats import junit
from sistem_oss.ortak.formats.outcomes import Case, Report

# The report stays empty if the runner ends before its tests do.
_SHIM = """\
if [[ $_AVLU_MODE && " $* " != *" --help "* ]] && {{ {is_test}; }}; then
  report=$(mktemp "$AKIS_JUNIT/XXXXXXXX") && mv "$report" "$report.{name}" || exit
  pwd -P >"$report.from"
  report=$report.{name}
  unset _AVLU_MODE
  [[ $_AVLU_EXITS_ZERO ]] || exec "$real" {arguments}
  "$real" {arguments}
  exit 0
fi"""


class JUnitByFlag(Runner):
    #: Bash that tells whether `$@` runs tests, and the arguments that make it write `$report`.
    is_test = ""
    arguments = ""

    def prepare(self, run: Run) -> None:
        if not run.reports_itself and self.name in run.project.tools:
            script = _SHIM.format(is_test=self.is_test, name=self.name, arguments=self.arguments)
            run.shim(self.name, script)

    def reports(self, run: Run) -> Iterator[Report]:
        for path in run.written(f".{self.name}"):
            note = os.path.splitext(os.path.basename(path))[0] + ".from"
            folder = run.from_top("".join(run.texts(note)).rstrip("\n"))
            report = junit.as_report(path)
            yield report._replace(cases=[self.from_top(case, folder) for case in report.cases])

    def from_top(self, case: Case, folder: str) -> Case:
        """A case of a run in `folder`, named so that no other project has its name."""
        raise NotImplementedError
