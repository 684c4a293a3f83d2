"""Fits the weights of word search, and reports them on sets that the fit did not see.

    python tests/kiyas/search_fit.py SET... --held-out SET... [--rounds N] [--write]

Sets are as for search_quality.py. Each round measures how every weight moves the scores of each
question's candidates. It then takes the step that gives the right notes the most probability under
a softmax. Every set counts the same. A weight that no set bears on stays as it is.
"""

import argparse
import random
import re
import tempfile
from pathlib import Path

import numpy as np

from search_quality import lines, make_vault, mrr
from sistem_oss.anlam.index.filters import Filter
from sistem_oss.anlam.search import Searcher
from sistem_oss.anlam.words import weights
from sistem_oss.kasa.vault import Vault

NAMES = [name for name in vars(weights) if name.isupper()]
RIVALS = 30
CANDIDATES = 6
FITTED_QUESTIONS = 400
SAFE_LEAD = 0.35
"""No small step changes an answer that leads by this share, so its slopes are not measured."""
NUDGE = 1e-4
LONGEST_STEP = 0.5
"""As a share of the weight. The slopes hold only nearby."""
CAUTION = 0.0003
"""The price of doubling one weight, in mean loss."""
NOISE = 0.1
"""Keeps a question whose label is wrong from pulling without limit."""


class QuestionSet:
    def __init__(self, source, folder):
        self.name = source.name
        self.questions = lines(source / "sorular.jsonl")
        random.Random(1).shuffle(self.questions)
        make_vault(source, folder)
        self._vault = Vault(folder)

    def with_ranker(self, work):
        with Searcher(self._vault) as searcher:
            index = searcher.index
            return index.fresh(
                lambda: work(searcher.word_ranker(searcher.scope(Filter(), None)[0]), index.table)
            )

    def quality(self):
        def rank_all(ranker, table):
            ranked = (ranker.rank(ranker.parsed(q["soru"]), 10, None) for q in self.questions)
            return [[table.paths[note] for note, _, _ in found] for found in ranked]

        return mrr(self.with_ranker(rank_all), self.questions)

    def slopes(self):
        """By question and candidate: whether it is right, its score, and each weight's slope."""

        def measure(ranker, table):
            found = (slopes(ranker, table, q) for q in self.questions[:FITTED_QUESTIONS])
            return np.array([rows for rows in found if rows is not None])

        return self.with_ranker(measure)


def slopes(ranker, table, question):
    query = question["soru"]
    rivals = [note for note, _, _ in ranker.rank(ranker.parsed(query), RIVALS, None)]
    notes = rivals[:CANDIDATES]
    is_right = [table.paths[note] in question["beklenen"] for note in notes]
    if not any(is_right):
        return None

    def scores():
        reranker = ranker.reranker(ranker.parsed(query), rivals)
        found = np.array([reranker.score(note)[1] for note in notes])
        # Only the order matters, so making all scores larger must earn nothing.
        return found / np.abs(found).max()

    columns = [is_right, base := scores()]
    is_safe = is_right[0] and all(base[1:] < 1 - SAFE_LEAD)
    for name in NAMES:
        value = getattr(weights, name)
        setattr(weights, name, value + NUDGE)
        columns.append(base * 0 if is_safe else (scores() - base) / NUDGE)
        setattr(weights, name, value)
    return np.pad(np.array(columns).T, ((0, CANDIDATES - len(notes)), (0, 0)))


def best_step(measured):
    rows = np.concatenate(measured)
    shares = np.concatenate(
        [np.full(len(m), 1 / FITTED_QUESTIONS / len(measured)) for m in measured]
    )
    is_right, base = rows[..., 0], rows[..., 1]
    sizes = np.array([max(abs(getattr(weights, name)), 0.2) for name in NAMES])
    moves = rows[..., 2:] * sizes

    def gradient(sharpness, step):
        scores = base + moves @ step
        chances = np.exp(sharpness * (scores - scores.max(1, keepdims=True)))
        chances /= chances.sum(1, keepdims=True)
        right = (chances * is_right).sum(1, keepdims=True)
        pull = -shares[:, None] * chances * (is_right - right) / (right + NOISE)
        by_step = np.tensordot(pull, moves) * sharpness + 2 * CAUTION * step
        return np.append((pull * scores).sum() * sharpness, by_step)

    # Rprop: each value moves against its gradient, and faster while that keeps its sign.
    values, speeds, signs = np.zeros(len(NAMES) + 1), np.full(len(NAMES) + 1, 0.01), 0
    for _ in range(100):
        now = np.sign(gradient(10 * np.exp(values[0]), values[1:]))
        speeds, signs = np.minimum(speeds * np.where(now * signs < 0, 0.5, 1.2), 0.1), now
        values -= speeds * signs
        values[1:] = values[1:].clip(-LONGEST_STEP, LONGEST_STEP)
    return values[1:] * sizes


def report(title, sets):
    found = {one.name: one.quality() for one in sets}
    each = ", ".join(f"{name} {value:.1f}" for name, value in found.items())
    print(f"{title}: {np.mean(list(found.values())):.2f} ({each})", flush=True)


def source_with_weights():
    return re.sub(
        r"(?m)^([A-Z_]+) = \S+",
        lambda line: f"{line[1]} = {getattr(weights, line[1])}",
        Path(weights.__file__).read_text(encoding="utf-8"),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--held-out", nargs="+", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--write", action="store_true", help="store the result in weights.py")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        fitted, held_out = (
            [QuestionSet(source, Path(folder, source.name)) for source in sources]
            for sources in (args.sets, args.held_out)
        )
        for number in range(args.rounds + 1):
            if number:
                step = best_step([one.slopes() for one in fitted])
                for name, change in zip(NAMES, step, strict=True):
                    setattr(weights, name, float(f"{getattr(weights, name) + change:.2g}"))
            report(f"round {number}, fitted", fitted)
            report(f"round {number}, held out", held_out)
    if args.write:
        Path(weights.__file__).write_text(source_with_weights(), encoding="utf-8")
    else:
        print(source_with_weights())


if __name__ == "__main__":
    main()
