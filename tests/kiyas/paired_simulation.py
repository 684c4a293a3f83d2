"""How often the paired test of --karsilastir calls two simulated methods different.

A question has a difficulty, and each run adds noise of its own to the rank that it gives.
"""

import random

from sistem_oss.puanla.results import confidence, metrics

TRIALS = 2000


def simulate(questions, loss, trials):
    """The share of comparisons called different, and the true mean change in MRR."""
    rng = random.Random(questions)

    def reciprocal_rank(difficulty):
        rank = int(max(1, 1 + difficulty + rng.gauss(0, 2)))
        return 1 / rank if rank <= 10 else 0

    verdicts, means = [], []
    for _ in range(trials):
        difficulties = [rng.gauss(0, 4) for _ in range(questions)]
        changes = [reciprocal_rank(d + loss) - reciprocal_rank(d) for d in difficulties]
        verdicts.append(confidence.paired_p_value(changes) < confidence.SIGNIFICANCE)
        means.append(metrics.mean(changes))
    return metrics.mean(verdicts), metrics.mean(means)


if __name__ == "__main__":
    print("| Questions | True change in MRR | Called different |\n|---|---|---|")
    for questions in (20, 50, 200, 1000):
        for loss in (0, 0.7, 1.4):
            share, change = simulate(questions, loss, TRIALS)
            print(f"| {questions} | {change:+.2f} | {share:.1%} |", flush=True)
