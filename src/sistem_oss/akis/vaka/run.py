"""One run: asks the reviewer about every twin that it has not answered, and saves the result."""

import os
import random
from collections.abc import Sequence
from concurrent import futures
from datetime import UTC, datetime
from typing import Any

from sistem_oss import __version__
from sistem_oss.akis.vaka import cases, judge, results
from sistem_oss.akis.vaka.journal import Journal
from sistem_oss.akis.vaka.reviewer import Reviewer
from sistem_oss.ortak import cli
from sistem_oss.ortak.files import StrPath
from sistem_oss.ortak.system import process
from sistem_oss.ortak.terminal import Progress

_Twins = dict[str, tuple[cases.Case, cases.Tree]]


def run_cases(
    command: Sequence[str],
    folder: StrPath,
    *,
    cwd: StrPath = ".",
    allowed: Sequence[str] = (),
    count: int | None = None,
    parallel: int = 1,
) -> tuple[dict[str, Any], str]:
    """Measure `command`, whose relative paths start at `cwd`. Returns the result and its file."""
    every_case = cases.load()
    chosen = every_case[:count]
    twins: _Twins = {}
    for case in chosen:
        twins[f"{case.id} hatali"] = case, case.faulty
        twins[f"{case.id} dogru"] = case, case.correct
    reviewer = Reviewer(command, cwd, allowed)
    os.makedirs(folder, exist_ok=True)
    journal = Journal(folder, reviewer.argv, repr([__version__, chosen]))
    if journal.answers:
        saved = f"{len(journal.answers)} of {len(twins)} answers"
        cli.warn(f"resuming with {saved}; to start afresh, delete {journal.path}")
    _collect(reviewer, twins, journal, parallel)

    answers = journal.answers
    rows = [judge.row(c, answers[f"{c.id} hatali"], answers[f"{c.id} dogru"]) for c in chosen]
    result = {
        "surum": results.VERSION,
        "zaman": datetime.now(UTC).isoformat(),
        "komut": [reviewer.mask(word) for word in command],
        "tam": len(chosen) == len(every_case),
        "yakalama": sum(row["yakalandi"] for row in rows) / len(rows),
        "yanlis_alarm": sum(row["yanlis_alarm"] for row in rows) / len(rows),
        "okunamayan": sum(answer.decision is None for answer in answers.values()),
        "vakalar": rows,
    }
    path = results.save(folder, result)
    journal.close()
    return result, path


def _collect(reviewer: Reviewer, twins: _Twins, journal: Journal, parallel: int) -> None:
    waiting = [key for key in twins if key not in journal.answers]
    # A new order each time, so that a reviewer that counts its calls learns nothing.
    random.shuffle(waiting)
    running: dict[futures.Future[judge.Answer], str] = {}
    warned = False
    with futures.ThreadPoolExecutor(parallel) as pool, Progress("reviews", len(twins)) as progress:
        progress.advance(len(journal.answers))
        try:
            while waiting or running:
                while waiting and len(running) < parallel:
                    key = waiting.pop()
                    running[pool.submit(reviewer.ask, *twins[key])] = key
                # Windows delivers Ctrl-C only between waits.
                for future in futures.wait(running, 0.2, futures.FIRST_COMPLETED).done:
                    answer = future.result()
                    journal.add(running.pop(future), answer)
                    progress.advance()
                    if answer.decision is None and not warned:
                        warned = True
                        cli.warn(_unreadable(answer))
        finally:
            # A worker may start its next process just after `end_all`, so repeat it.
            while futures.wait(running, 0.02).not_done:
                process.end_all()


def _unreadable(answer: judge.Answer) -> str:
    if answer.failure:
        return f"the reviewer failed ({answer.failure}); a key reaches it only with --izin NAME"
    return "the reviewer printed no `Karar: ONAY` or `Karar: RET`; such answers count against it"
