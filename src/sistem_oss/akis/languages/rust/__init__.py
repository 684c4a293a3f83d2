"""Rust: `cargo test`, with its doctests."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from sistem_oss.akis.languages.ecosystem import CommandFacts, Context, Ecosystem, value_at
from sistem_oss.akis.languages.launcher import Launcher
from sistem_oss.akis.languages.run import Run
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.paths import folders_above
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
  [[ $_AVLU_MODE == census ]] || set -o pipefail
  # This folder is new in each run, and some build scripts run again when PATH changes.
  PATH=${PATH//"${0%/*}:"/}
  unset _AVLU_MODE RUST_TEST_NOCAPTURE
  CARGO_TERM_QUIET=false "$real" "${words[@]}" 2>&1 | tee "$report.cargo"
  exit
fi"""
_TARGET = (
    r"(?m)^ ++(?:Doc-tests (\S++)|Running (?:unittests )?(?:(\S++) \()?"
    r"(?:.*?[/\\])?(\w++)-[0-9a-f]{16}\b.*)$"
)
_INCLUDED_DOC = r'\bdoc\s*+=\s*+include_str!\(\s*+"([^"]+)"'
_EVERY_TEST = r"(?m)^cargo test( (-q|--quiet|--offline|--locked|--workspace))*$"
_TARGET_KINDS = ("bin", "example", "bench")
_TEST_TABLES = ("test", "package.autotests", "profile.test", "workspace.default-members")


class Rust(Ecosystem):
    suffixes = ("rs",)
    configuration_names = ("nextest.toml",)
    configuration_endings = ("/.cargo/config", "/.cargo/config.toml")
    shared_files = ("Cargo.toml",)
    build_tools = ("cargo",)

    def launchers(self) -> Mapping[str, Sequence[Launcher]]:
        return {
            "cargo": [Launcher("sub-command", valued="--config -Z --color", folder="-C")],
            "rustup": [Launcher(verb="run", skipped=1)],
        }

    def own_files(self, folder_name: bytes, names: Collection[bytes]) -> Collection[bytes]:
        return names if folder_name == b"target" and b"CACHEDIR.TAG" in names else ()

    def traces(self, folder: str, stem: str) -> list[str]:
        return [f"target/*/*/{stem}-*", f"target/*/.fingerprint/*/*-test-{stem}*"]

    def runs_inline_tests(self, context: Context) -> bool:
        return True

    def as_doc_comment(self, path: str, context: Context) -> Callable[[str], str] | None:
        if not path.endswith(".md"):
            return None
        for folder in (f"{above}src/" for above in folders_above(path)):
            included = re.findall(_INCLUDED_DOC, context.base.text(folder + "lib.rs"))
            if any(posixpath.normpath(folder + name) == path for name in included):
                return lambda text: re.sub(r"(?m)^", "//! ", text)
        return None

    def is_product_code(self, path: str, base: Base, changes: Iterable[Change]) -> bool:
        """A new module that the crate declares outside its tests."""
        name = re.escape(path.rpartition("/")[2].removesuffix(".rs"))
        declared = rf"(?:\A|[;}}]|//.*\n)\s*+(?:pub(?:\(\w+\))? )?mod {name};"
        sources = (c for c in changes if c.path.endswith(".rs") and not base.has(path))
        return path.endswith(".rs") and any(
            re.search(declared, text) for change in sources for text in change.texts()
        )

    def loaded_from(self, folder_name: str) -> list[str]:
        return ["config", "config.toml"] if folder_name == ".cargo" else []

    def test_settings(self, name: str, text: str, commands: CommandFacts, original: str) -> object:
        import tomllib

        document, before = tomllib.loads(text), tomllib.loads(original)
        targets = [document.get("lib")]
        for kind in _TARGET_KINDS:
            targets += document[kind] if isinstance(document.get(kind), list) else []
        switches = [
            (value_at(target, "name"), key, value_at(target, key))
            for target in targets
            for key in ("test", "doctest", "harness")
            # A new benchmark with a harness of its own takes no test away.
            if value_at(target, key) is not None
            and not (target in document.get("bench", ()) and target not in before.get("bench", ()))
        ]
        return switches, [value_at(document, *table.split(".")) for table in _TEST_TABLES]

    def may_switch_tests(self, change: Change, context: Context) -> bool:
        import tomllib

        texts = (context.base.text(change.path), *change.texts())
        try:
            before, *after = (tomllib.loads(text).get("features") for text in texts)
        except (ValueError, RecursionError):
            return False
        return any(features != before for features in after)

    def test_command(self, base: Base, root: str) -> list[str]:
        if not base.has("Cargo.toml"):
            return []
        is_workspace = re.search(r"(?m)^\[workspace\]", base.text("Cargo.toml"))
        return ["cargo test --workspace" if is_workspace else "cargo test"]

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
            run.shim("cargo", _SHIM)

    def declared_tests(self, path: str, text: str, scripts: str) -> list[tuple[str, str]]:
        runs_all = re.search(_EVERY_TEST, scripts) and "[[test]]" not in scripts
        is_plain = not re.search(r"cfg|#\[ignore|/\*|\bmod \w+ *\{", text)
        if not (runs_all and is_plain and re.fullmatch(r"tests/[\w-]+\.rs", path)):
            return []
        return [(path, name) for name in re.findall(r"(?m)^#\[test\]\s++fn (\w+)", text)]

    def reports(self, run: Run) -> Iterator[Report]:
        return map(read_output, run.texts(".cargo"))


def read_output(output: str) -> Report:
    """The results in the output of one `cargo test`."""
    output = re.sub(r"\x1b\[[\d;]*m|\x1b\(B|\r", "", output)
    before, *parts = re.split(_TARGET, output)
    cases: list[Case] = []
    has_ended = bool(parts) or not re.search(r"(?m)^error", before)
    for start in range(0, len(parts), 4):
        documented, source, crate, text = parts[start : start + 4]
        # Libraries of one workspace share the name src/lib.rs, and differ by their crate.
        is_unit = not source or source.startswith("src")
        group = documented or (crate if is_unit else source.replace("\\", "/"))
        summaries = len(re.findall(r"(?m)^test result: ", text))
        has_ended &= summaries >= len(re.findall(r"(?m)^running \d+ tests?$", text))
        cases += _cases(group, text, is_whole=summaries > 0)
    return Report(cases, "finished" if has_ended else "stopped")


def _cases(group: str, text: str, *, is_whole: bool) -> Iterator[Case]:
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
        yield Case(group, title, file[1] if file else "", outcome, message=failed.get(plain, ""))
