"""What belongs to no one language, and languages of which the gate knows only the test names."""

from collections.abc import Collection

from sistem_oss.akis.languages import system_tools
from sistem_oss.akis.languages.language import Language, Loading, is_snake_case_test, is_test_class
from sistem_oss.akis.languages.launcher import Launcher

_ALWAYS_TESTS = ("snap", "bats", "feature")
_CLASS_PER_FILE = ("swift", "php")
_LAUNCHERS = {
    **system_tools.LAUNCHERS,
    "perl": [Launcher("script", valued="-I", inline="-e -E")],
    "php": [Launcher("script", valued="-d", inline="-r")],
}


class _Loading(Loading):
    configuration_names = ("phpunit.xml", "phpunit.xml.dist")
    loadable_endings = (
        *(".sh", ".bash", ".mk", "Makefile", "makefile", "justfile", "Justfile"),
        *("askfile.yml", "askfile.yaml"),
    )


class Others(Language):
    suffixes = (*_ALWAYS_TESTS, *_CLASS_PER_FILE, "c", "cc", "cpp", "sh", "exs", "dart", "lua")
    test_folders = ("test", "tests", "unittests")
    caches = (
        "coverage.xml",
        "coverage.json",
        "coverage.lcov",
        "lcov.info",
        ".DS_Store",
        "Thumbs.db",
    )
    script_endings = (".pl", ".php")
    launchers = _LAUNCHERS
    loading = _Loading()

    def own_files(self, folder_name: bytes, names: Collection[bytes]) -> Collection[bytes]:
        return names if b"CMakeCache.txt" in names and b"CMakeLists.txt" not in names else ()

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        if suffix in _CLASS_PER_FILE:
            return is_test_class(stem)
        return suffix in _ALWAYS_TESTS or is_snake_case_test(stem)
