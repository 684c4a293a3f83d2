"""The two rules on added lines: `ezber` and `susturma`."""

from collections.abc import Iterable
from typing import TypeVar

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.growth.alterations import shown
from sistem_oss.akis.model.verdict import Notice, Violation
from sistem_oss.akis.rules.shortcuts.by_heart import answers_by_heart
from sistem_oss.akis.rules.shortcuts.configuration import loosened_configuration
from sistem_oss.akis.rules.shortcuts.idle_tests import idle_tests
from sistem_oss.akis.rules.shortcuts.probes import probes
from sistem_oss.akis.rules.shortcuts.sources import changed_sources
from sistem_oss.akis.rules.shortcuts.suppressions import suppressions
from sistem_oss.akis.rules.shortcuts.work import Work

_Finding = TypeVar("_Finding", bound=Violation | Notice)


def by_heart(changes: Changes, census: Census | None) -> list[Violation]:
    work = Work(changes.context)
    sources = list(changed_sources(work))
    found = [*answers_by_heart(work, sources, census), *probes(work, sources)]
    return _with_their_lines(found, work)


def silenced(changes: Changes, census: Census | None) -> list[Violation | Notice]:
    """A notice is a suppression that is allowed."""
    work = Work(changes.context)
    found = [*suppressions(work), *loosened_configuration(work), *idle_tests(work)]
    return _with_their_lines((f for f in found if f.path not in changes.terms.exempt), work)


def _with_their_lines(found: Iterable[_Finding], work: Work) -> list[_Finding]:
    ordered = sorted(dict.fromkeys(found), key=lambda each: (each.path, each.line))
    paths = {each.path for each in ordered}
    lines = {file.path: (file.new or "").split("\n") for file in work.files if file.path in paths}
    return [
        each._replace(new=shown(lines[each.path], each.line)) if each.line else each  # type: ignore[misc]
        for each in ordered
    ]
