"""One small edit to a changed file."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sistem_oss.akis.tracing.source import Source
from sistem_oss.ortak.secrets.secret_shapes import mask

#: The start of a statement that only writes to a log.
LOGS = re.compile(
    r"(?:\w+\.)*(?:(?i:_*(?:log|logger|logging|slog|console))(?:\(\))?\.(?!Fatal|Panic)|debug\(|dbg!)"
)
BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_NEAR = 200


class Mutant(NamedTuple):
    source: Source
    start: int
    end: int
    replacement: str
    action: str
    """It completes "No test fails when ..."."""
    shown: str | None = None
    """What a reader is shown in place of `replacement`, which must also please a compiler."""
    reached_by: range | None = None
    """In a Python function: a test that runs none of these lines cannot notice it."""

    @property
    def lines(self) -> range:
        last = max(self.start, self.end - 1)
        return range(self.source.line_at(self.start), self.source.line_at(last) + 1)

    @property
    def places(self) -> set[tuple[Source, int]]:
        return {(self.source, line) for line in self.lines}

    def before_and_after(self) -> tuple[str, str]:
        """The first line that differs."""
        text = self.source.new
        head = text[text.rfind("\n", 0, self.start) + 1 : self.start]
        ends_a_line = text[self.end - 1 : self.end] == "\n" or self.start == self.end
        tail = "" if ends_a_line else text[self.end :].partition("\n")[0]
        middles = (
            text[self.start : self.end],
            self.replacement if self.shown is None else self.shown,
        )
        before, after = ([x.strip() for x in (head + m + tail).split("\n")] for m in middles)
        return _first_unlike(before, after), _first_unlike(after, before)


def _first_unlike(lines: list[str], others: list[str]) -> str:
    known = {"".join(line.split()) for line in others}
    unlike = [line for line in lines if "".join(line.split()) not in known]
    unlike = unlike or [line for line in lines if line not in others]
    return mask(next((line for line in unlike if re.match(r"[^\s#/*;]", line)), ""))[:200]


def at_boundary(source: Source, edges: tuple[int, int, int, int], crash: str) -> Iterator[Mutant]:
    """For a comparison, given its start, its operator's start and end, and its end.

    Where a test makes both sides equal and either way passes, the two ways are mostly the same, as
    in a loop that goes one step further. So this mutant does `crash` there, and outlives only a
    boundary that no test tries.
    """
    text = source.new
    left, sign, right = (text[start:end] for start, end in itertools.pairwise(edges))
    a, b = (re.escape(side.strip()) for side in (left, right))
    around = text[max(0, edges[0] - _NEAR) : edges[3] + _NEAR]
    # Code that picks one of the two sides, or asks by itself whether they are equal, has none.
    is_moot = r"(?<![\w.])(?:{0}\s*(?:[!=]?==?|:| if .* else )\s*{1})(?![\w.(\[]| [-+*/])"
    if not any(re.search(is_moot.format(*sides), around) for sides in ((a, b), (b, a))):
        trap = f"({left} == {right} {crash} {left}{sign}{right})"
        moved = left + BOUNDARIES[sign] + right
        yield Mutant(source, edges[0], edges[3], trap, "this boundary moves", moved)


def applied(mutants: Iterable[Mutant]) -> dict[Source, str]:
    """The text of each file with all of `mutants` in it. They must not overlap."""
    texts: dict[Source, str] = {}
    for source, start, end, replacement, *_ in sorted(mutants, key=lambda m: -m.start):
        text = texts.get(source, source.new)
        texts[source] = text[:start] + replacement + text[end:]
    return texts
