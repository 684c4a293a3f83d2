"""Prints a verdict in the form that was asked for, and gives its exit code."""

import os
from collections.abc import Callable

from sistem_oss.akis.model.verdict import APPROVE, Verdict
from sistem_oss.akis.output import document, github, text
from sistem_oss.ortak import cli
from sistem_oss.ortak.terminal import paint


def deliver(reach: Callable[[], Verdict], *, as_json: bool = False) -> int:
    try:
        verdict = reach()
    except Exception as error:
        if as_json:
            cli.print_json(document.of_error(cli.describe(error)))
        raise
    if as_json:
        cli.print_json(document.of(verdict))
    else:
        _print_text(verdict)
    return 1 if verdict.violations else 0


def _print_text(verdict: Verdict) -> None:
    for line in text.for_person(verdict):
        # GitHub obeys a command that starts a line, and its older form anywhere in one.
        print(
            ("\N{ZERO WIDTH SPACE}" * line.lstrip().startswith("::") + line).replace("##[", "## [")
        )
    if os.environ.get("GITHUB_ACTIONS"):
        for line in github.annotations(verdict):
            print(line)
        github.write_summary(verdict)
    colour = "yellow" if verdict.decision == APPROVE else "red" if verdict.violations else "green"
    print(f"{paint(verdict.outcome, colour)}: {text.last_line(verdict)}")
