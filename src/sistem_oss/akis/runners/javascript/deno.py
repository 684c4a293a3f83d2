"""`deno test`."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from sistem_oss.akis.runners.junit_flag import JUnitByFlag
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Suite
from sistem_oss.ortak.formats.outcomes import Case, Report

# A task starts deno by its path, but passes further words on to its last command.
_IS_TEST = """[[ $1 == test ]] || { [[ $1 == task ]] &&
  grep -qsE '"'"$2"'" *: *"([^"]*[&;] *)?deno test[^"&;|]*"' deno.json{,c} package.json; }"""
_UNLOADED = r"Uncaught error from \./(\S+) \S*FAILED"


class Deno(JUnitByFlag):
    name = "deno"
    language = "javascript"
    manifests = ("deno.json", "deno.jsonc")
    programs = ("deno",)
    is_test = f'[[ $* != *--junit-path* && " $* " != *" -- "* ]] && {{ {_IS_TEST}; }}'
    arguments = '"$@" "--junit-path=$report"'

    def detect(self, place: Place) -> Suite | None:
        if not (place.tests and any(map(place.has, self.manifests))):
            return None
        has_task = re.search(r'"test"\s*+:\s*+"', "".join(map(place.text, self.manifests)))
        arguments = "task test" if has_task else "test"
        return Suite(place.folder, self.name, "deno", arguments, (place.folder,))

    def is_started_by(self, arguments: Sequence[str]) -> bool:
        return "test" in arguments[:2]

    def does_more(self, arguments: Sequence[str]) -> bool:
        return "task" in arguments[:1]

    def reports(self, run: Run) -> Iterator[Report]:
        """Its report leaves out a file that does not load."""
        yield from super().reports(run)
        for path in re.findall(_UNLOADED, run.output) if run.written(".deno") else ():
            yield Report(
                [Case("load", path, "", "failed", True, message="it does not load")], "stopped"
            )

    def from_top(self, case: Case, folder: str) -> Case:
        return case._replace(group=posixpath.normpath(folder + case.group))
