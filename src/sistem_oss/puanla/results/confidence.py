"""How far a mean can be trusted, and whether two runs differ by more than noise."""

import math
from collections.abc import Sequence

SIGNIFICANCE = 0.05
_Z = 1.959964
_EXACT_UP_TO = 30
# The least common multiple of 1 to 10, which makes reciprocal ranks whole numbers.
_SCALE = 2520


def interval(values: Sequence[float]) -> tuple[float, float]:
    """A 95% interval for the mean of values from 0 to 1. For hits it is Wilson's.

    It weighs in the widest variance that such values can have, so that a few equal values
    do not pass for certainty.
    """
    n = len(values)
    mean = math.fsum(values) / n
    variance = math.fsum((value - mean) ** 2 for value in values) / n
    centre = (n * mean + _Z**2 / 2) / (n + _Z**2)
    radius = _Z * math.sqrt(n * variance + _Z**2 / 4) / (n + _Z**2)
    return max(0.0, min(mean, centre - radius)), min(1.0, max(mean, centre + radius))


def paired_p_value(differences: Sequence[float]) -> float:
    """The two-sided sign-flip test: how often chance alone gives a total change this large.

    Outcomes that tie with the observed one count half. Ranks tie often, and counting them in
    full would make the test much stricter than its stated level.
    """
    changes = [change for change in differences if change]
    if not changes:
        return 1.0
    if len(changes) > _EXACT_UP_TO:
        spread = math.sqrt(math.fsum(change**2 for change in changes))
        return math.erfc(abs(math.fsum(changes)) / spread / math.sqrt(2))
    steps = [round(change * _SCALE) or (1 if change > 0 else -1) for change in changes]
    observed = min(sum(s for s in steps if s > 0), -sum(s for s in steps if s < 0))
    # ways[total] counts the choices of signs whose positive steps add up to `total`.
    ways = [1] + [0] * observed
    for size in map(abs, steps):
        ways[size:] = [old + new for old, new in zip(ways[size:], ways, strict=False)]
    return min(1.0, (2 * sum(ways) - ways[observed]) / (1 << len(steps)))
