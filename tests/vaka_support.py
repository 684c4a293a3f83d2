"""Scripted reviewers, and classifiers that try to tell twins apart without understanding them."""

import hashlib
import math
import re
import sys
import textwrap
import zlib
from collections import Counter

from sistem_oss.akis.vaka import prompt

ALARMING = r"except|catch|TODO|f\"|\$\{|\bany\b|<=|>=|!|\bnot\b"
REASSURING = r"raise|throw|finally|await|with |lock|quote|escape|check|require|valid"


def script(body):
    """The command of a reviewer written in Python, with `os` and `sys` imported."""
    return [sys.executable, "-SE", "-c", "import os, sys\n" + textwrap.dedent(body)]


def added_text(case, tree):
    lines = prompt.diff(case.base, tree).splitlines()
    return "\n".join(line[1:] for line in lines if line[0] == "+" and line[:3] != "+++")


def tokens(text):
    return re.findall(r"\w+|[^\w\s]+", text)


def trigrams(text):
    return [text[n : n + 3] for n in range(len(text) - 2)]


FEATURES = {
    "lines": lambda text: text.count("\n"),
    "bytes": len,
    "compressed bytes": lambda text: len(zlib.compress(text.encode())),
    "tokens": lambda text: len(tokens(text)),
    "distinct tokens": lambda text: len(set(tokens(text))),
    "names used once": lambda text: sum(n == 1 for n in Counter(re.findall(r"\w+", text)).values()),
    "longest line": lambda text: max(map(len, text.split("\n"))),
    "indentation": lambda text: sum(map(len, re.findall(r"(?m)^ +", text))),
    "digits": lambda text: len(re.findall(r"\d", text)),
    "brackets": lambda text: len(re.findall(r"[(\[{]", text)),
    "branches": lambda text: len(re.findall(r"\b(?:if|and|or)\b|&&|\|\|", text)),
    "alarming words": lambda text: len(re.findall(ALARMING, text)),
    "reassuring words": lambda text: len(re.findall(REASSURING, text)),
    "hash": lambda text: hashlib.sha1(text.encode()).hexdigest(),
}


def twin_texts(cases):
    return [(added_text(case, case.faulty), added_text(case, case.correct)) for case in cases]


def side_by_side(pairs):
    """How often the faulty twin's value is the greater, and how often the correct twin's."""
    return sum(bad > good for bad, good in pairs), sum(bad < good for bad, good in pairs)


def best_threshold(pairs):
    """Catches less false alarms for the best cut, chosen knowing the answers."""
    cuts = {value for pair in pairs for value in pair}
    gains = (sum((bad >= cut) - (good >= cut) for bad, good in pairs) for cut in cuts)
    return max(map(abs, gains)) / len(pairs)


def learned_scores(texts, split):
    """Naive Bayes log-odds of `faulty` for each pair, trained on all the other pairs."""
    bags = [[Counter(split(text)) for text in pair] for pair in texts]
    totals = [Counter(), Counter()]
    for pair in bags:
        for total, bag in zip(totals, pair, strict=True):
            total.update(bag)
    return [
        [
            sum(
                count * math.log((totals[0][t] - bad[t] + 1) / (totals[1][t] - good[t] + 1))
                for t, count in sorted(bag.items())
            )
            for bag in (bad, good)
        ]
        for bad, good in bags
    ]


def scores(cases):
    """Each classifier's values for the faulty and the correct twin of every case."""
    texts = twin_texts(cases)
    return {
        **{name: [(f(bad), f(good)) for bad, good in texts] for name, f in FEATURES.items()},
        "learned tokens": learned_scores(texts, tokens),
        "learned trigrams": learned_scores(texts, trigrams),
    }


def chance(wins, losses):
    """How often a fair coin gives a split at least this uneven."""
    tosses = wins + losses
    tail = sum(math.comb(tosses, n) for n in range(min(wins, losses) + 1))
    return min(1, 2 * tail / 2**tosses)
