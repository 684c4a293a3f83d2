"""Python: the names of its tests, and what pytest and unittest load."""

import fnmatch
from collections.abc import Callable, Collection, Iterable

from sistem_oss.akis.languages.language import (
    CommandFacts,
    Context,
    Danger,
    Language,
    Loading,
)
from sistem_oss.akis.languages.python import doctests, imports, settings
from sistem_oss.akis.languages.python.launchers import LAUNCHERS
from sistem_oss.akis.model.change import Base, Change

# pytest does not look for tests in these, nor in any folder that starts with a dot.
_NOT_COLLECTED = ("build", "dist", "venv", "node_modules", "__pycache__")
_VENV = (
    b"bin lib lib64 include share man etc Scripts Lib Include "
    b"pyvenv.cfg .gitignore .lock CACHEDIR.TAG"
)
_TOP_LEVEL_TEST = r"(?:async )?def test|class (?:Test|\w++\([\w.]*TestCase)"


class _Loading(Loading):
    configuration_names = (
        *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
        ".coveragerc",
    )
    shared_files = ("pyproject.toml", "setup.cfg", "tox.ini", "entry_points.txt", *settings.RUN_BY)
    loadable_endings = imports.MODULE_SUFFIXES

    def loaded_from(self, folder_name: str) -> list[str]:
        if folder_name.lower().endswith((".dist-info", ".egg-info")):
            return ["entry_points.txt", "conftest.py"]
        if folder_name in imports.RUNNER_MODULES:
            return ["__init__.py", "__init__.pyc", "__main__.py"]
        is_skipped = folder_name.startswith(".") or folder_name in _NOT_COLLECTED
        return [] if is_skipped else ["conftest.py"]

    def test_settings(self, name: str, text: str, commands: CommandFacts, original: str) -> object:
        return settings.of(name, text, commands)

    def may_change_settings(self, change: Change, context: Context) -> bool:
        return change.name == "entry_points.txt" and settings.is_own_plugin(change, context.base)

    def dangers(self, context: Context) -> Danger:
        return imports.Imports(context).danger


class Python(Language):
    suffixes = ("py",)
    caches = (
        *("__pycache__/", ".pytest_cache/", ".ruff_cache/", ".mypy_cache/", ".dmypy.json"),
        *(".hypothesis/", ".benchmarks/", ".tox/", ".nox/", ".eggs/", "*.egg-info/", ".pixi/"),
        *(".coverage", ".coverage.*", "htmlcov/"),
    )
    dependency_folders = (".venv",)
    script_endings = (".py",)
    launchers = LAUNCHERS
    loading = _Loading()

    def own_files(self, folder_name: bytes, names: Collection[bytes]) -> Collection[bytes]:
        return _VENV.split() if b"pyvenv.cfg" in names else ()

    def may_hold(self, path: str, group: str) -> bool:
        return False

    def top_level_test(self, path: str, context: Context) -> str:
        patterns = settings.test_patterns(context.scripts)
        is_collected = any(fnmatch.fnmatch(f"/{path}", f"*/{pattern}") for pattern in patterns)
        return _TOP_LEVEL_TEST if is_collected else ""

    def is_product_code(self, path: str, base: Base, changes: Iterable[Change]) -> bool:
        return path.endswith(".py") and imports.is_imported_by_its_package(path, base, changes)

    def is_test_support(self, change: Change, context: Context) -> bool:
        is_marker = change.name == "__init__.py" and context.in_test_folder(change.path)
        is_package_of_tests = is_marker and not context.base.has(change.folder[:-1] + ".py")
        return change.name == "conftest.py" or (
            is_package_of_tests and _holds_tests(change, context)
        )

    def traces(self, folder: str, stem: str) -> list[str]:
        return [f"{folder}__pycache__", ".pytest_cache/v/cache/*"]

    def runs_inline_tests(self, context: Context) -> bool:
        return doctests.runs_docstrings(context)

    def as_doc_comment(self, path: str, context: Context) -> Callable[[str], str] | None:
        if not doctests.runs_document(path, context):
            return None
        return lambda text: 'r"""' + text.replace('"""', "'''") + '\n"""\n'


def _holds_tests(change: Change, context: Context) -> bool:
    """A package with no test in it may be there to answer an import, as `tests/app/` would."""
    names = (*context.base.below(change.folder), *context.changes)
    return any(imports.has_test_name(path) for path in names if path.startswith(change.folder))
