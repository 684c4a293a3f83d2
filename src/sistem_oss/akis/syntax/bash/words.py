"""The tokenizer: reads one word of bash, with its quotes, escapes and expansions."""

import abc
import contextlib
import re
from typing import NoReturn

from sistem_oss.akis.syntax.bash.syntax import BashSyntaxError, Expansion, Part, Script, Word

MOST_NESTING = 50

_BLANKS = re.compile(r"(?:[ \t]++|\\\n)*+(?:#.*+)?")
_UNQUOTED = re.compile(r"[^ \t\n|&;()<>'\"\\$`]++")
_ORDINARY = re.compile(r"[^'\"\\$`(){}\[\]]++")
_NAME = re.compile(r"[A-Za-z_]\w*+|[\d@*#?$!-]", re.ASCII)
_LINE = re.compile(r".*+\n?")
_ESCAPES = {"n": "\n", "t": "\t"}


class Tokenizer(abc.ABC):
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.position = 0
        self._depth = depth
        self._not_arithmetic: set[int] = set()

    @abc.abstractmethod
    def substitution(self) -> Script:
        """Read the script after `$(`, and its closing parenthesis."""

    @abc.abstractmethod
    def backquoted(self, text: str) -> Script: ...

    def fail(self, problem: str, position: int | None = None) -> NoReturn:
        end = min(self.position if position is None else position, len(self.text.rstrip()))
        raise BashSyntaxError(self.text.count("\n", 0, end) + 1, problem)

    def descend(self) -> None:
        self._depth += 1
        if self._depth > MOST_NESTING:
            self.fail(f"is nested deeper than the limit of {MOST_NESTING} levels")

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.position)
        self.position += found * len(token)
        return found

    def take_match(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        self.position = match.end() if match else self.position
        return match[0] if match else ""

    def skip_blanks(self) -> None:
        """Pass spaces, continued lines and a comment, but no line end."""
        self.take_match(_BLANKS)

    def word(self, *, is_regex: bool = False) -> Word | None:
        self.skip_blanks()
        start = end = self.position
        parts: list[Part] = []
        while True:
            if plain := self.take_match(_UNQUOTED):
                parts.append(plain)
                if plain[-1] in "?*+@!" and self.take("("):
                    parts += ["(", *self._enclosed("(", ")"), ")"]
                elif plain[-1] == "=" and not is_regex and self.take("("):
                    parts += self._array()
            elif self.take("\\\n"):
                continue
            elif self.take("<(") or self.take(">("):
                parts.append(self._expansion(self.position - 2, False, [self.substitution()]))
            elif is_regex and self.take("("):
                parts += ["(", *self._enclosed("(", ")"), ")"]
            elif is_regex and self.take("|"):
                parts.append("|")
            elif not self._quoting(parts):
                self.position = end
                return Word(parts, start, end) if end > start else None
            end = self.position

    def arithmetic(self) -> list[Part] | None:
        """Read `((...))`. None if the parentheses turn out to open two subshells."""
        start = self.position
        if start not in self._not_arithmetic and self.take("(("):
            parts = self._enclosed("(", ")")
            if self.take(")"):
                return parts
            # Trying again at every level of nesting would take exponential time.
            self._not_arithmetic.add(start)
            self.position = start
        return None

    def quoted(self, closing: str) -> list[Part]:
        """Read to the closing `"`. With no `closing`, read a here-document to its end."""
        start = self.position
        parts: list[Part] = [""]
        while not (closing and self.take(closing)):
            if plain := self.take_match(_ORDINARY):
                parts.append(plain)
                continue
            character = self.text[self.position : self.position + 1]
            following = self.text[self.position + 1 : self.position + 2]
            if not character:
                return self.fail('has a `"` that is never closed', start) if closing else parts
            if character in "$`":
                parts.append(self._dollar(quoted=True))
            elif character == "\\" and following and following in "$`\\\n" + closing:
                parts.append(following.strip("\n"))
                self.position += 2
            else:
                parts.append(character)
                self.position += 1
        return parts

    def here_document(self, operator: str, delimiter: Word) -> Word:
        """Read the lines up to `delimiter`, and that line."""
        is_literal = not set("'\"\\").isdisjoint(self.text[delimiter.start : delimiter.end])
        start, is_continued = self.position, False
        lines: list[str] = []
        while line := self.take_match(_LINE):
            line = line.removesuffix("\n").lstrip("\t" if operator.endswith("-") else "")
            if line == delimiter.text and not is_continued:
                parts: list[Part] = [text := "".join(lines)]
                with contextlib.suppress(BashSyntaxError):
                    parts = parts if is_literal else type(self)(text, self._depth).quoted("")
                return Word(parts, start, self.position)
            is_continued = not is_literal and (len(line) - len(line.rstrip("\\"))) % 2 == 1
            lines.append(line + "\n")
        problem = f"opens a here-document that no line `{delimiter.text}` closes"
        return self.fail(problem, delimiter.start)

    def _quoting(self, parts: list[Part]) -> bool:
        """Read a quoted string, an escape or an expansion into `parts`, if one comes next."""
        if self.take("'"):
            parts.append(self._up_to("'", escapes=False))
        elif self.take("$'"):
            text = self._up_to("'", escapes=True)
            parts.append(re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text))
        elif self.take('"') or self.take('$"'):
            parts += self.quoted('"')
        elif self.take("\\"):
            escaped = self.text[self.position : self.position + 1]
            parts.append(escaped.strip("\n") if escaped else "\\")
            self.position += len(escaped)
        elif self.text.startswith(("$", "`"), self.position):
            parts.append(self._dollar(quoted=False))
        else:
            return False
        return True

    def _up_to(self, quote: str, *, escapes: bool) -> str:
        body = rf"(?:[^{quote}\\]++|\\[\s\S])*+" if escapes else f"[^{quote}]*+"
        found = self.take_match(re.compile(body + quote))
        return found[:-1] if found else self.fail(f"has a {quote} that is never closed")

    def _dollar(self, *, quoted: bool) -> Part:
        start = self.position
        if self.take("`"):
            text = re.sub(r"\\([$`\\])", r"\1", self._up_to("`", escapes=True))
            return self._expansion(start, quoted, [self.backquoted(text)])
        self.position += 1
        if (parts := self.arithmetic()) is not None:
            return self._expansion(start, quoted, scripts_in(parts))
        if self.take("("):
            return self._expansion(start, quoted, [self.substitution()])
        if self.take("["):
            return self._expansion(start, quoted, scripts_in(self._enclosed("[", "]")))
        if self.take("{"):
            return self._parameter(start, quoted)
        if not (name := self.take_match(_NAME)):
            return "$"
        expansion = self._expansion(start, quoted, [])
        expansion.name = name
        return expansion

    def _parameter(self, start: int, quoted: bool) -> Expansion:
        # `${$(x)}` and `${${x}}` have no name.
        is_nested = self.text.startswith(("$(", "${", "$'", '$"', "$["), self.position)
        name = "" if is_nested else self.take_match(_NAME)
        self.take("[0]") or self.take("[@]")
        has_default = any(self.take(operator) for operator in (":-", ":=", "-", "="))
        rest = self._enclosed("", "}")
        expansion = self._expansion(start, quoted, scripts_in(rest))
        if has_default or not rest:
            expansion.name, expansion.default = name, rest if has_default else None
        return expansion

    def _expansion(self, start: int, quoted: bool, scripts: list[Script]) -> Expansion:
        expansion = Expansion(self.text[start : self.position], quoted)
        expansion.scripts = scripts
        return expansion

    def _enclosed(self, opening: str, closing: str) -> list[Part]:
        """Read to the `closing` that matches an `opening` that was just read."""
        self.descend()
        start, level = self.position, 1
        parts: list[Part] = []
        while True:
            if plain := self.take_match(_ORDINARY):
                parts.append(plain)
            elif not self._quoting(parts):
                character = self.text[self.position : self.position + 1]
                if not character:
                    self.fail(f"lacks a closing `{closing}`", start)
                self.position += 1
                level += (character == opening) - (character == closing)
                if not level:
                    self._depth -= 1
                    return parts
                parts.append(character)

    def _array(self) -> list[Part]:
        self.descend()
        start = self.position
        parts: list[Part] = []
        while True:
            if word := self.word():
                parts += [" ", *word.parts] if parts else word.parts
            elif self.take(")"):
                self._depth -= 1
                return parts
            elif not self.take("\n"):
                self.fail("lacks the `)` that ends an array", start)


def scripts_in(parts: list[Part]) -> list[Script]:
    return [script for part in parts if isinstance(part, Expansion) for script in part.scripts]
