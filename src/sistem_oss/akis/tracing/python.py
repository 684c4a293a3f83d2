"""Python's lines. `veri/python_reporter/avlu_lines.py` does the work inside the run."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.syntax.source.tokens import Token
from sistem_oss.akis.tracing.source import Seen, Source

_STARTED, _RUNNER_STARTED, _CHILD_ESCAPED, _FIRST_FILE = range(4)
_LOADED, _LOADED_WITHOUT_PROBES = range(2)
_RUNNERS = {"pytest", "py.test", "unittest", "tox", "nox"}
_NEVER_RUN = {"else", "finally", "global", "nonlocal", "..."}


class Statement(NamedTuple):
    """A simple statement, or the head of a block."""

    lines: range
    has_function_code: bool


class PythonLines:
    suffixes = ("py",)
    tools = frozenset({*_RUNNERS, "python", "python3"})

    def __init__(self, folder: Path, sources: list[Source]) -> None:
        self._folder = folder
        self._marks = folder / "marks"
        self._changed = {
            source: [s for s in statements(source) if not source.changed.isdisjoint(s.lines)]
            for source in sources
        }
        self._starts = {}
        size = _FIRST_FILE
        for source in sources:
            self._starts[source] = size
            size += 2 * (source.new.count("\n") + 2)
        self._marks.write_bytes(bytes(size))
        self._expects_runner = False

    def prepare(self, run: Run, sources: list[Source]) -> None:
        rows = [os.path.join(run.project.root, "")]
        for source in (each for each in sources if self._changed[each] and not _is_jitted(each)):
            lines = ",".join(str(line) for each in self._changed[source] for line in each.lines)
            path = os.path.normpath(os.path.join(run.project.root, source.path))
            rows.append(f"{os.path.getsize(path)} {self._starts[source]} {lines} {path}")
        (self._folder / "plan").write_bytes(os.fsencode("\0".join(rows)))
        run.env["_AVLU_LINES_PYTHON"] = str(self._folder)
        self._expects_runner |= not _RUNNERS.isdisjoint(run.project.tools)

    @property
    def has_started(self) -> bool:
        return bool(self._marks.read_bytes()[_RUNNER_STARTED if self._expects_runner else _STARTED])

    def marks_of(self, source: Source, lines: range) -> tuple[int, int]:
        """Where the marks of some lines start and end."""
        return self._starts[source] + 2 * lines.start, self._starts[source] + 2 * lines.stop

    def _ran(self, source: Source, marks: bytes) -> tuple[set[int], set[int]]:
        """The changed lines that ran, and those among them that did so in a function."""
        ran, inside = set[int](), set[int]()
        for lines, _ in self._changed[source]:
            own = marks[slice(*self.marks_of(source, lines))]
            ran.update(lines if any(own) else ())
            inside.update(lines if any(own[1::2]) else ())
        return ran & source.changed, inside & source.changed

    def read(self) -> Iterator[tuple[Source, Seen]]:
        marks = self._marks.read_bytes()
        for source, changed in self._changed.items():
            ran, inside = self._ran(source, marks)
            doubt = ""
            if marks[self._starts[source] + _LOADED_WITHOUT_PROBES] or _is_jitted(source):
                doubt = "another tool compiles it"
            elif marks[_CHILD_ESCAPED]:
                doubt = "a test starts Python without the run's variables"
            missed = {line for each in changed for line in each.lines} & source.changed - ran
            in_function = any(each.has_function_code for each in changed)
            is_loaded = bool(marks[self._starts[source] + _LOADED])
            yield source, Seen(ran, missed, inside, in_function, is_loaded, doubt)


def _is_jitted(source: Source) -> bool:
    """numba runs a function's bytecode by itself, and would refuse a probe."""
    return "numba" in source.new


def statements(source: Source) -> Iterator[Statement]:
    """Those that can run. Tokens, not `ast`: the project's Python may be newer than ours."""
    heads: list[tuple[int, list[str]]] = []
    for tokens, words in _logical_lines(source.tokens):
        start = tokens[0].start
        indent = start - source.new.rfind("\n", 0, start)
        while heads and heads[-1][0] >= indent:
            heads.pop()
        is_inside = any("def" in head[:2] for _, head in heads)
        is_for_types = any(head[0] == "if" and head[-2] == "TYPE_CHECKING" for _, head in heads)
        if words[-1] == ":" and len(words) > 1:
            heads.append((indent, words))
        is_text = all(token.kind == "string" for token in tokens)
        is_declaration = words[1:2] == [":"] and "=" not in words and len(words) > 2
        is_silent = words[0] in _NEVER_RUN or "__future__" in words[:2]
        if not (is_text or is_declaration or is_silent or is_for_types):
            has_body = "def" in words[:2] and words[-1] not in (":", "...")
            lines = range(tokens[0].line, tokens[-1].last_line + 1)
            yield Statement(lines, is_inside or has_body)


def _logical_lines(tokens: list[Token]) -> Iterator[tuple[list[Token], list[str]]]:
    """Each with its words outside brackets."""
    line: list[Token] = []
    words: list[str] = []
    depth = 0
    for token in tokens:
        if line and not depth and token.line > line[-1].last_line and line[-1].text != "\\":
            yield line, words
            line, words = [], []
        line.append(token)
        if not depth:
            words.append(token.text)
        depth = max(0, depth + (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}")))
    if line:
        yield line, words
