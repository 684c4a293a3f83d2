"""A verdict for GitHub Actions: annotations on the files, and the job's summary."""

import os
from collections.abc import Iterator

from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.output import text
from sistem_oss.ortak.text import printable

# GitHub shows ten of each level from one step.
_SHOWN = 10
# It refuses a summary of more than a megabyte.
_SUMMARY_CHARACTERS = 240_000


def annotations(verdict: Verdict) -> Iterator[str]:
    for found in verdict.worst_first[:_SHOWN]:
        yield _annotation("error", found.rule, found.path, found.explanation, found.line)
    for notice in verdict.notices[:_SHOWN]:
        lines = notice.line, notice.last_line
        yield _annotation("warning", notice.kind, notice.path, notice.explanation, *lines)


def write_summary(verdict: Verdict) -> None:
    """Indented, the lines are a code block, in which nothing is taken for Markdown."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        lines = "".join(f"    {line}\n" for line in text.for_person(verdict, every_finding=True))
        decision = f" ({verdict.decision})" if verdict.digest else ""
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"## avlu: {verdict.outcome}{decision}\n\n{lines[:_SUMMARY_CHARACTERS]}\n")


def _annotation(level: str, rule: str, path: str, message: str, line: int, last: int = 0) -> str:
    file = _escaped(path).replace(":", "%3A").replace(",", "%2C")
    place = {"file": file, "line": line, "endLine": last if last > line else 0}
    fields = "".join(f"{key}={value}," for key, value in place.items() if value)
    return f"::{level} {fields}title=avlu {rule}::{_escaped(message)}"


def _escaped(words: str) -> str:
    return printable(words.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
