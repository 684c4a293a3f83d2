"""Goes through a parsed script as a shell would, taking every branch."""

from collections.abc import Callable

from sistem_oss.akis.reach.values import Scope
from sistem_oss.akis.syntax.bash.syntax import Command, Script
from sistem_oss.akis.syntax.bash.words import scripts_in

_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")
_MOST_ROUNDS = 64
# Past this many commands a loop is read once and a function not again, so time stays linear.
_MOST_REPEATED = 5_000


class Walker:
    def __init__(
        self,
        run: Callable[[list[str], Scope, str], None],
        matches: Callable[[str, Scope], list[str]],
    ) -> None:
        """`run` gets each simple command's words, scope and input. `matches` expands a glob."""
        self._run = run
        self._matches = matches
        self._count = 0
        self._calling: list[str] = []

    def walk(self, script: Script, scope: Scope) -> None:
        for statement in script:
            for pipeline in statement.pipelines:
                is_forked = statement.in_background or len(pipeline.commands) > 1
                for command in pipeline.commands:
                    self._visit(
                        command, scope.copy() if is_forked or command.kind == "(" else scope
                    )

    def _visit(self, command: Command, scope: Scope) -> None:
        self._count += 1
        targets = [target for _, target in command.redirections]
        for word in (*command.assignments, *command.words, *targets):
            for script in scripts_in(word.parts):
                self.walk(script, scope.copy())
        if command.kind == "simple":
            return self._simple(command, scope)
        if command.kind == "function":
            scope.functions[command.words[0].text] = command.bodies[0]
            # It may be called in a way that cannot be seen, as by `trap` or `"$1"`.
            scope = scope.copy()
        if command.kind == "for" and command.words:
            name, *patterns = scope.fields(command.words) or [""]
            values = [path for pattern in patterns for path in self._matches(pattern, scope)]
            for value in values[:_MOST_ROUNDS] or [f"${name}"]:
                scope.variables[name] = value
                self.walk(command.bodies[0], scope)
                if self._count > _MOST_REPEATED:
                    break
        else:
            for script in (*command.conditions, *command.bodies):
                self.walk(script, scope)
        return None

    def _simple(self, command: Command, scope: Scope) -> None:
        assignments = [scope.text(word.parts) for word in command.assignments]
        words = scope.fields(command.words)
        if words[:1] and words[0] in _DECLARATIONS:
            assignments, words = [word for word in words if "=" in word], []
        if not words:
            for assignment in assignments:
                scope.assign(assignment)
        elif words[0] == "shift":
            scope.arguments = scope.arguments[:1] + scope.arguments[2:]
        elif words[0] in scope.functions and words[0] not in self._calling:
            return self._call(words, scope)
        stdin = ""
        for operator, target in command.redirections:
            if operator in ("<<", "<<<"):
                stdin = scope.text(target.parts)
            elif operator == "<":
                stdin = f'. "{scope.text(target.parts)}"'
        return self._run([*assignments, *words], scope, stdin)

    def _call(self, words: list[str], scope: Scope) -> None:
        if self._count <= _MOST_REPEATED and len(self._calling) < 4:
            outer, scope.arguments = (
                scope.arguments,
                [*(scope.arguments[:1] or ["bash"]), *words[1:]],
            )
            self._calling.append(words[0])
            self.walk(scope.functions[words[0]], scope)
            self._calling.pop()
            scope.arguments = outer
