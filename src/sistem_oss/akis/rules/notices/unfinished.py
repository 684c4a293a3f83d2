"""`yarim`: added source that says it is not finished, or that hides its errors."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.changes.versions import Versions
from sistem_oss.akis.growth.alterations import shown
from sistem_oss.akis.growth.inline import without_inline_tests
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.model.verdict import Notice
from sistem_oss.akis.syntax.source.definitions import defined_name
from sistem_oss.akis.syntax.source.nodes import CONTROL, Item, spell
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tree import parse

_OPEN_WORK = re.compile(
    r"(?:^\W*|[.,;:#(] +)(?:TODO|FIXME|(?i:todo|fixme):)(?!\w)"
    r"|(?i:\b(?:rest|remainder)\b[\w ]{0,40}\b(?:unchanged|omitted|as before|the same)\W*$"
    r"|(?:\.\.\.|…)\W*(?:existing|rest of|remaining|unchanged)\b)"
)
_HANDLERS = {"except", "catch", "suppress", "defer"}
_ABSTRACT = re.compile(r"(?i:abstract|\boverload\b|singledispatch|\bBase|Base\b)|ABC|Protocol")
_TAKES_ARGUMENTS = re.compile(r"(?:export |async |pub )*(?:def|function|func|fn) \w+\([A-Za-z]")
_ON_PURPOSE = re.compile(r"(?i)subclass|overrid|support|must (?:be )?implement|\buse\b")


class _Spot(NamedTuple):
    identity: tuple[str, ...]
    """The same in the base if it is not new, even if it moved."""
    line: int
    text: str
    owner: str = ""
    """The class of a method that is not implemented."""


def listed(changes: Changes, census: Census | None) -> Iterator[Notice]:
    versions = changes.context.versions
    paths = [path for path in versions.own_sources if not path.endswith(".pyi")]
    new = [(path, spot) for path in paths for spot in _spots(path, versions.new(path))]
    if not new:
        return
    known = Counter(spot.identity for path in paths for spot in _spots(path, versions.old(path)))
    old_lines = {path: {*map(str.strip, versions.old(path).split("\n"))} for path in paths}
    new_lines = {path: ["", *versions.new(path).split("\n")] for path in paths}
    # Of several that look alike, the old ones are those below an old line.
    new.sort(key=lambda at: new_lines[at[0]][at[1].line - 1].strip() not in old_lines[at[0]])
    for path, (identity, line, text, owner) in new:
        known[identity] -= 1
        if known[identity] < 0 and not (owner and _has_subclass(owner, path, versions)):
            yield Notice("yarim", path, text, line, new=shown(new_lines[path], line + 1))


def _spots(path: str, text: str) -> Iterator[_Spot]:
    if syntax := syntax_of(path, text):
        tree = parse(without_inline_tests(text, syntax), syntax)
        for comment in (token for token in tree.tokens if token.kind == "comment"):
            for line, words in enumerate(comment.text.split("\n"), comment.line):
                if _OPEN_WORK.search(words):
                    identity = tuple(re.findall(r"\w+", words))
                    yield _Spot(identity, line, "A new comment says that work is left to do.")
        yield from _in_code(tree.items, syntax, None, "")


def _in_code(
    items: Sequence[Item], syntax: Syntax, owner: Item | None, function: str
) -> Iterator[_Spot]:
    """`owner` is the class that holds the items, and `function` the outermost one around them."""
    for item in items:
        for number, part in enumerate(item.parts):
            code = spell(item.parts[number:], strings=True) if part.text in _HANDLERS else ""
            if code and (handler := re.match(syntax.hides_errors, code)):
                yield _Spot((function, handler[0]), part.line, "This hides every error.")
        name = ""
        if not (function or item.holds_definitions or item.parts[0].text in CONTROL):
            name = defined_name(item, syntax, is_member=bool(owner))
        if name and _is_stub(item, syntax, owner):
            of = owner.name(syntax) if owner else ""
            yield _Spot((of, name), item.line, f"`{name}` is not implemented.", of)
        inner = item if item.holds_definitions else owner
        for group in item.groups():
            yield from _in_code(group.items, syntax, inner, function or name)


def _is_stub(function: Item, syntax: Syntax, owner: Item | None) -> bool:
    heads = [mark.head for mark in function.marks] + ([owner.head] if owner else [])
    blocks = list(function.blocks())
    if len(blocks) != 1 or any(map(_ABSTRACT.search, heads)):
        return False
    body = blocks[0].items
    if not body:
        # An empty method or decorated function is a hook, and one that wants no argument a no-op.
        return not (owner or function.marks) and bool(_TAKES_ARGUMENTS.match(function.head))
    code = spell(body[0].parts, strings=True) if len(body) == 1 else ""
    is_default = owner is not None and "trait" in owner.outline.split()
    return bool(re.match(syntax.stub, code)) and not (is_default or _ON_PURPOSE.search(code))


def _has_subclass(name: str, path: str, versions: Versions) -> bool:
    """Such a class may leave a method to its subclasses without calling it abstract."""
    derives = re.compile(rf"\bclass \w+(?:\(|[^{{\n]* extends )[\w.,\s\[\]]*\b{re.escape(name)}\b")
    unchanged = (text for _, text in versions.unchanged_sources({syntax_of(path)}))
    return any(map(derives.search, map(versions.new, versions.sources))) or any(
        map(derives.search, unchanged)
    )
