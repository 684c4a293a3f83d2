"""Tells a project whose dependencies are missing from work that is at fault."""

import re

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.model.change import Base
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.runners.registry import RUNNERS
from sistem_oss.akis.runs import base_run
from sistem_oss.akis.runs.shell import shells

_NO_PROGRAM = r"\S+: (command )?not found$"
_NO_RUNNER = r"No module named [\w.]+$"
#: How Python, node, Go and cargo name a package that they lack.
_NO_PACKAGE = (
    r"No module named '(\w+)'|Cannot find (?:module|package) '(@?\w[^']*)'"
    r"|Failed to resolve import \"(@?\w[^\"]*)\""
    r"|\b([\w.-]++/[\w./-]++)@v\S+: |missing go\.sum entry for \D+? ([\w.-]++/\S+)"
    r"|(?:failed to get|no matching package named) `([\w-]+)`"
)


def cause(verdict: Verdict, census: Census | None, changes: Changes) -> str:
    """The words of the output that name what is missing, if that is why no test can pass."""
    if not verdict.runs:
        return ""
    run = verdict.runs[0]
    output = run.output.strip()
    if not run.is_at_fault:
        missing = None
    elif census is None:
        missing = re.search(f"(?m){_NO_PROGRAM}|{_NO_RUNNER}", output)
    else:
        # The tests did start, so the command's last line must tell.
        is_all = all(found.rule == "bitti" for found in verdict.violations)
        missing = re.search(_NO_PROGRAM, output.rpartition("\n")[2]) if is_all else None
    dues = census.tests.values() if census else ()
    was_green = any(due.required_passes and not due.was_red for due in dues)
    is_red = run.is_at_fault or verdict.failing_tests
    if is_red and not (missing or was_green or verdict.now_green):
        packages = {m[m.lastindex or 0]: m for m in re.finditer(_NO_PACKAGE, output)}
        declared = [m for name, m in packages.items() if _is_declared(name, changes.base)]
        before = _output_on_the_base(changes) if declared else ""
        missing = next((match for match in declared if match[0] in before), None)
    return missing[0].rstrip(": ") if missing else ""


def _output_on_the_base(changes: Changes) -> str:
    """What the base does not lack, the writer has lost or asked for."""
    with shells.in_copy(changes, lambda: base_run.as_the_base(changes.work)) as (bash, _):
        return bash.output(base_run.run_all(bash, changes.terms.done).result)


def _is_declared(name: str, base: Base) -> bool:
    """A module that the tests want, and that no manifest asks for, may be the task."""
    manifests = {manifest for runner in RUNNERS for manifest in runner.manifests}
    paths = list(base.below(""))
    if any(f"/{path}".endswith(f"/src/{name}/__init__.py") for path in paths):
        return True
    listed = (p for p in paths if p.rpartition("/")[2] in manifests or "requirements" in p)
    text = "\n".join(map(base.text, listed))
    spelling = re.escape(name).replace("_", "[-_]")
    is_own = re.search(rf"""(?i)\bname"?\s*[=:]\s*["']{spelling}["']""", text)
    entry = rf"""(?im)(?:^\s*+|["']|require )(?:py(?:thon-)?)?{spelling}(?:["'\s<>=~!\[;]|$)"""
    return not is_own and bool(re.search(entry, text))
