"""Follows a contract's commands to the scripts, task files and package scripts that they run."""

import fnmatch
import re
import shlex
from collections.abc import Iterable
from itertools import chain, pairwise

from sistem_oss.akis.languages import registry
from sistem_oss.akis.languages.launcher import Launcher
from sistem_oss.akis.model.change import Base
from sistem_oss.akis.reach import launchers, packages, task_files
from sistem_oss.akis.reach.calls import PACKAGE_MANAGERS, Call, has_checker_name, tool_of
from sistem_oss.akis.reach.launchers import Arguments
from sistem_oss.akis.reach.places import Places, as_folder
from sistem_oss.akis.reach.values import ROOT, Scope
from sistem_oss.akis.reach.walk import Walker
from sistem_oss.akis.runners.registry import PROGRAMS
from sistem_oss.akis.syntax.bash.parser import parse_loosely
from sistem_oss.ortak.errors import AvluError

# The options by which test runners load a file.
_LOADING_OPTIONS = {"-c", "--config", "--config-file", "--rcfile", "-r", "--require", "--import"}
MOST_CALLS = 200_000
_BUILD_TOOLS = {*PACKAGE_MANAGERS, "go", "cargo", "mvn", "gradle", "dotnet"}


class Commands:
    """What the done command and the items' commands rely on, as the base has it."""

    def __init__(self, done: str, items: Iterable[str], base: Base) -> None:
        #: The scripts, task files and settings that decide what the commands check.
        self.files: set[str] = set()
        #: The `tool` of each call, and sub-commands such as `clippy` and `vet`.
        self.tools: set[str] = set()
        self.package_scripts: set[str] = set()
        self.plugins: set[str] = set()
        self._places = Places(base)
        #: Folders that a command enters or puts on the module path.
        self.folders = self._places.folders
        self.calls: list[Call] = []
        self._base = base
        self._walker = Walker(self._run, self._places.matches)
        self._followed: set[tuple[str, ...]] = set()
        self._script_depth = 0
        self._in_item = False
        #: Scripts that the done command names, which may be a check or the product.
        self._unclear: list[str] = []
        self._has_checker = False
        try:
            self._read_all(done, items)
        except RecursionError:
            raise AvluError("the commands start each other too deeply; simplify them") from None

    def _read_all(self, done: str, items: Iterable[str]) -> None:
        self._read(done, Scope("", {}, []))
        # Beside a real test runner, `python app.py --version` runs the product, not a check.
        has_runner = any(c.runs_tests or c.tool in _BUILD_TOOLS for c in self.calls)
        if not (self._has_checker or has_runner):
            self.files.update(self._unclear)
        self._in_item = True
        for command in items:
            self._read(command, Scope("", {}, []))

    def _read(self, text: str, scope: Scope) -> None:
        self._walker.walk(parse_loosely(text), scope)

    def _run(self, words: list[str], scope: Scope, stdin: str = "") -> None:
        start = 0
        while start < len(words) and re.match(r"[\w\[\]]++\+?=", words[start]):
            if words[start].startswith("PYTHONPATH="):
                for folder in words[start].partition("=")[2].split(":"):
                    self._places.note_folder(self._places.folder(folder, scope))
            start += 1
        if start == len(words):
            return None
        program, *arguments = words[start:]
        if start:
            scope = scope.copy()
            for assignment in words[:start]:
                scope.assign(assignment)
        tool = tool_of(program)
        number = len(self.calls)
        self._record(program, arguments, scope)
        operands = [word for word in arguments if not word.startswith("-")]
        if tool in ("cd", "pushd", "popd"):
            self._places.change_folder(operands[0] if operands else None, scope)
        elif tool in ("eval", "trap"):
            self._read(" ".join(arguments[: 1 if tool == "trap" else None]), scope)
            self._note_followed(number)
        elif tool == "find" and "-exec" in arguments:
            self._run(arguments[arguments.index("-exec") + 1 :], scope)
        for launcher in registry.LAUNCHERS.get(tool, ()):
            if found := launchers.read(launcher, arguments):
                self._launch(tool, launcher, found, scope, stdin)
                return self._note_followed(number)
        program = self._places.program(program, scope)
        is_installed = tool in PROGRAMS or tool in _BUILD_TOOLS
        if program.endswith(registry.SCRIPT_ENDINGS):
            self._script(program, arguments, scope.copy(), by_shell=False)
        elif "/" in program and (not is_installed or self._base.has(scope.path(program))):
            self._script(program, arguments, scope.copy(), by_shell=True)
            if not is_installed:
                self._note_followed(number)
        if is_installed:
            self._load_settings(tool, arguments, scope)
        else:
            # An unknown program may be a wrapper, as in `docker compose run app ./check.sh`.
            for word in operands:
                if word.startswith("./") and word.endswith(".sh") and has_checker_name(word):
                    self._script(word, [], scope.copy(), by_shell=True)
        return None

    def _note_followed(self, number: int) -> None:
        if len(self.calls) > number + 1:
            self.calls[number] = self.calls[number]._replace(is_followed=True)

    def _record(self, program: str, arguments: list[str], scope: Scope) -> None:
        if len(self.calls) >= MOST_CALLS:
            raise AvluError(f"the commands reach more than the limit of {MOST_CALLS:,} others")
        folder = as_folder(scope.folder)
        here = "/".join([".."] * folder.count("/")) or "."
        program, *words = (word.replace(ROOT, here) for word in (program, *arguments))
        call = Call(tool_of(program), tuple(words), folder, program, self._walker.step)
        self.calls.append(call)
        self.tools.add(call.tool)

    def _launch(
        self, tool: str, launcher: Launcher, found: Arguments, scope: Scope, stdin: str
    ) -> None:
        if tool not in ("source", ".", "builtin", "command"):
            scope = scope.copy()
        for folder in found.values(launcher.folder):
            self._places.change_folder(folder, scope)
        files, operands = found.values(launcher.file), found.operands
        if launcher.runs == "sub-command":
            self.tools.update(operands[:1])
            return self._load_settings(tool, [*chain(*found.options), *operands], scope)
        if launcher.runs == "task":
            self._has_checker = True
            return self._tasks(tool, files or launcher.task_files.split(), operands, scope)
        self.files.update(
            path for name in files if "." in name for path in self._places.find(name, scope)
        )
        if modules := found.values(launcher.module):
            self._module(modules[0], operands, scope)
        elif code := found.values(launcher.inline):
            if launcher.runs != "script":
                self._read(f"{code[0]} {shlex.join(operands)}", scope)
        elif launcher.runs == "package" or found.values("--run"):
            self._package(launcher, found, scope)
        elif launcher.runs == "lines":
            for line in operands:
                self._read(re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", line), scope.copy())
        elif launcher.runs == "program":
            # `command -v x` only asks where x is.
            if not (tool == "command" and found.values("-v -V")):
                for folder in self._members(launcher, found, scope) or [scope.folder]:
                    scope.folder = folder
                    self._run(operands, scope, stdin)
        elif launcher.runs == "shell" and found.values("-c") and operands:
            scope.arguments = operands[1:]
            self._read(operands[0], scope)
        elif launcher.runs == "shell" and (not operands or found.values("-s")):
            self._read(stdin, scope)
        elif operands and not found.values("--test") and operands[0] != "-":
            if "node_modules/" in operands[0]:
                self._run([tool_of(operands[0]).partition(".")[0], *operands[1:]], scope)
            else:
                if tool_of(operands[0]) in PROGRAMS:
                    self._record(operands[0], operands[1:], scope)
                self._script(operands[0], operands[1:], scope, by_shell=launcher.runs == "shell")
        return None

    def _module(self, name: str, arguments: list[str], scope: Scope) -> None:
        path = name.replace(".", "/")
        is_product = "/" in path and not path.startswith(("scripts/", "tools/", "ci/"))
        if has_checker_name(path) and not is_product:
            for script in (f"{path}.py", f"{path}/__main__.py"):
                self._script(script, [], scope, by_shell=False)
        self._run([name, *arguments], scope)

    def _script(self, name: str, arguments: list[str], scope: Scope, *, by_shell: bool) -> None:
        """Protect a script that checks the work, and not one that is the work."""
        is_named = not self._in_item and not self._script_depth
        for path in self._places.find(name, scope):
            is_checker = has_checker_name(name) or has_checker_name(path) or (by_shell and is_named)
            if not (is_named or self._base.has(path)):
                continue
            if by_shell and (is_checker or not self._in_item):
                first_call = len(self.calls)
                self._follow_script(path, arguments, scope)
                is_checker |= any(call.runs_tests for call in self.calls[first_call:])
            if is_checker:
                self.files.add(path)
                self._has_checker |= is_named
            elif is_named:
                self._unclear.append(path)

    def _follow_script(self, path: str, arguments: list[str], scope: Scope) -> None:
        text = self._places.text(path)
        is_foreign = text.startswith("#!") and not re.match(r"#!.*sh\b", text)
        # A build tool's wrapper only fetches and starts that tool.
        is_foreign |= tool_of(path) in PROGRAMS
        if is_foreign or "\0" in text or not self._is_new(path, scope.folder, *arguments):
            return
        outer, scope.arguments = scope.arguments, [f"{ROOT}/{path}", *arguments]
        self._script_depth += 1
        self._read(text, scope)
        self._script_depth -= 1
        scope.arguments = outer

    def _tasks(self, tool: str, names: list[str], operands: list[str], scope: Scope) -> None:
        def read(name: str) -> str:
            paths = self._places.find(name, scope)
            self.files.update(paths)
            return "\n".join(map(self._places.text, paths))

        if not self._is_new(tool, scope.folder, *names, *operands):
            return
        if tool.endswith("make"):
            given = dict(word.split("=", 1) for word in operands if "=" in word)
            makefile = task_files.Makefile(scope.folder, given, read)
            for name in names:
                makefile.load(name)
            # `-j 4` may or may not take its number.
            goals = [word for word in operands if "=" not in word and not word.isdecimal()]
            lines = makefile.commands(goals)
        else:
            text = "\n".join(map(read, names))
            lines = task_files.recipe_lines(text, operands, is_yaml=tool == "task")
        for line in lines:
            self._read(line, Scope(scope.folder, dict(scope.variables), []))

    def _package(self, launcher: Launcher, found: Arguments, scope: Scope) -> None:
        operands = [*filter(None, found.values("--run")), *found.operands]
        count = len(operands) if launcher.several else 1
        names, rest = operands[:count], [word for word in operands[count:] if word != "--"]
        if names == ["run"]:
            names, rest = rest[:1], rest[1:]
        here = packages.nearest(self._base, as_folder(scope.folder))
        folders = self._members(launcher, found, scope) or [here]
        known = [script for folder in folders for script in packages.scripts(self._base, folder)]
        for folder in folders:
            scripts = packages.scripts(self._base, folder)
            for name in ("test" if name in ("t", "tst") else name for name in names):
                matching = fnmatch.filter(scripts, name)
                if not matching and launcher.or_program and name != "test":
                    self._run([name, *rest], Scope(folder, {}, []))
                for script in matching or [name]:
                    self.package_scripts |= {f"pre{script}", script, f"post{script}"}
                    if script in scripts and self._is_new("script", folder, script, *rest):
                        self._places.note_folder(folder)
                        own = f"{scripts[script]} {shlex.join(rest)}"
                        for text in (
                            scripts.get(f"pre{script}"),
                            own,
                            scripts.get(f"post{script}"),
                        ):
                            self._read(text or "", Scope(folder, dict(scope.variables), []))
        for name in names if launcher.several else ():
            if not fnmatch.filter(known, name):
                # A task that is defined elsewhere, as in Nx's project.json.
                self._record(f"task {name}", [], scope)

    def _members(self, launcher: Launcher, found: Arguments, scope: Scope) -> list[str]:
        selectors = found.values(launcher.members)
        if not (launcher.always_everywhere or selectors or found.values(launcher.everywhere)):
            return []
        return packages.members(self._base, as_folder(scope.folder), selectors)

    def _load_settings(self, tool: str, arguments: list[str], scope: Scope) -> None:
        for option, value in pairwise(part for word in arguments for part in word.split("=", 1)):
            if option in _LOADING_OPTIONS and "." in value:
                self.files.update(self._places.find(value, scope))
            elif option == "-p" and tool == "pytest":
                self.plugins.add(value)

    def _is_new(self, *key: str) -> bool:
        """Whether this is the first such call. Scripts may call each other in a circle."""
        key = key[:12]
        is_new = key not in self._followed
        self._followed.add(key)
        return is_new
