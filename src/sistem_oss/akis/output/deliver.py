"""A verdict, and how it is printed: for people and agents, for programs, and for GitHub."""

from __future__ import annotations

import os
import re

from sistem_oss.akis.model.verdict import Violation
from sistem_oss.ortak import cli
from sistem_oss.ortak.terminal import paint
from sistem_oss.ortak.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_VIOLATIONS_SHOWN = 50
_OUTPUT_LINES_SHOWN = 25


class Verdict:
    def __init__(self, violations: Iterable[Violation], changed: list[str] | None = None) -> None:
        self.violations = list(violations)
        self.changed = changed
        #: Further keys of the JSON form, and further lines of the text form.
        self.facts: dict[str, object] = {}
        self.notes: list[str] = []
        #: What ran and how it went, which a person reads before the violations.
        self.summary: list[str] = []
        #: Files that a person may approve, and the command for that. Not for the writer's eyes.
        self.approvable: list[str] = []
        self.approval = ""
        self.digest = ""
        self.timed_out = False
        #: Whether all that is wrong is tests that were red on the base too.
        self.only_old_failures = False

    @property
    def outcome(self) -> str:
        return "ihlal" if self.violations else "temiz"

    def add_facts(self, key: str, values: Iterable[object]) -> None:
        """Extend a list of the JSON form."""
        earlier = self.facts.get(key)
        self.facts[key] = [*(earlier if isinstance(earlier, list) else ()), *values]

    def add_output(self, title: str, output: str) -> None:
        """Show the end of what a failed command printed."""
        plain = re.sub(r"\x1b\[[\d;]*m", "", output).replace("\u2009", " ")
        lines = plain.rstrip().split("\n")[-_OUTPUT_LINES_SHOWN:]
        if any(lines):
            self.notes += [f"{title}:", *(f"  | {line.expandtabs()[:300]}" for line in lines)]

    def lines(self) -> list[str]:
        """What the writer is told."""
        lines = [
            f"[{v.rule}] {v.path}{f':{v.line}' * (v.line > 0)}{': ' * bool(v.path)}{v.remedy}"
            for v in self.violations[:_VIOLATIONS_SHOWN]
        ]
        if len(self.violations) > len(lines):
            lines.append(
                f"... and {len(self.violations) - len(lines)} more; --json lists them all."
            )
        return [printable(line) for line in lines + self.notes]


def deliver(reach: Callable[[], Verdict], *, as_json: bool = False) -> int:
    """Reach a verdict, print it, and return its exit code."""
    try:
        verdict = reach()
    except Exception as error:
        if as_json:
            _print_json("denetlenemedi", [], [], {"hata": cli.describe(error)})
        raise
    if as_json:
        facts = verdict.facts | ({"onay_komutu": verdict.approval} if verdict.approval else {})
        _print_json(verdict.outcome, verdict.violations, verdict.changed or [], facts)
    else:
        _print_text(verdict)
    return 1 if verdict.violations else 0


def _print_json(
    outcome: str, violations: list[Violation], changed: list[str], facts: dict[str, object]
) -> None:
    rows = [
        {"kural": rule, "yol": path, "aciklama": remedy} | ({"satir": line} if line else {})
        for rule, path, remedy, line in violations
    ]
    cli.print_json({"surum": 1, "sonuc": outcome, "ihlaller": rows, "degisen": changed, **facts})


def _print_text(verdict: Verdict) -> None:
    approval = [f"If these changes are right, approve them: {verdict.approval}"]
    shown = [*verdict.summary, *verdict.lines(), *(approval if verdict.approval else ())]
    for line in map(printable, shown):
        # GitHub also obeys its older form of command in the middle of a line.
        print(line.replace("##[", "## ["))
    if os.environ.get("GITHUB_ACTIONS"):
        for rule, path, remedy, number in verdict.violations[:_VIOLATIONS_SHOWN]:
            file = _escaped(path).replace(":", "%3A").replace(",", "%2C")
            place = (f"file={file}," if path else "") + (f"line={number}," if number else "")
            print(f"::error {place}title=avlu {rule}::{_escaped(remedy)}")
    if os.environ.get("GITHUB_ACTIONS") and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        _write_job_summary(summary, verdict.outcome, shown)
    counts = [f"{len(verdict.violations) or 'no'} violation(s)"]
    if verdict.changed is not None:
        counts.append(f"{len(verdict.changed)} changed path(s)")
    print(
        f"{paint(verdict.outcome, 'red' if verdict.violations else 'green')}: {', '.join(counts)}"
    )


def _write_job_summary(path: str, outcome: str, lines: list[str]) -> None:
    """Indented, the lines are a code block, in which nothing is taken for Markdown."""
    text = "".join(f"    {printable(line)}\n" for line in lines)
    with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(f"## avlu: {outcome}\n\n{text}\n")


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
