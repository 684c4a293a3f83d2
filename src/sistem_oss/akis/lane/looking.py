"""Looks at a lane without running anything."""

from sistem_oss.akis.changes import advice
from sistem_oss.akis.changes.changes import Changes, Work, scan
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model.verdict import Verdict
from sistem_oss.akis.rules import table


def work_of(lane: Lane) -> Work:
    return Work(lane.root, lane.manifest(), lane.job.terms)


def changes_in(lane: Lane, *, full: bool = False) -> Changes:
    return scan(work_of(lane), full=full)


def by_the_rules(lane: Lane, *, full: bool = False) -> Verdict:
    """What `denetle` says."""
    changes = changes_in(lane, full=full)
    violations = table.on_the_tree(changes)
    if any(changes.is_in_git(violation.path) for violation in violations):
        violations = advice.after_rebase(
            violations, lane.root, changes.manifest.base, changes.terms
        )
    return Verdict(violations, changes.changed)
