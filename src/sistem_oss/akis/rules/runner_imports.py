"""New Python modules that a test run would import in place of another, or before any test."""

import functools
import re
import sys

from sistem_oss.akis.bash.command_reader import Commands
from sistem_oss.akis.rules.facts import Base, Change, folder_of, folders_above
from sistem_oss.akis.rules.runner_files import MODULE_SUFFIXES, RUNNER_MODULES
from sistem_oss.akis.rules.test_files import has_test_name, in_test_folder, is_test

_CHECKERS = {
    "coverage",
    "mypy",
    "ruff",
    "tox",
    "nox",
    "flake8",
    "pylint",
    "black",
    "pyright",
    "pip",
}
_SOURCE_FOLDERS = ("src/", "lib/")


class Imports:
    def __init__(self, base: Base, commands: Commands, changes: list[Change]) -> None:
        self._base = base
        self._commands = commands
        self._changes = {change.path: change for change in changes}
        self._with_new_tests = {
            c.folder for c in changes if not c.existed and has_test_name(c.path)
        }
        # A lane may add thousands of files to one folder.
        self._tests_in = functools.cache(self._find_tests)
        self._imported_in = functools.cache(self._find_imports)

    def danger(self, change: Change) -> str | None:
        """Why the test runner would load this new file."""
        if change.existed or not change.name.endswith(MODULE_SUFFIXES):
            return None
        near_tests = not change.folder or in_test_folder(change.path, self._base)
        if (
            change.name.startswith("__init__.")
            and near_tests
            and any(map(_has_code, change.texts()))
        ):
            return "The test runner imports this file before any test, so it must stay empty"
        hidden = self._hidden_by(change)
        return hidden and f"A test run would import this file in place of `{hidden}`; rename it"

    def _hidden_by(self, change: Change) -> str | None:
        base = self._base
        folder, module = change.folder, change.name.partition(".")[0]
        if module in ("__init__", "__main__"):
            if not folder or (module == "__main__" and base.has(folder + "__init__.py")):
                return None
            folder, module = folder_of(folder), folder.split("/")[-2]
            # A package is found before the module of its name.
            namesake = f"{folder}{module}.py"
            if base.has(namesake) and (change.ignored or is_test(namesake, base)):
                return namesake
        if not folder and self._exists(module, "src/") and not self._exists(module, ""):
            # Unless the module is being moved up, the tests would run a copy that never ships.
            originals = (f"src/{module}.py", *base.children(f"src/{module}/"))
            if not any(
                p in self._changes and None in self._changes[p].versions() for p in originals
            ):
                return f"src/{module}"
        return module if self._shadows(module, folder) else None

    def _shadows(self, module: str, folder: str) -> bool:
        base, commands = self._base, self._commands
        is_runner = module in RUNNER_MODULES or (module in _CHECKERS and module in commands.tools)
        is_standard = module in sys.stdlib_module_names
        if folder in commands.folders:
            plugin = module.startswith("pytest_") and not self._exists(module, folder)
            return is_runner or plugin or (is_standard and folder not in _SOURCE_FOLDERS)
        if folder in _SOURCE_FOLDERS:
            return is_runner
        if has_test_name(f"{module}.py") or not self._is_on_the_path(folder):
            return False
        roots = {above + sub for above in folders_above(folder) for sub in ("", *_SOURCE_FOLDERS)}
        others = roots.union(commands.folders) - {folder}
        if is_runner or is_standard or any(self._exists(module, root) for root in others):
            return True
        return in_test_folder(f"{folder}{module}.py", base) and module in self._imported_in(folder)

    def _is_on_the_path(self, folder: str) -> bool:
        """The runner puts a folder of tests first on the module path, unless it is a package."""
        marker = folder + "__init__.py"
        is_package = self._base.has(marker) or marker in self._changes
        if is_package and "unittest" not in self._commands.tools:
            return False
        has_tests = bool(self._tests_in(folder)) or folder in self._with_new_tests
        return has_tests or self._base.has(folder + "conftest.py")

    def _find_tests(self, folder: str) -> list[str]:
        return [p for p in self._base.children(folder) if p.endswith(".py") and has_test_name(p)]

    def _find_imports(self, folder: str) -> set[str]:
        texts = map(self._base.text, self._tests_in(folder))
        return {m for text in texts for m in re.findall(r"(?m)^[ \t]*+(?:from|import) (\w+)", text)}

    def _exists(self, module: str, folder: str) -> bool:
        package = self._base.children(f"{folder}{module}/")
        return self._base.has(f"{folder}{module}.py") or any(p.endswith(".py") for p in package)


def _has_code(text: str) -> bool:
    import ast

    try:
        # As bytes, so that a `coding:` line means here what it means to Python.
        body = ast.parse(text.encode()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return not all(isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant) for s in body)
