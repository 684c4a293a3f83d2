"""`bun test`."""

from collections.abc import Sequence

from sistem_oss.akis.runners.junit_flag import JUnitByFlag
from sistem_oss.akis.runners.runner import Place, Suite
from sistem_oss.ortak.formats.outcomes import Case


class Bun(JUnitByFlag):
    name = "bun"
    language = "javascript"
    programs = ("bun",)
    is_test = "[[ $1 == test && $* != *--reporter* ]]"
    arguments = 'test --reporter=junit "--reporter-outfile=$report" "${@:2}"'

    def detect(self, place: Place) -> Suite | None:
        is_bun = any(map(place.has, ("bun.lock", "bun.lockb", "bunfig.toml")))
        tests = (place.text(path) for path in place.tests[:50])
        if is_bun and any("bun:test" in text for text in tests):
            return Suite(place.folder, self.name, "bun", "test", (place.folder,))
        return None

    def is_started_by(self, arguments: Sequence[str]) -> bool:
        return "test" in arguments[:1]

    def from_top(self, case: Case, folder: str) -> Case:
        """bun's class holds the headings, from the inside out."""
        path = folder + case.file
        if case.name == "(unhandled error)":
            return case._replace(group=path, name=path, file="", whole_file=True)
        titles = (*reversed(case.group.split(" > ")), case.name)
        return case._replace(group=path, name=" > ".join(filter(None, titles)), file="")
