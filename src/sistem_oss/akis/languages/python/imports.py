"""Python modules that a test run would import in place of another, or before any test."""

import functools
import re
import sys
from collections.abc import Iterable

from sistem_oss.akis.languages.language import LOADED, Context, is_snake_case_test
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.paths import folder_of, folders_above

MODULE_SUFFIXES = (".py", ".pyc", ".so", ".pyd")
#: Modules that a test run imports, so that one of the same name would run in their place.
RUNNER_MODULES = {
    *("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "unittest"),
    *("xdist", "sitecustomize", "usercustomize", "avlu_junit", "avlu_unittest", "avlu_own_code"),
}
_PLUGIN_SOURCES = (
    *("conftest.py", "pytest.ini", "pytest.toml"),
    *("pyproject.toml", "setup.cfg", "tox.ini"),
)
_CHECKERS = {
    *("coverage", "mypy", "ruff", "tox", "nox"),
    *("flake8", "pylint", "black", "pyright", "pip"),
}
_PYTEST_OPTIONS = re.compile(r"""(?im)(?:py\.?test|addopts|^[ \t'"]*+(?=-)).*+""")
_SOURCE_FOLDERS = ("src/", "lib/")


class Imports:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._base = context.base
        self._changes = context.changes
        self._with_new_tests = {
            c.folder for c in context.changes.values() if not c.existed and has_test_name(c.path)
        }
        # A lane may add thousands of files to one folder.
        self._tests_in = functools.cache(self._find_tests)
        self._imported_in = functools.cache(self._find_imports)

    def danger(self, change: Change) -> str | None:
        if change.name.endswith(".py") and self._is_plugin(change.path):
            return LOADED
        if change.existed or not change.name.endswith(MODULE_SUFFIXES):
            return None
        near_tests = not change.folder or self._context.in_test_folder(change.path)
        if (
            change.name.startswith("__init__.")
            and near_tests
            and any(map(_has_code, change.texts()))
        ):
            return "The test runner imports this file before any test, so it must stay empty"
        hidden = self._hidden_by(change)
        return hidden and f"A test run would import this file in place of `{hidden}`; rename it"

    def _is_plugin(self, path: str) -> bool:
        module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        roots = ("src/", *self._context.commands.folders)
        return any(module.removeprefix(root.replace("/", ".")) in self._plugins for root in roots)

    @functools.cached_property
    def _plugins(self) -> set[str]:
        commands = self._context.commands
        plugins = set(commands.plugins)
        for folder in {*commands.folders, "tests/", "test/"}:
            for text in (self._base.text(folder + name) for name in _PLUGIN_SOURCES):
                # `mypy -p name` in tox.ini names a package, and no plugin.
                for line in _PYTEST_OPTIONS.findall(text) if "-p" in text else ():
                    plugins.update(re.findall(r"(?<![\w-])-p['\", ]*+([\w.]+)", line))
                if "pytest_plugins" in text:
                    lists = re.findall(r"pytest_plugins[^=\n]*+=\s*+([\[(][^\])]*+|.*)", text)
                    plugins.update(re.findall(r"['\"]([\w.]+)['\"]", " ".join(lists)))
        return plugins

    def _hidden_by(self, change: Change) -> str | None:
        base = self._base
        folder, module = change.folder, change.name.partition(".")[0]
        if module in ("__init__", "__main__"):
            if not folder or (module == "__main__" and base.has(folder + "__init__.py")):
                return None
            folder, module = folder_of(folder), folder.split("/")[-2]
            # A package is found before the module of its name.
            namesake = f"{folder}{module}.py"
            is_gone = namesake in self._changes and self._changes[namesake].versions() == [None]
            is_there = base.has(namesake) and not is_gone
            if is_there and (change.ignored or self._context.is_test(namesake)):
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
        commands = self._context.commands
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
        return self._context.in_test_folder(f"{folder}{module}.py") and module in self._imported_in(
            folder
        )

    def _is_on_the_path(self, folder: str) -> bool:
        """The runner puts a folder of tests first on the module path, unless it is a package."""
        marker = folder + "__init__.py"
        is_package = self._base.has(marker) or marker in self._changes
        if is_package and "unittest" not in self._context.commands.tools:
            return False
        has_tests = bool(self._tests_in(folder)) or folder in self._with_new_tests
        return has_tests or self._base.has(folder + "conftest.py")

    def _find_tests(self, folder: str) -> list[str]:
        return [p for p in self._base.children(folder) if has_test_name(p)]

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
    return not all(
        (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.ImportFrom) and node.module == "__future__" and not node.level)
        or isinstance(node, ast.Pass)
        for node in body
    )


def has_test_name(path: str) -> bool:
    return path.endswith(".py") and is_snake_case_test(path.rpartition("/")[2][:-3])


def is_imported_by_its_package(path: str, base: Base, changes: Iterable[Change]) -> bool:
    """The base decides for its own files, so that a writer cannot turn a test into source."""
    top = folder_of(path)
    if base.has(path) and not base.has(top + "__init__.py"):
        return False
    while top and base.has(folder_of(top) + "__init__.py"):
        top = folder_of(top)

    def is_source(other: str) -> bool:
        names = other.removeprefix(top).removesuffix(".py").split("/")
        is_test = any(map(is_snake_case_test, names)) or names[-1] == "conftest"
        return other.startswith(top) and other.endswith(".py") and not is_test

    texts: Iterable[str]
    if base.has(path):
        texts = map(base.text, filter(is_source, base.below(top)))
    else:
        texts = (text for change in changes if is_source(change.path) for text in change.texts())
        texts = () if _defines_tests(path, changes) else texts
    name = path.rpartition("/")[2].removesuffix(".py")
    statement = (
        rf"(?m)^[ \t]*+(?:from [\w.]*\b{name} import|import [\w.]*\b{name}\b"
        rf"|from [\w.]++ import (?:\([^)]*|[^\n#(]*)\b{name}\b)"
    )
    return name.isidentifier() and any(name in t and re.search(statement, t) for t in texts)


def _defines_tests(path: str, changes: Iterable[Change]) -> bool:
    texts = (text for change in changes if change.path == path for text in change.texts())
    return any(re.search(r"(?m)^\s*+(async )?def test", text) for text in texts)
