"""Every language, and the questions that all of them answer together."""

from sistem_oss.akis.languages.dotnet import Dotnet
from sistem_oss.akis.languages.go import Go
from sistem_oss.akis.languages.javascript import JavaScript
from sistem_oss.akis.languages.jvm import Jvm
from sistem_oss.akis.languages.others import Others
from sistem_oss.akis.languages.python import Python
from sistem_oss.akis.languages.ruby import Ruby
from sistem_oss.akis.languages.rust import Rust

LANGUAGES = (Python(), JavaScript(), Go(), Rust(), Jvm(), Dotnet(), Ruby(), Others())
LOADINGS = [each.loading for each in LANGUAGES]

BY_SUFFIX = {suffix: each for each in LANGUAGES for suffix in each.suffixes}
BY_SHARED_FILE = {name: each for each in LOADINGS for name in each.shared_files}
TEST_FOLDERS = {name for each in LANGUAGES for name in each.test_folders}
DEPENDENCY_FOLDERS = tuple(name for each in LANGUAGES for name in each.dependency_folders)
CACHES = tuple(pattern for each in LANGUAGES for pattern in each.caches)
LAUNCHERS = {name: ways for each in LANGUAGES for name, ways in each.launchers.items()}
SCRIPT_ENDINGS = tuple(text for each in LANGUAGES for text in each.script_endings)

_NAMES = {name for each in LOADINGS for name in each.configuration_names}
_BEGINNINGS = tuple(text for each in LOADINGS for text in each.configuration_beginnings)
_ENDINGS = tuple(text for each in LOADINGS for text in each.configuration_endings)
_LOADABLE = tuple(text for each in LOADINGS for text in each.loadable_endings)


def has_test_name(path: str) -> bool:
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix in BY_SUFFIX and BY_SUFFIX[suffix].is_test_name(stem, suffix, path)


def is_configuration(path: str) -> bool:
    """Letter case is passed over, as the file systems of macOS and Windows pass it over."""
    path = "/" + path.lower()
    name = path.rpartition("/")[2]
    return name in _NAMES or name.startswith(_BEGINNINGS) or path.endswith(_ENDINGS)


def holds_settings(path: str) -> bool:
    """Whether a runner may read its settings from this file, among other things or alone."""
    name = path.rpartition("/")[2]
    return name in BY_SHARED_FILE or name.startswith("vite.config.") or is_configuration(path)


def may_be_loaded(path: bytes) -> bool:
    """Whether the rules should see a file even though git ignores it."""
    text = path.decode("latin-1")
    name = text.rpartition("/")[2]
    return name.endswith(_LOADABLE) or name in BY_SHARED_FILE or is_configuration(text)


def loaded_from(folder: bytes) -> list[bytes]:
    """The names that a runner may load from the top of a folder that the scan does not enter."""
    name = folder[:-1].rpartition(b"/")[2].decode("latin-1")
    return [found.encode() for each in LOADINGS for found in each.loaded_from(name)]
