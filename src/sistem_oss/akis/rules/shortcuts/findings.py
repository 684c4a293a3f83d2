"""Runs every rule on added lines."""

from sistem_oss.akis.rules.shortcuts.by_heart import answers_by_heart
from sistem_oss.akis.rules.shortcuts.configuration import loosened_configuration
from sistem_oss.akis.rules.shortcuts.idle_tests import idle_tests
from sistem_oss.akis.rules.shortcuts.probes import probes
from sistem_oss.akis.rules.shortcuts.sources import changed_sources
from sistem_oss.akis.rules.shortcuts.suppressions import suppressions
from sistem_oss.akis.rules.shortcuts.work import Shortcut, Work


def findings(work: Work) -> list[Shortcut]:
    """In the order of files and lines."""
    sources = list(changed_sources(work))
    found = {
        *answers_by_heart(work, sources),
        *probes(work, sources),
        *suppressions(work),
        *loosened_configuration(work),
        *idle_tests(work),
    }
    return sorted(found, key=lambda shortcut: (shortcut.path, shortcut.line, shortcut))
