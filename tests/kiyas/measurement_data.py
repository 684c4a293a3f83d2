"""Inputs and weakened searches for the measurement benchmarks."""

import heapq
import itertools
import json
import math
import random
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from timing import installed


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def write_notes(vault, notes):
    for name, text in notes:
        (vault / name).parent.mkdir(parents=True, exist_ok=True)
        (vault / name).write_text(text, "utf-8")
    return vault


def public_vault(folder, vault):
    """Write out a set's `notlar.jsonl`, whose rows are `{"yol", "metin"}`."""
    return write_notes(vault, ((r["yol"], r["metin"]) for r in read_rows(folder / "notlar.jsonl")))


def synthetic_notes(count):
    """Notes of about 200 words, drawn by Zipf's law, with three links each."""
    rng = random.Random(count)
    syllables = [c + v for c in "bcçdfgklmnprsştvyz" for v in "aeıioöuü"]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(60_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(length):
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    for number in range(count):
        front = f"supersedes: n{number - 1}" if number % 50 == 1 else "facts: {dogrulama: test}"
        body = (
            f"{text(rng.randint(20, 100))} [[n{rng.randrange(count)}]] {text(5)}." for _ in "123"
        )
        page = f"---\n{front}\n---\n# {text(4)}\n\n" + "\n\n".join(body)
        yield f"notes/{number % 40}/n{number}.md", page


def run(command, *args):
    argv = [installed(command), *map(str, args)]
    return subprocess.run(argv, check=True, capture_output=True, encoding="utf-8").stdout


class PlainSearch:
    """BM25 over whatever `words` makes of each text."""

    def __init__(self, texts, words):
        self._words = words
        counts = {path: Counter(words(text)) for path, text in texts.items()}
        usual = sum(count.total() for count in counts.values()) / len(counts)
        self._size = len(counts)
        self._weights = defaultdict(dict)
        for path, count in counts.items():
            damping = 1.2 * (0.25 + 0.75 * count.total() / usual)
            for word, times in count.items():
                self._weights[word][path] = times / (times + damping)

    def __call__(self, query):
        scores = Counter()
        for weights in (self._weights.get(word, {}) for word in self._words(query)):
            rarity = math.log(1 + (self._size - len(weights) + 0.5) / (len(weights) + 0.5))
            for path, weight in weights.items():
                scores[path] += rarity * weight
        return heapq.nlargest(10, scores, key=scores.get)


def exact_words(text):
    return re.findall(r"\w+", text.lower())
