"""One small edit to a changed file."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sistem_oss.akis.tracing.source import Source
from sistem_oss.ortak.secrets.secret_shapes import mask

#: The start of a statement that only writes to a log.
LOGS = re.compile(
    r"(?:\w+\.)*(?:(?i:_*(?:log|logger|logging|slog|console))(?:\(\))?\.(?!Fatal|Panic)|debug\(|dbg!)"
)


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
    unlike = [line for line in lines if line not in others]
    return mask(next((line for line in unlike if re.match(r"[^\s#/*;]", line)), ""))[:200]


def applied(mutants: Iterable[Mutant]) -> dict[Source, str]:
    """The text of each file with all of `mutants` in it. They must not overlap."""
    texts: dict[Source, str] = {}
    for source, start, end, replacement, *_ in sorted(mutants, key=lambda m: -m.start):
        text = texts.get(source, source.new)
        texts[source] = text[:start] + replacement + text[end:]
    return texts
