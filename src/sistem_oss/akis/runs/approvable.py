"""Which files a person must approve, for one approval to be enough."""

import re
from collections.abc import Sequence

from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.registry import BY_SHARED_FILE, has_test_name
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.runs.mixed_trees import MixedTrees


def for_rules(violations: Sequence[Violation], changes: Changes, mixed: MixedTrees) -> set[str]:
    paths = {v.path for v in violations if v.approvable}
    if not paths:
        return paths
    paths |= _moved_inline_tests(changes)
    # A changed test may need a new helper or fixture, and a moved one has a new place.
    if any(v.rule == "test" for v in violations):
        return paths.union(mixed.protected_tests)
    # So may a runner's settings, if they name it.
    settings = "".join(changes.text_on_disk(v.path) or "" for v in violations if v.rule == "kosucu")
    named = set(re.findall(r"[\w-]+", settings))
    tests = mixed.protected_tests
    return paths.union(p for p in tests if p.rpartition("/")[2].partition(".")[0] in named)


def for_missing_tests(changes: Changes) -> set[str]:
    """Changes that break no rule, and yet can take old tests out of a run that exits 0."""
    return _moved_inline_tests(changes) | {
        change.path
        for change in changes.context.writers
        if (language := BY_SHARED_FILE.get(change.name))
        and language.may_switch_tests(change, changes.context)
    }


def for_old_tests(changes: Changes, mixed: MixedTrees, others: set[str]) -> set[str]:
    """New test files alone cannot mend what the old tests found."""
    tests = mixed.protected_tests
    may_mend = others or any(changes.base.has(path) or not has_test_name(path) for path in tests)
    return set(tests if may_mend else ())


def _moved_inline_tests(changes: Changes) -> set[str]:
    """The census may not know them by their new names."""
    moves = changes.context.renames.inline_files
    return {*moves, *moves.values()}
