""".NET: the names of its tests and runner files."""

from collections.abc import Mapping, Sequence

from sistem_oss.akis.languages.language import Language, is_test_class
from sistem_oss.akis.languages.launcher import Launcher


class Dotnet(Language):
    suffixes = ("cs", "fs", "vb")
    configuration_names = ("xunit.runner.json",)
    configuration_endings = (".runsettings",)

    def launchers(self) -> Mapping[str, Sequence[Launcher]]:
        return {"dotnet": [Launcher("sub-command")]}

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        return is_test_class(stem)

    def is_test_folder(self, folder: str) -> bool:
        name = folder.split("/")[-2]
        return "." in name and name.endswith(("Test", "Tests", ".tests", ".Specs"))
