"""Goes through a parsed script as a shell would, taking every branch."""

from collections.abc import Callable

from sistem_oss.akis.reach.values import Scope
from sistem_oss.akis.syntax.bash.syntax import Command, Script
from sistem_oss.akis.syntax.bash.words import scripts_in

_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")
_PRINTERS = ("echo", "printf", "cat", "true", ":")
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
        #: Where the command that is being followed starts and ends in the outermost script.
        self.step = (0, 0)
        self._depth = 0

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
        if not self._depth:
            self.step = (command.start, command.end)
        self._depth += 1
        targets = [target for _, target in command.redirections]
        for word in (*command.assignments, *command.words, *targets):
            for script in scripts_in(word.parts):
                self.walk(script, scope.copy())
        if command.kind == "simple":
            self._simple(command, scope)
        if _writes_a_file(command):
            self._run([">"], scope, "")
        self._depth -= 1
        if command.kind != "simple":
            self._compound(command, scope)

    def _compound(self, command: Command, scope: Scope) -> None:
        if command.kind == "function":
            scope.functions[command.words[0].text] = command.bodies[0]
            # It may be called in a way that cannot be seen, as by `trap` or `"$1"`.
            scope = scope.copy()
        if command.kind == "for" and command.words:
            name, *patterns = scope.fields(command.words) or [""]
            values = [path for pattern in patterns for path in self._matches(pattern, scope)]
            # A second round shows that the start of a loop also comes after its end.
            is_known = values and not any("$" in value for value in values)
            for value in values[:_MOST_ROUNDS] if is_known else (values or [f"${name}"]) * 2:
                scope.variables[name] = value
                self.walk(command.bodies[0], scope)
                if self._count > _MOST_REPEATED:
                    break
        else:
            is_loop = command.kind in ("for", "while", "until") and self._count <= _MOST_REPEATED
            for script in (*command.conditions, *command.bodies) * (2 if is_loop else 1):
                self.walk(script, scope)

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


def _writes_a_file(command: Command) -> bool:
    """Whether its whole work is to leave a mark, as in `echo ok > passed`."""
    is_printer = all(word.text in _PRINTERS for word in command.words[:1])
    targets = (target.text for operator, target in command.redirections if ">" in operator)
    is_file = (not (t.isdecimal() or t == "-" or t.startswith("/dev/")) for t in targets)
    return command.kind == "simple" and is_printer and any(is_file)
