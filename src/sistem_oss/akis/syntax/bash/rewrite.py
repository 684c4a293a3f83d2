"""Rewrites a command block for `bash -eo pipefail`. Each line keeps its number.

Both rewrites raise `BashSyntaxError` for a block that bash would refuse.
"""

from sistem_oss.akis.syntax.bash.parser import parse
from sistem_oss.akis.syntax.bash.syntax import Command, Pipeline, Script, Statement

#: The exit code of a `past_failures` block that had to leave commands out.
STOPPED_EARLY = 125

# Repeats the last exit code as a simple command, the only kind that `-e` heeds in macOS's bash.
_ELSE_FAIL = " ;; *) _avlu=$(exit $?);; esac"
_IF_PASSED = "; case $? in 0) "
_FOLDER_CHANGES = {"cd", "pushd", "popd"}
_QUESTIONS = {"test", "[", "command", "type", "which", "hash"}
# Left of `&&`, a failure does not end the shell. The `exit` leaves `$?` as it was.
# It ends in a brace because `}` and `done` may follow a compound command with no `;`.
_NOTE_FAILURE = (
    f" || _avlu_failed=$((_avlu_failed == {STOPPED_EARLY} ? _avlu_failed : $?))$(exit $?)"
    " && { :; }"
)
_OUTCOME = "$((_avlu_failed ? _avlu_failed : {}))"
_LEAVE = "exit " + _OUTCOME.format("$?")

_Edit = tuple[int, int, str]


def strict(block: str) -> str:
    """`block`, changed so that it ends at a failing `a && b` or `! c`, at any depth.

    Plain `bash -e` goes on past both. Conditions and `a || b` keep their meaning.
    """
    edits: list[_Edit] = []
    _make_strict(parse(block + "\n"), edits)
    return _edited(block + "\n", edits)


def past_failures(block: str) -> str:
    """`block`, changed so that every command runs although earlier ones failed.

    It exits non-zero if any failed. A failed `cd` ends it, or its subshell, with `STOPPED_EARLY`.
    """
    edits: list[_Edit] = []
    _make_lenient(parse(block + "\n"), edits, ends_shell=True)
    return "_avlu_failed=0; " + _edited(block + "\n", edits) + f"\n{_LEAVE}\n"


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


def _required(statement: Statement, count: int | None = None) -> list[tuple[int | None, Pipeline]]:
    """The pipelines that must succeed, each with the offset of the `&&` that leads to it.

    All that is left of the last `||` is a condition. So is `a` in `a && continue`.
    With `count`, the statement is taken to end after that many pipelines.
    """
    required: list[tuple[int | None, Pipeline]] = [(None, statement.pipelines[0])]
    for (operator, offset), pipeline in zip(
        statement.operators, statement.pipelines[1:count], strict=False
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


def _make_lenient(script: Script, edits: list[_Edit], *, ends_shell: bool) -> None:
    """`ends_shell` says that nothing follows `script` in its shell."""
    for statement in script:
        if statement.in_background:
            continue
        is_last = ends_shell and statement is script[-1]
        gives_up = _gives_up(statement)
        required = _required(statement, len(statement.pipelines) - gives_up)
        if not required:
            _pass_failures_in(statement.pipelines[-1], edits, is_last)
        for operator, pipeline in required:
            if operator is not None:
                # `test -n "$dir" && rm -r "$dir"/*` must not lose its guard.
                is_guarded = pipeline.words[:1] in (["rm"], ["exit"])
                joint = "; [ $_avlu_failed = 0 ] &&" if is_guarded else ";"
                edits.append((operator, operator + 2, joint))
            _pass_failures_in(pipeline, edits, is_last and pipeline is required[-1][1])
            if _changes_folder(pipeline):
                edits.append(_after(pipeline.end, f" || exit {STOPPED_EARLY}"))
            elif pipeline.commands:
                edits.append(_after(pipeline.end, _NOTE_FAILURE))
        if gives_up:
            edits.append(_after(statement.operators[-1][1], "; : "))


def _gives_up(statement: Statement) -> bool:
    """Whether it is like `pytest || exit 1`. A guard such as `test -d x || exit 1` is not."""
    *checks, handler = statement.pipelines
    last = _last_step(handler).words
    return (
        [operator for operator, _ in statement.operators] == [*["&&"] * (len(checks) - 1), "||"]
        and last[:1] == ["exit"]
        and last[1:] != ["0"]
        and not any(check.only and check.only.kind == "[[" for check in checks)
        and _QUESTIONS.isdisjoint(word for check in checks for word in check.words[:1])
    )


def _changes_folder(pipeline: Pipeline) -> bool:
    words = [word for word in pipeline.words[:2] if word not in ("builtin", "command")]
    return bool(words) and words[0] in _FOLDER_CHANGES


def _pass_failures_in(pipeline: Pipeline, edits: list[_Edit], is_last: bool) -> None:
    for command in [] if pipeline.negated else pipeline.commands:
        if command.kind == "simple":
            _keep_outcome(command, edits, is_last)
        elif command.kind == "function":
            # A function may serve as a condition, so it answers only for its own commands.
            body = command.bodies[0][0].pipelines[0]
            edits.append(_after(body.commands[0].start, "{ local _avlu_failed=0; "))
            _pass_failures_in(body, edits, False)
            edits.append(_after(body.end, f"; return {_OUTCOME.format('$?')}; }}"))
        elif command.kind == "(":
            _make_lenient(command.bodies[0], edits, ends_shell=True)
            if not command.bodies[0][-1].in_background:
                edits.append(_after(command.bodies[0][-1].end, f"; {_LEAVE}"))
        else:
            # In a pipe it has a shell of its own, whose variables are lost.
            is_piped = len(pipeline.commands) > 1
            edits.append(_after(command.start, "{ " * is_piped))
            for script in command.bodies:
                _make_lenient(script, edits, ends_shell=is_last and command.kind in ("{", "if"))
            edits.append(_after(command.end, f"; {_LEAVE}; }}" * is_piped))


def _keep_outcome(command: Command, edits: list[_Edit], is_last: bool) -> None:
    """Keep `exit`, `return` and `exec` from forgetting the failures before them."""
    program, *arguments = [word.text for word in command.words] or [""]
    if program in ("exit", "return") and len(arguments) < 2:
        code = arguments[0] if arguments else "$?"
        outcome = _OUTCOME.format(f"{code} + 0")
        if program == "exit" and not is_last:
            outcome = f"$(({code} + 0 ? {STOPPED_EARLY} : _avlu_failed))"
        edits.append((command.words[0].start, command.words[-1].end, f"{program} {outcome}"))
    elif program == "exec" and arguments and not arguments[0].startswith("-"):
        edits.append((command.words[0].start, command.words[0].end, ""))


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
