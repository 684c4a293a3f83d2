"""The `test` rule: the tests that the writer was given stay as they are."""

from collections.abc import Iterator

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.changes.what_is_a_test import in_fixture_folder
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import Violation

_UNDO = "Undo that, or say why the task needs it."
_PROSE = ("README", "README.md", "README.rst", "README.txt")
_LINES_SHOWN = 3
_TEXT_SHOWN = 100


def _is_prose(change: Change) -> bool:
    """Notes on the tests. Should a test read them, the second run gives it the base's."""
    return change.name in _PROSE and not in_fixture_folder(change.path)


def altered(context: RuleContext) -> Iterator[Violation]:
    return filter(None, (_violation(change, context) for change in context.guarded))


def _violation(change: Change, context: RuleContext) -> Violation | None:
    if not change.existed or change.ignored:
        return None
    is_test = context.is_test_code(change)
    if is_test and (context.terms.mode != GROWING or not change.is_restorable):
        remedy = "Existing tests may not change; fix the code, and put new tests in new files."
        return Violation("test", change.path, remedy, advice=change.undo)
    source = context.as_source(change.path)
    if not is_test and not source:
        return None
    # The parsers are loaded only by a lane that needs them.
    from sistem_oss.akis.growth.alterations import alterations, one_a_line
    from sistem_oss.akis.growth.inline import inline_alterations
    from sistem_oss.ortak.secrets.secret_shapes import mask

    old = context.base.text(change.path)
    for version, new in zip(change.versions(), change.texts(), strict=True):
        # A file that is UTF-8 may hold the replacement character itself.
        is_binary = "\0" in old or ("\ufffd" in old and new.encode() not in (version or b""))
        if is_test and (version is None or is_binary):
            what = "was deleted or moved" if version is None else "is not text, so it cannot grow"
            return Violation("test", change.path, f"This test file {what}.", advice=change.undo)
        findings = alterations(change.path, old, new) if is_test and not _is_prose(change) else []
        if source:
            name, wrap = source
            findings += inline_alterations(name, wrap(old), wrap(new), doctests=True)
        findings = one_a_line(findings)
        if findings and change.path not in context.moved_inline_tests:
            lines = [
                f"{'Old line' if found.is_gone else 'Line'} {found.line}, "
                f"`{mask(found.text.strip())[:_TEXT_SHOWN]}`: {mask(found.reason).rstrip('.')}."
                for found in findings[:_LINES_SHOWN]
            ]
            more = len(findings) - len(lines)
            lines += [f"{more} more line(s) too."] * (more > 0)
            line = next((found.line for found in findings if not found.is_gone), 0)
            return Violation("test", change.path, " ".join(lines), line, _UNDO)
    return None
