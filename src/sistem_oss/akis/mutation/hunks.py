"""Undoes each part of a change, in any language: a hunk, or all the hunks of one function."""

import functools
import operator
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Set

from sistem_oss.akis.mutation import python_edits
from sistem_oss.akis.mutation.mutant import LOGS, Mutant
from sistem_oss.akis.syntax.source.nodes import CONTROL, Item, leaves, walk
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import Token
from sistem_oss.akis.syntax.source.tree import parse
from sistem_oss.akis.tracing.javascript import TYPES
from sistem_oss.akis.tracing.source import Hunk, Seen, Source

_LABELS = re.compile(r'(?i)[\w .]*version\w*(?::\w+)?=""$|__all__\b')
_DECLARES = {"def", "func", "function", "fn", "const", "let", "var", "as", ")"}
_SPELLINGS = {"const": "let", "interface": "any"}
_ASSIGNS = {"=", ":="}
_SAYS_NOTHING = {*_DECLARES, *_ASSIGNS, *"([{}],.:;", "=>", "return", "else", "self", "this"}
# A fix adds, removes or swaps something. With this many words both gone and new, it is a rewrite.
_REWRITE = 3


def undone(source: Source, seen: Seen, breakable: Set[int], names: Set[str]) -> Iterator[Mutant]:
    """`names` are those that the whole change defines.

    No test can notice that a refactoring or an optimisation is undone. So what looks like one is
    left to the mutants of the `breakable` lines, if there are any.
    """
    old_lines = source.old.split("\n")
    for hunk in _by_function(source):
        start, end = source.offset_of(hunk.new.start), source.offset_of(hunk.new.stop)
        old = "".join(old_lines[line - 1] + "\n" for line in hunk.old)
        old = "\n" * (start == len(source.new) and not source.new.endswith("\n")) + old
        action = "this change is undone" if hunk.new else "what was deleted here is put back"
        mutant = Mutant(source, start, end, old, action)
        if _has_moved(source, hunk) or not _could_be_noticed(mutant, hunk, seen):
            continue
        if not (breakable and _may_be_refactoring(source, hunk, breakable, names)):
            yield mutant._replace(reached_by=python_edits.function_around(mutant))


def only_laid_out_anew(source: Source) -> set[int]:
    same = (hunk for hunk in source.hunks if source.syntax and hunk.old)
    return {n for hunk in same if operator.eq(*_words(source, hunk)) for n in hunk.new}


def names_defined(sources: Iterable[Source]) -> set[str]:
    return {name for source in sources for name in _defined(source.tokens, source.changed)}


def _defined(tokens: list[Token], lines: Container[int]) -> set[str]:
    return {
        token.text
        for before, token, after in zip(tokens[-1:] + tokens, tokens, tokens[1:], strict=False)
        if token.line in lines and token.kind == "name"
        if after.text in _ASSIGNS or (before.text in _DECLARES and before.line == token.line)
    }


def _by_function(source: Source) -> list[Hunk]:
    """Half of a function's change often does just what the whole does, so it is undone as one."""
    functions = list(_functions(parse(source.new, source.syntax).items)) if source.syntax else []
    joined: list[Hunk] = []
    for hunk in source.hunks:
        last = joined[-1] if joined else None
        if last and any(last.new.start in each and hunk.new.start in each for each in functions):
            joined[-1] = Hunk(*(range(a.start, b.stop) for a, b in zip(last, hunk, strict=True)))
        else:
            joined.append(hunk)
    return joined


def _functions(items: list[Item]) -> Iterator[range]:
    """The lines of the outermost ones."""
    for item in items:
        for number, block in enumerate(item.blocks()):
            if item.holds_definitions or item.parts[0].text in CONTROL:
                yield from _functions(block.items)
            else:
                yield range(block.line if number else item.line, block.last_line + 1)


def _has_moved(source: Source, hunk: Hunk) -> bool:
    """Code that moved, as into a new function, does the same once it is back."""
    sides = [(source.old, 0), (source.new, 1)][:: 1 if len(hunk.old) > len(hunk.new) else -1]
    (here, own), (there, other) = ((text.split("\n"), side) for text, side in sides)
    changed = [n for each in source.hunks for n in each[own] if n in hunk[own]]
    code = [text for n in changed if (text := here[n - 1].strip())[:1].isalnum()]
    elsewhere = {
        there[n - 1].strip() for h in source.hunks for n in h[other] if n not in hunk[other]
    }
    return (
        len(hunk.old) != len(hunk.new)
        and 2 * sum(map(elsewhere.__contains__, code)) >= len(code) > 1
    )


def _may_be_refactoring(source: Source, hunk: Hunk, breakable: Set[int], names: Set[str]) -> bool:
    """It adds statements, rewrites much, puts a new name in place of code, or drops a name."""
    old, new = map(Counter, _words(source, hunk))
    old_tokens = _acting_tokens(source.old, source.syntax)
    old_names = _defined(old_tokens, hunk.old)
    if not new:
        return bool(old_names) and old_names.isdisjoint(token.text for token in source.tokens)
    old_lines = {token.line for token in old_tokens if token.kind != "operator"}
    grows = len(source.with_words.intersection(hunk.new)) > len(old_lines.intersection(hunk.old))
    if grows and not breakable.isdisjoint(hunk.new):
        return True
    lost, gained = ((a - b).keys() - _SAYS_NOTHING for a, b in ((old, new), (new, old)))
    if lost - old_names:
        return not gained.isdisjoint(names) or min(len(lost), len(gained)) >= _REWRITE
    # The same words in another order are more often a fix.
    return bool(lost or gained) and gained <= names


def _could_be_noticed(mutant: Mutant, hunk: Hunk, seen: Seen) -> bool:
    source, syntax = mutant.source, mutant.source.syntax
    if syntax is None:
        return mutant.replacement.split() != source.new[mutant.start : mutant.end].split()
    old, new = _words(source, hunk)
    # In Python the same words may mean something else, once they are indented anew.
    is_same = old == new and not (new and source.suffix == "py")
    if is_same or python_edits.means_the_same(mutant):
        return False
    if not new:
        # Code that nothing calls can come back unnoticed.
        return not _only_defines(source.old, hunk.old, syntax)
    # Its callers need a new function, so the tests that run it are asked by breaking it.
    is_called = not seen.ran_in_function.isdisjoint(hunk.new)
    return bool(old) or not (is_called and _only_defines(source.new, hunk.new, syntax))


def _words(source: Source, hunk: Hunk) -> Iterator[list[str]]:
    """The old ones, then the new."""
    for text, lines in zip((source.old, source.new), hunk, strict=True):
        tokens = _acting_tokens(text, source.syntax) if lines else []
        words = [t.text for t in tokens if t.line < lines.stop and t.last_line >= lines.start]
        yield [_SPELLINGS.get(word, word) for word in words if word != '"use strict"']


@functools.lru_cache(maxsize=2)
def _acting_tokens(text: str, syntax: Syntax) -> list[Token]:
    """Without comments, imports, types, logs, a version number and a list of exports."""
    items = parse(text, syntax).items
    idle = {token for item in filter(_is_idle, walk(items)) for token in leaves(item.parts)}
    parts = [part for item in items for each in (*item.marks, item) for part in each.parts]
    return [token for token in leaves(parts) if token not in idle]


def _is_idle(item: Item) -> bool:
    return any(pattern.match(item.head) for pattern in (LOGS, TYPES, _LABELS))


def _only_defines(text: str, lines: range, syntax: Syntax) -> bool:
    """Whether the outermost statements that start on `lines` are functions, or stand at the top."""
    items = parse(text, syntax).items
    members = [
        m for item in items if item.holds_definitions for b in item.blocks() for m in b.items
    ]
    defined = [item for item in (*items, *members) if item.line in lines]
    covered = {n for item in defined for n in range(item.first.line, item.parts[-1].last_line + 1)}
    words = (t for t in _acting_tokens(text, syntax) if t.line in lines and t.kind == "name")
    return any(any(item.blocks()) for item in defined) and all(t.line in covered for t in words)
