"""The parts of a parsed bash script. `start` and `end` are offsets into its text."""

from collections.abc import Iterator

from sistem_oss.ortak.errors import AvluError


class BashSyntaxError(AvluError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line} of the command {problem}")
        self.line = line
        self.problem = problem


class Expansion:
    """`$name`, `${name:-default}`, `$(script)` and the like, whose value only a run can tell."""

    def __init__(self, source: str, quoted: bool) -> None:
        self.source = source
        self.quoted = quoted
        self.name = ""
        self.default: list[Part] | None = None
        #: The scripts that bash runs to expand it.
        self.scripts: list[Script] = []


Part = str | Expansion


class Word:
    """Literal text, without its quotes and escapes, and expansions."""

    def __init__(self, parts: list[Part], start: int, end: int) -> None:
        self.parts = parts
        self.start = start
        self.end = end
        self.text = "".join([part if isinstance(part, str) else part.source for part in parts])


class Command:
    """A simple command, or a compound one."""

    def __init__(self, kind: str, start: int) -> None:
        #: `simple`, `function`, or the opening token: `if`, `for`, `(`, `{`, `[[` and so on.
        self.kind = kind
        self.start = start
        self.end = start
        #: The `NAME=value` words in front of a simple command.
        self.assignments: list[Word] = []
        #: A program and its arguments, a loop's variable and values, or a function's name.
        self.words: list[Word] = []
        #: Each operator with its target. The target of `<<` is the here-document.
        self.redirections: list[tuple[str, Word]] = []
        #: What `if`, `elif`, `while` and `until` test.
        self.conditions: list[Script] = []
        self.bodies: list[Script] = []


class Pipeline:
    def __init__(self, commands: list[Command], negated: bool, start: int, end: int) -> None:
        self.commands = commands
        self.negated = negated
        self.start = start
        self.end = end

    @property
    def only(self) -> Command | None:
        """Its command, if it is neither piped nor negated."""
        return self.commands[0] if len(self.commands) == 1 and not self.negated else None

    @property
    def words(self) -> list[str]:
        """The words of its only command, if that is a simple one."""
        only = self.only
        return [word.text for word in only.words] if only and only.kind == "simple" else []


class Statement:
    """Pipelines joined by `&&` and `||`."""

    def __init__(self, first: Pipeline) -> None:
        self.pipelines = [first]
        #: The operator in front of each later pipeline, with its offset.
        self.operators: list[tuple[str, int]] = []
        self.in_background = False

    @property
    def end(self) -> int:
        return self.pipelines[-1].end


Script = list[Statement]


def commands_in(script: Script) -> Iterator[Command]:
    for statement in script:
        for pipeline in statement.pipelines:
            for command in pipeline.commands:
                yield command
                for inner in (*command.conditions, *command.bodies):
                    yield from commands_in(inner)
