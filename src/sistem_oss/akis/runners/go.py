"""`go test`."""

import glob
import os
import posixpath
import re
import shlex
from collections.abc import Iterator

from sistem_oss.akis.languages.go import TEST_MAIN
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Runner, Suite
from sistem_oss.ortak.formats.outcomes import Case, Outcome, Report
from sistem_oss.ortak.system import process, programs

# `go test -exec` starts each package's test binary through this, which keeps its verbose output.
_WRAPPER = """\
[[ $_AVLU_MODE && ($1 == *.test || $1 == *.test.exe) && $* != *-test.list* ]] || exec "$@"
binary=$1; shift
{choose}
report=$(mktemp "$AKIS_JUNIT/XXXXXXXX") && mv "$report" "$report.gotest" || exit
pwd -P >"$report.gotest"
[[ $_AVLU_MODE == census ]] && set -- "${@/#-test.failfast*/-test.failfast=false}"
[[ $_AVLU_FIRST_FAILURE ]] && set -- -test.failfast "$@"
unset _AVLU_MODE
"$binary" -test.v=true "$@" 2>&1 | tee -a "$report.gotest"
code=${PIPESTATUS[0]}
printf '\\nexit %s' "$code" >>"$report.gotest"
[[ $_AVLU_EXITS_ZERO ]] || exit "$code"
"""
_DECLARED = r"(?m)^func ((?:Test|Example|Fuzz)\w*+)\("
_APART = r"testdata/|_(?:windows|darwin|linux|\w+bsd|js|wasm|a[rm]\w*64|386)_test\.go"
_USED_MODULE = r'(?m)^[ \t]*+(?:use[ \t(]++)?"?([\w./-]++)"?[ \t)\r]*+(?://.*)?$'
_EVENT = r"=== (?:RUN|CONT|NAME) ++(\S++)|--- (PASS|FAIL|SKIP): (\S++) \([\d.]++s\)"
_OUTCOMES: dict[str, Outcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}


class GoTest(Runner):
    name = language = "go"
    manifests = ("go.mod", "go.work")
    programs = ("go",)
    verb = "test"

    def detect(self, place: Place) -> Suite | None:
        # `./...` stops at the border of another module, even within a workspace.
        used = re.findall(_USED_MODULE, place.text("go.work")) or ["."]
        folders = (posixpath.join(posixpath.normpath(name), "").removeprefix("./") for name in used)
        modules = [folder for folder in folders if place.has(f"{folder}go.mod")]
        arguments = shlex.join(["test", *(f"./{folder}..." for folder in modules)])
        covers = tuple(place.folder + folder for folder in modules if folder)
        return Suite(place.folder, self.name, "go", arguments, covers) if modules else None

    def prepare(self, run: Run) -> None:
        is_used = "go" in run.project.tools or os.path.exists(f"{run.project.root}/go.mod")
        # Windows cannot start a bash script as a program.
        if not is_used or run.reports_itself or os.name == "nt" or not programs.find("go", run.env):
            return
        wrapper = run.script("avlu-go-exec", _WRAPPER.replace("{choose}", _choice(run)))
        if os.access(wrapper, os.X_OK):
            if "GOFLAGS" not in run.env:
                # The variable would hide the flags that `go env -w` stored.
                stored = process.run(["go", "env", "GOFLAGS"], cwd="/", env=run.env)
                run.env["GOFLAGS"] = stored.stdout.decode(errors="replace").strip()
            name = os.path.basename(wrapper) if " " in wrapper else wrapper
            run.extend("GOFLAGS", f"-exec={name}", " ", ["go"])

    def reports(self, run: Run) -> Iterator[Report]:
        for text in run.texts(".gotest"):
            folder, _, output = text.partition("\n")
            output, _, code = output.rpartition("\nexit ")
            package = os.path.relpath(folder or "/", run.project.root)
            report = read_output(package, output)
            is_silent = code == "0" and report.ending != "finished" and "=== RUN" not in output
            if is_silent and (name := _file_with_test_main(folder)):
                # A TestMain may leave its package out, as where a database is missing.
                path = os.path.normpath(os.path.join(package, name))
                report = Report([Case(package, path, "", "passed", whole_file=True)])
            yield report
        if re.search(r"(?m)^\?\s++\S++\s++\[no test files\]$", run.output):
            yield Report([])
        for package in re.findall(r"(?m)^FAIL\s++(\S++) \[(?:build|setup) failed\]", run.output):
            failure = Case(
                "build", package, "", "failed", whole_file=True, message="it does not build"
            )
            yield Report([failure], "stopped")

    def declared_tests(self, path: str, text: str, scripts: str) -> list[tuple[str, str]]:
        is_chosen = re.search(r"-(?:run|skip)\b|AKIS_JUNIT", scripts) or "//go:build" in text
        is_reached = re.search(r"\bgo test .*(?<!\S)\./\.\.\.", scripts) and "cd " not in scripts
        if is_chosen or not is_reached or not path.endswith("_test.go") or re.search(_APART, path):
            return []
        code = re.sub(r"(?s)/\*.*?\*/|`[^`]*+`", "", text)
        names = re.findall(r"(?m)^func (Test(?![a-z])\w*+)\(\w++ \*testing\.T\)", code)
        return [(path.rpartition("/")[0], name) for name in names]

    def is_stand_in(self, case: Case) -> bool:
        return case.name == "TestMain"


def _choice(run: Run) -> str:
    """Bash that gives a package's binary its selected tests, or ends if it has none."""
    if not run.only.is_partial:
        return ""
    chosen: dict[str, list[str]] = {}
    for folder, name, _ in run.only.tests:
        chosen.setdefault(folder, []).append(re.escape(name.partition("/")[0]))
    for path in run.only.files:
        for place in glob.glob(glob.escape(os.path.join(run.project.root, path))):
            with open(place, encoding="utf-8", errors="replace") as file:
                names = re.findall(_DECLARED, file.read()) if path.endswith(".go") else []
            chosen.setdefault(posixpath.dirname(path), []).extend(names)
    branches = (
        f"{shlex.quote(os.path.normpath(os.path.join(run.project.root, folder)))}) "
        f'set -- {shlex.quote("-test.run=^(" + "|".join(names) + ")$")} "$@" ;;'
        for folder, names in chosen.items()
        if names
    )
    return "\n".join(("case $(pwd -P) in", *branches, "*) exit 0 ;;", "esac"))


def _file_with_test_main(folder: str) -> str | None:
    for name in sorted(glob.glob("*_test.go", root_dir=folder)):
        with open(os.path.join(folder, name), encoding="latin-1") as file:
            if re.search(TEST_MAIN, file.read()):
                return name
    return None


def read_output(package: str, output: str) -> Report:
    """The results in one test binary's verbose output. `package` is its folder."""
    group = "" if package == "." else package
    output = output.replace("\x16", "")
    outcomes: dict[str, Outcome | None] = {}
    logs: dict[str, str] = {}
    current, start = "", 0
    for event in re.finditer(_EVENT, output):
        logs[current] = logs.get(current) or output[start : event.start()].strip()
        current, start = event[1] or event[3], event.end()
        # A test may print such lines itself, but the runner announces each of its own first.
        if event[1]:
            outcomes.setdefault(current, None)
        elif outcomes.get(current, "failed") != "failed":
            outcomes[current] = _OUTCOMES[event[2]]
    logs[current] = logs.get(current) or output[start:].strip()
    cases = [
        Case(group, name, "", outcome, message=logs.get(name, "") if outcome == "failed" else "")
        for name, outcome in outcomes.items()
        if outcome
    ]
    has_ended = re.search(r"(?m)^(PASS|FAIL)$", output[start:]) and len(cases) == len(outcomes)
    return Report(cases, "finished" if has_ended else "stopped")
