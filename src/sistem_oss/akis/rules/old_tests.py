"""The `test` rule: the tests that the writer was given stay as they are."""

from collections.abc import Iterator

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.model.verdict import Violation


def altered(context: RuleContext) -> Iterator[Violation]:
    for change in context.guarded:
        is_old = change.existed and not change.ignored
        if is_old and (context.is_test_code(change) or context.as_source(change.path)):
            # A hook before an ordinary edit would take twice as long with the parsers loaded.
            from sistem_oss.akis.rules.changed_tests import violations

            yield from violations(change, context)
