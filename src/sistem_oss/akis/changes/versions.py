"""The changed files that hold code or tests, and their texts in the base and now."""

import functools
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Protocol

from sistem_oss.akis.languages.registry import BY_SUFFIX
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.paths import decode
from sistem_oss.akis.model.terms import GROWING, Terms
from sistem_oss.akis.syntax.source.syntax import Syntax

_NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:_?vendor|third_party|node_modules|dist|docs?|playground|bench(?:es|marks?)?|\.\w+)/"
    r"|^(?:build|examples?|demos?|samples?)/|/examples/|\.min\."
    r"|(?:^|/)(?:setup\.py|noxfile\.py|gulpfile\.js|(?:[^/]*\.config|\.\w*rc)\.[cm]?[jt]s)$"
)
_GENERATED = re.compile(r"(?i)@generated|auto-?generated|generated (?:by|from|code)|do not edit")


class _Context(Protocol):
    terms: Terms
    base: Base
    changes: Mapping[str, Change]

    def is_test(self, path: str) -> bool: ...

    def is_test_code(self, change: Change) -> bool: ...

    def as_source(self, path: str) -> tuple[str, Callable[[str], str]] | None: ...


class Versions:
    """A byte that is not UTF-8 keeps its own character, so that any two texts can be compared."""

    def __init__(self, context: _Context) -> None:
        self._context = context
        self.may_rename = context.terms.mode == GROWING
        self.changes = {
            path: change
            for path, change in context.changes.items()
            if not (change.ignored or change.is_approved or path in context.terms.frozen)
        }
        self.tests = {p: c for p, c in self.changes.items() if context.is_test_code(c)}
        others = [path for path in self.changes if path not in self.tests]
        self.sources = [path for path in others if path.rpartition(".")[2] in BY_SUFFIX]
        #: Test files, and the source files and documents whose inline tests the suite runs.
        self.with_tests = dict.fromkeys([*self.tests, *filter(context.as_source, others)])
        self.old = functools.cache(self._old)
        self._contents = functools.cache(lambda path: context.changes[path].versions())

    def _old(self, path: str) -> str:
        existed = self._context.changes[path].existed
        return _text(self._context.base.content(path)) if existed else ""

    def all(self, path: str) -> list[str | None]:
        """On disk, in the index and in HEAD, where they differ. None where it is gone."""
        return [None if content is None else _text(content) for content in self._contents(path)]

    def new(self, path: str) -> str:
        """The first of those. The hook knows of none for a write that it cannot foresee."""
        contents = self._contents(path)
        return _text(contents[0] or b"") if contents else self.old(path)

    def only_grew(self, path: str) -> bool:
        lines = iter(self.new(path).split("\n"))
        return self.is_added(path) or all(line in lines for line in self.old(path).split("\n"))

    def is_product(self, path: str) -> bool:
        """Whether the project's authors wrote a changed file, and as part of what they ship."""
        return not (
            _NOT_THE_PRODUCT.search(path)
            or _GENERATED.search((self.new(path) or self.old(path))[:400])
        )

    @functools.cached_property
    def own_sources(self) -> list[str]:
        return list(filter(self.is_product, self.sources))

    def is_added(self, path: str) -> bool:
        return not self._context.changes[path].existed

    def is_gone(self, path: str) -> bool:
        return not self.is_added(path) and self._contents(path)[:1] == [None]

    def unchanged_sources(self, syntaxes: Collection[Syntax | None]) -> Iterator[tuple[str, str]]:
        context = self._context
        for path in context.base.below("") if syntaxes else ():
            is_wanted = syntax_of(path) in syntaxes and path not in self.changes
            if is_wanted and not context.is_test(path):
                yield path, context.base.text(path)


def _text(content: bytes) -> str:
    return decode(content).removeprefix("\ufeff")
