"""Tests inside source files: test modules, test functions and doctests.

`doctests` says whether the suite runs the `>>>` examples of docstrings. Examples in doc comments
are run by default, so they always count.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.growth.alterations import Finding, compare, shown
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.syntax.source.examples import Doc, Edit, Example, docs, replacement
from sistem_oss.akis.syntax.source.nodes import Item
from sistem_oss.akis.syntax.source.syntax import NEVER, Syntax
from sistem_oss.akis.syntax.source.tree import parse

# With the ends of block comments, which may swallow a doc comment.
_DOC_LINE = re.compile(r"//[/!].*|/\*|\*/")
_SEMICOLON = re.compile(r"(?:\s*;)?")
#: How many examples of one definition are tried as the grown form of an old one.
_CANDIDATES = 16


class _Scope(NamedTuple):
    items: list[tuple[Item, int]]
    """Each with an offset before it, at which another statement could stand."""
    tests: list[Item]
    """With the imports that exist only for them."""
    end: int


def inline_alterations(path: str, old: str, new: str, *, doctests: bool) -> list[Finding]:
    """What the change does to the file's inline tests besides adding to them."""
    syntax = _syntax(path, old, new, doctests)
    if not syntax or old == new:
        return []
    found = compare(inline_tests(old, syntax), inline_tests(new, syntax), old, new, syntax)
    return sorted([*found, *_altered_examples(old, new, syntax)])


def has_changed_inline_tests(path: str, old: str, new: str, *, doctests: bool) -> bool:
    """Whether an inline test was added, changed or removed. Layout and prose do not count."""
    syntax = _syntax(path, old, new, doctests)
    if not syntax or old == new:
        return False
    return _summary(old, syntax) != _summary(new, syntax)


def with_inline_tests_of(path: str, source: str, tests_from: str, *, doctests: bool) -> str:
    """`source`, with the inline tests of `tests_from` in place of its own.

    A doctest is left out if `source` lacks the definition that it documents.
    """
    syntax = _syntax(path, source, tests_from, doctests)
    if not syntax or _summary(source, syntax) == _summary(tests_from, syntax):
        return source
    if syntax.examples:
        source = edited(source, list(_swapped_docs(source, tests_from, syntax)))
    return edited(source, list(_swapped_tests(source, tests_from, syntax)))


def inline_tests(text: str, syntax: Syntax) -> list[Item]:
    """The statements of a source file that exist only for its tests. Imports are left out."""
    tests = _test_code(text, syntax)
    imports = {item.key for item in parse(text, syntax).imports} if tests else set()
    return [test for test in tests if test.key not in imports]


def _test_code(text: str, syntax: Syntax) -> list[Item]:
    return [test for scope in _scopes(text, syntax).values() for test in scope.tests]


def without_inline_tests(text: str, syntax: Syntax) -> str:
    return without(text, inline_tests(text, syntax))


def without(text: str, items: Iterable[Item]) -> str:
    """Every other line keeps its number."""
    spans = (_span(text, item) for item in items)
    return edited(text, [(start, end, "\n" * text.count("\n", start, end)) for start, end in spans])


def _syntax(path: str, old: str, new: str, doctests: bool) -> Syntax | None:
    """None if there is nothing to look for, which spares most files the parsing."""
    syntax = syntax_of(path, old, new)
    if not syntax:
        return None
    if syntax.examples == "fences":
        may_differ = _DOC_LINE.findall(old) != _DOC_LINE.findall(new)
        has_examples = may_differ and any(f in text for f in ("```", "~~~") for text in (old, new))
    else:
        has_examples = doctests and (">>>" in old or ">>>" in new)
    if not has_examples:
        syntax = syntax._replace(examples="")
    has_tests = _may_hold_tests(old, syntax) or _may_hold_tests(new, syntax)
    return syntax if has_tests or syntax.examples else None


def _may_hold_tests(text: str, syntax: Syntax) -> bool:
    return syntax.inline_test != NEVER and bool(
        re.search(syntax.inline_test, "".join(text.split()))
    )


def _scopes(text: str, syntax: Syntax) -> dict[tuple[str, ...], _Scope]:
    scopes: dict[tuple[str, ...], _Scope] = {}

    def visit(items: Sequence[Item], name: tuple[str, ...], end: int) -> None:
        scope, gap = scopes.setdefault(name, _Scope([], [], end)), 0
        for item in items:
            first, last = _span(text, item)
            scope.items.append((item, gap or first))
            gap = last
            if item.starts_like(syntax.inline_test):
                scope.tests.append(item)
            elif item.holds_definitions:
                for block in item.blocks():
                    visit(block.items, (*name, _identity(item, syntax)), block.end - 1)

    visit(_top_level(text, syntax) if _may_hold_tests(text, syntax) else (), (), len(text))
    return scopes


def _top_level(text: str, syntax: Syntax) -> list[Item]:
    """The file's statements, and the imports among them that only its tests have."""
    tree = parse(text, syntax)
    imports = [item for item in tree.imports if item.starts_like(syntax.inline_test)]
    items: list[Item] = []
    for item in sorted(tree.items + imports, key=lambda item: item.first.start):
        if not items or item.first.start >= items[-1].parts[-1].end:
            items.append(item)
    return items


def _examples(text: str, syntax: Syntax) -> list[tuple[str, Example]]:
    found = docs(text, syntax).values() if syntax.examples else ()
    return [(doc.owner[-1] if doc.owner else "", e) for doc in found for e in doc.examples]


def _key(example: Example, syntax: Syntax) -> tuple[str, int]:
    return example.options, hash(tuple(item.key for item in parse(example.code, syntax).items))


def _summary(text: str, syntax: Syntax) -> object:
    """Imports count here: a test module's import decides what its tests call."""
    spans = (_span(text, test) for test in _test_code(text, syntax))
    tests = [parse(text[start:end], syntax).tokens for start, end in spans]
    return (
        [token.text for tokens in tests for token in tokens if token.kind != "comment"],
        sorted((owner, e.options, e.code.split()) for owner, e in _examples(text, syntax)),
    )


def _altered_examples(old: str, new: str, syntax: Syntax) -> Iterator[Finding]:
    before, after = _examples(old, syntax), _examples(new, syntax)
    old_keys = {_key(example, syntax) for _, example in before}
    new_keys = set()
    changed: dict[tuple[str, str], list[Example]] = defaultdict(list)
    for owner, example in after:
        new_keys.add(key := _key(example, syntax))
        if key not in old_keys:
            changed[owner, example.options].append(example)
    old_lines, new_lines = old.split("\n"), new.split("\n")
    for owner, example in before:
        if _key(example, syntax) in new_keys:
            continue
        others = changed[owner, example.options][:_CANDIDATES]
        tries = [(_compare(example, other, syntax), other) for other in others]
        if not tries:
            line = example.line + example.code[: -len(example.code.lstrip())].count("\n")
            yield Finding(line, "a doctest no longer runs", shown(old_lines, line), test=owner)
            continue
        findings, other = min(tries, key=lambda attempt: len(attempt[0]))
        for finding in findings:
            lines, first = (old_lines, example) if finding.is_gone else (new_lines, other)
            line = first.line + finding.line - 1
            if finding.is_gone:
                yield Finding(line, "a line of a doctest is gone", shown(lines, line), test=owner)
            else:
                yield Finding(line, "a doctest changed", finding.old, shown(lines, line), owner)


def _compare(old: Example, new: Example, syntax: Syntax) -> list[Finding]:
    before, after = parse(old.code, syntax).items, parse(new.code, syntax).items
    return compare(before, after, old.code, new.code, syntax, in_test=True)


def _swapped_docs(source: str, tests_from: str, syntax: Syntax) -> Iterator[Edit]:
    own, theirs = docs(source, syntax), docs(tests_from, syntax)
    # A method keeps its examples when the head of its class changes.
    moved: dict[tuple[str, ...], Doc] = {
        owner[-1:]: doc for owner, doc in theirs.items() if owner not in own and doc.examples
    }
    for owner, doc in own.items():
        other = theirs.get(owner) or moved.pop(owner[-1:], None)
        if doc.examples or (other and other.examples):
            yield from replacement(source, doc, tests_from, other, syntax)


def _swapped_tests(source: str, tests_from: str, syntax: Syntax) -> Iterator[Edit]:
    own = _scopes(source, syntax)
    for scope in own.values():
        yield from ((*_span(source, test), "") for test in scope.tests)
    for name, scope in _scopes(tests_from, syntax).items():
        if scope.tests:
            target = own.get(name) or _most_like(scope, own.values(), syntax)
            for test, place in _places(scope, target, syntax):
                yield place, place, f"\n{tests_from[slice(*_span(tests_from, test))]}\n"


def _most_like(scope: _Scope, others: Iterable[_Scope], syntax: Syntax) -> _Scope:
    """The scope under a changed head, such as `impl<K: Ord> Map<K>`. Otherwise the first."""
    names = {_identity(item, syntax) for item, _ in scope.items}
    return max(others, key=lambda other: sum(_identity(i, syntax) in names for i, _ in other.items))


def _identity(item: Item, syntax: Syntax) -> str:
    return item.name(syntax) or item.head


def _places(scope: _Scope, target: _Scope, syntax: Syntax) -> list[tuple[Item, int]]:
    """Each test of `scope`, and the offset in `target` before the statements that followed it.

    The order matters: a macro for the tests must stand above the modules that use it.
    """
    gaps = defaultdict(list)
    for item, gap in target.items:
        gaps[_identity(item, syntax)].append(gap)
    tests, place, placed = set(scope.tests), target.end, []
    for item, _ in reversed(scope.items):
        if namesakes := gaps[_identity(item, syntax)]:
            place = namesakes.pop()
        if item in tests:
            placed.append((item, place))
    return placed[::-1]


def _span(text: str, item: Item) -> tuple[int, int]:
    """With its semicolon, and with the comments above it, which may not be left on their own."""
    start = item.first.start
    while (line_start := text.rfind("\n", 0, start)) >= 0 and not text[line_start:start].strip():
        above = text.rfind("\n", 0, line_start) + 1
        if not text[above:line_start].lstrip().startswith("///"):
            break
        start = above
    semicolon = _SEMICOLON.match(text, item.parts[-1].end)
    return start, semicolon.end() if semicolon else item.parts[-1].end


def edited(text: str, edits: list[Edit]) -> str:
    pieces, position = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:start], new]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
