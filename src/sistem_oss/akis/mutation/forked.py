"""Tries Python mutants in one pytest run, led by `veri/python_reporter/avlu_mutants.py`."""

import concurrent.futures
import json
import os
from collections.abc import Collection
from pathlib import Path

from sistem_oss.akis.census.model import Test
from sistem_oss.akis.mutation.mutant import Mutant
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runs.shell.shell import Shell
from sistem_oss.akis.tracing.python import PythonLines
from sistem_oss.akis.tracing.source import Source
from sistem_oss.ortak.system import folders
from sistem_oss.ortak.terminal import Progress

_POLL_SECONDS = 0.2
_LEFT = "left"


def can_try(mutant: Mutant, shell: Shell) -> bool:
    is_pytest = not {"pytest", "py.test"}.isdisjoint(shell.project.tools)
    return is_pytest and bool(mutant.reached_by) and hasattr(os, "fork")


def outcomes(
    shell: Shell,
    command: str,
    mutants: list[Mutant],
    new_tests: Collection[Test],
    seconds: float,
    progress: Progress,
) -> dict[Mutant, str]:
    """Leaves out the mutants that need a run of their own, and those that time did not allow."""
    # With an empty past, every line gets a probe.
    whole = {m.source: Source(m.source.path, "", m.source.new) for m in mutants}
    with folders.scratch() as folder, concurrent.futures.ThreadPoolExecutor(1) as pool:
        lines = PythonLines(Path(folder), list(whole.values()))
        orders = [
            {
                "path": os.path.normpath(os.path.join(shell.project.root, mutant.source.path)),
                "start": mutant.start,
                "end": mutant.end,
                "replacement": mutant.replacement,
                "lines": list(mutant.lines),
                "marks": lines.marks_of(whole[mutant.source], mutant.reached_by or mutant.lines),
            }
            for mutant in mutants
        ]
        names = [test.name for test in new_tests]
        document = {"mutants": orders, "new_tests": names, "seconds": int(seconds) + 1}
        Path(folder, "orders.json").write_text(json.dumps(document))
        (answers := Path(folder, "outcomes")).touch()

        def prepare(run: Run) -> None:
            lines.prepare(run, list(whole.values()))
            run.env["_AVLU_MUTANTS"] = folder
            run.extend("PYTEST_ADDOPTS", "-p avlu_mutants", " ", ["pytest", "python", "python3"])

        running = pool.submit(shell.run, command, seconds=seconds, prepare=prepare)
        shown = 0
        while concurrent.futures.wait([running], _POLL_SECONDS).not_done:
            done = sum(word != _LEFT for word in answers.read_text().split())
            progress.advance(done - shown)
            shown = done
        running.result()
        found = zip(mutants, answers.read_text().split(), strict=False)
        return {mutant: outcome for mutant, outcome in found if outcome != _LEFT}
