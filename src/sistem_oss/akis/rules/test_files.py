"""Which files are tests, by the conventions of Python, JS/TS, Go, Rust, the JVM, .NET and Ruby."""

import functools

from sistem_oss.akis.rules.facts import Base, folders_above

_JS = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "coffee")
_CLASS_PER_FILE = ("java", "kt", "scala", "groovy", "cs", "fs", "vb", "swift", "php")
_SNAKE_CASE = ("py", "rb", "rs", "c", "cc", "cpp", "sh", "exs", "dart", "lua")
_FIXTURE_FOLDERS = {"fixtures", "fixture", "__fixtures__", "testdata", "test_data", "test-data"}
_FOLDERS = {"test", "tests", "__tests__", "__test__", "__snapshots__", "__mocks__", "cypress"}
_FOLDERS |= _FIXTURE_FOLDERS - {"fixtures", "fixture"}
_FOLDERS |= {"test_fixtures", "test-fixtures", "testfixtures", "androidtest", "unittests"}
# These also name specifications and library code, so they count only when they hold tests.
_DOUBTFUL_FOLDERS = ("spec", "specs", "e2e", "features")
_DOUBTFUL_ENDINGS = ("test", "tests", "testing", "testsuite", "testler", "testleri")


def is_test(path: str, base: Base) -> bool:
    return has_test_name(path) or in_test_folder(path, base)


def has_test_name(path: str) -> bool:
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    if suffix in _JS:
        endings = (".test", ".spec", ".test-d", ".cy", "_test", "-test", "_spec", "-spec")
        return stem == "test" or stem.startswith("test-") or stem.endswith(endings)
    if suffix in _CLASS_PER_FILE:
        return "/src/main/" not in "/" + path and _is_test_class(stem, suffix)
    if suffix in _SNAKE_CASE:
        if suffix == "rb" and stem.endswith("_spec"):
            return True
        return (
            stem in ("test", "tests")
            or stem.startswith("test_")
            or stem.endswith(("_test", "_tests"))
        )
    return suffix in ("snap", "bats", "feature") or (suffix == "go" and stem.endswith("_test"))


def _is_test_class(stem: str, suffix: str) -> bool:
    return (
        stem.endswith(("Test", "Tests", "TestCase"))
        or (stem.startswith("Test") and stem[4:5].isupper())
        or (stem.endswith("IT") and stem[-3:-2].islower())
        or (stem.endswith("Spec") and suffix in ("scala", "groovy"))
    )


def in_test_folder(path: str, base: Base) -> bool:
    return any(_is_test_folder(folder, base) for folder in folders_above(path)[1:])


def in_fixture_folder(path: str) -> bool:
    return not _FIXTURE_FOLDERS.isdisjoint(path.lower().split("/")[:-1])


@functools.lru_cache(maxsize=4096)
def _is_test_folder(folder: str, base: Base) -> bool:
    name = folder.split("/")[-2]
    lower = name.lower()
    if lower in _FOLDERS or ("." in name and name.endswith(("Test", "Tests", ".tests", ".Specs"))):
        return True
    if lower in _DOUBTFUL_FOLDERS or lower.endswith(("_tests", "-tests")):
        return any(has_test_name(p) or p.endswith("Spec.js") for p in base.below(folder))
    last_word = lower.replace("-", "_").rpartition("_")[2]
    if last_word in _DOUBTFUL_ENDINGS or lower.startswith(("test_", "tests_", "test-")):
        return any(map(has_test_name, base.children(folder)))
    # Gradle's source sets, such as src/integrationTest.
    return name.endswith("Test") and folder.removesuffix(name + "/").endswith("src/")
