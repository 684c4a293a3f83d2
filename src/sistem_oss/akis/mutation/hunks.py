"""Undoes each hunk of a change, in any language."""

import functools
import re
from collections.abc import Iterator

from sistem_oss.akis.mutation import python_edits
from sistem_oss.akis.mutation.mutant import LOGS, Mutant
from sistem_oss.akis.syntax.source.nodes import Item, leaves, walk
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import Token
from sistem_oss.akis.syntax.source.tree import parse
from sistem_oss.akis.tracing.javascript import TYPES
from sistem_oss.akis.tracing.source import Hunk, Seen, Source

_VERSION = re.compile(r'(?i)[\w .]*version\w*(?::\w+)?=""$')


def undone(source: Source, seen: Seen) -> Iterator[Mutant]:
    old_lines, new_lines = source.old.split("\n"), source.new.split("\n")
    added = {new_lines[line - 1].strip(): line for line in source.changed & source.with_words}
    for hunk in source.hunks:
        # Code that moved away, as into a new function, does the same once it is back.
        removed = [old_lines[line - 1].strip() for line in hunk.old]
        moved = [text for text in removed if text in added and added[text] not in hunk.new]
        if len(hunk.old) > len(hunk.new) and 2 * len(moved) >= sum(map(_is_code, removed)) > 1:
            continue
        start, end = source.offset_of(hunk.new.start), source.offset_of(hunk.new.stop)
        old = "".join(old_lines[line - 1] + "\n" for line in hunk.old)
        old = "\n" * (start == len(source.new) and not source.new.endswith("\n")) + old
        action = "this change is undone" if hunk.new else "what was deleted here is put back"
        mutant = Mutant(source, start, end, old, action)
        if _could_be_noticed(mutant, hunk, seen):
            yield mutant._replace(reached_by=python_edits.function_around(mutant))


def _is_code(line: str) -> bool:
    return line[:1].isalnum()


def _could_be_noticed(mutant: Mutant, hunk: Hunk, seen: Seen) -> bool:
    source, syntax = mutant.source, mutant.source.syntax
    if syntax is None:
        return mutant.replacement.split() != source.new[mutant.start : mutant.end].split()
    old, new = _code(source.old, hunk.old, syntax), _code(source.new, hunk.new, syntax)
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


def _code(text: str, lines: range, syntax: Syntax) -> list[str]:
    tokens = _acting_tokens(text, syntax) if lines else []
    return [t.text for t in tokens if t.line < lines.stop and t.last_line >= lines.start]


@functools.lru_cache(maxsize=2)
def _acting_tokens(text: str, syntax: Syntax) -> list[Token]:
    """Without comments, imports, types, logs and a version number."""
    items = parse(text, syntax).items
    idle = {token for item in filter(_is_idle, walk(items)) for token in leaves(item.parts)}
    parts = [part for item in items for each in (*item.marks, item) for part in each.parts]
    return [token for token in leaves(parts) if token not in idle]


def _is_idle(item: Item) -> bool:
    return any(pattern.match(item.head) for pattern in (LOGS, TYPES, _VERSION))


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
