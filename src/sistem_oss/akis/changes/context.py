"""What the rules know of a lane besides one change. Each part is worked out when first needed."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from sistem_oss.akis.changes import what_is_a_test
from sistem_oss.akis.changes.runner_files import Runner
from sistem_oss.akis.languages import registry
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.terms import GROWING, Terms
from sistem_oss.akis.reach.command_reader import Commands

# These load the parsers, which a hook before an ordinary edit does not need.
if TYPE_CHECKING:
    from sistem_oss.akis.changes.renames import Renames
    from sistem_oss.akis.changes.versions import Versions


class RuleContext:
    def __init__(self, terms: Terms, base: Base, changes: list[Change]) -> None:
        self.terms = terms
        self.base = base
        self.changes: Mapping[str, Change] = {change.path: change for change in changes}
        self.is_test = functools.cache(self._is_test)
        self.has_inline_tests = functools.cache(self._has_inline_tests)

    def danger(self, change: Change) -> str | None:
        """Why this change to the runner's set-up could turn a red suite green, if it could."""
        return self.runner.danger(change)

    @functools.cached_property
    def runner(self) -> Runner:
        return Runner(self)

    @functools.cached_property
    def counted(self) -> list[Change]:
        """The changes, less the ignored files that the test runner does not load."""
        return [c for c in self.changes.values() if not c.ignored or self.danger(c)]

    @functools.cached_property
    def writers(self) -> list[Change]:
        """Of those, the writer's own: neither frozen nor just as they were approved."""
        return [c for c in self.counted if c.path not in self.terms.frozen and not c.is_approved]

    @functools.cached_property
    def guarded(self) -> list[Change]:
        """Of those, the ones that `--muaf` does not set free. Nothing frees a lost project."""
        terms = self.terms
        return [c for c in self.writers if c.path not in terms.exempt or c.path in terms.lost]

    @functools.cached_property
    def commands(self) -> Commands:
        return Commands(self.terms.done, self.terms.item_commands, self.base)

    @functools.cached_property
    def scripts(self) -> str:
        """The text of the commands, the scripts that they reach, and the runners' settings."""
        near = (path for folder in self.commands.folders for path in self.base.children(folder))
        paths = {*self.commands.files, *filter(registry.holds_settings, near)}
        return "\n".join(
            [self.terms.done, *self.terms.item_commands, *map(self.base.text, sorted(paths))]
        )

    def _is_test(self, path: str) -> bool:
        listed = self.terms.tests.decide(path)
        if listed is not None:
            return listed
        change = self.changes.get(path)
        if what_is_a_test.is_test(path, self.base, self.changes.values()):
            return not (change and change.ignored and path in self._built)
        # Only a changed file is worth reading.
        return bool(change and not change.ignored and what_is_a_test.declares_tests(change, self))

    @functools.cached_property
    def _built(self) -> set[str]:
        """The ignored files that a compiler made from others."""
        ignored = {path for path, change in self.changes.items() if change.ignored}
        sources = {*self.base.below(""), *self.changes} - ignored
        return {path for each in registry.LANGUAGES for path in each.outputs_of(sources, ignored)}

    def is_growing_support(self, change: Change) -> bool:
        """Whether a file that the runner loads, such as conftest.py, may grow like a test."""
        if self.terms.mode != GROWING or change.ignored:
            return False
        return any(each.is_test_support(change, self) for each in registry.LANGUAGES)

    def is_test_code(self, change: Change) -> bool:
        return self.is_test(change.path) or self.is_growing_support(change)

    def _has_inline_tests(self, suffix: str) -> bool:
        return suffix in registry.BY_SUFFIX and registry.BY_SUFFIX[suffix].runs_inline_tests(self)

    @functools.cached_property
    def versions(self) -> "Versions":
        from sistem_oss.akis.changes.versions import Versions

        return Versions(self)

    @functools.cached_property
    def renames(self) -> "Renames":
        from sistem_oss.akis.changes.renames import Renames

        return Renames(self.versions)

    def as_source(self, path: str) -> tuple[str, Callable[[str], str]] | None:
        """If the suite runs tests inside this file: the name and the form to parse it in."""
        if self.has_inline_tests(path.rpartition(".")[2]):
            return path, str
        for each in registry.LANGUAGES:
            if wrap := each.as_doc_comment(path, self):
                return f"{path}.{each.suffixes[0]}", wrap
        return None

    def in_test_folder(self, path: str) -> bool:
        return what_is_a_test.in_test_folder(path, self.base)

    def is_configuration(self, path: str) -> bool:
        return registry.is_configuration(path)
