"""What a change moved or renamed without altering an expectation: files, names and tests.

Only the mode `ekle` allows that. In both modes a source file may take its inline tests along.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from sistem_oss.akis.changes.versions import Versions
from sistem_oss.akis.changes.what_is_a_test import in_fixture_folder
from sistem_oss.akis.growth import moved_files
from sistem_oss.akis.growth.inline import inline_alterations, inline_tests, without
from sistem_oss.akis.growth.moved_tests import File, Moves, statements
from sistem_oss.akis.growth.replaced_names import Rename, Replacement, pair_names
from sistem_oss.akis.languages.registry import BY_SUFFIX, has_test_name
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.model.paths import folder_of
from sistem_oss.akis.syntax.source.definitions import Definition, definitions
from sistem_oss.akis.syntax.source.nodes import spell
from sistem_oss.akis.syntax.source.tree import parse

_HEIRS_TRIED = 32


class Place(NamedTuple):
    path: str
    titles: tuple[str, ...] = ()
    """Those of a test's suites, then its own. Empty for a whole file."""
    line: int = 0


class Renames:
    def __init__(self, versions: Versions) -> None:
        self._versions = versions

    # Files

    @cached_property
    def source_files(self) -> dict[str, str]:
        """The new path of each source file that moved."""
        return self._paired(self._versions.sources)

    @cached_property
    def test_files(self) -> dict[str, str]:
        """The same for test files, and for the helpers and data that went along with them."""
        versions = self._versions
        gone = [path for path in versions.tests if versions.is_gone(path)]
        if not (gone and versions.may_rename):
            return {}
        code = [path for path in versions.tests if syntax_of(path) and _is_code(path)]
        moves = {old: new for old, new in self._paired(code).items() if self._may_move(old, new)}
        leaders = [*moves.items(), *self.source_files.items()]
        free = {path for path in versions.tests if versions.is_added(path)} - {*moves.values()}
        for path in (path for path in gone if path not in moves):
            places = (moved_files.carried(path, old, new) for old, new in leaders)
            if place := next((place for place in places if place in free), None):
                moves[path] = place
                free.remove(place)
        return moves

    def _paired(self, paths: list[str]) -> dict[str, str]:
        versions = self._versions
        gone = {path: versions.old(path) for path in paths if versions.is_gone(path)}
        added = {path: versions.new(path) for path in paths if gone and versions.is_added(path)}
        return moved_files.pair_files(gone, added)

    def _may_move(self, old: str, new: str) -> bool:
        """A file of tests stays one. Any other must be a helper that the tests import."""
        file = self._file(old, self._versions.old(old))
        if has_test_name(old) or (file and any(each.is_test for each in statements(file))):
            return _stays_a_test(old, new)
        module = "".join(moved_files.module_of(old)[-1:])
        return any(module in self._versions.old(path) for path in self._edited if path != old)

    def home(self, path: str) -> str:
        """The file that continues one of the base."""
        return self.test_files.get(path, path)

    def went_with_its_source(self, path: str) -> bool:
        """Whether a test file lies in a folder that was renamed, as a Go package's tests do."""
        places = (moved_files.carried(path, *move) for move in self.source_files.items())
        return folder_of(self.home(path)) in {*map(folder_of, places)} - {folder_of(path)}

    @cached_property
    def inline_files(self) -> dict[str, str]:
        """For each source file whose tests all moved unaltered to a new file, that file."""
        versions = self._versions

        def keeps(old: str, new: str) -> bool:
            texts = (text or "" for text in versions.all(new))
            return not any(
                inline_alterations(old, self.given(old), t, doctests=True) for t in texts
            )

        sources = [path for path in versions.sources if path in versions.with_tests]
        heirs, moves = list(filter(versions.is_added, sources)), {}
        for old in (path for path in sources if heirs and not versions.is_added(path)):
            near = sorted(heirs, key=lambda new: new != self.source_files.get(old))[:_HEIRS_TRIED]
            if not keeps(old, old) and (heir := next((n for n in near if keeps(old, n)), None)):
                moves[old] = heir
                heirs.remove(heir)
        return moves

    # Names

    @cached_property
    def _edited(self) -> list[str]:
        """The files with tests that did not just gain lines."""
        versions = self._versions
        paths = versions.with_tests if versions.may_rename else ()
        return [path for path in paths if not versions.only_grew(path)]

    @cached_property
    def _replaced(self) -> dict[str, tuple[str, set[Rename]]]:
        versions = self._versions
        renames = [*self._replaced_definitions(), *self._replaced_modules()] if self._edited else []
        if not renames:
            return {}
        replacement = Replacement(renames, {p: versions.new(p) for p in versions.with_tests})
        homes = self.source_files | self.test_files
        return {
            path: replacement.apply(old, homes.get(path, path), syntax_of(path, old))
            for path in self._edited
            if (old := versions.old(path))
        }

    @property
    def names(self) -> dict[str, set[Rename]]:
        """By the base's path, the replacements that were made in a file with tests."""
        return {path: used for path, (_, used) in self._replaced.items() if used}

    def given(self, path: str) -> str:
        """The base's text with the same names replaced."""
        return self._replaced[path][0] if path in self._replaced else self._versions.old(path)

    def _replaced_definitions(self) -> Iterator[Rename]:
        versions = self._versions
        before = _word_counts(map(versions.old, versions.with_tests))
        after = _word_counts(map(versions.new, versions.with_tests))
        fewer, more = before - after, after - before
        if not (fewer and more):
            return
        paths = [*versions.sources, *filter(_is_code, versions.tests)]
        old = [(p, d) for p in paths for d in self._defined(p, versions.old(p), fewer | more)]
        new = [(p, d) for p in paths for d in self._defined(p, versions.new(p), fewer | more)]
        old_count, new_count = (Counter(d.name for _, d in found) for found in (old, new))
        kept = {(p in versions.tests, d.name) for p, d in new}
        homes = self.source_files | self.test_files
        gone = {
            d.name: (homes.get(p, p), d)
            for p, d in old
            if d.name in fewer and kept.isdisjoint({(False, d.name), (p in versions.tests, d.name)})
            # A runner calls `setUp` by its name, and no test names it.
            if p not in versions.tests or before[d.name] > old_count[d.name]
        }
        there = {(homes.get(p, p), d.scope, d.name) for p, d in old}
        born = [
            (p, d)
            for p, d in new
            if d.name in more and new_count[d.name] > old_count[d.name]
            if (p, d.scope, d.name) not in there
        ]
        renames = list(pair_names(list(gone.values()), born, old_count))
        elsewhere = self._defined_in_unchanged_source(renames)
        yield from (rename for rename in renames if rename.old not in elsewhere)

    def _defined(self, path: str, text: str, names: Iterable[str]) -> Iterator[Definition]:
        """The definitions of these names. A test's own name is its title, and none of them."""
        syntax = syntax_of(path, text)
        if not syntax or not (names := moved_files.words(text).intersection(names)):
            return
        tree = parse(text, syntax)
        for each in definitions(tree.items, syntax):
            is_a_title = each.item.starts_like(syntax.test) and path in self._versions.with_tests
            if each.name in names and not is_a_title:
                yield each
        for line in tree.imports:
            aliases = re.findall(r"\bas (\w+)", spell(line.parts))
            yield from (Definition(name, line) for name in aliases if name in names)

    def _defined_in_unchanged_source(self, renames: list[Rename]) -> set[str]:
        names = {rename.old for rename in renames}
        syntaxes = {syntax_of(rename.path) for rename in renames}
        return {
            each.name
            for path, text in self._versions.unchanged_sources(syntaxes)
            if any(name in text for name in names)
            for each in self._defined(path, text, names)
        }

    def _replaced_modules(self) -> Iterator[Rename]:
        versions = self._versions
        helpers = {old: new for old, new in self.test_files.items() if not has_test_name(old)}
        present = {
            (*moved_files.module_of(p),) for p in versions.sources if not versions.is_gone(p)
        }
        found = {
            names: new
            for old, new in (self.source_files | helpers).items()
            if _is_code(old) and (*moved_files.module_of(old),) not in present
            for names in moved_files.module_names(old, new)
        }
        names = {old for old, _ in found}
        paths = versions.sources if found else ()
        defined = {d.name for path in paths for d in self._defined(path, versions.new(path), names)}
        for (old, new), path in found.items():
            yield Rename(old, new, path, only_in_paths=old in defined)

    # Tests

    @cached_property
    def _moves(self) -> Moves:
        versions = self._versions
        old = (self._file(path, self.given(path)) for path in self._edited if _is_code(path))
        old_files = [
            file._replace(path=self.home(file.path), origin=file.path)
            for file in old
            if file and file.path not in self.inline_files
        ]
        origins = {file.path for file in old_files}
        paths = [path for path in versions.with_tests if old_files and _is_code(path)]
        # The tests that another file had before did not come from anywhere.
        others = (self._file(p, versions.old(p)) for p in paths if p not in origins)
        new = (self._file(path, versions.new(path)) for path in paths)
        return Moves([*old_files, *filter(None, others)], list(filter(None, new)), _stays_a_test)

    def _file(self, path: str, text: str) -> File | None:
        if not (syntax := syntax_of(path, text)):
            return None
        is_test_file = path in self._versions.tests
        items = parse(text, syntax).items if is_test_file else inline_tests(text, syntax)
        return File(path, text, items, syntax)

    @property
    def tests(self) -> list[tuple[Place, Place]]:
        """Each test that moved or has a new title, before and after."""
        return [
            (Place(old.file.origin, old.titles), Place(new.file.path, new.titles, new.item.line))
            for old, new in self._moves.tests
        ]

    def has_arrived(self, path: str, line: int) -> bool:
        """Whether an old helper moved to this line. It then replaces nothing."""
        return (path, line) in self._moves.arrivals

    def remaining(self, path: str) -> str:
        """`given`, less what moved away: all that the file's `home` must still hold."""
        return without(self.given(path), self._moves.left.get(path, ()))


def _is_code(path: str) -> bool:
    return path.rpartition(".")[2] in BY_SUFFIX and not in_fixture_folder(path)


def _stays_a_test(old: str, new: str) -> bool:
    return has_test_name(new) or not has_test_name(old)


def _word_counts(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in re.findall(r"[\w$]+", text))
