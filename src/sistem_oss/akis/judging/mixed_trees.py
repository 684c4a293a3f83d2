"""Which changed files are tests, and trees that pair one side's tests with the other's source."""

import functools
import re
from collections.abc import Iterable

from sistem_oss.akis.execution.copies import Overlay
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.source.inline import has_changed_inline_tests, with_inline_tests_of
from sistem_oss.akis.tree.names import decode, encode
from sistem_oss.ortak.git.entry import FILE, Version


class MixedTrees:
    def __init__(self, lane: Lane, tree: Inspection) -> None:
        self._lane = lane
        self._tree = tree
        job, context = lane.job, tree.context
        #: The writer's own changes: neither frozen nor just as they were approved.
        self._work = [
            path
            for path in sorted({*tree.differing, *job.approved})
            if path not in job.terms.frozen and not context.changes[path].is_approved
        ]
        self._runner_files = {v.path for v in tree.violations if v.rule == "kosucu"}
        self.test_files = [p for p in self._work if context.is_test_code(context.changes[p])]

    @functools.cached_property
    def with_inline_tests(self) -> list[str]:
        """Source files in which tests were added or changed."""
        return [
            path
            for path in set(self._work).difference(self.test_files)
            if self._tree.context.has_inline_tests(path.rpartition(".")[2])
            and has_changed_inline_tests(path, self._old(path), self._new(path), doctests=True)
        ]

    @property
    def protected_tests(self) -> list[str]:
        """The files whose tests the second run takes from the base."""
        exempt = self._lane.job.terms.exempt
        return sorted(p for p in (*self.test_files, *self.with_inline_tests) if p not in exempt)

    def old_tests_on_new_source(self) -> Overlay:
        protected = set(self.protected_tests)
        overlay = self._as_given({*protected.intersection(self.test_files), *self._runner_files})
        for path in protected.intersection(self.with_inline_tests):
            if self._tree.text_on_disk(path) is not None:
                overlay[path] = self._mixed(path, self._new(path), self._old(path))
        # A command that names one of the writer's new files must still find it.
        overlay |= dict.fromkeys(self.named_new_tests, Version(b""))
        return overlay | {path: Version(data) for path, data in self._lane.job.hidden.items()}

    @functools.cached_property
    def named_new_tests(self) -> list[str]:
        new = (path for path in self.protected_tests if not self._tree.base.has(path))
        return [p for p in new if p in self.test_files and p in self._tree.context.scripts]

    def files_with_tests_moved_from(self, paths: Iterable[str]) -> list[str]:
        """Changed test files that name a test of the census which one of `paths` has lost."""
        census = self._lane.census
        names = {test.name.rpartition("::")[2] for test in census.tests} if census else set()
        lost: set[str] = set()
        for path in paths:
            lost |= names.intersection(_words(self._old(path)) - _words(self._new(path)))
        return [path for path in self.protected_tests if lost and lost & _words(self._new(path))]

    def new_tests_on_old_source(self) -> Overlay:
        context = self._tree.context
        sources = [p for p in self._tree.differing if not context.is_test_code(context.changes[p])]
        overlay = self._tree.committed_versions(sources)
        for path in self.with_inline_tests:
            if old := overlay.get(path):
                overlay[path] = self._mixed(path, decode(old.data), self._new(path))
        return overlay

    def _as_given(self, paths: set[str]) -> dict[str, Version | None]:
        versions, approved = self._tree.committed_versions(paths), self._lane.job.approved
        for path in paths.intersection(approved):
            mode = self._tree.disk.entry(encode(path))
            versions[path] = Version(approved[path], mode.mode if mode.is_file else FILE)
        return versions

    def _mixed(self, path: str, source: str, tests: str) -> Version:
        text = with_inline_tests_of(path, source, tests, doctests=True)
        return Version(encode(text), self._tree.disk.entry(encode(path)).mode)

    def _old(self, path: str) -> str:
        return self._tree.base.text(path)

    def _new(self, path: str) -> str:
        return self._tree.text_on_disk(path) or ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
