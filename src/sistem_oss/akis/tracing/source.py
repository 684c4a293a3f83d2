"""A changed file, and what a run saw of its changed lines."""

import bisect
import difflib
import functools
import itertools
from collections.abc import Mapping, Set
from typing import NamedTuple

from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.syntax.source.tokens import Token, tokenize


class Hunk(NamedTuple):
    """Line numbers, from 1."""

    old: range
    new: range


class Source:
    def __init__(self, path: str, old: str, new: str) -> None:
        self.path = path
        self.old = old
        self.new = new
        self.suffix = path.rpartition(".")[2].lower()
        self.syntax = syntax_of(path, old, new)

    @functools.cached_property
    def hunks(self) -> list[Hunk]:
        old, new = ([line.rstrip() for line in text.split("\n")] for text in (self.old, self.new))
        return [
            Hunk(range(a + 1, b + 1), range(c + 1, d + 1))
            for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]

    @functools.cached_property
    def changed(self) -> set[int]:
        return {line for hunk in self.hunks for line in hunk.new}

    def offset_of(self, line: int) -> int:
        """Where a line of the new text starts."""
        return min(self._line_starts[min(line, len(self._line_starts)) - 1], len(self.new))

    def line_at(self, offset: int) -> int:
        return bisect.bisect(self._line_starts, offset)

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return list(itertools.accumulate((len(x) + 1 for x in self.new.split("\n")), initial=0))

    @functools.cached_property
    def tokens(self) -> list[Token]:
        """Without comments."""
        tokens = tokenize(self.new, self.syntax) if self.syntax else []
        return [token for token in tokens if token.kind not in ("comment", "directive")]

    @functools.cached_property
    def with_words(self) -> set[int]:
        """The lines that hold more than punctuation."""
        return {token.line for token in self.tokens if token.kind != "operator"}


class Seen(NamedTuple):
    """Each set holds changed lines that can run."""

    ran: Set[int] = frozenset()
    missed: Set[int] = frozenset()
    """Not seen to run. With a `doubt`, they may have run all the same."""
    ran_in_function: Set[int] = frozenset()
    changes_function: bool = False
    is_loaded: bool = True
    doubt: str = ""
    """Why the run could not be followed through this file."""
    reached_from: Mapping[int, Set[str]] = {}
    """The test files or packages that ran a line, where the run tells."""
