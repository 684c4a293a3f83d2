"""`bakim_lint`: the findings of the project's own linter, or else of ruff on its Python files."""

import os
import shlex
from collections import Counter
from collections.abc import Sequence

from sistem_oss.ortak import files, progress
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import folders, process
from sistem_oss.puan.collectors import commands
from sistem_oss.puan.collectors.base import Collector, Reading, Unmeasured, some_of
from sistem_oss.puan.collectors.commands import OWN_SCRIPTS, find_program
from sistem_oss.puan.collectors.maintenance import lint_report
from sistem_oss.puan.workspace import Workspace

# Pinned, so that neither a release of ruff nor the repository's settings move the count.
RUFF_RULES = "E4,E7,E9,F"
_TIMEOUT_SECONDS = 900
_OUTPUT_LIMIT = 256 * files.MB
_NAME_A_LINTER = (
    "Set lint under [bakim] in avlu.toml to a linter that prints SARIF or ESLint's JSON."
)


def _lint(workspace: Workspace) -> list[Reading]:
    command = workspace.config.settings.get("bakim.lint")
    return [_own_linter(workspace, command) if command else _ruff(workspace)]


def _own_linter(workspace: Workspace, command: Sequence[str]) -> Reading:
    environment = commands.project_environment(workspace)
    commands.require_tool(command, environment)
    with progress.step("lint"):
        result = process.run(
            environment.argv(command),
            cwd=workspace.config.folder,
            env=environment.variables,
            timeout=_TIMEOUT_SECONDS,
            limit=_OUTPUT_LIMIT,
            # Older releases of Go print the report on stderr.
            as_log=lint_report.is_go_vet(command),
        )
    return _reading(_findings(command, result), "", shlex.join(command))


def _ruff(workspace: Workspace) -> Reading:
    sources = workspace.present(p for p in workspace.tracked if p.endswith((".py", ".pyi")))
    if not any(os.path.getsize(os.path.join(workspace.root, path)) for path in sources):
        raise Unmeasured("no linter is named, and there is no Python code for ruff", _NAME_A_LINTER)
    variables = commands.project_environment(workspace).variables
    ruff = find_program("ruff", variables["PATH"], OWN_SCRIPTS)
    if not ruff:
        raise AvluError("ruff was not found")
    flags = ["check", "--isolated", "--select", RUFF_RULES]
    with folders.scratch() as folder:
        # A command line is too short for a large repository's files.
        listing = os.path.join(folder, "files")
        with open(listing, "wb") as file:
            file.writelines(os.fsencode(f"./{path}\n") for path in sources)
        result = process.run(
            [ruff, *flags, "--no-cache", "--output-format", "sarif", f"@{listing}"],
            cwd=workspace.root,
            env={name: value for name, value in variables.items() if name[:5] != "RUFF_"},
            timeout=_TIMEOUT_SECONDS,
            limit=_OUTPUT_LIMIT,
        )
    scope = f" in {len(sources)} files"
    return _reading(_findings(["ruff"], result), scope, f"ruff {' '.join(flags)}")


def _findings(command: Sequence[str], result: process.Result) -> Counter[str]:
    """How often each rule was broken."""
    if result.timed_out or result.truncated:
        limits = f"{_TIMEOUT_SECONDS} s or {_OUTPUT_LIMIT // files.MB} MB of output"
        raise AvluError(f"{command[0]} ran past its limit of {limits}")
    rules = lint_report.broken_rules(command, result.stdout.decode("utf-8-sig", "replace"))
    # Linters exit non-zero for findings. With none, that code means that the linter broke.
    if result.code and not rules:
        cause = commands.cause(result.stderr.strip() or result.stdout)
        raise AvluError(f"{command[0]} failed with exit {result.code}: {cause}")
    if rules is None:
        raise AvluError(f"{command[0]} failed to print a whole SARIF or ESLint report of any file")
    return Counter(rules)


def _reading(rules: Counter[str], scope: str, command: str) -> Reading:
    commonest = sorted(rules, key=lambda rule: (-rules[rule], rule))
    kinds = f": {some_of([f'{rules[rule]} {rule}' for rule in commonest])}" if rules else ""
    note = f"{rules.total()} findings{scope}{kinds}"
    return Reading(rules.total(), note, f"Fix what `{command}` reports.")


COLLECTOR = Collector(("bakim_lint",), _lint, "Install ruff: pip install ruff.", "bakim.lint")
