""".NET: the names of its tests and runner files."""

from sistem_oss.akis.languages.language import Language, Loading, is_test_class
from sistem_oss.akis.languages.launcher import Launcher

_LAUNCHERS = {"dotnet": [Launcher("sub-command")]}


class _Loading(Loading):
    configuration_names = ("xunit.runner.json",)
    configuration_endings = (".runsettings",)


class Dotnet(Language):
    suffixes = ("cs", "fs", "vb")
    launchers = _LAUNCHERS
    loading = _Loading()

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        return is_test_class(stem)

    def is_test_folder(self, folder: str) -> bool:
        name = folder.split("/")[-2]
        return "." in name and name.endswith(("Test", "Tests", ".tests", ".Specs"))
