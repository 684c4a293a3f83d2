"""A run in the TREC formats, so that other tools can check or extend its figures."""

import os
from collections.abc import Sequence
from urllib.parse import quote

from sistem_oss.kasa import paths
from sistem_oss.ortak import files
from sistem_oss.puanla.results import metrics
from sistem_oss.puanla.results.outcome import Outcome


def write(folder: str, outcomes: Sequence[Outcome], method: str) -> None:
    """Only the questions that count towards the means are written."""
    qrels, run = [], []
    for outcome in filter(metrics.is_scored, outcomes):
        query = _token(outcome.id)
        qrels += [f"{query} 0 {_token(paths.key(path))} 1\n" for path in outcome.expected]
        for rank, path in enumerate(outcome.sources, 1):
            # Evaluators order by score and ignore the rank, so no two scores may tie.
            score = len(outcome.sources) - rank + 1
            run.append(f"{query} Q0 {_token(paths.key(path))} {rank} {score} {method}\n")
    files.write_atomic(os.path.join(folder, "qrels.txt"), "".join(qrels))
    files.write_atomic(os.path.join(folder, "run.txt"), "".join(run))


def _token(text: str) -> str:
    return quote(text, errors="surrogatepass")
