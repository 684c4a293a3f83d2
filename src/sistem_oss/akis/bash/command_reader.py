"""Follows a contract's commands to the scripts, task files and package scripts that they run."""

import json
import posixpath
import re
from collections.abc import Iterable
from itertools import pairwise, takewhile

from sistem_oss.akis.rules.facts import Base
from sistem_oss.akis.rules.runner_files import TASK_FILES

_WRAPPERS = {
    *("env", "time", "timeout", "exec", "nice", "sudo", "command", "xvfb-run", "cross-env"),
    *("uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "bundle", "npx", "run", "c8", "nyc"),
    *("if", "then", "elif", "else", "while", "until", "do", "!", "{", "coverage"),
}
_SHELLS = {"bash", "sh", "zsh", "dash", "source", ".", "pwsh", "powershell"}
_INTERPRETERS = {"python", "py", "pypy", "node", "tsx", "ts-node", "deno", "ruby", "perl", "php"}
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
_BUILT_IN_RUNNER = "node --test"
_TEST_RUNNERS = {
    _BUILT_IN_RUNNER,
    *("pytest", "unittest", "tox", "nox", "jest", "vitest", "mocha", "ava", "tap", "bats", "rspec"),
    *("cargo", "go", "mvn", "gradle", "dotnet", "ctest", *_PACKAGE_MANAGERS, *TASK_FILES),
}
_LOADING_FLAGS = ("-c", "--config", "--config-file", "--rcfile", "-r", "--require", "--import")
_CHECKER_WORDS = {"check", "checks", "verify", "ci", "lint", "kontrol", "dogrula", "bitti", "kabul"}
_CHECKER_WORDS |= {"test", "tests", "runtests", "runtest", "selftest", "gradlew", "mvnw"}
_MOST_FOLDERS = 32


class Commands:
    """What the done command and the items' commands lean on, as the base has it."""

    def __init__(self, done: str, items: Iterable[str], base: Base) -> None:
        self._base = base
        self.files: set[str] = set()
        #: The programs that are called, and the modules that are run with `-m`.
        self.tools: set[str] = set()
        self.package_scripts: set[str] = set()
        self.plugins: set[str] = set()
        #: Folders that a command enters or puts on the module path.
        self.folders = [""]
        self._scripts: list[tuple[str, bool]] = []
        self._read(done)
        named, self._scripts = self._scripts, []
        # Beside a real test runner, `python app.py --version` runs the product, not a check.
        alone = not self.tools & _TEST_RUNNERS and not any(_checks(*script) for script in named)
        for path, by_shell in named:
            if alone or _checks(path, by_shell):
                self._load(path)
        for command in items:
            self._read(command)
        while self._scripts:
            path, _ = self._scripts.pop()
            if _checks(path, False):
                self._load(path, must_exist=True)

    def _read(self, text: str) -> None:
        text = re.sub(r"(?m)^[ \t]*+#.*", "", text).replace("\\\n", " ").replace("$(MAKE)", "make")
        text = re.sub(r"\$[({]PYTHON\w*[)}]|\$PYTHON\b", "python", text)
        for command in re.split(r"[\n;&|()`]", text):
            self._follow([word.strip("'\"") for word in command.strip().lstrip("@+").split()])

    def _follow(self, words: list[str]) -> None:
        preamble = list(takewhile(_is_preamble, words))
        self.tools.update(preamble)
        for word in preamble:
            if word.startswith("PYTHONPATH="):
                for folder in word.partition("=")[2].strip("'\"").split(":"):
                    self._enter(folder.replace("$PWD/", ""))
        if preamble == words:
            return
        program, *arguments = words[len(preamble) :]
        tool = posixpath.basename(program).removesuffix(".exe").rstrip("0123456789.") or program
        self.tools.add(tool)
        values = [part for word in arguments for part in word.split("=", 1)]
        after = dict(pairwise(values))
        operands = [word for word in arguments if not word.startswith("-")]
        if tool == "cd" and operands:
            self._enter(operands[0])
        elif tool in ("include", "-include"):
            for path in operands:
                self._load(path)
        elif tool in TASK_FILES or tool == "gmake":
            self._enter(after.get("-C", ""))
            for path in [after["-f"]] if "-f" in after else TASK_FILES[tool.removeprefix("g")]:
                self._load(path)
        elif tool in _PACKAGE_MANAGERS or tool in ("run-s", "run-p", "npm-run-all"):
            self._enter(after.get("--prefix") or after.get("-C", ""))
            for name in operands:
                self._run_package_script("test" if name == "t" else name)
        elif tool in _SHELLS and re.fullmatch(r"-[a-z]*c", "".join(arguments[:1])):
            self._follow(arguments[1:])
        elif tool in _SHELLS:
            self._scripts += [(path, True) for path in operands if path != "pipefail"][:1]
        elif tool in _INTERPRETERS:
            self._interpret(arguments)
        elif "/" in program and tool not in _TEST_RUNNERS:
            self._scripts.append((program, not program.endswith((".py", ".js", ".rb"))))
        if tool in _TEST_RUNNERS or tool == "node":
            for flag, value in pairwise(values):
                if flag in _LOADING_FLAGS and "." in value:
                    self._load(value)
                elif flag == "-p" and tool == "pytest":
                    self.plugins.add(value)

    def _interpret(self, arguments: list[str]) -> None:
        for position, word in enumerate(arguments):
            if word == "-m" and position + 1 < len(arguments):
                module = arguments[position + 1].replace(".", "/")
                is_product = "/" in module and not module.startswith(("scripts/", "tools/", "ci/"))
                if _checks(module, False) and not is_product:
                    self._scripts += [(f"{module}.py", False), (f"{module}/__main__.py", False)]
                self._follow(arguments[position + 1 :])
                return
            if word in ("--test", "test"):
                self.tools.add(_BUILT_IN_RUNNER)
            if word in ("-c", "-e", "-p", "-", "--test", "test"):
                return
            is_value = position and arguments[position - 1] in (*_LOADING_FLAGS, "-W", "-X")
            if not word.startswith("-") and word != "run" and not is_value:
                self._scripts.append((word, False))
                return

    def _enter(self, folder: str) -> None:
        for parent in list(self.folders):
            path = posixpath.normpath(posixpath.join(parent, folder)) + "/"
            known = any(True for _ in self._base.children(path))
            if known and path not in self.folders and len(self.folders) < _MOST_FOLDERS:
                self.folders.append(path)

    def _load(self, name: str, *, must_exist: bool = False) -> None:
        for folder in list(self.folders):
            path = posixpath.normpath(posixpath.join(folder, name.replace("$PWD/", "")))
            if path in self.files or (must_exist and not self._base.has(path)):
                continue
            self.files.add(path)
            if not path.endswith((".py", ".js", ".cjs", ".mjs", ".ts", ".rb", ".json")):
                self._read(self._base.text(path))

    def _run_package_script(self, name: str) -> None:
        if name in self.package_scripts:
            return
        self.package_scripts |= {name, f"pre{name}", f"post{name}"}
        for folder in list(self.folders):
            try:
                scripts = json.loads(self._base.text(folder + "package.json"))["scripts"]
                texts = [str(scripts.get(prefix + name, "")) for prefix in ("pre", "", "post")]
            except (ValueError, LookupError, TypeError, AttributeError):
                continue
            self._read("\n".join(texts))


def _is_preamble(word: str) -> bool:
    if word == "-include":
        return False
    is_setting = "=" in word and word.partition("=")[0].isidentifier()
    return word in _WRAPPERS or word == "export" or is_setting or word[:1] in "-0123456789"


def _checks(path: str, by_shell: bool) -> bool:
    """Whether a script is there to check the work, as far as its name and kind tell."""
    name = posixpath.basename(path.removesuffix("/__main__.py"))
    return by_shell or not _CHECKER_WORDS.isdisjoint(re.split(r"[._-]", name.lower()))
