"""Names that the writer replaced, and an old test as it reads with the same replacement.

Whatever code does under a new name it could do under the old one, so a replacement hides nothing.
That holds only where the word is the name: not in an expected string, and not in `assert.equal`.
"""

import bisect
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from sistem_oss.akis.growth.inline import edited
from sistem_oss.akis.growth.moved_files import likeness, words
from sistem_oss.akis.syntax.source.definitions import Definition
from sistem_oss.akis.syntax.source.nodes import leaves, spell
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import Token, tokenize

#: How many tokens before and after a name tell one use from another, from most telling to least.
_WIDTHS = ((6, 6), (3, 2), (2, 1), (1, 0), (0, 0))
_NEAR = 120
#: The share of their words that two definitions have in common, from which one may be the other.
_ALIKE = 0.3
_TOKEN = re.compile(r"""[\w$]+|[^\s"'`,;]""")
#: What stands before a string that names code, or that is only the message of a failure.
_BEFORE_A_NAME = re.compile(
    r"(?:\b(?:patch(?:\.\w+)?|(?:get|set|del|has)attr|spyOn|stub|spy|\w*[mM]ock\w*|method"
    r"|require(?:\.\w+|Actual)?|proxyquire|import\w*|usefixtures|[tb]\.(?:Error|Fatal|Log)f?)\s*\([^()]*"
    r"|\b(?:from|import(?: \w+)?)\s*)$"
)
#: What stands before a word that belongs to the test framework.
_BEFORE_A_MATCHER = re.compile(
    r"(?:\b(?:assert|require|should|expect|pytest|t|self(?=\.$))"
    r"|\bexpect\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\s*)(?:\.(?:not|to|be|strict|deep)\b)*\.$"
)
_IN_AN_IMPORT = re.compile(r"\s*(?:from|import|package) [\w.]*")
_IN_A_PROMPT = re.compile(r"""(?:>>>|\.\.\.) (?:[^"'\n]|"[^"\n]*"|'[^'\n]*')*$""")


class Rename(NamedTuple):
    old: str
    new: str
    path: str
    """Where the new name is defined."""
    line: int = 0
    is_member: bool = False
    only_in_paths: bool = False
    """It is a module's, and the source still defines something else by the old name."""


def pair_names(
    gone: Sequence[tuple[str, Definition]],
    born: Sequence[tuple[str, Definition]],
    known: Collection[str],
) -> Iterator[Rename]:
    """Each name that is gone, with the new one whose definition is likest.

    Each comes with the path that its file has now. `known` are names that the base defines too.
    """
    names = {each.name for _, each in (*gone, *born)}
    heirs = [(path, each, words(_code(each)) - names) for path, each in born]
    scores = []
    for home, old in gone:
        content = words(_code(old)) - names
        for path, new, other in heirs:
            is_in_place = home == path and old.scope == new.scope
            if _is_value(old) != _is_value(new) or (new.name in known and not is_in_place):
                continue
            # A constant with another value is another constant.
            if (
                _literals(old, names) == _literals(new, names)
                if _is_value(old)
                else likeness(content, other) >= _ALIKE or _shape(old) == _shape(new)
            ):
                rename = Rename(old.name, new.name, path, new.item.line, old.is_member)
                distance = abs(old.item.line - new.item.line)
                scores.append((home != path, -likeness(content, other), distance, rename))
    taken: set[str] = set()
    for *_, rename in sorted(scores):
        if taken.isdisjoint(rename[:2]):
            taken.update(rename[:2])
            yield rename


def _code(definition: Definition) -> str:
    return spell(definition.item.parts, strings=True)


def _shape(definition: Definition) -> str:
    return definition.item.head.replace(definition.name, "", 1)


def _is_value(definition: Definition) -> bool:
    item = definition.item
    is_code = "{" in (part.text for part in item.parts) or re.search("=>|lambda", item.outline)
    return not definition.is_attribute and not is_code and not re.match(r"[^=]*\(", item.head)


def _literals(definition: Definition, names: Collection[str]) -> list[str]:
    texts = [token.text for token in leaves(definition.item.parts)]
    value = texts[texts.index("=") + 1 :] if "=" in texts else []
    return [text for text in value if text not in names]


class Replacement:
    """Replaces a use of an old name where the writer did. A local variable may keep the word."""

    def __init__(self, renames: Sequence[Rename], new_texts: Mapping[str, str]) -> None:
        #: By either name. A function and its module may share the old one.
        self._renames = {name: each for each in reversed(renames) for name in each[:2]}
        longest_first = map(re.escape, sorted(self._renames, key=len, reverse=True))
        self._pattern = re.compile(rf"(?<![\w$])(?:{'|'.join(longest_first)})(?![\w$])")
        #: By a file and the words around a use: how the writer spells each such use.
        self._spellings: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for path, text in new_texts.items():
            for match in self._pattern.finditer(text):
                for around in self._surroundings(match):
                    for place in path, "":
                        self._spellings[place, *around].append(match[0])

    def apply(self, old: str, home: str, syntax: Syntax | None) -> tuple[str, set[Rename]]:
        """`old` with the new names, and those used. `home` is the file that now holds its tests."""
        matches = list(self._pattern.finditer(old))
        tokens = tokenize(old, syntax) if syntax and matches else []
        in_use = {t.text for t in tokens if t.kind == "name" and not _is_member(old, t.start)}
        seen: Counter[tuple[str, ...]] = Counter()
        edits, used = [], set()
        for match in matches:
            surroundings = self._surroundings(match)
            spellings = (
                uses[min(seen[around], len(uses) - 1)]
                for around in surroundings
                for place in (home, "")
                if (uses := self._spellings.get((place, *around)))
            )
            spelling = next(spellings, match[0])
            rename = self._renames[spelling]
            seen.update(surroundings)
            if (match[0], spelling) == rename[:2] and _is_the_name(match, rename, tokens, in_use):
                edits.append((*match.span(), rename.new))
                used.add(rename)
        return edited(old, edits), used

    def _surroundings(self, match: re.Match[str]) -> list[tuple[str, ...]]:
        text, (start, end) = match.string, match.span()
        before, after = (
            _TOKEN.findall(self._pattern.sub(lambda name: self._renames[name[0]].old, side))
            for side in (text[max(start - _NEAR, 0) : start], text[end : end + _NEAR])
        )
        name = self._renames[match[0]].old
        return [(*before[::-1][:left], f"<{name}>", *after[:right]) for left, right in _WIDTHS]


def _is_member(text: str, start: int) -> bool:
    return text.endswith((".", "::"), 0, start)


def _is_the_name(
    match: re.Match[str], rename: Rename, tokens: list[Token], in_use: Collection[str]
) -> bool:
    """`in_use` are the words that the old test spells outside strings and with no dot before."""
    text, start = match.string, match.start()
    before = text[max(start - 4 * _NEAR, 0) : start]
    line = before.rpartition("\n")[2]
    token = tokens[bisect.bisect(tokens, start, key=lambda t: t.start) - 1] if tokens else None
    if token and token.kind == "comment":
        return line.count('"') % 2 == 0
    if token is None or token.kind in ("string", "directive"):
        opening = text[max(token.start - 4 * _NEAR, 0) : token.start] if token else ""
        is_placeholder = token and token.text[0] == "f" and line.rfind("{") > line.rfind("}")
        return bool(is_placeholder or _IN_A_PROMPT.search(line) or _BEFORE_A_NAME.search(opening))
    if rename.only_in_paths and not (
        text.startswith((".", "::"), match.end()) or _IN_AN_IMPORT.fullmatch(line)
    ):
        return False
    if _is_member(text, start):
        is_own_helper = before.endswith("self.") and not rename.old.startswith(("assert", "fail"))
        return is_own_helper or not _BEFORE_A_MATCHER.search(before)
    # A method called `all` has nothing to do with the function `all`.
    is_call = text.startswith("(", match.end()) and not line.endswith(("def ", "fn "))
    return rename.new not in in_use and not (rename.is_member and is_call)
