"""`cargo test`, with its doctests."""

import os
import re
from collections.abc import Iterator, Sequence

from sistem_oss.akis.runners.run import Run, Selection
from sistem_oss.akis.runners.runner import Place, Runner, Suite
from sistem_oss.ortak.formats.outcomes import Case, Outcome, Report

# Keeps cargo's output, without the flags that would hide or break up the tests' names.
_SHIM = """\
words=() tests=
for word; do
  case $tests$word in
    test|t) tests=: words+=("$word"); [[ $_AVLU_MODE == census ]] && words+=(--no-fail-fast) ;;
    :--list|:--no-run|:--help|:-h) exec "$real" "$@" ;;
    :--no-fail-fast) [[ $_AVLU_MODE == census ]] || words+=("$word") ;;
    -q|--quiet|:-q|:--quiet|:--nocapture|:--no-capture|:--format=terse) ;;
    +*|-*|:*) words+=("$word") ;;
    *) break ;;
  esac
done
if [[ $tests && $_AVLU_MODE ]]; then
  report=$(mktemp "$AKIS_JUNIT/XXXXXXXX") && mv "$report" "$report.cargo" || exit
  pwd -P >"$report.cargo"
  [[ $_AVLU_EXITS_ZERO ]] || set -o pipefail
  if [[ $_AVLU_CARGO_ONLY ]]; then
    [[ " $* " == *" -- "* ]] || words+=(--)
    words+=($_AVLU_CARGO_ONLY)
  fi
  # This folder is new in each run, and some build scripts run again when PATH changes.
  PATH=${PATH//"${0%/*}:"/}
  unset _AVLU_MODE RUST_TEST_NOCAPTURE
  CARGO_TERM_QUIET=false "$real" "${words[@]}" 2>&1 | tee -a "$report.cargo"
  exit
fi"""
_TARGET = (
    r"(?m)^ ++(?:Doc-tests (\S++)|Running (?:unittests )?(?:(\S++) \()?"
    r"(?:.*?[/\\])?(\w++)-[0-9a-f]{16}\b.*)$"
)
_EVERY_TEST = r"(?m)^cargo test( (-q|--quiet|--offline|--locked|--workspace))*$"


class CargoTest(Runner):
    name = "cargo"
    language = "rust"
    manifests = ("Cargo.toml",)
    programs = ("cargo",)

    def detect(self, place: Place) -> Suite | None:
        if not place.has("Cargo.toml"):
            return None
        if re.search(r"(?m)^\[workspace[\].]", place.text("Cargo.toml")):
            return Suite(place.folder, self.name, "cargo", "test --workspace", (place.folder,))
        return Suite(place.folder, self.name, "cargo", "test")

    def has_tests(self, place: Place) -> bool:
        """Its tests may stand in any source file."""
        sources = (path for path in place.base.below(place.folder) if path.endswith(".rs"))
        return any(re.search(r"#\[[\w:]*test|```", place.base.text(path)) for path in sources)

    def is_started_by(self, arguments: Sequence[str]) -> bool:
        return "test" in arguments or "t" in arguments[:1]

    def prepare(self, run: Run) -> None:
        project = run.project
        target = os.path.join(project.root, "target")
        if "cargo" not in project.tools and not os.path.exists(f"{project.root}/Cargo.toml"):
            return
        # Cargo goes by file times, so in a shared folder it would reuse another checkout's build.
        is_shared = os.path.islink(target) or any(
            name in run.env for name in ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR")
        )
        if project.cache and (project.is_copy or is_shared):
            own = run.env["CARGO_TARGET_DIR"] = os.path.join(
                project.cache, "target" if project.is_copy else "lane-target"
            )
            if project.is_copy and os.name != "nt" and not os.path.lexists(target):
                os.makedirs(own, exist_ok=True)
                os.symlink(own, target)
        if not run.reports_itself:
            run.env["_AVLU_CARGO_ONLY"] = _filters(run.only)
            run.shim("cargo", _SHIM)

    def declared_tests(self, path: str, text: str, scripts: str) -> list[tuple[str, str]]:
        runs_all = re.search(_EVERY_TEST, scripts) and "[[test]]" not in scripts
        is_plain = not re.search(r"cfg|#\[ignore|/\*|\bmod \w+ *\{", text)
        if not (runs_all and is_plain and re.fullmatch(r"tests/[\w-]+\.rs", path)):
            return []
        return [(path, name) for name in re.findall(r"(?m)^#\[test\]\s++fn (\w+)", text)]

    def reports(self, run: Run) -> Iterator[Report]:
        for text in run.texts(".cargo"):
            folder, _, output = text.partition("\n")
            yield read_output(output, run.from_top(folder))


def _filters(only: Selection) -> str:
    """Names for the test binaries. None for a file or a doctest, which no name selects."""
    names = [name for _, name, _ in only.tests]
    if not only.is_partial or any(".rs" in text or ".md" in text for text in (*names, *only.files)):
        return ""
    return " ".join(name for name in names if re.fullmatch(r"[\w:]+", name)) or "no-test-is-chosen"


def read_output(output: str, folder: str = "") -> Report:
    """The results in the output of one `cargo test` that ran in `folder`."""
    output = re.sub(r"\x1b\[[\d;]*m|\x1b\(B|\r", "", output)
    before, *parts = re.split(_TARGET, output)
    cases: list[Case] = []
    has_ended = bool(parts) or not re.search(r"(?m)^error", before)
    for start in range(0, len(parts), 4):
        documented, source, crate, text = parts[start : start + 4]
        # Libraries of one workspace share the name src/lib.rs, and differ by their crate.
        is_unit = not source or source.startswith("src")
        group = folder + (documented or (crate if is_unit else source.replace("\\", "/")))
        summaries = len(re.findall(r"(?m)^test result: ", text))
        has_ended &= summaries >= len(re.findall(r"(?m)^running \d+ tests?$", text))
        cases += _cases(folder, group, text, is_whole=summaries > 0)
    return Report(cases, "finished" if has_ended else "stopped")


def _cases(folder: str, group: str, text: str, *, is_whole: bool) -> Iterator[Case]:
    failed = dict(re.findall(r"(?m)^---- (.+) stdout ----\n\s*+((?:.+\n){0,4})", text))
    listing = re.sub(r"(?ms)^(?:failures|successes):$.*?(?=^test result: |\Z)", "", text)
    for name, status in re.findall(r"(?m)^test (.+?) \.\.\. (\w*)", listing):
        plain = re.sub(r" - (should panic|compile fail|compile)$", "", name)
        outcome: Outcome = "skipped" if status == "ignored" else "passed"
        if status == "FAILED" or plain in failed:
            outcome = "failed"
        elif not is_whole and status not in ("ok", "ignored"):
            continue
        # A doctest is named by its line, which moves.
        title = re.sub(r" ?\(line \d+\)", "", name.removesuffix(" - should panic"))
        file = re.match(r"(\S+\.(?:rs|md)) -", title)
        path = folder + file[1] if file else ""
        yield Case(group, title, path, outcome, message=failed.get(plain, ""))
