"""JavaScript and TypeScript: the names of their tests, and what their runners load."""

import json
import re
from collections.abc import Collection, Iterable

from sistem_oss.akis.languages.javascript import node_modules, set_up
from sistem_oss.akis.languages.javascript.launchers import LAUNCHERS
from sistem_oss.akis.languages.language import (
    CommandFacts,
    Context,
    Danger,
    Language,
    Loading,
    value_at,
)
from sistem_oss.akis.model.change import Base, Change

_TEST_ENDINGS = (".test", ".spec", ".test-d", ".tst", ".cy", "_test", "-test", "_spec", "-spec")
_PACKAGE_KEYS = ("jest", "mocha", "ava", "tap", "vitest", "c8", "nyc")
_COVERAGE_MARKS = b"coverage-final.json lcov.info clover.xml lcov-report tmp .tmp"
_SOURCE = r"(.+?)(?<!\.d)\.[cm]?tsx?"
_OUTPUT = r"(.+?)\.(?:[cm]?js|d\.[cm]?ts)(?:\.map)?"
_LAYOUT_FOLDERS = {"src", "source", "test", "tests", "dist", "build", "lib", "out", "cjs", "esm"}
_SUFFIXES = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "coffee")


class _Loading(Loading):
    configuration_names = (
        *(".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml", "node.config.json"),
        *(".taprc", "mocha.opts", "jasmine.json"),
    )
    configuration_beginnings = (
        *(
            "jest.config.",
            "jest.setup.",
            "jest-setup.",
            "setuptests.",
            "karma.conf.",
            "ava.config.",
        ),
        *("vitest.config.", "vitest.setup.", "vitest.workspace.", "vitest.projects."),
        *(".mocharc", ".nycrc", ".c8rc", "playwright.config.", "cypress.config."),
    )
    shared_files = ("package.json",)
    loadable_endings = tuple(
        f"{ending}.{suffix}" for suffix in _SUFFIXES for ending in _TEST_ENDINGS
    )

    def test_settings(self, name: str, text: str, commands: CommandFacts, original: str) -> object:
        document = json.loads(text or "{}", parse_float=str, parse_constant=str)
        scripts = value_at(document, "scripts")
        used = {
            name: script
            for name, script in (scripts.items() if isinstance(scripts, dict) else ())
            if name in commands.package_scripts
            or name in ("test", "pretest", "posttest")
            # A new `test:e2e` changes nothing that runs today.
            or (re.match(r"(pre|post)?test[:_-]", name) and f'"{name}"' in original)
        }
        return {"scripts": used} | {key: value_at(document, key) for key in _PACKAGE_KEYS}

    def may_change_settings(self, change: Change, context: Context) -> bool:
        """A new package is free where the commands test with another language's runner."""
        commands = context.commands
        is_elsewhere = not commands.tools.isdisjoint(("pytest", "unittest", "go", "cargo"))
        is_new = bool(change.folder) and not change.existed
        return is_new and is_elsewhere and not commands.package_scripts

    def dangers(self, context: Context) -> Danger:
        return set_up.SetUp(context).danger


class JavaScript(Language):
    suffixes = _SUFFIXES
    test_folders = (
        "__tests__",
        "__test__",
        "__snapshots__",
        "__mocks__",
        "__fixtures__",
        "__typetests__",
        "test-d",
        "cypress",
    )
    caches = (
        *(".nyc_output/", "*.tsbuildinfo", ".vite/", ".vite-temp/", ".vitest/", ".eslintcache"),
        *(".tap/", ".npm/", ".npm-cache/", "npm-debug.log*"),
        *(".turbo/", ".nx/", "playwright-report/"),
    )
    dependency_folders = ("node_modules",)
    script_endings = (".js", ".cjs", ".mjs", ".ts", ".mts", ".cts")
    launchers = LAUNCHERS
    loading = _Loading()

    def own_files(self, folder_name: bytes, names: Collection[bytes]) -> Collection[bytes]:
        is_report = folder_name == b"coverage" and any(m in names for m in _COVERAGE_MARKS.split())
        is_playwrights = folder_name == b"test-results" and b".last-run.json" in names
        return names if is_report or is_playwrights else ()

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        return stem == "test" or stem.startswith("test-") or stem.endswith(_TEST_ENDINGS)

    def top_level_test(self, path: str, context: Context) -> str:
        return r"(?:describe|it|test)(?:\.\w++)*+\("

    def is_product_code(self, path: str, base: Base, changes: Iterable[Change]) -> bool:
        """A new module such as ab-test.js, which declares no test and which the source imports."""
        stem, _, suffix = path.rpartition("/")[2].rpartition(".")
        if suffix not in self.suffixes or "." in stem or base.has(path):
            return False
        imported = rf"""(?:from |require\(|import\()['"][\w./@~-]*/{re.escape(stem)}(\.\w+)?['"]"""
        is_imported = False
        for change in (c for c in changes if c.name.rpartition(".")[2] in self.suffixes):
            text = "\n".join(change.texts())
            if re.search(r"\b(?:it|test|describe)[(.]\W", text):
                if change.path == path:
                    return False
            elif not re.search(r"test|spec", change.path):
                is_imported |= bool(re.search(imported, text))
        return is_imported

    def build_name(self, path: str, *, is_output: bool) -> str | None:
        if not (match := re.fullmatch(_OUTPUT if is_output else _SOURCE, path)):
            return None
        *folders, stem = match[1].split("/")
        return "/".join([*(name for name in folders if name not in _LAYOUT_FOLDERS), stem])

    def traces(self, folder: str, stem: str) -> list[str]:
        return ["node_modules/.vite/vitest"]

    def runs_inline_tests(self, context: Context) -> bool:
        return "includeSource" in context.scripts

    def require_own_code(self, root: str, base: Base) -> None:
        node_modules.require_own_packages(root, base)
