"""Which files are tests: by their name, by the folder that holds them, or by what they say."""

import functools
import re
from collections.abc import Collection

from sistem_oss.akis.languages.language import Context
from sistem_oss.akis.languages.registry import BY_SUFFIX, LANGUAGES, TEST_FOLDERS, has_test_name
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.paths import folders_above

_TEST_DATA = {"test_data", "test-data", "test_fixtures", "test-fixtures"}
_FIXTURE_FOLDERS = {"fixtures", "fixture", "__fixtures__", "testdata", "test_data", "test-data"}
# These also name specifications and library code, so they count only when they hold tests.
_DOUBTFUL_FOLDERS = ("spec", "specs", "e2e", "features")
_DOUBTFUL_ENDINGS = ("test", "tests", "testing", "testsuite", "testler", "testleri")


def is_test(path: str, base: Base, changes: Collection[Change] = ()) -> bool:
    if in_test_folder(path, base):
        return True
    return has_test_name(path) and not any(
        language.is_product_code(path, base, changes) for language in LANGUAGES
    )


def declares_tests(change: Change, context: Context) -> bool:
    """A runner can be told of any pattern of names. For an old file, the base's text decides."""
    language = BY_SUFFIX.get(change.name.rpartition(".")[2])
    if not (start := language and language.top_level_test(change.path, context)):
        return False
    texts = [context.base.text(change.path)] if change.existed else change.texts()
    return any(
        _has_block(change.path, t, start) for t in texts if re.search(f"(?m)^(?:{start})", t)
    )


def _has_block(path: str, text: str, start: str) -> bool:
    """Whether such a statement is code, and not part of a comment or a template."""
    from sistem_oss.akis.languages.syntaxes import syntax_of
    from sistem_oss.akis.syntax.source.tree import parse

    items = parse(text, syntax).items if (syntax := syntax_of(path, text)) else ()
    return any(item.starts_like(start) and any(item.blocks()) for item in items)


def in_test_folder(path: str, base: Base) -> bool:
    return any(_is_test_folder(folder, base) for folder in folders_above(path)[1:])


def in_fixture_folder(path: str) -> bool:
    return not _FIXTURE_FOLDERS.isdisjoint(path.lower().split("/")[:-1])


@functools.lru_cache(maxsize=4096)
def _is_test_folder(folder: str, base: Base) -> bool:
    name = folder.split("/")[-2].lower()
    if name in TEST_FOLDERS or name in _TEST_DATA:
        return True
    if any(language.is_test_folder(folder) for language in LANGUAGES):
        return True
    if name in _DOUBTFUL_FOLDERS or name.endswith(("_tests", "-tests")):
        return any(has_test_name(p) or p.endswith("Spec.js") for p in base.below(folder))
    last_word = name.replace("-", "_").rpartition("_")[2]
    if last_word in _DOUBTFUL_ENDINGS or name.startswith(("test_", "tests_", "test-")):
        return any(map(has_test_name, base.children(folder)))
    return False
