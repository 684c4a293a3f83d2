"""What the gate asks about a language's files. Each question has a harmless default."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Protocol

from sistem_oss.akis.languages.launcher import Launcher
from sistem_oss.akis.model.change import Base, Change


class CommandFacts(Protocol):
    """What the done command and the items reach."""

    tools: set[str]
    package_scripts: set[str]
    plugins: set[str]
    folders: list[str]


class Context(Protocol):
    """What a rule may look at besides the change itself."""

    base: Base
    changes: Mapping[str, Change]

    @property
    def commands(self) -> CommandFacts: ...

    @property
    def scripts(self) -> str:
        """The text of the commands, the scripts that they reach, and the runners' settings."""

    def is_test(self, path: str) -> bool: ...

    def in_test_folder(self, path: str) -> bool: ...

    def is_configuration(self, path: str) -> bool: ...


#: Why a change could turn a red suite green, or None.
Danger = Callable[[Change], str | None]
LOADED = "The test runner loads this file"


class Loading:
    """What a language's runners load besides the tests, and so could turn a red suite green."""

    #: The runner's configuration, in lower case: whole names, beginnings of names, ends of paths.
    configuration_names: tuple[str, ...] = ()
    configuration_beginnings: tuple[str, ...] = ()
    configuration_endings: tuple[str, ...] = ()
    #: Files that hold test settings beside versions and dependencies.
    shared_files: tuple[str, ...] = ()
    #: Ends of other names that a runner may load even if git ignores the file.
    loadable_endings: tuple[str, ...] = ()

    def loaded_from(self, folder_name: str) -> list[str]:
        """The names that a runner may load from the top of an ignored folder."""
        return []

    def test_settings(self, name: str, text: str, commands: CommandFacts, original: str) -> object:
        """A value that differs for two versions of a shared file just if their test settings do.

        Raises `ValueError` if the text cannot be parsed.
        """
        return None

    def may_change_settings(self, change: Change, context: Context) -> bool:
        return False

    def may_switch_tests(self, change: Change, context: Context) -> bool:
        """Whether a shared file changed in a way that is free, but can leave old tests out."""
        return False

    def dangers(self, context: Context) -> Danger:
        """The test for further files that its runners would load."""
        return lambda change: None


class Language:
    #: File name endings without the dot, and folders that hold only tests, in lower case.
    suffixes: tuple[str, ...] = ()
    test_folders: tuple[str, ...] = ()
    #: What its tools leave behind, as ignore patterns.
    caches: tuple[str, ...] = ()
    dependency_folders: tuple[str, ...] = ()
    #: Whether reports name a test's package and not its file, so `calc` is not tests/calc.rs.
    groups_by_package = False
    #: Endings of its scripts, which a command may start directly.
    script_endings: tuple[str, ...] = ()
    #: The ways in which each program starts another. The first that fits a call is meant.
    launchers: Mapping[str, Sequence[Launcher]] = {}
    loading = Loading()

    def own_files(self, folder_name: bytes, names: Collection[bytes]) -> Collection[bytes]:
        """The names in an untracked folder that one of its tools put there, going by its marks."""
        return ()

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        """Asked only of files with one of `suffixes`."""
        return is_snake_case_test(stem)

    def may_hold(self, path: str, group: str) -> bool:
        """Whether a test of that group may be in a file, although the group does not name it."""
        return True

    def is_test_folder(self, folder: str) -> bool:
        return False

    def top_level_test(self, path: str, context: Context) -> str:
        """How a statement starts that makes this file a test, whatever its name and folder."""
        return ""

    def is_product_code(self, path: str, base: Base, changes: Iterable[Change]) -> bool:
        """Whether a file is source although it has a test's name."""
        return False

    def is_test_support(self, change: Change, context: Context) -> bool:
        """Whether a file that the runner loads is test code, which may grow where tests may."""
        return False

    def build_name(self, path: str, *, is_output: bool) -> str | None:
        """A name that a source file shares with what is compiled from it."""
        return None

    def outputs_of(self, removed: Collection[str], present: Collection[str]) -> list[str]:
        """The files that were built from the `removed` ones, and that a new build leaves behind."""
        names = {self.build_name(path, is_output=False) for path in removed} - {None}
        names = names and names - {self.build_name(path, is_output=False) for path in present}
        return [p for p in present if self.build_name(p, is_output=True) in names] if names else []

    def traces(self, folder: str, stem: str) -> list[str]:
        """Globs for the caches in which a run of a test file leaves its name or its text."""
        return []

    def runs_inline_tests(self, context: Context) -> bool:
        """Whether the suite runs tests that stand inside source files of this language."""
        return False

    def as_doc_comment(self, path: str, context: Context) -> Callable[[str], str] | None:
        """For a document whose examples the suite runs: what makes source of it, line for line."""
        return None

    def require_own_code(self, root: str, base: Base) -> None:
        """Raise `AvluError` if tests in `root` would load another checkout's source."""


def is_snake_case_test(stem: str) -> bool:
    return (
        stem in ("test", "tests") or stem.startswith("test_") or stem.endswith(("_test", "_tests"))
    )


def is_test_class(stem: str) -> bool:
    return (
        stem.endswith(("Test", "Tests", "TestCase"))
        or (stem.startswith("Test") and stem[4:5].isupper())
        or (stem.endswith("IT") and stem[-3:-2].islower())
    )


def value_at(value: object, *keys: str) -> object:
    """A value in nested tables, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
