"""Works out what a word stands for, as far as the script's own text tells."""

import posixpath

from sistem_oss.akis.syntax.bash.syntax import Expansion, Part, Script, Word

#: Stands for the worktree's own path, so that `$PWD/x` is absolute, as it is in a run.
ROOT = "/<root>"
_LONGEST_VALUE = 4096


class Scope:
    """One shell's folder, variables and functions."""

    def __init__(self, folder: str, variables: dict[str, str], arguments: list[str]) -> None:
        self.folder = folder
        self.variables = variables
        #: `$0`, `$1` and so on.
        self.arguments = arguments
        self.functions: dict[str, Script] = {}

    def copy(self) -> "Scope":
        scope = Scope(self.folder, dict(self.variables), self.arguments)
        scope.functions = self.functions
        return scope

    def path(self, name: str) -> str:
        """`name` as a path from the worktree's root."""
        absolute = posixpath.normpath(posixpath.join(ROOT, self.folder, name))
        return posixpath.relpath(absolute, ROOT)

    def assign(self, assignment: str) -> None:
        name, _, value = assignment.partition("=")
        if name.endswith("+"):
            name, value = name[:-1], f"{self.variables.get(name[:-1], '')} {value}"
        self.variables[name] = value[:_LONGEST_VALUE]

    def text(self, parts: list[Part]) -> str:
        """An expansion whose value is unknown stays as it was written."""
        return "".join([part if isinstance(part, str) else self._value(part) for part in parts])

    def fields(self, words: list[Word]) -> list[str]:
        """The arguments that `words` become."""
        fields = []
        for word in words:
            expansions = [part for part in word.parts if isinstance(part, Expansion)]
            text = self.text(word.parts)
            if len(expansions) != 1 or word.text != expansions[0].source:
                fields.append(text)
            elif expansions[0].name in ("@", "*"):
                fields += self.arguments[1:] or (text.split() if expansions[0].default else [])
            elif text != word.text and (not expansions[0].quoted or "[@]" in word.text):
                fields += text.split()
            else:
                fields.append(text)
        return fields

    def _value(self, expansion: Expansion) -> str:
        name = "0" if expansion.name == "BASH_SOURCE" else expansion.name
        if name == "PWD":
            return self._absolute(".")
        if name.isdecimal() and int(name[:9]) < len(self.arguments):
            return self.arguments[int(name[:9])]
        if value := self.variables.get(name):
            return value
        if expansion.default is not None:
            return self.text(expansion.default)
        if name in self.variables:
            return ""
        if name.startswith("PYTHON") and name != "PYTHONPATH":
            return "python"
        if not name and len(expansion.scripts) == 1:
            return self._printed(expansion.scripts[0]) or expansion.source
        return expansion.source

    def _printed(self, script: Script) -> str | None:
        """The output of the commands by which scripts find their own folder, or a program."""
        scope, output = Scope(self.folder, self.variables, self.arguments), None
        for pipeline in (p for statement in script for p in statement.pipelines):
            words = scope.fields(pipeline.only.words) if pipeline.only else []
            match [word for word in words if not word.startswith("-")]:
                case ["cd", folder]:
                    scope.folder = scope.path(folder)
                case ["pwd"]:
                    output = scope._absolute(".")
                case ["dirname", path]:
                    output = posixpath.dirname(path) or "."
                case ["realpath" | "readlink", path]:
                    output = scope._absolute(path)
                case ["which" | "command", program]:
                    return program
                case ["git", "rev-parse"] if "--show-toplevel" in words:
                    return ROOT
                case _:
                    return None
        return output

    def _absolute(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(ROOT, self.path(name)))
