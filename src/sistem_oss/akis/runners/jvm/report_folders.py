"""Finds the JUnit reports that a build tool wrote into the tree during one run."""

import json
import os
from collections.abc import Iterator

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Runner
from sistem_oss.ortak.formats import junit
from sistem_oss.ortak.formats.outcomes import Report
from sistem_oss.ortak.system.folders import walk


class BuildTool(Runner):
    language = "jvm"
    #: A module's folder for build output, and the folders in that which hold reports.
    output = ""
    report_folders: tuple[str, ...] = ()

    def is_used(self, run: Run) -> bool:
        return not run.reports_itself and not set(self.programs).isdisjoint(run.project.tools)

    def prepare(self, run: Run) -> None:
        """Old reports stay where they are. Their times tell them from this run's."""
        if self.is_used(run):
            run.write(f"old.{self.name}", json.dumps(dict(self._stamped(run))))

    def reports(self, run: Run) -> Iterator[Report]:
        for old in map(json.loads, run.texts(f".{self.name}")):
            new = (path for path, stamp in self._stamped(run) if old.get(path) != stamp)
            yield from map(junit.as_report, sorted(new))

    def folders(self, run: Run) -> Iterator[str]:
        for parent, names, _ in walk(run.project.root):
            if self.output in names:
                yield from (os.path.join(parent, self.output, n) for n in self.report_folders)
            # A build's output may hold fresh copies of sample reports.
            unread = (self.output, "node_modules")
            names[:] = [name for name in names if name not in unread and name[0] != "."]

    def _stamped(self, run: Run) -> Iterator[tuple[str, int]]:
        for folder in self.folders(run):
            for parent, below, names in walk(folder):
                # TestNG repeats its results there.
                below[:] = [name for name in below if name != "junitreports"]
                for name in names:
                    if name.startswith("TEST-") and name.endswith(".xml"):
                        path = os.path.join(parent, name)
                        yield path, os.lstat(path).st_mtime_ns
