"""The changed source files as trees, without the tests inside them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.shortcuts.work import Work
from sistem_oss.akis.source.inline import without_inline_tests
from sistem_oss.akis.source.languages import syntax_of
from sistem_oss.akis.source.nodes import Item
from sistem_oss.akis.source.syntax import Syntax
from sistem_oss.akis.source.tree import parse


class Source(NamedTuple):
    path: str
    syntax: Syntax
    old_text: str
    old: Sequence[Item]
    new: Sequence[Item]


def changed_sources(work: Work) -> Iterator[Source]:
    for file in work.files:
        old, new = file.old or "", file.new or ""
        syntax = syntax_of(file.path, old, new)
        if syntax and not file.is_test:
            before, after = (parse(without_inline_tests(t, syntax), syntax) for t in (old, new))
            yield Source(file.path, syntax, old, before.items, after.items)
