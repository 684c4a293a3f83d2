"""Which changed files are tests, and trees that pair one side's tests with the other's source."""

import functools
import re
from collections.abc import Collection

from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.growth.inline import has_changed_inline_tests, with_inline_tests_of
from sistem_oss.akis.languages.registry import has_test_name
from sistem_oss.akis.model.paths import decode, encode, folders_above
from sistem_oss.akis.runs.approving import hidden_versions
from sistem_oss.akis.runs.shell.copies import Overlay
from sistem_oss.ortak.git.entry import FILE, Version


class MixedTrees:
    def __init__(self, changes: Changes, runner_files: Collection[str] = ()) -> None:
        """`runner_files` are the changed files that the `kosucu` rule refuses."""
        self._changes = changes
        terms, context = changes.terms, changes.context
        #: The writer's own changes: neither frozen nor just as they were approved.
        self._work = [
            path
            for path in sorted({*changes.differing, *terms.approved})
            if path not in terms.frozen and not context.changes[path].is_approved
        ]
        self._runner_files = runner_files
        self.test_files = [p for p in self._work if changes.is_test_code(p)]

    @functools.cached_property
    def with_inline_tests(self) -> list[str]:
        """Source files and documents in which tests were added or changed."""

        def has_changed(path: str) -> bool:
            name, wrap = self._changes.context.as_source(path) or ("", str)
            return bool(name) and has_changed_inline_tests(
                name, wrap(self._old(path)), wrap(self._new(path)), doctests=True
            )

        return list(filter(has_changed, set(self._work).difference(self.test_files)))

    @property
    def protected_tests(self) -> list[str]:
        """The files whose tests the second run takes from the base."""
        exempt = self._changes.terms.exempt
        paths = (*self.test_files, *self.with_inline_tests, *self._changes.ignored_tests)
        return sorted(path for path in paths if path not in exempt)

    def old_tests_on_new_source(self) -> Overlay:
        protected = set(self.protected_tests)
        overlay = self._as_given(
            {*protected.difference(self.with_inline_tests), *self._runner_files}
        )
        for path in protected.intersection(self.with_inline_tests):
            if self._changes.text_on_disk(path) is not None:
                overlay[path] = self._mixed(path, self._new(path), self._old(path))
        overlay |= self._renamed(overlay, protected)
        # A command that names one of the writer's new files must still find it.
        overlay |= {path: overlay.get(path) or Version(b"") for path in self.named_new_tests}
        return overlay | hidden_versions(self._changes.terms.hidden)

    @functools.cached_property
    def named_new_tests(self) -> list[str]:
        """New test files that the commands name: by path, by module or by their new folder."""
        base, context = self._changes.base, self._changes.context
        words = {word.strip("./") for word in re.findall(r"[\w./-]+", context.terms.done)}

        def is_named(path: str) -> bool:
            module = path.rpartition(".")[0].split("/")
            names = {f[:-1] for f in folders_above(path) if not any(base.children(f))}
            if has_test_name(path) or "--test" in words:
                names |= {module[-1], ".".join(module)} - {"test"}
            # An empty Go file does not build, and Go needs none.
            return path in context.scripts or (bool(names & words) and not path.endswith(".go"))

        new = (path for path in self.protected_tests if not base.has(path))
        return [path for path in new if path in self.test_files and is_named(path)]

    @property
    def asks_for_new_tests(self) -> bool:
        """Whether the done command cannot get through without a test that the writer brought."""
        picked = re.findall(r"([\w./-]+)::([\w:]+)", self._changes.context.terms.done)
        return bool(self.named_new_tests) or any(
            not re.search(rf"\b{name.rpartition(':')[2]}\b", self._old(path))
            for path, name in picked
            if path in self.test_files
        )

    def new_tests_on_old_source(self) -> Overlay:
        context = self._changes.context
        sources = [path for path in self._changes.differing if not self._changes.is_test_code(path)]
        overlay = self._changes.committed_versions(sources)
        for path, old in overlay.items():
            if old and context.as_source(path) and self._changes.text_on_disk(path) is not None:
                overlay[path] = self._mixed(path, decode(old.data), self._new(path))
        return overlay

    def _renamed(self, given: Overlay, protected: set[str]) -> Overlay:
        """The base's test files with the writer's new names, in the folders of their source."""
        renames = self._changes.context.renames
        overlay: dict[str, Version | None] = {}
        for path in protected.intersection(self.test_files):
            if (version := given.get(path)) and path in renames.names:
                overlay[path] = version = Version(encode(renames.given(path)), version.mode)
            if version and renames.went_with_its_source(path):
                overlay |= {path: None, renames.home(path): version}
        return overlay

    def _as_given(self, paths: set[str]) -> dict[str, Version | None]:
        versions, approved = self._changes.committed_versions(paths), self._changes.terms.approved
        for path in paths.intersection(approved):
            mode = self._changes.disk.entry(encode(path))
            versions[path] = Version(approved[path], mode.mode if mode.is_file else FILE)
        return versions

    def _mixed(self, path: str, source: str, tests: str) -> Version:
        # A document has no source of its own to keep.
        is_source = self._changes.context.has_inline_tests(path.rpartition(".")[2])
        text = with_inline_tests_of(path, source, tests, doctests=True) if is_source else tests
        return Version(encode(text), self._changes.disk.entry(encode(path)).mode)

    def _old(self, path: str) -> str:
        """The base's text whose tests belong at this path now."""
        moves = self._changes.context.renames.inline_files
        origin = next((old for old, new in moves.items() if new == path), path)
        return "" if path in moves else self._changes.context.renames.given(origin)

    def _new(self, path: str) -> str:
        return self._changes.text_on_disk(path) or ""
