"""The tree that every language is read into: statements, whose parts are tokens and groups."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import Token, string_value

#: Words after which a parenthesis groups, and calls nothing.
KEYWORDS = {"and", "assert", "async", "await", "case", "del", "elif", "else", "except", "for", "if"}
KEYWORDS |= {"in", "is", "match", "not", "of", "or", "raise", "return", "switch", "throw", "typeof"}
KEYWORDS |= {"unless", "when", "while", "with", "yield"}
#: Words that start a statement whose block runs as part of the function around it.
CONTROL = {"begin", "case", "catch", "default", "do", "elif", "else", "elsif", "except", "finally"}
CONTROL |= {"for", "foreach", "if", "loop", "match", "rescue", "select", "switch", "try", "unless"}
CONTROL |= {"unsafe", "when", "while", "with", "{"}
LABELS = {"case", "default"}
_CONTAINERS = {"class", "mod", "module", "namespace", "impl", "trait", "enum", "struct"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Group:
    """What stands between two brackets, or an indented block, whose `text` is a brace too."""

    __slots__ = ("end", "is_block", "items", "key", "last_line", "line", "start", "text")
    kind = "group"

    def __init__(self, first: "Part", last: "Part", items: list["Item"], is_block: bool) -> None:
        self.text: str = "{" if is_block else first.text
        self.items = items
        self.is_block = is_block
        """Whether it holds statements, and not arguments or the elements of a collection."""
        self.start: int = first.start
        self.line: int = first.line
        self.end: int = last.end
        self.last_line: int = last.last_line
        self.key: int = hash((self.text, *(item.key for item in items)))


Part: TypeAlias = Token | Group


class Item:
    """A statement with its marks, an argument, or an element of a collection."""

    __slots__ = ("_head", "key", "marks", "parts")

    def __init__(self, parts: list[Part], marks: Sequence["Item"] = ()) -> None:
        self.parts = parts
        self.marks = marks
        self._head = ""
        keys = [part.key if isinstance(part, Group) else part.text for part in parts]
        self.key: int = hash((*keys, *(mark.key for mark in marks)))
        """Equal for two items that differ only in layout, comments and imports."""

    @property
    def first(self) -> Part:
        return (self.marks[0] if self.marks else self).parts[0]

    @property
    def line(self) -> int:
        return self.parts[0].line

    @property
    def head(self) -> str:
        """Its code without its marks and without the contents of its blocks."""
        self._head = self._head or spell(self.parts, blocks=False)
        return self._head

    @property
    def outline(self) -> str:
        """Its code without anything in brackets."""
        return spell(part for part in self.parts if not isinstance(part, Group))

    @property
    def holds_definitions(self) -> bool:
        """Whether it is a class or a module, and not a function."""
        return any(part.text in _CONTAINERS for part in self.parts[:4])

    def groups(self) -> list[Group]:
        return [part for part in self.parts if isinstance(part, Group)]

    def blocks(self) -> Iterator[Group]:
        """Its outermost blocks, those of callbacks among its arguments included."""
        for group in self.groups():
            if group.is_block:
                yield group
            else:
                for item in group.items:
                    yield from item.blocks()

    def starts_like(self, pattern: str) -> bool:
        """Whether it, or one of its marks, starts with `pattern`."""
        return any(re.match(pattern, item.head) for item in (*self.marks, self))

    def name(self, syntax: Syntax) -> str:
        """The name that it defines, if it is a definition."""
        match = re.match(syntax.definition, self.head)
        return next(filter(None, match.groups()), "") if match else ""

    def label(self, syntax: Syntax) -> str:
        """What a runner would call it: its name, or its title without the quotes."""
        return self.name(syntax) or string_value(self.title())

    def title(self) -> str:
        """The string that a call with a callback starts with, as in `it("adds", () => {})`."""
        is_short = self.parts[0].text in ("it", "test") and ",()=>" in self.head
        if self.parts[0].text in CONTROL or not (is_short or any(self.blocks())):
            return ""
        firsts = (
            p.items[0].parts[0] if isinstance(p, Group) and p.items else p for p in self.parts
        )
        return next((part.text for part in firsts if part.kind == "string"), "")


def walk(items: Iterable[Item]) -> Iterator[Item]:
    """Every item at any depth, in the order of the text."""
    pending = list(items)[::-1]
    while pending:
        item = pending.pop()
        yield from walk(item.marks) if item.marks else ()
        yield item
        for group in reversed(item.groups()):
            pending += reversed(group.items)


def is_callee(part: Part) -> bool:
    """Whether a parenthesis after it holds arguments, as after `f`, `assert_eq!` and `f::<T>`."""
    return part.text not in KEYWORDS and (part.kind != "operator" or part.text in ("!", ">", "?."))


def leaves(parts: Iterable[Part]) -> Iterator[Token]:
    for part in parts:
        if isinstance(part, Group):
            for item in part.items:
                for mark in item.marks:
                    yield from leaves(mark.parts)
                yield from leaves(item.parts)
        else:
            yield part


def spell(parts: Iterable[Part], *, blocks: bool = True, strings: bool = False) -> str:
    """Code in one spelling for patterns to match, such as `if x==""{return f(1,2)}`."""
    return "".join([word for word, _ in words(parts, blocks, strings)])


def words(parts: Iterable[Part], blocks: bool, strings: bool) -> Iterator[tuple[str, int]]:
    """The pieces of `spell`, each with its line."""
    after_word = False
    for part in parts:
        is_word = part.kind in ("name", "number")
        if isinstance(part, Group):
            yield part.text, part.line
            for number, item in enumerate(part.items if blocks or not part.is_block else ()):
                if number:
                    yield ";" if part.is_block else ",", item.line
                for piece in (*item.marks, item):
                    yield from words(piece.parts, blocks, strings)
            yield _CLOSERS[part.text], part.last_line
        elif part.kind == "string" and not strings:
            yield 'f""' if part.text[0] == "f" else '""', part.line
        else:
            yield " " + part.text if is_word and after_word else part.text, part.line
        after_word = is_word
