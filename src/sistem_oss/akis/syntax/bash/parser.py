"""Parses bash, in time that grows with its length. Extended globs are always understood."""

import contextlib
import re
from typing import NoReturn

from sistem_oss.akis.syntax.bash.syntax import (
    BashSyntaxError,
    Command,
    Pipeline,
    Script,
    Statement,
    Word,
)
from sistem_oss.akis.syntax.bash.words import Tokenizer

MOST_CHARACTERS = 2_000_000

_TOKEN = re.compile(r";;&|;;|;&|&&|\|[|&]?|[;&()\n]|(?:(?!\\\n)[^ \t\n|&;()<>]){1,20}+|[<>]?")
_REDIRECTION = re.compile(r"(?:\d++|\{\w++\})?(?:<<[<-]?|>>|[<>]&|<>|>\||[<>](?!\())|&>>?")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+(?:\[[^\]\n]{0,200}\])?\+?=")
_CASE_ENDS = (";;", ";&", ";;&")
_CLOSERS = {"then", "elif", "else", "fi", "do", "done", "esac", "}", ")", "", *_CASE_ENDS}
_OPENERS = {"if", "while", "until", "for", "select", "case", "{", "(", "[["}


def parse(text: str) -> Script:
    """Raises `BashSyntaxError` for what bash would refuse, and for an unclosed here-document."""
    if len(text) > MOST_CHARACTERS:
        raise BashSyntaxError(1, f"starts more than the limit of {MOST_CHARACTERS:,} characters")
    return _Parser(text, 0).whole()


def parse_loosely(text: str) -> Script:
    """For text that may be meant for another shell: if it is not bash, the lines that are."""
    with contextlib.suppress(BashSyntaxError):
        return parse(text)
    script: Script = []
    for line in text[:MOST_CHARACTERS].replace("\\\n", "").split("\n"):
        with contextlib.suppress(BashSyntaxError):
            script += parse(line)
    return script


class _Parser(Tokenizer):
    def __init__(self, text: str, depth: int) -> None:
        super().__init__(text, depth)
        #: Here-documents that start after the next line end: command, operator, delimiter.
        self._waiting: list[tuple[Command, str, Word]] = []

    def whole(self) -> Script:
        script = self._script()
        if self.position < len(self.text):
            self._unexpected()
        self._here_documents()
        return script

    def substitution(self) -> Script:
        outer, self._waiting = self._waiting, []
        script = self._script()
        self._expect(")")
        self._waiting = outer + self._waiting if self._waiting else outer
        return script

    def backquoted(self, text: str) -> Script:
        # Bash reads these only when it runs them.
        with contextlib.suppress(BashSyntaxError):
            return _Parser(text, self._depth).whole()
        return []

    def _peek(self) -> str:
        """The next operator, or the next word if that may be a reserved one."""
        self.skip_blanks()
        match = _TOKEN.match(self.text, self.position)
        return match[0] if match else ""

    def _accept(self, *tokens: str) -> str:
        token = self._peek()
        return token if token in tokens and self.take(token) else ""

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            self._unexpected(f"`{token}`")

    def _unexpected(self, wanted: str = "a command") -> NoReturn:
        found = {"": "ends", "\n": "ends"}.get(token := self._peek(), f"has `{token}`")
        self.fail(f"{found} where bash expects {wanted}")

    def _required_word(self) -> Word:
        return self.word() or self._unexpected("a word")

    def _line_ends(self) -> bool:
        start = self.position
        while self._accept("\n"):
            self._here_documents()
        return "\n" in self.text[start : self.position].replace("\\\n", "")

    def _script(self) -> Script:
        self.descend()
        script: Script = []
        self._line_ends()
        while self._peek() not in _CLOSERS:
            script.append(statement := self._statement())
            separator = self._accept(";", "&")
            statement.in_background = separator == "&"
            if not (self._line_ends() or separator):
                break
        self._depth -= 1
        return script

    def _body(self, closer: str = "") -> Script:
        script = self._script()
        if not script:
            self._unexpected()
        if closer:
            self._expect(closer)
        return script

    def _statement(self) -> Statement:
        statement = Statement(self._pipeline())
        while operator := self._accept("&&", "||"):
            statement.operators.append((operator, self.position - 2))
            self._line_ends()
            statement.pipelines.append(self._pipeline())
        return statement

    def _pipeline(self) -> Pipeline:
        self._peek()
        negated, start, end = False, self.position, 0
        while prefix := self._accept("!", "time"):
            negated ^= prefix == "!"
            end = self.position
            if prefix == "time" and self._accept("-p"):
                end = self.position
        if end and self._peek() in (";", "\n", ""):
            return Pipeline([], negated, start, end)
        commands = [self._command()]
        while self._accept("|", "|&"):
            self._line_ends()
            commands.append(self._command())
        return Pipeline(commands, negated, start, commands[-1].end)

    def _command(self) -> Command:
        token = self._peek()
        if token in _OPENERS:
            return self._compound()
        if token in _CLOSERS or token in ("in", "]]", "!"):
            self._unexpected()
        command = Command("simple", self.position)
        if self._accept("function"):
            command.words.append(self._required_word())
            self.take_match(re.compile(r"[ \t]*+\([ \t]*+\)"))
            return self._function(command)
        if self._accept("coproc"):
            self.take_match(re.compile(r"[ \t]++\w++(?=[ \t]++[{(])"))
            if self._peek() in _OPENERS:
                return self._compound()
        while True:
            if self._redirection(command):
                continue
            is_assignment = not command.words and _ASSIGNMENT.match(self.text, self.position)
            if not (word := self.word()):
                break
            (command.assignments if is_assignment else command.words).append(word)
            command.end = word.end
        if command.end == command.start:
            self._unexpected()
        is_name = len(command.words) == 1 and not (command.assignments or command.redirections)
        if is_name and self._accept("("):
            self._expect(")")
            return self._function(command)
        return command

    def _function(self, command: Command) -> Command:
        self._line_ends()
        if self._peek() not in _OPENERS:
            self._unexpected("`{`")
        body = self._compound()
        command.kind, command.end = "function", body.end
        command.bodies.append([Statement(Pipeline([body], False, body.start, body.end))])
        return command

    def _compound(self) -> Command:
        command = Command(self._peek(), self.position)
        if (parts := self.arithmetic()) is not None:
            command.kind, command.words = "((", [Word(parts, command.start, self.position)]
        else:
            self.take(command.kind)
            self._after_opener(command)
        command.end = self.position
        while self._redirection(command):
            pass
        return command

    def _after_opener(self, command: Command) -> None:
        if command.kind in ("(", "{"):
            command.bodies.append(self._body(")" if command.kind == "(" else "}"))
        elif command.kind == "if":
            while not command.bodies or self._accept("elif"):
                command.conditions.append(self._body("then"))
                command.bodies.append(self._body())
            if self._accept("else"):
                command.bodies.append(self._body())
            self._expect("fi")
        elif command.kind in ("while", "until"):
            command.conditions.append(self._body("do"))
            command.bodies.append(self._body("done"))
        elif command.kind == "case":
            self._case(command)
        elif command.kind == "[[":
            self._test(command)
        else:
            self._for(command)

    def _for(self, command: Command) -> None:
        self.skip_blanks()
        if self.arithmetic() is None:
            command.words.append(self._required_word())
            self._line_ends()
            if self._accept("in"):
                command.words += iter(self.word, None)
        self._accept(";")
        self._line_ends()
        if self._accept("{"):
            command.bodies.append(self._body("}"))
        else:
            self._expect("do")
            command.bodies.append(self._body("done"))

    def _case(self, command: Command) -> None:
        command.words.append(self._required_word())
        self._line_ends()
        self._expect("in")
        self._line_ends()
        while self._peek() != "esac":
            self._accept("(")
            command.words.append(self._required_word())
            while self._accept("|"):
                command.words.append(self._required_word())
            self._expect(")")
            command.bodies.append(self._script())
            if not self._accept(*_CASE_ENDS):
                break
            self._line_ends()
        self._expect("esac")

    def _test(self, command: Command) -> None:
        while not self._accept("]]"):
            if word := self.word(is_regex=bool(command.words) and command.words[-1].text == "=~"):
                command.words.append(word)
            elif not (self._line_ends() or any(map(self.take, ("&&", "||", *"()<>")))):
                self._unexpected("`]]`")

    def _redirection(self, command: Command) -> bool:
        self.skip_blanks()
        if not (operator := self.take_match(_REDIRECTION).lstrip("0123456789")):
            return False
        target = self._required_word()
        command.end = target.end
        if operator.endswith(("<<", "<<-")) and not operator.endswith("<<<"):
            self._waiting.append((command, operator, target))
        else:
            command.redirections.append((operator, target))
        return True

    def _here_documents(self) -> None:
        waiting, self._waiting = self._waiting, []
        for command, operator, delimiter in waiting:
            command.redirections.append(("<<", self.here_document(operator, delimiter)))
