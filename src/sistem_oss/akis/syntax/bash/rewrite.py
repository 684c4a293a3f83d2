"""Rewrites a command block for `bash -eo pipefail`. Each line keeps its number.

Both rewrites raise `BashSyntaxError` for a block that bash would refuse.
"""

from collections.abc import Callable
from typing import Literal

from sistem_oss.akis.syntax.bash.parser import parse
from sistem_oss.akis.syntax.bash.syntax import Command, Pipeline, Script, Statement, commands_in

#: The exit code of a `past_failures` block that had to leave commands out.
STOPPED_EARLY = 125
#: The last line of the notes of a block that failed somewhere, and still got to its end.
REACHED_END = "end"

AfterFailure = Literal["run", "skip", "stop"]

# Repeats the last exit code as a simple command, the only kind that `-e` heeds in macOS's bash.
_ELSE_FAIL = " ;; *) _avlu=$(exit $?);; esac"
_IF_PASSED = "; case $? in 0) "
#: What follows these depends on them, so their failure always ends the block.
_GUARDS = {"cd", "pushd", "popd", "builtin", "command", "test", "[", "type", "which", "hash"}
_RUNS_IN_PLACE = {"source", ".", "eval"}

_Edit = tuple[int, int, str]


def strict(block: str) -> str:
    """`block`, changed so that it ends at a failing `a && b` or `! c`, at any depth.

    Plain `bash -e` goes on past both. Conditions and `a || b` keep their meaning.
    """
    edits: list[_Edit] = []
    _make_strict(parse(block + "\n"), edits)
    return _edited(block + "\n", edits)


def past_failures(block: str, after_failure: Callable[[int, int], AfterFailure]) -> str:
    """`strict(block)`, changed so that a failed program does not end it.

    From then on, `after_failure` decides about each stretch of `block`. Exit codes are kept in the
    file `$_AVLU_FAILED`, which subshells share, and the block ends with the first of them.
    """
    script, file = parse(block + "\n"), '"$_AVLU_FAILED"'
    edits: list[_Edit] = []
    before = {
        "run": "",
        "skip": f"[ -e {file} ] ||",
        "stop": f"[ ! -e {file} ] || exit {STOPPED_EARLY};",
    }

    def visit(statements: Script) -> None:
        for statement in statements:
            if statement.in_background or len(_required(statement)) < len(statement.pipelines):
                start = statement.pipelines[0].start
                if after_failure(start, statement.end) != "run":
                    edits.append(_after(start, before["stop"]))
                continue
            for pipeline in statement.pipelines:
                fate = after_failure(pipeline.start, pipeline.end)
                is_program = _is_program(pipeline)
                edits.append(
                    _after(pipeline.start, before[fate if is_program or fate == "run" else "stop"])
                )
                if is_program:
                    edits.append(_after(pipeline.end, f" || echo $? >>{file}"))
                elif pipeline.only and pipeline.only.kind in ("(", "{", "if", "for"):
                    for body in pipeline.only.bodies:
                        visit(body)

    if not any(map(_handles_failures, commands_in(script))):
        visit(script)
    _make_strict(script, edits)
    leave = f'echo {REACHED_END} >>{file}; read -r _avlu <{file}; exit "$_avlu"'
    return (
        _edited(block + "\n", edits) + f"\n(exit $?) || exit\n[ ! -e {file} ] || {{ {leave}; }}\n"
    )


def _is_program(pipeline: Pipeline) -> bool:
    programs = (command.words[0].text for command in pipeline.commands if command.words)
    is_simple = all(command.kind == "simple" and command.words for command in pipeline.commands)
    return bool(pipeline.commands) and is_simple and _GUARDS.isdisjoint(programs)


def _handles_failures(command: Command) -> bool:
    """Left of `||`, bash lets a function run past its failures. `set +e` looks at them itself."""
    program, *arguments = [word.text for word in command.words] or [""]
    is_lax = program == "set" and any(word.startswith("+") for word in arguments)
    return command.kind == "function" or program in _RUNS_IN_PLACE or is_lax


def _make_strict(script: Script, edits: list[_Edit]) -> None:
    for statement in script:
        if statement.in_background:
            continue
        for operator, pipeline in _required(statement):
            # Bash also ignores `-e` inside a loop or a function that stands left of `&&`.
            if operator is not None:
                edits.append((operator, operator + 2, _IF_PASSED))
            for command in [] if pipeline.negated else pipeline.commands:
                for body in command.bodies:
                    _make_strict(body, edits)
            if operator is not None:
                edits.append(_after(pipeline.end, _ELSE_FAIL))
        if _may_fail_unseen(statement.pipelines[-1]) and _required(statement):
            edits.append(_after(statement.end, _IF_PASSED + _ELSE_FAIL))


def _may_fail_unseen(pipeline: Pipeline) -> bool:
    command = pipeline.only
    if command and command.kind in ("for", "while", "until"):
        # A retry loop, `do pytest && break; done`, whose every try failed.
        return command.bodies[0][-1].pipelines[-1].words[:1] == ["break"]
    return pipeline.negated or bool(command and command.kind in ("(", "((", "[["))


def _required(statement: Statement) -> list[tuple[int | None, Pipeline]]:
    """The pipelines that must succeed, each with the offset of the `&&` that leads to it.

    All that is left of the last `||` is a condition. So is `a` in `a && continue`.
    """
    required: list[tuple[int | None, Pipeline]] = [(None, statement.pipelines[0])]
    for (operator, offset), pipeline in zip(
        statement.operators, statement.pipelines[1:], strict=True
    ):
        if operator == "||":
            required = []
        required.append((offset if required else None, pipeline))
    return [] if len(required) > 1 and _jumps(required[-1][1]) else required


def _jumps(pipeline: Pipeline) -> bool:
    """Whether it leaves a loop or a function, or ends the shell with a failure."""
    last = _last_step(pipeline).words
    is_failure = last[:1] == ["exit"] and last[1:] not in ([], ["0"])
    return is_failure or last[:1] in (["break"], ["continue"], ["return"])


def _last_step(pipeline: Pipeline) -> Pipeline:
    """`exit 1` for `{ echo why; exit 1; }`."""
    command = pipeline.only
    if command and command.kind == "{" and not command.bodies[0][-1].operators:
        return command.bodies[0][-1].pipelines[0]
    return pipeline


def _after(offset: int, text: str) -> _Edit:
    return offset, offset, text


def _edited(text: str, edits: list[_Edit]) -> str:
    pieces, done = [], 0
    # The sort is stable, so edits at one offset stay in the order in which they were made.
    for start, end, replacement in sorted(edits, key=lambda edit: edit[0]):
        # The space keeps a `#` that follows from joining the last word.
        pieces += [text[done:start], replacement, " "]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
