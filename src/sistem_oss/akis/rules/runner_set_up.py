"""The `kosucu` rule: nothing that the test runner loads may be added or changed."""

from collections.abc import Iterator

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.verdict import Violation


def changed(context: RuleContext) -> Iterator[Violation]:
    for change in context.guarded:
        if danger := context.danger(change):
            line, old, new = _changed_line(change, context)
            yield Violation("kosucu", change.path, f"{danger}.", line, change.undo, old, new)


def _changed_line(change: Change, context: RuleContext) -> tuple[int, str, str]:
    from sistem_oss.akis.changes.first_difference import first_difference

    settings = context.runner.changed_setting(change)
    texts = change.texts()[:1] if not change.ignored and (change.existed or settings) else []
    if not any(texts):
        return 0, "", ""
    old = context.base.text(change.path)
    return first_difference(old, texts[0], settings.pattern if settings else "")
