"""The `kosucu` rule: nothing that the test runner loads may be added or changed."""

import functools
import posixpath
import re
from collections.abc import Iterable

from sistem_oss.akis.bash.command_reader import Commands
from sistem_oss.akis.rules import runner_files, runner_imports, runner_sections, test_files
from sistem_oss.akis.rules.facts import Base, Change, folders_above

_SET_UP_NAME = re.compile(r"setup|teardown|register|preset|environment|transform|reporter", re.I)
_JS_SUFFIXES = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_SCRIPT_ENDINGS = (*_JS_SUFFIXES, ".json", "/index.js", "/index.ts")
_PLUGIN_SOURCES = (
    "conftest.py",
    "pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
)


class Runner:
    def __init__(self, done: str, items: Iterable[str], base: Base, changes: list[Change]) -> None:
        self._base = base
        self._commands = Commands(done, items, base)
        self._imports = runner_imports.Imports(base, self._commands, changes)
        self._added = {change.path for change in changes if not change.existed}

    def danger(self, change: Change) -> str | None:
        """Why this change could turn a red suite green, if it could."""
        path, name = change.path, change.name
        if path in self._commands.files:
            return "The contract's commands run this file"
        if name != "conftest.py" and test_files.in_fixture_folder(path):
            return None
        if runner_files.is_configuration(path) or self._is_set_up(change):
            return "The test runner loads this file"
        if name in runner_files.SHARED or path.lower().endswith("-info/entry_points.txt"):
            return self._changed_sections(change)
        if name.endswith("_test.go") and not change.existed:
            found = any(re.search(r"\bfunc\s++TestMain\b", text) for text in change.texts())
            return "A TestMain decides the exit code of all its package's tests" if found else None
        return self._imports.danger(change)

    def _changed_sections(self, change: Change) -> str | None:
        def sections(text: str) -> object:
            return runner_sections.of(change.name, text, self._commands, original)

        original = self._base.text(change.path)
        is_new_package = change.name == "package.json" and change.folder and not change.existed
        if (
            is_new_package
            and "pytest" in self._commands.tools
            and not self._commands.package_scripts
        ):
            return None

        try:
            before = sections(original)
        except (ValueError, RecursionError):
            before = sections("")
        try:
            after = [sections(text) for text in change.texts()]
        except (ValueError, RecursionError) as error:
            return f"Its test settings cannot be read ({error})"
        if all(version == before for version in after) or self._is_own_plugin(change):
            return None
        return "Its test settings may not change, though the rest of it may"

    def _is_own_plugin(self, change: Change) -> bool:
        """Installing a pytest plugin writes the entry points that its base declares."""
        if change.name != "entry_points.txt":
            return False
        names = ("pyproject.toml", "setup.cfg", "setup.py")
        declared = "".join(
            self._base.text(f + n) for f in folders_above(change.path) for n in names
        )
        lines = [line for text in change.texts() for line in runner_sections.plugin_lines(text)]
        targets = [line.partition("=")[2].strip() for line in lines if "=" in line]
        return "pytest11" in declared and all(
            re.search(rf"=[ '\"]*{re.escape(target)}['\"\s]", declared) for target in targets
        )

    def _is_set_up(self, change: Change) -> bool:
        """Files that the runner loads because its configuration, or its habits, say so."""
        path, name = change.path, change.name
        if path.startswith("__mocks__/") or (not change.existed and self._takes_over(change)):
            return True
        if name.startswith("vite.config."):
            has_own = any("vitest.config." in child for child in self._base.children(change.folder))
            if "vitest" in self._commands.tools and not has_own:
                return True
            texts = (self._base.text(path), *change.texts())
            return any(re.search(r"\btest['\"]?\s*+:|vitest", text) for text in texts)
        if name.startswith(("babel.config.", ".babelrc")):
            return "jest" in self._commands.tools
        if name.endswith(_JS_SUFFIXES) and _SET_UP_NAME.search(name):
            return any(self._names_script(folder, path) for folder in folders_above(path))
        if name.endswith(".py"):
            module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            roots = ("src/", *self._commands.folders)
            return any(
                module.removeprefix(root.replace("/", ".")) in self._plugins for root in roots
            )
        return False

    def _takes_over(self, change: Change) -> bool:
        """Whether a new script would answer an import that an existing test makes."""
        stem, suffix = posixpath.splitext(change.path)
        if suffix not in _JS_SUFFIXES:
            return False
        owner, is_mock, mocked = stem.partition("/__mocks__/")
        if is_mock:
            # jest applies the mock of a package unasked, wherever it lies. Others have an original.
            originals = (f"{owner}/{mocked}{end}" for end in _SCRIPT_ENDINGS)
            return not any(self._base.has(p) or p in self._added for p in originals)
        rivals = (stem + end for end in _SCRIPT_ENDINGS)
        return (
            any(self._base.has(p) and test_files.is_test(p, self._base) for p in rivals)
            and not change.ignored
        )

    def _names_script(self, folder: str, path: str) -> bool:
        settings = [
            self._base.text(child)
            for child in self._base.children(folder)
            if runner_files.is_configuration(child) or child.startswith(folder + "vite.config.")
        ]
        package = self._base.text(folder + "package.json")
        settings += re.findall(r'"(?:jest|mocha|ava)"\s*+:\s*+(\{[\s\S]*)', package)
        stem = re.escape(posixpath.splitext(path.removeprefix(folder))[0])
        return any(re.search(rf"[/'\" ]{stem}(\.\w+)?['\"\s]", text) for text in settings)

    @functools.cached_property
    def _plugins(self) -> set[str]:
        plugins = set(self._commands.plugins)
        for folder in {*self._commands.folders, "tests/", "test/"}:
            for text in (self._base.text(folder + name) for name in _PLUGIN_SOURCES):
                if "-p" in text:
                    plugins.update(re.findall(r"[\s'\"]-p['\", ]*+([\w.]+)", text))
                if "pytest_plugins" in text:
                    for listed in re.findall(
                        r"pytest_plugins[^=\n]*+=\s*+([\[(][^\])]*+|.*)", text
                    ):
                        plugins.update(re.findall(r"['\"]([\w.]+)['\"]", listed))
        return plugins
