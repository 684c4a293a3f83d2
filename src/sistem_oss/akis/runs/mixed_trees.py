"""Which changed files are tests, and trees that pair one side's tests with the other's source."""

import functools
import re

from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.growth.inline import has_changed_inline_tests, with_inline_tests_of
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.languages.registry import has_test_name
from sistem_oss.akis.model.paths import decode, encode, folders_above
from sistem_oss.akis.runs.approving import hidden_versions
from sistem_oss.akis.runs.shell.copies import Overlay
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
        """Source files and documents in which tests were added or changed."""

        def has_changed(path: str) -> bool:
            name, wrap = self._tree.context.as_source(path) or ("", str)
            return bool(name) and has_changed_inline_tests(
                name, wrap(self._old(path)), wrap(self._new(path)), doctests=True
            )

        return list(filter(has_changed, set(self._work).difference(self.test_files)))

    @property
    def protected_tests(self) -> list[str]:
        """The files whose tests the second run takes from the base."""
        exempt = self._lane.job.terms.exempt
        paths = (*self.test_files, *self.with_inline_tests, *self._tree.ignored_tests)
        return sorted(path for path in paths if path not in exempt)

    def old_tests_on_new_source(self) -> Overlay:
        protected = set(self.protected_tests)
        overlay = self._as_given(
            {*protected.difference(self.with_inline_tests), *self._runner_files}
        )
        for path in protected.intersection(self.with_inline_tests):
            if self._tree.text_on_disk(path) is not None:
                overlay[path] = self._mixed(path, self._new(path), self._old(path))
        # A command that names one of the writer's new files must still find it.
        overlay |= dict.fromkeys(self.named_new_tests, Version(b""))
        return overlay | hidden_versions(self._lane.job.hidden)

    @functools.cached_property
    def named_new_tests(self) -> list[str]:
        """New test files that the commands name: by path, by module or by their new folder."""
        base, context = self._tree.base, self._tree.context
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
        picked = re.findall(r"([\w./-]+)::([\w:]+)", self._tree.context.terms.done)
        return bool(self.named_new_tests) or any(
            not re.search(rf"\b{name.rpartition(':')[2]}\b", self._old(path))
            for path, name in picked
            if path in self.test_files
        )

    def new_tests_on_old_source(self) -> Overlay:
        context = self._tree.context
        sources = [p for p in self._tree.differing if not context.is_test_code(context.changes[p])]
        overlay = self._tree.committed_versions(sources)
        for path, old in overlay.items():
            if old and context.as_source(path) and self._tree.text_on_disk(path) is not None:
                overlay[path] = self._mixed(path, decode(old.data), self._new(path))
        return overlay

    def _as_given(self, paths: set[str]) -> dict[str, Version | None]:
        versions, approved = self._tree.committed_versions(paths), self._lane.job.approved
        for path in paths.intersection(approved):
            mode = self._tree.disk.entry(encode(path))
            versions[path] = Version(approved[path], mode.mode if mode.is_file else FILE)
        return versions

    def _mixed(self, path: str, source: str, tests: str) -> Version:
        # A document has no source of its own to keep.
        is_source = self._tree.context.has_inline_tests(path.rpartition(".")[2])
        text = with_inline_tests_of(path, source, tests, doctests=True) if is_source else tests
        return Version(encode(text), self._tree.disk.entry(encode(path)).mode)

    def _old(self, path: str) -> str:
        """The base's text whose tests belong at this path now."""
        moves = self._tree.context.moved_inline_tests
        origin = next((old for old, new in moves.items() if new == path), path)
        return "" if path in moves else self._tree.base.text(origin)

    def _new(self, path: str) -> str:
        return self._tree.text_on_disk(path) or ""
