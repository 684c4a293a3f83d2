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

from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.reach.order import Order
from sistem_oss.akis.runners.python.pytest import SHARED_REPORT
from sistem_oss.akis.runners.registry import RUNNERS
from sistem_oss.akis.runners.run import Project, Run, Selection
from sistem_oss.akis.syntax.bash import assignments, rewrite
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
    packages: tuple[str, ...] = ()
    """The folders of installed packages that the runners used, such as `site-packages`."""
    is_selected: bool = False
    """Whether the runners were told of a selection."""
    is_cut_short: bool = False
    """Whether a failure may have kept a later part of the command from running its tests."""

    @property
    def cases(self) -> list[Case]:
        return [case for report in self.reports for case in report.cases]

    @property
    def unfinished(self) -> bool:
        """Whether a runner started and never reached its end."""
        return any(report.ending != "finished" for report in self.reports)


def run_suite(argv: Sequence[str], *, cwd: str, env: Mapping[str, str], timeout: float) -> SuiteRun:
    project = Project(os.path.realpath(cwd), [os.path.basename(w) for w in argv], " ".join(argv))
    with _prepared(lambda folder: Run(project, folder, dict(env))) as run:
        return _started(run, argv, timeout)


def run_script(
    project: Project,
    bash: str,
    command: str,
    *,
    env: Mapping[str, str],
    timeout: float,
    keep_going: bool = False,
    only: Selection | None = None,
    prepare: Callable[[Run], None] | None = None,
) -> SuiteRun:
    """With `keep_going`, test runners run although something failed before them.

    A command whose tests guard other work runs whole, whatever `only` says: a few tests that pass
    must not set off what waits for all. `prepare` comes after the runners' own preparations.
    Raises `AvluError` if a report cannot be read, or could not be written.
    """
    order = Order(command, project.base) if project.base and (keep_going or only) else None
    if not (only and order and order.has_tests and not order.guarded_work):
        only = Selection(without_floor=bool(only and only.without_floor))
    exits_zero = keep_going and order is not None and order.ends_in_tests

    def new_run(folder: str) -> Run:
        return Run(project, folder, dict(env), keep_going, exits_zero, only)

    with _prepared(new_run, prepare) as run:
        if keep_going and order:
            script = rewrite.past_failures(command, order.after_failure)
        else:
            script = rewrite.strict(command)
        script = assignments.keeping(script, run.extended)
        # The contract's bytes reach bash as they are, whatever the locale.
        suite = _started(run, [bash, "-eo", "pipefail", "-c", os.fsdecode(encode(script))], timeout)
        reached_end = rewrite.REACHED_END in "".join(run.texts(".failed"))
    is_plain = order and order.has_tests and not (order.guarded_work or order.chains_runners)
    is_whole = not suite.result.code or bool(reached_end and is_plain and suite.cases)
    return suite._replace(is_selected=only.is_partial, is_cut_short=not is_whole)


@contextlib.contextmanager
def _prepared(
    new_run: Callable[[str], Run], prepare: Callable[[Run], None] | None = None
) -> Iterator[Run]:
    with contextlib.ExitStack() as stack:
        try:
            run = new_run(os.path.realpath(stack.enter_context(folders.scratch())))
            stack.enter_context(run.afterwards)
            for runner in RUNNERS:
                runner.prepare(run)
            if prepare:
                prepare(run)
        except OSError as error:
            raise _cannot_write(error) from None
        yield run


def _started(run: Run, argv: Sequence[str], timeout: float) -> SuiteRun:
    with _keeping_each_report(run.folder):
        result = process.run(
            argv,
            cwd=run.project.root,
            env=run.env,
            timeout=timeout,
            limit=OUTPUT_LIMIT,
            as_log=True,
        )
    run.output = result.log(str)
    reports = [
        *map(junit.as_report, run.written(".xml")),
        *map(_events_report, run.texts(".events")),
        *(report for runner in RUNNERS for report in runner.reports(run)),
    ]
    used = {line for text in run.texts(".packages") for line in text.splitlines() if line}
    suite = SuiteRun(result, reports, tuple(sorted(used)))
    if suite.unfinished or (result.code and not reports):
        _require_room(run)
    return suite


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
