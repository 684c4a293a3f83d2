"""What the `test` rule says of one changed file that holds old tests."""

import re
from collections.abc import Iterator

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.changes.first_difference import first_difference
from sistem_oss.akis.changes.what_is_a_test import in_fixture_folder
from sistem_oss.akis.growth.alterations import Finding, alterations, one_a_line
from sistem_oss.akis.growth.inline import inline_alterations
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import Violation

_ASK = "Undo that, or say why the task needs it."
# A hook sees one write at a time.
_IF_MOVED = " To move a test, write its new place first."
_IF_RENAMED = " If the source defines that name, rename it there first."
_PROSE = ("README", "README.md", "README.rst", "README.txt")
_FINDINGS_SHOWN = 3
_LONGEST_NAME = 50
#: The line that opens a snapshot: in Jest and Vitest, syrupy, insta and go-snaps.
_SNAPSHOT = re.compile(r"exports\[`(.*?)(?: \d+)?`\] = |# name: (.*)|\[(Test.*) - \d+\]$")


def violations(change: Change, context: RuleContext) -> Iterator[Violation]:
    path, versions, renames = change.path, context.versions, context.renames
    is_test = path in versions.tests
    if is_test and (context.terms.mode != GROWING or not change.is_restorable):
        yield _locked(change, context)
        return
    if path in renames.inline_files:
        return
    for holder, text in _successors(change, context):
        if is_test and (
            text is None or ("\0" in versions.old(path) and text != versions.old(path))
        ):
            problem = (
                "This test file is gone." if text is None else "This binary test file changed."
            )
            yield Violation("test", path, problem, advice=change.undo)
            return
        # The index or HEAD may have the file as it was before the rename.
        found = _findings(change, versions.old(path), text or "", context)
        if found and (remaining := renames.remaining(path)) != versions.old(path):
            found = _findings(change, remaining, text or "", context)
        found = [f for f in found if not (f.is_added and renames.has_arrived(holder, f.line))]
        if found:
            yield from _told(found, path, holder, versions.old(path), text or "")
            return


def _locked(change: Change, context: RuleContext) -> Violation:
    path, versions = change.path, context.versions
    advice = f"Put new tests in new files, and fix the code. {change.undo}"
    if versions.is_gone(path):
        return Violation("test", path, "This test file is gone.", advice=change.undo)
    texts = (versions.old(path), versions.new(path)) if change.is_restorable else ("", "")
    line, old, new = first_difference(*texts)
    return Violation("test", path, "Existing test files may not change.", line, advice, old, new)


def _successors(change: Change, context: RuleContext) -> Iterator[tuple[str, str | None]]:
    """Each version of the file, with its path. None where it is gone, and not because it moved."""
    path, versions, renames = change.path, context.versions, context.renames
    for text in versions.all(path):
        if text is not None:
            yield path, text
        elif (home := renames.home(path)) != path:
            yield from ((home, moved) for moved in versions.all(home))
        else:
            yield path, "" if renames.remaining(path) != renames.given(path) else None


def _findings(change: Change, old: str, new: str, context: RuleContext) -> list[Finding]:
    # Should a test read the notes on the tests, the second run gives it the base's.
    is_prose = change.name in _PROSE and not in_fixture_folder(change.path)
    is_compared = change.path in context.versions.tests and not is_prose
    found = alterations(change.path, old, new) if is_compared else []
    if source := context.as_source(change.path):
        name, wrap = source
        found += inline_alterations(name, wrap(old), wrap(new), doctests=True)
    return one_a_line(found)


def _told(found: list[Finding], path: str, holder: str, old: str, new: str) -> Iterator[Violation]:
    """The advice follows the last one. A file that moved is approved under its old path."""
    # Of two arguments on one line, one may be gone and the other changed.
    changed = {(each.test, each.old) for each in found if not each.is_gone}
    found = [each for each in found if not (each.is_gone and (each.test, each.old) in changed)]
    shown = found[:_FINDINGS_SHOWN]
    advice = _ASK + _IF_MOVED * all(each.is_gone and not each.test for each in found)
    advice += _IF_RENAMED * all(map(_swaps_a_name, found))
    more = len(found) - len(shown)
    for each in shown:
        line, details = each.line, []
        if holder != path and not each.is_gone:
            line, details = 0, [f"The file has moved; see {holder}:{each.line}."]
        is_last = each is shown[-1]
        details += [f"{more} more line(s) of this file changed."] * (is_last and more > 0)
        problem = _sentence(each, path, old if each.is_gone else new)
        yield Violation("test", path, problem, line, advice * is_last, each.old, each.new, details)


def _swaps_a_name(finding: Finding) -> bool:
    old, new = (re.findall(r"\w+", text) for text in (finding.old, finding.new))
    swaps = {pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]}
    return len(old) == len(new) and len(swaps) == 1 and all(map(str.isidentifier, swaps.pop()))


def _sentence(finding: Finding, path: str, text: str) -> str:
    if path.endswith((".snap", ".ambr")):
        above = map(_SNAPSHOT.match, reversed(text.split("\n")[: finding.line]))
        match = next(filter(None, above), None)
        # insta keeps each snapshot in a file that is named after its test.
        name = match[match.lastindex or 0] if match else re.sub(r".*(?:/|__)|\.\w+$", "", path)
        return f"The snapshot of `{_short(name)}` changed."
    if finding.test:
        return f"In `{_short(finding.test)}`, {finding.reason}."
    reason = re.sub("`(.*)`", lambda name: f"`{_short(name[1])}`", finding.reason)
    return f"{reason[0].upper()}{reason[1:]}."


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else f"{name[:20]}...{name[23 - _LONGEST_NAME :]}"
