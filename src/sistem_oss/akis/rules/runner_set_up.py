"""The `kosucu` rule: nothing that the test runner loads may be added or changed."""

from collections.abc import Iterator

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.model.verdict import Violation


def changed(context: RuleContext) -> Iterator[Violation]:
    for change in context.guarded:
        if danger := context.danger(change):
            yield Violation("kosucu", change.path, f"{danger}.", advice=change.undo)
