"""Scripts that a JavaScript runner loads because its configuration, or its habits, say so."""

import posixpath
import re

from sistem_oss.akis.languages.language import LOADED, Context
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.paths import folders_above

_SET_UP_NAME = r"(?i)setup|teardown|register|preset|environment|transform|reporter"
_SUFFIXES = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_IMPORT_ENDINGS = (*_SUFFIXES, ".json", "/index.js", "/index.ts")


class SetUp:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._base = context.base

    def danger(self, change: Change) -> str | None:
        return LOADED if self._is_loaded(change) else None

    def _is_loaded(self, change: Change) -> bool:
        path, name = change.path, change.name
        if path.startswith("__mocks__/") or (not change.existed and self._takes_over(change)):
            return True
        if name.startswith("vite.config."):
            has_own = any("vitest.config." in child for child in self._base.children(change.folder))
            if "vitest" in self._context.commands.tools and not has_own:
                return True
            texts = (self._base.text(path), *change.texts())
            return any(re.search(r"\btest['\"]?\s*+:|vitest", text) for text in texts)
        if name.startswith(("babel.config.", ".babelrc")):
            return "jest" in self._context.commands.tools
        if name.endswith(_SUFFIXES) and re.search(_SET_UP_NAME, name):
            return any(self._is_named_in(folder, path) for folder in folders_above(path))
        return False

    def _takes_over(self, change: Change) -> bool:
        """Whether a new script would answer an import that an existing test makes."""
        stem, suffix = posixpath.splitext(change.path)
        if suffix not in _SUFFIXES:
            return False
        changes = self._context.changes
        owner, is_mock, mocked = stem.partition("/__mocks__/")
        if is_mock:
            # jest applies the mock of a package unasked, wherever it lies. Others have an original.
            originals = (f"{owner}/{mocked}{end}" for end in _IMPORT_ENDINGS)
            return not any(self._base.has(path) or path in changes for path in originals)
        rivals = (stem + end for end in _IMPORT_ENDINGS)
        return not change.ignored and any(
            self._base.has(path) and self._context.is_test(path) for path in rivals
        )

    def _is_named_in(self, folder: str, path: str) -> bool:
        settings = [
            self._base.text(child)
            for child in self._base.children(folder)
            if self._context.is_configuration(child) or child.startswith(folder + "vite.config.")
        ]
        package = self._base.text(folder + "package.json")
        settings += re.findall(r'"(?:jest|mocha|ava)"\s*+:\s*+(\{[\s\S]*)', package)
        stem = re.escape(posixpath.splitext(path.removeprefix(folder))[0])
        return any(re.search(rf"[/'\" ]{stem}(\.\w+)?['\"\s]", text) for text in settings)
