"""Go: the names of its tests, and what `go test` loads."""

import re

from sistem_oss.akis.languages.language import Context, Danger, Language, Loading
from sistem_oss.akis.languages.launcher import Launcher
from sistem_oss.akis.model.change import Change

TEST_MAIN = r"\bfunc\s++TestMain\b"
_LAUNCHERS = {"go": [Launcher("sub-command", folder="-C")]}


class _Loading(Loading):
    loadable_endings = ("_test.go",)

    def dangers(self, context: Context) -> Danger:
        def danger(change: Change) -> str | None:
            is_new_test = change.name.endswith("_test.go") and not change.existed
            if is_new_test and any(re.search(TEST_MAIN, t) for t in change.texts()):
                return "A TestMain decides the exit code of all its package's tests"
            return None

        return danger


class Go(Language):
    suffixes = ("go",)
    groups_by_package = True
    test_folders = ("testdata",)
    launchers = _LAUNCHERS
    loading = _Loading()

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        return stem.endswith("_test")

    def may_hold(self, path: str, group: str) -> bool:
        """The group is the package's folder, or in JUnit its import path."""
        folder = path.rpartition("/")[0]
        return f"/{group}".endswith(f"/{folder}") or (not folder and "." in group)

    def is_test_support(self, change: Change, context: Context) -> bool:
        return change.name.endswith("_test.go")
