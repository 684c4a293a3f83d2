"""Runs a test command, and gathers what its runners reported."""

import contextlib
import errno
import itertools
import json
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sistem_oss.akis.languages.python import SHARED_REPORT
from sistem_oss.akis.languages.registry import ECOSYSTEMS
from sistem_oss.akis.languages.run import Project, Run
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import MB
from sistem_oss.ortak.formats import junit
from sistem_oss.ortak.formats.outcomes import Case, Report
from sistem_oss.ortak.system import folders, process

OUTPUT_LIMIT = MB // 4
_NO_ROOM = r"No space left on device|ENOSPC|File too large|EFBIG|Disk quota exceeded"


class SuiteRun(NamedTuple):
    result: process.Result
    reports: list[Report]

    @property
    def cases(self) -> list[Case]:
        return [case for report in self.reports for case in report.cases]

    @property
    def unfinished(self) -> bool:
        """Whether a runner started and never reached its end."""
        return any(report.ending != "finished" for report in self.reports)


def run_suite(argv: Sequence[str], *, cwd: str, env: Mapping[str, str], timeout: float) -> SuiteRun:
    project = Project(os.path.realpath(cwd), [os.path.basename(w) for w in argv], " ".join(argv))
    return run_in(project, lambda _: argv, env=env, timeout=timeout)


def run_in(
    project: Project,
    command: Callable[[Run], Sequence[str]],
    *,
    env: Mapping[str, str],
    timeout: float,
    keep_going: bool = False,
) -> SuiteRun:
    """Raises `AvluError` if a report cannot be read, or could not be written."""
    with contextlib.ExitStack() as stack:
        try:
            scratch = os.path.realpath(stack.enter_context(folders.scratch()))
            run = Run(project, scratch, dict(env), keep_going)
            for ecosystem in ECOSYSTEMS:
                ecosystem.prepare(run)
        except OSError as error:
            raise _cannot_write(error) from None
        with _keeping_each_report(run.folder):
            result = process.run(
                command(run),
                cwd=project.root,
                env=run.env,
                timeout=timeout,
                limit=OUTPUT_LIMIT,
                as_log=True,
            )
        run.output = result.log(str)
        more = (path for find in run.more_junit for path in find())
        reports = [
            *map(_junit_report, (*run.written(".xml"), *more)),
            *map(_events_report, run.texts(".events")),
            *(report for ecosystem in ECOSYSTEMS for report in ecosystem.reports(run)),
        ]
        suite = SuiteRun(result, reports)
        if suite.unfinished or (result.code and not reports):
            _require_room(run)
    return suite


def _junit_report(path: str) -> Report:
    try:
        return Report(junit.read_report(path))
    except junit.CutShort:
        # avlu's pytest plugin leaves an empty file until the run ends.
        return Report([], "cut" if os.path.getsize(path) else "stopped")


def _events_report(text: str) -> Report:
    """What avlu's own reporters write: a JSON line for each test, then one for the end."""
    try:
        rows = [json.loads(line) for line in text.split("\n") if line]
        cases = [Case(**{"file": "", **row}) for row in rows if "end" not in row]
    except (ValueError, TypeError):
        return Report([], "cut")
    return Report(cases, "finished" if len(cases) < len(rows) else "stopped")


def _require_room(run: Run) -> None:
    """On a full disk a runner loses its report, which looks just like an early exit."""
    try:
        with tempfile.TemporaryFile(dir=run.folder, buffering=0) as probe:
            if probe.write(bytes(MB)) < MB or re.search(_NO_ROOM, run.output[-4000:]):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        raise _cannot_write(error) from None


def _cannot_write(error: OSError) -> AvluError:
    return AvluError(
        f"cannot write the test reports to the temporary folder: {error.strerror}; "
        "make room there, or set TMPDIR"
    )


@contextlib.contextmanager
def _keeping_each_report(folder: str) -> Iterator[None]:
    """Without the plugin all pytest processes share one file name, so move each report aside."""
    finished = threading.Event()

    def watch() -> None:
        for number in itertools.count():
            if finished.wait(0.02):
                return
            with contextlib.suppress(OSError):
                os.rename(
                    os.path.join(folder, SHARED_REPORT), os.path.join(folder, f"kept-{number}.xml")
                )

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
