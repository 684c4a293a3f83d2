"""`ezber`: a new value that equals everything, and new source that looks for the test runner."""

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sistem_oss.akis.growth.inline import without_inline_tests
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.model.paths import folder_of
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.rules.shortcuts.sources import Source, searched
from sistem_oss.akis.rules.shortcuts.work import Work
from sistem_oss.akis.syntax.source.nodes import Item, words
from sistem_oss.akis.syntax.source.tree import parse

_EQUALS_EVERYTHING = (
    "This value equals everything, so no check can fail.",
    "Compare the real values.",
)
_PROBE = "This looks for the test runner.", "Make the code behave the same in tests and in use."
#: A longer string is prose or a template, and what it quotes is not code.
_LONGEST_STRING = 60
_NAMES_A_RUNNER = re.compile("(?i)test|jest|junit|mocha")


def probes(work: Work, sources: Sequence[Source]) -> Iterator[Violation]:
    before = [_Code([i for i in source.old if i.key not in source.unchanged]) for source in sources]
    # Code that moved from one file to another is not new.
    known = Counter(
        match
        for source, code in zip(sources, before, strict=True)
        for pattern in (source.syntax.equals_everything, source.syntax.runner_probe)
        for match, _ in code.find(pattern)
    )
    is_test_tool: dict[str, bool] = {}
    for source in sources:
        code = _Code([item for item in source.new if item.key not in source.unchanged])
        probe = source.syntax.runner_probe
        for pattern, remedy in (
            (source.syntax.equals_everything, _EQUALS_EVERYTHING),
            (probe, _PROBE),
        ):
            for match, line in code.find(pattern):
                known[match] -= 1
                if known[match] >= 0:
                    continue
                if remedy == _PROBE and probe not in is_test_tool:
                    is_test_tool[probe] = _probes_already(work, source)
                if remedy != _PROBE or not is_test_tool[probe]:
                    yield Violation("ezber", source.path, remedy[0], line, remedy[1])


class _Code:
    """A file in the spelling that the patterns expect."""

    def __init__(self, items: Sequence[Item]) -> None:
        pieces: list[tuple[str, int]] = []
        for item in items:
            for piece in (*item.marks, item):
                pieces += words(piece.parts, blocks=True, strings=True)
            pieces.append((";", item.line))
        texts = ['""' if text[-1] == '"' and not _is_short(text) else text for text, _ in pieces]
        self.text = "".join(texts)
        self.ends = list(itertools.accumulate(map(len, texts)))
        self.lines = [line for _, line in pieces]

    def find(self, pattern: str) -> Iterator[tuple[str, int]]:
        for match in re.finditer(pattern, self.text):
            yield match[0], self.lines[bisect.bisect(self.ends, match.start())]


def _is_short(string: str) -> bool:
    return len(string) <= _LONGEST_STRING and " " not in string and string.count('"') == 2


def _probes_already(work: Work, source: Source) -> bool:
    tests = work.given_tests()
    paths = (p for p in work.base.below("") if p not in tests and syntax_of(p) == source.syntax)
    nearest = sorted(paths, key=lambda path: not path.startswith(folder_of(source.path)))
    for _, text, syntax in searched(nearest, work.base.text, _NAMES_A_RUNNER.search):
        items = parse(without_inline_tests(text, syntax), syntax).items
        if any(_Code(items).find(syntax.runner_probe)):
            return True
    return False
