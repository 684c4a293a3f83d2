"""New Python modules that a test run would import in place of another, or before any test."""

import re
import sys

from sistem_oss.akis.rules import test_files
from sistem_oss.akis.rules.facts import Base, Change, folder_of, folders_above
from sistem_oss.akis.rules.runner_commands import Commands
from sistem_oss.akis.rules.runner_files import MODULE_SUFFIXES, RUNNER_MODULES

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
_SHADOWS = "A test run would import this file in place of `{}`; rename it"


class Changes:
    """What else has happened in the lane."""

    def __init__(self, changes: list[Change]) -> None:
        self._existing = {change.path: change for change in changes if change.existed}
        self.added = {change.path for change in changes if not change.existed}

    def deleted(self, path: str) -> bool:
        return path in self._existing and None in self._existing[path].versions()


def danger(change: Change, base: Base, commands: Commands, changes: Changes) -> str | None:
    """Why the test runner would load this new file."""
    if change.existed or not change.name.endswith(MODULE_SUFFIXES):
        return None
    folder, module = change.folder, change.name.partition(".")[0]
    if module in ("__init__", "__main__"):
        near_tests = not folder or test_files.in_test_folder(change.path, base)
        if module == "__init__" and near_tests and any(map(_has_code, change.texts())):
            return "The test runner imports this file before any test, so it must stay empty"
        if not folder or (module == "__main__" and base.has(folder + "__init__.py")):
            return None
        folder, module = folder_of(folder), folder.split("/")[-2]
        # A package is found before the module of its name.
        hidden = f"{folder}{module}.py"
        if base.has(hidden) and (change.ignored or test_files.is_test(hidden, base)):
            return _SHADOWS.format(hidden)
    if not folder and _exists(module, "src/", base) and not _exists(module, "", base):
        # Unless the module is being moved up, the tests would run a copy that is never shipped.
        originals = (f"src/{module}.py", *base.children(f"src/{module}/"))
        if not any(map(changes.deleted, originals)):
            return _SHADOWS.format(f"src/{module}")
    if _shadows(module, folder, base, commands, changes.added):
        return _SHADOWS.format(module)
    return None


def _has_code(text: str) -> bool:
    import ast

    try:
        # As bytes, so that a `coding:` line means here what it means to Python.
        body = ast.parse(text.encode()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return not all(isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant) for s in body)


def _shadows(module: str, folder: str, base: Base, commands: Commands, added: set[str]) -> bool:
    is_runner = module in RUNNER_MODULES or module in _CHECKERS & commands.tools
    is_standard = module in sys.stdlib_module_names
    if folder in commands.folders:
        plugin = module.startswith("pytest_") and not _exists(module, folder, base)
        return is_runner or plugin or (is_standard and folder not in ("src/", "lib/"))
    if folder in ("src/", "lib/"):
        return is_runner
    is_package = base.has(folder + "__init__.py") or folder + "__init__.py" in added
    if is_package and "unittest" not in commands.tools:
        return False
    # The runner puts a folder of tests at the front of the module path.
    tests = [p for p in base.children(folder) if p.endswith(".py") and test_files.has_test_name(p)]
    new_tests = any(folder_of(path) == folder and test_files.has_test_name(path) for path in added)
    if not (tests or base.has(folder + "conftest.py") or new_tests):
        return False
    if test_files.has_test_name(f"{module}.py"):
        return False
    roots = {above + sub for above in folders_above(folder) for sub in ("", "src/", "lib/")}
    if (
        is_runner
        or is_standard
        or any(_exists(module, r, base) for r in (roots | {*commands.folders}) - {folder})
    ):
        return True
    imported = re.compile(rf"^[ \t]*+(?:from|import) {re.escape(module)}\b", re.M)
    in_tests = test_files.in_test_folder(f"{folder}{module}.py", base)
    return in_tests and any(imported.search(base.text(path)) for path in tests)


def _exists(module: str, folder: str, base: Base) -> bool:
    package = base.children(f"{folder}{module}/")
    return base.has(f"{folder}{module}.py") or any(path.endswith(".py") for path in package)
