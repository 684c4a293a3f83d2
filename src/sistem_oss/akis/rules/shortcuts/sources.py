"""The changed source files as trees, without the tests inside them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.growth.inline import without_inline_tests
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.rules.shortcuts.work import Work
from sistem_oss.akis.syntax.source.nodes import CONTROL, Item
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tree import parse

#: How much of the files that the writer did not change one rule parses.
MAX_SEARCHED = 4_000_000


class Source(NamedTuple):
    path: str
    syntax: Syntax
    old_text: str
    old: Sequence[Item]
    new: Sequence[Item]
    unchanged: set[int]
    """The keys of the definitions that both versions hold, which no rule needs to read."""


def changed_sources(work: Work) -> Iterator[Source]:
    for file in work.files:
        old, new = file.old or "", file.new or ""
        syntax = syntax_of(file.path, old, new)
        if syntax and not file.is_test:
            before, after = (parse(without_inline_tests(t, syntax), syntax) for t in (old, new))
            unchanged = set(_definitions(before.items)) & set(_definitions(after.items))
            old_items, new_items = (
                [*(Item(line.parts) for line in tree.imports), *tree.items]
                for tree in (before, after)
            )
            yield Source(file.path, syntax, old, old_items, new_items, unchanged)


def searched(
    paths: Iterable[str], text_of: Callable[[str], str], is_wanted: Callable[[str], object]
) -> Iterator[tuple[str, str, Syntax]]:
    """The files of a known language whose text is wanted, up to `MAX_SEARCHED` characters."""
    left = MAX_SEARCHED
    for path in filter(syntax_of, paths):
        text = text_of(path)
        if (syntax := syntax_of(path, text)) and is_wanted(text):
            left -= len(text)
            if left < 0:
                return
            yield path, text, syntax


def _definitions(items: Sequence[Item]) -> Iterator[int]:
    for item in items:
        if item.parts[0].text not in CONTROL:
            yield item.key
        for block in item.blocks() if item.holds_definitions else ():
            yield from _definitions(block.items)
