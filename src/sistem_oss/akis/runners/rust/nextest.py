"""`cargo nextest run`. Its JUnit is up to the project's profile, so its output is read."""

import re
from collections.abc import Iterator, Sequence

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Runner, Suite
from sistem_oss.ortak.formats.outcomes import Case, Outcome, Report
from sistem_oss.ortak.system import programs

_SHIM = """\
if [[ $_AVLU_MODE && " $* " =~ " nextest "(run|r)" " && ! " $* " =~ " "(--no-run|--help)" " ]]; then
  report=$(mktemp "$AKIS_JUNIT/XXXXXXXX") && mv "$report" "$report.nextest" || exit
  pwd -P >"$report.nextest"
  [[ $_AVLU_MODE == census && ! " $* " =~ -fail|" -- " ]] && set -- "$@" --no-fail-fast
  [[ $_AVLU_EXITS_ZERO ]] || set -o pipefail
  PATH=${PATH//"${0%/*}:"/}
  unset _AVLU_MODE
  export NEXTEST_STATUS_LEVEL=all NEXTEST_SUCCESS_OUTPUT=immediate NEXTEST_FAILURE_OUTPUT=immediate
  "$real" "$@" 2>&1 | tee -a "$report.nextest"
  exit
fi"""
_STATUS = r"(?m)^ *+(?:TRY \d++ )?([A-Z][A-Z+-]*+) \[[^\]>]*+\] (?:\([^)]*+\) )? *+(\S++) ++(\S++)$"
_OUTCOMES: dict[str, Outcome] = {"PASS": "passed", "LEAK": "passed", "SKIP": "skipped"}


class Nextest(Runner):
    name = "nextest"
    language = "rust"
    programs = ("cargo",)

    def detect(self, place: Place) -> Suite | None:
        """Such tests may need a process each. nextest runs no doctests, so cargo does."""
        if not (place.has(".config/nextest.toml") and programs.find("cargo-nextest")):
            return None
        arguments = "nextest run --workspace"
        if place.has("src/lib.rs"):
            arguments += " && cargo test --doc --workspace"
        return Suite(place.folder, self.name, "cargo", arguments, (place.folder,))

    def is_started_by(self, arguments: Sequence[str]) -> bool:
        return "nextest" in arguments and ("run" in arguments or "r" in arguments)

    def prepare(self, run: Run) -> None:
        if not run.reports_itself and "nextest" in run.project.tools:
            run.shim("cargo", _SHIM)

    def reports(self, run: Run) -> Iterator[Report]:
        for text in run.texts(".nextest"):
            folder, _, output = text.partition("\n")
            yield read_output(output, run.from_top(folder))


def read_output(output: str, folder: str) -> Report:
    output = re.sub(r"\x1b\[[\d;]*m|\r", "", output)
    listing, summary, *_ = *re.split(r"(?m)^ ++(Summary) \[", output), ""
    _, *parts = re.split(_STATUS, listing)
    cases: dict[tuple[str, str], Case] = {}
    is_whole = bool(summary)
    for start in range(0, len(parts), 4):
        status, binary, name, text = parts[start : start + 4]
        outcome = _OUTCOMES.get(status, "failed")
        # To nextest, a test has passed if its process exits 0, however early.
        if outcome == "passed" and "running 1 test" in text and "test result: ok" not in text:
            is_whole = False
            continue
        _, is_target, target = binary.partition("::")
        group = f"tests/{target}.rs" if is_target and "/" not in target else binary
        message = (
            re.search(r"panicked at .*\n((?:.+\n){0,3})", text) if outcome == "failed" else None
        )
        cases[binary, name] = Case(
            folder + group, name, "", outcome, message=message[1] if message else ""
        )
    return Report(list(cases.values()), "finished" if is_whole else "stopped")
